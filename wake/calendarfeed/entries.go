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
	put := func(t webhook.EventType, sequence int, status calendar.Status, window *wake.Window, summary string) {
		uid := calendar.UID(w.ID, w.Condition.Repeat, t, sequence)
		entries = append(slices.DeleteFunc(entries, func(e calendar.Entry) bool { return e.UID == uid }), calendar.Entry{
			UID: uid, Status: status, Start: window.Start, End: window.End, Summary: summary,
			Label: w.Label, Location: w.Condition.Location, Credit: w.Attribution,
		})
	}
	last := 0
	for _, event := range w.Delivery.Events {
		if last = event.Sequence; event.Window != nil {
			put(event.Type, event.Sequence, calendar.StatusAfter(event.Type), event.Window, event.Summary)
		}
	}
	// A repeating wake goes on showing the window that it last announced.
	announced := func(e calendar.Entry) bool { return e.Status == calendar.Announced && e.Start.Equal(w.Window.Start) }
	if w.Status == wake.Pending && w.Window != nil && !slices.ContainsFunc(entries, announced) {
		put(webhook.Met, last+1, calendar.Expected, w.Window, w.Waiting)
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
		if w.Status == wake.Cancelled && e.Status == calendar.Announced && e.End.After(w.SettledAt) {
			e.Status, e.Summary = calendar.Withdrawn, "The wake was cancelled, so this window is no longer checked."
		}
	}
	return entries
}
