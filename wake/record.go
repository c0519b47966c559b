package wake

import (
	"errors"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

// A record's body is this number, then the wake's terms, then its state. It is
// packed because every check reads and writes it, and JSON would cost more than
// the decision does.
//
// The layout below is stored, and so is fixed. To add to it, raise the number
// and put the new fields last, for bodies of that format or later.
const bodyFormat = 1

// entry is a wake in memory.
type entry struct {
	record store.Wake // as it was read
	terms  terms
	plan   *plan
	state  state
}

func (e *Engine) decode(record store.Wake) (*entry, error) {
	w := &entry{record: record, state: state{Status: Status(record.State), Due: record.Due}}
	err := unpack(record.Body, &w.terms, &w.state)
	if err == nil && w.state.Status == Watching && w.state.Window == nil {
		err = errors.New("it watches no window")
	}
	if err == nil {
		w.plan, err = e.plans.plan(w.terms.Condition)
	}
	if err != nil {
		return nil, fmt.Errorf("the record of wake %s cannot be read: %s", record.ID, err.Error())
	}
	return w, nil
}

// encode returns the record with its state replaced by s.
func (w *entry) encode(s state, now time.Time) (store.Wake, error) {
	record := w.record
	record.State, record.Due = string(s.Status), s.Due
	if !s.Status.live() {
		record.SettledAt = now
	}
	var err error
	record.Body, err = pack(&w.terms, &s)
	return record, err
}

func unreadable(err error, now time.Time) *CheckError {
	return &CheckError{At: now, Kind: "unreadable", Message: err.Error()}
}

func pack(t *terms, s *state) ([]byte, error) {
	const usualSize = 320
	c := codec{data: append(make([]byte, 0, usualSize), bodyFormat)}
	c.terms(t)
	c.state(s)
	return c.data, c.err
}

func unpack(body []byte, t *terms, s *state) error {
	switch {
	case len(body) == 0 || body[0] == 0:
		return errDamaged
	case body[0] > bodyFormat:
		return fmt.Errorf("its format is %d, and this version reads up to %d; upgrade WeatherWake", body[0], bodyFormat)
	}
	c := codec{data: body[1:], reading: true}
	c.terms(t)
	if c.state(s); len(c.data) > 0 {
		return errDamaged
	}
	return c.err
}

func (c *codec) terms(t *terms) {
	c.condition(&t.Condition)
	c.float(&t.WithinHours)
	c.string(&t.Label)
	packText(c, &t.Resume)
	c.time(&t.CreatedAt)
}

func (c *codec) condition(v *webhook.Condition) {
	c.float(&v.Location.Latitude)
	c.float(&v.Location.Longitude)
	packList(c, &v.Rules, c.string)
	c.int(&v.ForHours)
	c.time(&v.ExpiresAt)
	c.int(&v.LeadHours)
	c.int(&v.Confirmations)
	c.string(&v.Source)
	c.string(&v.Timezone)
	c.time(&v.NotBefore)
	c.int(&v.MinNoticeHours)
	c.bool(&v.Watch)
	c.bool(&v.Repeat)
	c.float(&v.Confidence)
	c.bool(&v.RequireConfidence)
}

func (c *codec) state(s *state) {
	c.int(&s.Sequence)
	c.int(&s.Checks)
	c.int(&s.Calls)
	c.seen(&s.Seen)
	packOptional(c, &s.Error, c.checkError)
	c.int(&s.Failures)
	packOptional(c, &s.Window, c.window)
	c.int(&s.Streak)
	c.time(&s.CountedAt)
	packOptional(c, &s.Chance, c.float)
	c.string(&s.Basis)
	packList(c, &s.Announced, c.window)
	packList(c, &s.Trail, c.sighting)
	packText(c, &s.Reason)
	packOptional(c, &s.Closest, func(m *webhook.Miss) { packJSON(c, m) })
	packList(c, &s.Unreached, c.string)
}

func (c *codec) seen(s *seen) {
	c.time(&s.At)
	c.string(&s.Source)
	c.string(&s.Zone)
	c.time(&s.IssuedAt)
	c.time(&s.FetchedAt)
	c.time(&s.LastStart)
}

func (c *codec) checkError(e *CheckError) {
	c.time(&e.At)
	c.string(&e.Kind)
	c.string(&e.Message)
}

func (c *codec) window(w *Window) {
	c.time(&w.Start)
	c.time(&w.End)
	c.time(&w.ClearUntil)
}

func (c *codec) sighting(s *Sighting) {
	c.time(&s.At)
	c.time(&s.Start)
}
