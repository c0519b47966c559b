package statuspage

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

type wakeView struct {
	overview
	Waiting           string
	Warnings          []string
	Interruption      string   // why the window was interrupted
	Failures          []string // one for each target that lacks an event
	ChanceOfAny       string
	Confidence, Basis string
	NoConfidence      string // why there is none
	Unmodelled        []string
	Deadline          string
	Outcome           *outcomeView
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
	Target, Summary  string
	Next             string
	Attempts         []attempt
}

type attempt struct {
	At, Result string
	Taken      bool
}

func (h *Handler) wake(ctx context.Context, p *page, now time.Time) error {
	w, err := h.engine.Get(ctx, p.At.Wake)
	if err != nil {
		return err
	}
	l := localTo(w.Timezone, now)
	view := &wakeView{
		overview: overviewOf(&w, l), Warnings: w.Warnings, Interruption: whyInterrupted(&w), Failures: failuresOf(&w),
		Confidence: percent(w.Confidence), ChanceOfAny: percent(w.ChanceOfAny), Basis: w.Basis, Unmodelled: w.Unmodelled,
		Outcome: outcomeOf(w.Outcome, l), Chart: h.chart(ctx, &w, l), Moves: movesOf(&w, l), Events: eventsOf(&w, l), Facts: factsOf(&w, l),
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
	if len(w.Unreached) > 0 {
		view.Chart.Notes = append(view.Chart.Notes, "The forecast does not yet reach all the hours for: "+strings.Join(w.Unreached, "; ")+".")
	}
	if w.Window != nil && w.Confidence == nil {
		view.NoConfidence = whyNoConfidence(&w, view.Chart.Absent != "")
	}
	if best := w.Likeliest; best != nil && w.Window == nil {
		view.Confidence = percent(&best.Confidence)
		view.Detail = fmt.Sprintf("The likeliest is %s. The wake requires %s%%.", l.stretch(best.Start, best.End), figure(100*w.Condition.Confidence))
		view.Waiting = ""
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

// whyInterrupted returns what the last wake.interrupted said of the window shown.
func whyInterrupted(w *wake.Wake) string {
	if !interrupted(w) {
		return ""
	}
	for _, e := range slices.Backward(w.Delivery.Events) {
		if e.Type == webhook.Interrupted {
			return e.Summary
		}
	}
	return "The forecast no longer met the rules for the rest of the window."
}

// failuresOf tells of each target's latest failed delivery.
func failuresOf(w *wake.Wake) []string {
	latest := map[string]string{}
	for _, e := range w.Delivery.Events {
		if e.Status == store.Failed && len(e.Attempts) > 0 {
			cause := textutil.Line(e.Attempts[len(e.Attempts)-1].Error, longestText)
			latest[e.Target] = fmt.Sprintf("%s was not delivered to the target %s: %s.", e.Type, e.Target, cause)
		}
	}
	var failures []string
	for _, target := range slices.Sorted(maps.Keys(latest)) {
		failures = append(failures, latest[target])
	}
	if failures == nil && w.Delivery.Status == wake.DeliveryFailed {
		return []string{"An earlier event was not delivered."}
	}
	return failures
}

func whyNoConfidence(w *wake.Wake, forecastGone bool) string {
	switch {
	case len(w.Unmodelled) > 0:
		return "a rule has no error model"
	case w.Status != wake.Pending:
		return "none was stated when it was announced"
	case forecastGone:
		return "the forecast is no longer kept"
	}
	return "the forecast that is kept cannot tell"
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
		m := move{At: l.brief(s.At), Start: "No window"}
		if !s.Start.IsZero() {
			m.Start, m.Window = l.brief(s.Start), x.band(s.Start, s.Start.Add(lasts))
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
		view := event{ID: e.WebhookID, Type: string(e.Type), Status: string(e.Status), Target: e.Target, Summary: e.Summary}
		if !e.NextAttempt.IsZero() {
			view.Next = l.due(e.NextAttempt)
		}
		for _, a := range e.Attempts {
			tried := attempt{At: a.At.In(l.zone).Format("Mon 2 Jan 15:04:05 MST"), Result: textutil.Line(a.Error, longestText), Taken: a.Error == ""}
			if tried.Taken {
				tried.Result = "accepted"
			}
			view.Attempts = append(view.Attempts, tried)
		}
		events = append(events, view)
	}
	return events
}
