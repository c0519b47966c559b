package calendarfeed

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/calendar"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// entriesOf replays a wake's events into entries, and then adds what the wake
// now expects.
func entriesOf(w *wake.Wake) (entries []calendar.Entry) {
	put := func(uid string, status calendar.Status, window *wake.Window, steps []webhook.StepWindow, summary string) {
		if len(w.Steps) > 0 && w.Steps[0].Start.Equal(window.Start) {
			steps = w.Steps // the later ones may have moved
		}
		entries = append(slices.DeleteFunc(entries, func(e calendar.Entry) bool { return e.UID == uid }), calendar.Entry{
			UID: uid, Status: status, Start: window.Start, End: window.End, Steps: steps, Summary: summary,
			Label: w.Label, Hazard: w.Condition.Hazard, Location: w.Condition.Location, Credit: w.Attribution,
		})
	}
	last := 0
	for _, event := range w.Delivery.Events {
		last = event.Sequence
		status, changes := calendar.StatusAfter(event.Type)
		if event.Window == nil || !changes {
			continue
		}
		uid := calendar.UID(w.ID, w.Condition.Repeat, event.Window.Start)
		if i := slices.IndexFunc(entries, announcing(event.Window)); i >= 0 && event.Type != webhook.Met {
			uid = entries[i].UID // a spell may have moved since
		}
		put(uid, status, event.Window, event.Steps, event.Summary)
	}
	// A repeating wake goes on showing the window that it last announced.
	if w.Status == wake.Pending && w.Window != nil && !slices.ContainsFunc(entries, announcing(w.Window)) {
		put(calendar.UID(w.ID, w.Condition.Repeat, w.Window.Start), calendar.Expected, w.Window, nil, w.Waiting)
	}

	// A calendar ignores a change unless the revision rises. Every change comes
	// with a check, an event, an update or the wake's end, and each raises this sum.
	changedAt := slices.MaxFunc([]time.Time{w.CreatedAt, w.CheckedAt, w.SettledAt}, time.Time.Compare)
	revision := w.Stats.Checks + last + w.Revision - 1
	if !w.SettledAt.IsZero() {
		revision++
	}
	for i := range entries {
		e := &entries[i]
		e.ChangedAt, e.Revision = changedAt, revision
		if w.Status == wake.Cancelled && e.Status == calendar.Announced && (e.End.After(w.SettledAt) || len(e.Steps) > 0) {
			e.Status, e.Summary = calendar.Withdrawn, "The wake was cancelled, so this window is no longer checked."
		}
	}
	return entries
}

// announcing returns a test for an announced entry that overlaps a window.
func announcing(w *wake.Window) func(calendar.Entry) bool {
	return func(e calendar.Entry) bool {
		return e.Status == calendar.Announced && e.Start.Before(w.End) && w.Start.Before(e.End)
	}
}
