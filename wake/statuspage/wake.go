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

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

type wakeView struct {
	overview
	Steps             []fact // the plan of a job
	Likelier          string // a later window that is clearly better
	Live, Repeats     bool
	Waiting           string
	Warnings          []string
	Alarm             string   // what was said of an interruption, or of a spell that is coming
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

func (h *Handler) wake(ctx context.Context, p *page) error {
	w, err := h.engine.Get(ctx, p.At.Wake)
	if err != nil {
		return err
	}
	l := localTo(w.Timezone, p.now)
	view := answerOf(&w, l)
	view.Failures, view.Outcome = failuresOf(&w), outcomeOf(&w, l)
	switch view.State {
	case "interrupted":
		view.Alarm, view.Confidence = lastSaid(&w, webhook.Interrupted), ""
	case "warned":
		view.Alarm = lastSaid(&w, webhook.Met, webhook.Worsened)
	}
	view.Chart, view.Moves, view.Events, view.Facts = h.chart(ctx, &w, l), movesOf(&w, l), eventsOf(&w, l), factsOf(&w, l)
	if w.Delivery.Waiting != "" {
		view.Warnings = append(view.Warnings, w.Delivery.Waiting)
	}
	if len(w.Unreached) > 0 {
		view.Chart.Notes = append(view.Chart.Notes,
			"The forecast does not yet reach all the hours for: "+strings.Join(w.Unreached, "; ")+".")
	}
	if w.Window != nil && w.Confidence == nil {
		view.NoConfidence = whyNoConfidence(&w, view.Chart.Absent != "")
	}
	var resume bytes.Buffer
	if json.Indent(&resume, w.Resume, "", "  ") == nil {
		view.Resume = resume.String()
	}
	view.Warnings = slices.DeleteFunc(view.Warnings, func(warning string) bool { return slices.Contains(p.Warnings, warning) })
	if p.Done != "" && view.Live && len(p.Warnings)+len(view.Warnings) == 0 && !w.NextCheck.After(p.now.Add(time.Second)) {
		p.refresh = 3 // its check is under way
	}
	p.credit(w.Attribution)
	p.Title, p.Wake = view.Name, view
	return nil
}

// answerOf returns the head of a wake's view, which a preview has too.
func answerOf(w *wake.Wake, l local) *wakeView {
	view := &wakeView{
		overview: overviewOf(w, l), Live: w.Status.Live(), Repeats: w.Condition.Repeat, Warnings: w.Warnings,
		Confidence: percent(w.Confidence), ChanceOfAny: percent(w.ChanceOfAny), Basis: w.Basis, Unmodelled: w.Unmodelled,
	}
	if w.LastError == nil && (w.Closest == nil || view.Hazard) && w.TooSoon == nil { // or it would repeat them
		view.Waiting = w.Waiting
	}
	if view.Live && !w.Condition.ExpiresAt.IsZero() {
		view.Deadline = l.relative(w.Condition.ExpiresAt)
	}
	for _, step := range w.Steps {
		view.Steps = append(view.Steps, fact{step.Label, l.stretch(step.Start, step.End)})
	}
	if best := w.Likeliest; summary.ClearlyLikelier(best, w.Confidence) {
		view.Likelier = fmt.Sprintf("%s is likelier, at %s.", l.stretch(best.Start, best.End), percent(&best.Confidence))
	}
	if best := w.Likeliest; best != nil && w.Window == nil && !view.Hazard {
		view.Confidence, view.Waiting = percent(&best.Confidence), ""
		view.Detail = fmt.Sprintf("The likeliest is %s. The wake requires %s%%.",
			l.stretch(best.Start, best.End), figure(100*w.Condition.Confidence))
	}
	return view
}

// lastSaid returns the summary of a wake's latest event of some types.
func lastSaid(w *wake.Wake, types ...webhook.EventType) string {
	for _, e := range slices.Backward(w.Delivery.Events) {
		if slices.Contains(types, e.Type) {
			return e.Summary
		}
	}
	return ""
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
		x = axis{timeutil.Earlier(x.from, s.Start), timeutil.Later(x.until, s.Start.Add(lasts))}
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
		case i == 0, w.Condition.Repeat: // it may be the next window, and not the same one moved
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
			tried := attempt{
				At: a.At.In(l.zone).Format("Mon 2 Jan 15:04:05 MST"), Result: textutil.Line(a.Error, longestText), Taken: a.Error == "",
			}
			if tried.Taken {
				tried.Result = "accepted"
			}
			view.Attempts = append(view.Attempts, tried)
		}
		events = append(events, view)
	}
	return events
}
