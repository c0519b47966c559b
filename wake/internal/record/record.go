// Package record turns wakes and their events' delivery histories into the bytes
// that a store keeps, and back. It also makes their ids.
package record

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// Wake is a stored wake in memory.
type Wake struct {
	Row    store.Wake // as it was read
	Plan   decision.Plan
	State  decision.State
	Misses Misses // set when the wake expires

	stored progress // as the row's body has it
}

// Misses explains why a forecast shows no window.
type Misses struct {
	Closest   *webhook.Miss
	Unreached []string // rules that need hours beyond the forecast
}

// RuleParser parses the rules of a wake.
type RuleParser interface {
	ParseSpec(s *spec.Spec) (*decision.ParsedRules, error)
}

// Decode reads a row.
func Decode(row store.Wake, parser RuleParser) (*Wake, error) {
	return DecodeWith(row, cursorOf(&row), parser)
}

// DecodeWith reads a row whose cursor is known.
func DecodeWith(row store.Wake, cursor Cursor, parser RuleParser) (*Wake, error) {
	w := &Wake{Row: row, State: decision.State{Status: spec.Status(row.State), Due: row.Due}}
	err := unpack(row.Body, w)
	w.stored = progressOf(&w.State)
	if row.Due.IsZero() && w.State.Status.Live() {
		w.State.Due = cmp.Or(cursor.Due, w.State.LastForecast.CheckedAt, w.Plan.CreatedAt)
		cmp.Or(cursor.progress, w.stored).applyTo(&w.State)
	}
	w.Plan.Key = GivenKey(row.Key, w.Plan.Owner)
	if err == nil && w.State.Status == spec.Watching && len(w.State.Watched()) == 0 {
		err = errors.New("it watches no window")
	}
	if err == nil {
		w.Plan.ParsedRules, err = parser.ParseSpec(&w.Plan.Spec)
	}
	if err == nil {
		err = w.Plan.ParseSteps(parser.ParseSpec)
	}
	if err != nil {
		// The cause is not wrapped, or stored rules would pass for a caller's bad input.
		return nil, fmt.Errorf("the record of wake %s cannot be read: %s", row.ID, err.Error())
	}
	return w, nil
}

// After returns a copy of the wake with a decision applied.
func (w *Wake) After(result decision.Result) *Wake {
	next := *w
	next.State = result.State
	return &next
}

// Encode returns the row to store, at the version that was read. A live wake has
// a due time of its own, and goes to the site of its cell.
func (w *Wake) Encode(now time.Time) (row store.Wake, err error) {
	row = w.Row
	row.State, row.Due = string(w.State.Status), w.State.Due
	row.Site, row.SiteBody = SiteKey(w.Plan.Site), nil
	if !w.State.Status.Live() {
		row.Site, row.SettledAt = "", now
	}
	w.index(&row)
	row.Body, err = pack(w)
	return row, err
}

// Unreadable describes a failure to decode or check a wake, as its status shows it.
func Unreadable(err error, now time.Time) *spec.CheckError {
	return &spec.CheckError{At: now, Kind: "unreadable", Message: err.Error()}
}

// Window returns the window that stands for the wake in every view, or nil.
func (w *Wake) Window() *rule.Window {
	zone := time.UTC
	if w.Plan.NotifyBetween != "" { // nothing else needs the zone
		if named, err := forecast.LoadZone(cmp.Or(w.Plan.Timezone, w.State.LastForecast.Zone)); err == nil {
			zone = named
		}
	}
	return w.Plan.Shown(&w.State, zone)
}
