package faults_test

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

const everything = math.MaxInt32

// conclude ends a test: the promises must hold once the faults are over.
func (w *world) conclude() {
	w.t.Helper()
	w.mend()
	w.report(w.audit())
}

func (w *world) report(breaches []breach) {
	w.t.Helper()
	for _, b := range breaches[:min(10, len(breaches))] {
		w.t.Error(b)
	}
}

// mend ends the faults, and gives a new host the time to finish all the work.
// Like an operator, it redelivers the events that are shown as failed.
func (w *world) mend() {
	w.source, w.target = nil, nil
	ctx, h := context.Background(), w.host()
	for _, event := range must(w.store.Events(ctx, store.EventQuery{State: store.Failed, Limit: everything})) {
		if shown := h.get(event.WakeID).Delivery.Status; shown != "failed" {
			w.broke(deliveredOrShown, "event %s has failed, but its wake shows %s", event.ID, shown)
		}
	}
	for range 8 {
		must(h.RedeliverFailed(ctx))
		if _ = h.tick(ctx); w.finished() { // an error shows as work left undone
			break
		}
		w.pass(2 * day)
	}
	if err := w.resumeWorker().Tick(ctx); err != nil {
		w.broke(oneJob, "the jobs cannot be run: %v", err)
	}
}

func (w *world) finished() bool {
	ctx := context.Background()
	outbox := must(w.store.CountEvents(ctx))
	return outbox.Pending+outbox.Failed+countLive(w.store) == 0
}

// audit holds the store and the receiver's queue against what was witnessed.
// All work must have finished.
func (w *world) audit() []breach {
	ctx := context.Background()
	events := must(w.store.Events(ctx, store.EventQuery{Limit: everything}))
	// Only the default target's copy of an event goes to the receiver.
	events = slices.DeleteFunc(events, func(e store.Event) bool { return e.Target != "" && e.Target != "default" })
	w.auditWakes(ctx, events)
	w.auditEvents(ctx, events)
	w.auditBudget()
	return w.breaches
}

func (w *world) auditWakes(ctx context.Context, events []store.Event) {
	stories := map[string][]webhook.Event{}
	for _, stored := range events {
		event, err := webhook.Message{ID: stored.ID, Body: stored.Body}.Event()
		if err != nil || event.Sequence != len(stories[stored.WakeID])+1 {
			w.broke(oneCommit, "event %s follows a gap, or cannot be read: %v", stored.ID, err)
		}
		stories[stored.WakeID] = append(stories[stored.WakeID], event)
	}
	found := map[string]bool{}
	for q, h := (wake.Query{Limit: 500}), w.host(); ; {
		page := must(h.List(ctx, q))
		w.see("a result", must(json.Marshal(page)))
		for _, v := range page.Items {
			found[v.ID] = true
			w.auditWake(v, stories[v.ID])
		}
		if q.Cursor = page.NextCursor; q.Cursor == "" {
			break
		}
	}
	for id := range w.wakes {
		if !found[id] {
			w.broke(neverLost, "wake %s was acknowledged, and is not in the store", id)
		}
	}
}

// lifeStory matches the events that a wake may have, and then how it settled.
var lifeStory = regexp.MustCompile(`^(` +
	`once: (met =met|expired =expired|=cancelled)|` +
	`watch: (met revoked )*(met =met|expired =expired|(met )?=cancelled)|` +
	`guard: (met revoked )*(met (interrupted )?=met|expired =expired|(met )?=cancelled)|` +
	`repeat: (met )*(expired =expired|=cancelled)|` +
	`hazard: (met (met |worsened |revoked )*)?expired =expired|` +
	`standing: (met (met |revoked |interrupted )*)?(expired =expired|=cancelled))$`)

// kindOf names the line of lifeStory that a wake follows.
func kindOf(v wake.Wake) string {
	switch c := v.Condition; {
	case c.Hazard:
		return "hazard"
	case c.Repeat && (c.Watch || v.Revision > 1): // an update can revoke any repeating wake's window
		return "standing"
	case c.Repeat:
		return "repeat"
	case c.Guard:
		return "guard"
	case c.Watch:
		return "watch"
	}
	return "once"
}

