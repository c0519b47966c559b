package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

// Message is an event as it travels. Every attempt to deliver it has the same
// ID and Body.
type Message struct {
	ID   string // 1 to 256 visible ASCII characters, with no full stop
	Body []byte // an encoded [Event]
}

// Event decodes the body. It ignores fields that it does not know, so that a
// newer sender can add some, and refuses a body with no type.
func (m Message) Event() (Event, error) {
	var e Event
	if err := json.Unmarshal(m.Body, &e); err != nil {
		return Event{}, fmt.Errorf("the body is not an event: %w", err)
	}
	if e.Type == "" {
		return Event{}, errors.New("the body is not an event: it has no type")
	}
	return e, nil
}

// Key names the work that the event starts, for systems that drop repeats by
// key: "wake:ID" for a wake's first event and "wake:ID:SEQUENCE" for later
// ones. An event about no wake has no key.
func (e *Event) Key() string {
	switch {
	case e.WakeID == "":
		return ""
	case e.Sequence > 1:
		return "wake:" + e.WakeID + ":" + strconv.Itoa(e.Sequence)
	default:
		return "wake:" + e.WakeID
	}
}

// Encode returns the event as canonical JSON: keys sorted, no white space, no
// HTML escaping and times in UTC. The keys inside Resume keep their order.
func (e *Event) Encode() ([]byte, error) {
	body, err := textutil.JSON(e.normalised())
	if err != nil {
		return nil, fmt.Errorf("encode event: %w", err)
	}
	return body, nil
}

// normalised returns a copy with times in UTC and lists that are never null.
func (e *Event) normalised() *Event {
	n := *e
	n.Timestamp = n.Timestamp.UTC()
	n.Condition.ExpiresAt = n.Condition.ExpiresAt.UTC()
	n.Condition.NotBefore = n.Condition.NotBefore.UTC()
	n.Condition.Rules = orEmpty(n.Condition.Rules)
	if len(n.Resume) == 0 {
		n.Resume = nil
	}
	if w := n.Window; w != nil {
		n.Window = &Window{ClearUntil: w.ClearUntil.UTC(), End: w.End.UTC(), Hours: orEmpty(w.Hours), Start: w.Start.UTC()}
		n.Window.UncorrectedHours = w.UncorrectedHours
	}
	if l := n.Likeliest; l != nil {
		n.Likeliest = &Likeliest{Confidence: l.Confidence, End: l.End.UTC(), Start: l.Start.UTC()}
	}
	if g := n.Gap; g != nil {
		n.Gap = &Gap{Cause: g.Cause, ExpectedStart: g.ExpectedStart.UTC(), From: g.From.UTC(), Until: g.Until.UTC()}
	}
	if n.Closest != nil {
		n.Closest = n.Closest.normalised()
	}
	return &n
}

func (m Miss) normalised() *Miss {
	m.Start, m.End = m.Start.UTC(), m.End.UTC()
	failures := make([]Failure, len(m.Failures))
	for i, f := range m.Failures {
		hours := make([]time.Time, len(f.Hours))
		for j, h := range f.Hours {
			hours[j] = h.UTC()
		}
		f.Hours = hours
		failures[i] = f
	}
	m.Failures = failures
	if m.Suggestion != nil {
		s := *m.Suggestion
		s.Start = s.Start.UTC()
		m.Suggestion = &s
	}
	return &m
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Gap is a stretch of time in which a wake got no forecast, so that a window
// could have come and gone unannounced.
type Gap struct {
	Cause         string    `json:"cause"`                   // a source's error, the budget or a stopped worker
	ExpectedStart time.Time `json:"expected_start,omitzero"` // of a window that the forecast before the gap showed
	From          time.Time `json:"from"`                    // when the first check that was missed fell due
	Until         time.Time `json:"until"`
}
