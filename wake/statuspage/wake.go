package statuspage

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/plain"
	"github.com/weatherwake/weatherwake/wake"
)

type wakeView struct {
	summary
	Waiting           string
	Warnings          []string
	Confidence, Basis string
	Unmodelled        []string
	Deadline          string
	Chart             chartView
	Moves             []move
	Events            []event
	Facts             []fact
	Resume            string
}

// move is a change in the expected window.
type move struct {
	At, Start, Change string
	Window            *band
}

type event struct {
	ID, Type, Status string
	Next             string
	Attempts         []attempt
}

type attempt struct {
	At, Result string
	Taken      bool
}

type fact struct{ Name, Value string }

func (h *Handler) wake(ctx context.Context, p *page, now time.Time) error {
	w, err := h.engine.Get(ctx, p.At.Wake)
	if err != nil {
		return err
	}
	l := localTo(w.Timezone, now)
	view := &wakeView{
		summary: summarise(&w, l), Warnings: w.Warnings, Confidence: percent(w.Confidence), Basis: w.Basis, Unmodelled: w.Unmodelled,
		Chart: h.chart(ctx, &w, l), Moves: movesOf(&w, l), Events: eventsOf(&w, l), Facts: factsOf(&w, l),
	}
	if w.LastError == nil && w.Closest == nil { // or it would repeat them
		view.Waiting = w.Waiting
	}
	if live(&w) && !w.Condition.ExpiresAt.IsZero() {
		view.Deadline = l.relative(w.Condition.ExpiresAt)
	}
	if w.Delivery.Waiting != "" {
		view.Warnings = append(view.Warnings, w.Delivery.Waiting)
	}
	for _, rule := range w.Unreached {
		view.Chart.Notes = append(view.Chart.Notes, "The rule "+rule+" needs hours beyond the forecast.")
	}
	var resume bytes.Buffer
	if json.Indent(&resume, w.Resume, "", "  ") == nil {
		view.Resume = resume.String()
	}
	if w.Attribution != "" {
		p.Credits = []string{w.Attribution}
	}
	p.Title, p.Wake = view.Name, view
	return nil
}

// movesOf sets the windows that checks expected on one axis, oldest first.
func movesOf(w *wake.Wake, l local) []move {
	lasts := time.Duration(w.Condition.ForHours) * time.Hour
	var x axis
	for _, s := range w.Sightings {
		if s.Start.IsZero() {
			continue
		}
		if x.from.IsZero() {
			x.from = s.Start
		}
		x = axis{earlier(x.from, s.Start), later(x.until, s.Start.Add(lasts))}
	}
	x = axis{x.from.Add(-lasts), x.until.Add(lasts)}

	var moves []move
	var before time.Time
	for i, s := range w.Sightings {
		m := move{At: s.At.In(l.zone).Format("Mon 15:04"), Start: "No window"}
		if !s.Start.IsZero() {
			m.Start, m.Window = s.Start.In(l.zone).Format("Mon 15:04"), x.band(s.Start, s.Start.Add(lasts))
		}
		switch {
		case i == 0:
		case s.Start.IsZero():
			m.Change = "lost"
		case before.IsZero():
			m.Change = "appeared"
		case s.Start.Before(before):
			m.Change = length(before.Sub(s.Start)) + " earlier"
		default:
			m.Change = length(s.Start.Sub(before)) + " later"
		}
		moves, before = append(moves, m), s.Start
	}
	return moves
}

// eventsOf returns the newest event first.
func eventsOf(w *wake.Wake, l local) []event {
	var events []event
	for _, e := range slices.Backward(w.Delivery.Events) {
		view := event{ID: e.WebhookID, Type: string(e.Type), Status: string(e.Status)}
		if !e.NextAttempt.IsZero() {
			view.Next = l.due(e.NextAttempt)
		}
		for _, a := range e.Attempts {
			tried := attempt{At: a.At.In(l.zone).Format("Mon 15:04:05"), Result: plain.Line(a.Error, longestText), Taken: a.Error == ""}
			if tried.Taken {
				tried.Result = "accepted"
			}
			view.Attempts = append(view.Attempts, tried)
		}
		events = append(events, view)
	}
	return events
}

func factsOf(w *wake.Wake, l local) []fact {
	var facts []fact
	add := func(applies bool, name, value string) {
		if applies {
			facts = append(facts, fact{name, value})
		}
	}
	when := func(name string, t time.Time) { add(!t.IsZero(), name, l.moment(t)) }

	c := w.Condition
	readable := len(c.Rules) > 0
	add(readable, "Site", fmt.Sprintf("%v, %v", c.Location.Latitude, c.Location.Longitude))
	add(readable, "Window", count(c.ForHours, "hour")+" in a row")
	if w.Window != nil {
		when("Clear until", w.Window.ClearUntil)
	}
	when("Not before", c.NotBefore)
	when("Deadline", c.ExpiresAt)
	add(readable, "Fires", fmt.Sprintf("up to %d h before the window", c.LeadHours))
	add(c.MinNoticeHours > 0, "Notice", fmt.Sprintf("at least %d h", c.MinNoticeHours))
	add(c.Confirmations > 1, "Confirmations", count(c.Confirmations, "check")+" in a row")
	add(c.Confidence > 0 && !c.RequireConfidence, "Confidence", "aims for "+figure(100*c.Confidence)+"%")
	add(c.RequireConfidence, "Confidence", "requires "+figure(100*c.Confidence)+"%")
	add(c.Watch, "Watch", "revokes a window that fails before it starts")
	add(c.Repeat, "Repeat", "fires once for each clear run")
	add(w.Source != "", "Source", w.Source)
	add(readable, "Cost", count(w.Stats.Checks, "check")+", "+count(w.Stats.UpstreamCalls, "upstream call"))
	when("Registered", w.CreatedAt)
	when("Last forecast", w.CheckedAt)
	when("Settled", w.SettledAt)
	add(w.Key != "", "Key", plain.Line(w.Key, longestText))
	add(true, "Id", w.ID)
	return facts
}
