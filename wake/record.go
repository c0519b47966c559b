package wake

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

// bodyFormat numbers the layout of a record's body. Adding a field that an
// older engine may safely drop does not change it.
const bodyFormat = 1

type body struct {
	Format int   `json:"format"`
	Terms  terms `json:"terms"`
	State  state `json:"state"`
}

// entry is a wake in memory.
type entry struct {
	record store.Wake // as it was read
	terms  terms
	plan   *plan
	state  state
}

func (e *Engine) decode(record store.Wake) (*entry, error) {
	var b body
	err := json.Unmarshal(record.Body, &b)
	b.State.Status, b.State.Due = Status(record.State), record.Due
	switch {
	case b.Format > bodyFormat:
		err = fmt.Errorf("its format is %d, and this version reads up to %d; upgrade WeatherWake", b.Format, bodyFormat)
	case err == nil && b.State.Status == Watching && b.State.Window == nil:
		err = errors.New("it watches no window")
	}
	var p *plan
	if err == nil {
		p, err = e.plans.plan(b.Terms.Condition)
	}
	if err != nil {
		return nil, fmt.Errorf("the record of wake %s cannot be read: %s", record.ID, err.Error())
	}
	return &entry{record, b.Terms, p, b.State}, nil
}

// encode returns the record with its state replaced by s.
func (w *entry) encode(s state, now time.Time) (store.Wake, error) {
	record := w.record
	record.State, record.Due = string(s.Status), s.Due
	if !s.Status.live() {
		record.SettledAt = now
	}
	var err error
	record.Body, err = marshal(&body{bodyFormat, w.terms, s})
	return record, err
}

func unreadable(err error, now time.Time) *CheckError {
	return &CheckError{At: now, Kind: "unreadable", Message: err.Error()}
}