func (w *world) auditWake(v wake.Wake, events []webhook.Event) {
	if !settled(v.Status) {
		w.broke(neverLost, "wake %s is still %s", v.ID, v.Status)
		return
	}
	w.told(v.ID, v.Status)
	if c := v.Condition; c.Hazard || c.Guard { // these may tell of a gap at any point
		events = slices.DeleteFunc(slices.Clone(events), func(e webhook.Event) bool { return e.Type == webhook.ForecastMissing })
	}
	if !v.Condition.Hazard { // a spell may move between two events
		w.auditWindows(events)
	}
	story := []string{kindOf(v) + ":"}
	for _, e := range events {
		story = append(story, strings.TrimPrefix(string(e.Type), "wake."))
	}
	if told := strings.Join(append(story, "="+string(v.Status)), " "); !lifeStory.MatchString(told) {
		w.broke(oneCommit, "the events of wake %s do not lead to its status: %s", v.ID, told)
	}
}

// auditWindows holds that bad news is about a window that was announced and still
// stood, and that only a guard interrupts, while its window is under way.
func (w *world) auditWindows(events []webhook.Event) {
	standing := map[int64]bool{} // by start
	for _, e := range events {
		if e.Window == nil {
			continue
		}
		start := e.Window.Start.Unix()
		underWay := !e.Timestamp.Before(e.Window.Start) && e.Timestamp.Before(e.Window.End)
		switch {
		case e.Type != webhook.Met && !standing[start]:
			w.broke(oneCommit, "event %s takes back a window that did not stand", e.WebhookID)
		case e.Type == webhook.Met && standing[start] && e.Revision == 0:
			w.broke(oneCommit, "event %s announces a window that stood already", e.WebhookID)
		case e.Type == webhook.Interrupted && (!e.Condition.Guard || !underWay):
			w.broke(oneCommit, "event %s interrupts a window that was not under guard", e.WebhookID)
		}
		standing[start] = e.Type == webhook.Met
	}
}

func (w *world) auditEvents(ctx context.Context, events []store.Event) {
	jobs, all := map[string]int{}, must(w.queue.List(ctx, resume.Query{}))
	for _, job := range all {
		if jobs[job.ID]++; job.State == resume.Pending || job.State == resume.Failed {
			w.broke(oneJob, "the job for event %s is %s", job.ID, job.State)
		}
	}
	for _, event := range events {
		w.see("the store", event.History)
		switch {
		case event.State != store.Delivered:
			w.broke(deliveredOrShown, "event %s is still %s", event.ID, event.State)
		case jobs[event.ID] == 0:
			w.broke(deliveredOrShown, "event %s is marked as delivered, and the receiver lacks it", event.ID)
		case !bytes.Equal(w.bodies[event.ID], event.Body):
			w.broke(deliveredOrShown, "event %s was not sent as it is stored", event.ID)
		}
	}
	if len(all) > len(events) {
		w.broke(oneJob, "%d events made %d jobs", len(events), len(all))
	}
}

// After this many in a day, probes of a failing source may use what lookups left.
const probesAsChecks = 10

func (w *world) auditBudget() {
	type account struct {
		day    string
		lookup bool
	}
	spent := map[account]int{}
	for _, r := range w.requests {
		spent[account{r.at.Format(time.DateOnly), r.lookup}]++
	}
	for a, n := range spent {
		allowed := w.lookupsPerDay
		if !a.lookup {
			allowed = w.checksPerDay
		}
		if !a.lookup && w.checksPerDay > probesAsChecks {
			allowed += w.lookupsPerDay - spent[account{a.day, true}]
		}
		if n > allowed {
			w.broke(withinBudget, "%d requests on %s (lookups: %t)", n, a.day, a.lookup)
		}
	}
}

func countLive(db store.Store) (n int) {
	for _, status := range []wake.Status{wake.Pending, wake.Watching} {
		n += must(db.Count(context.Background(), store.Query{State: string(status), Limit: everything}))
	}
	return n
}
