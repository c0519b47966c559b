package wake

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

const shownEvents = 20

// reader explains wakes from the forecasts that are kept, with no upstream
// call. It lasts for one request or batch, and reads each site's forecast once.
type reader struct {
	*Engine
	detailed bool
	kept     map[outlookKey]*outlook
	misses   map[missKey]*webhook.Miss
}

type missKey struct {
	outlook  *outlook
	question *question
	search   rule.Search
}

func (e *Engine) newReader(detailed bool) *reader { return &reader{Engine: e, detailed: detailed} }

// outlook returns the kept forecast for a wake, or nil.
func (r *reader) outlook(ctx context.Context, p *plan, source string) *outlook {
	if source == "" {
		return nil
	}
	key := outlookKey{source, p.Timezone, p.site().Cell()}
	o, ok := r.kept[key]
	if !ok {
		// An explanation is not worth failing for.
		if f, _ := r.client.Kept(ctx, source, p.site()); f != nil {
			o = r.outlooks.build(f, p.Timezone)
		}
		if r.kept == nil {
			r.kept, r.misses = map[outlookKey]*outlook{}, map[missKey]*webhook.Miss{}
		}
		r.kept[key] = o
	}
	return o
}

// closest explains a search once for all like wakes.
func (r *reader) closest(o *outlook, p *plan, q rule.Search) *webhook.Miss {
	const grid = 15 * time.Minute // every source's hours start on it
	q.Earliest, q.Deadline = roundUp(q.Earliest, grid), q.Deadline.Truncate(grid)
	key := missKey{o, p.question, q}
	miss, ok := r.misses[key]
	if !ok {
		miss = o.closest(p, q)
		r.misses[key] = miss
	}
	return miss
}

// postMortem explains an expiry over the wake's whole life. If hindsight shows a
// window that no check did, it explains what the last check saw instead.
func (r *reader) postMortem(ctx context.Context, w *entry, s *state) (closest *webhook.Miss, unreached []string) {
	p := w.plan
	o := r.outlook(ctx, p, s.Seen.Source)
	if o == nil {
		return nil, nil
	}
	life := p.search(w.terms.CreatedAt)
	if closest = r.closest(o, p, life); closest == nil && s.Reason != webhook.Unconfirmed && s.Reason != webhook.LowConfidence {
		closest = r.closest(o, p, p.search(s.Seen.At))
	}
	return closest, ruleTexts(p.rules.Unreached(o.series, life))
}

func (r *reader) view(ctx context.Context, record store.Wake) (Wake, error) {
	now := r.now()
	w, err := r.decode(record)
	if err != nil {
		v := Wake{
			ID: record.ID, Status: Status(record.State), Key: record.Key, SettledAt: record.SettledAt, LastError: unreadable(err, now),
			Condition: webhook.Condition{Rules: []string{}}, Timezone: "UTC", Notice: webhook.Notice,
		}
		v.Delivery, err = r.delivery(ctx, record.ID, now)
		return v, err
	}
	v := r.summarise(w)
	if w.state.Status == Pending {
		r.explain(ctx, w, &v, now)
	}
	if w.state.Sequence > 0 {
		if v.Delivery, err = r.delivery(ctx, record.ID, now); err != nil {
			return Wake{}, err
		}
	}
	if r.detailed && (v.Status.live() || v.Delivery.Status == DeliveryPending) {
		if warning := r.workerWarning(ctx, now); warning != "" {
			v.Warnings = append(v.Warnings, warning)
		}
	}
	return v, nil
}

// summarise shows what a wake's own record tells.
func (e *Engine) summarise(w *entry) Wake {
	s := &w.state
	v := Wake{
		ID: w.record.ID, Status: s.Status, Label: w.terms.Label, Key: w.record.Key, Condition: w.terms.Condition, Resume: w.terms.Resume,
		CreatedAt: w.terms.CreatedAt.Truncate(time.Second), CheckedAt: s.Seen.At.Truncate(time.Second),
		NextCheck: roundUp(s.Due, time.Second), SettledAt: w.record.SettledAt.Truncate(time.Second),
		Window: s.Window, Closest: s.Closest, Unreached: s.Unreached, LastError: s.Error, Sightings: s.Trail,
		Source: s.Seen.Source, Attribution: e.source(s.Seen.Source).Attribution,
		Timezone: cmp.Or(w.plan.Timezone, s.Seen.Zone, "UTC"),
		Stats:    s.stats(), Delivery: Delivery{Status: DeliveryNone}, Notice: webhook.Notice,
	}
	switch s.Status {
	case Met, Watching:
		v.Confidence, v.Basis = s.Chance, s.Basis
	case Expired:
		v.Reason = s.Reason
	case Cancelled:
		v.Window = nil
	}
	v.Waiting = waiting(w, &v)
	return v
}

// explain adds what the kept forecast tells about a pending wake.
func (r *reader) explain(ctx context.Context, w *entry, v *Wake, now time.Time) {
	if v.Window != nil && !r.detailed {
		return
	}
	p := w.plan
	o := r.outlook(ctx, p, v.Source)
	switch {
	case o == nil:
	case v.Window != nil:
		v.Confidence, v.Basis = o.statedChance(p, v.Window.Start)
	default:
		v.Closest = r.closest(o, p, p.search(now))
		v.Unreached = ruleTexts(p.rules.Unreached(o.series, p.search(now)))
		v.Waiting = waiting(w, v)
	}
}

// waiting tells in words why a wake is still live.
func waiting(w *entry, v *Wake) string {
	p, s := w.plan, &w.state
	local := func(t time.Time) string { return t.In(zoneOrUTC(v.Timezone)).Format("Mon 2 Jan 15:04 MST") }
	switch {
	case !s.Status.live():
		return ""
	case s.Error != nil:
		return "The last check got no forecast: " + s.Error.Message + "."
	case s.Status == Watching:
		return "Announced a window for " + local(s.Window.Start) + ", and checks it until then."
	case s.Seen.At.IsZero() && s.Due.After(w.terms.CreatedAt.Add(lease)) && !p.NotBefore.IsZero():
		return "Not checked yet: the first check is at " + local(s.Due) + ", the lead before not_before."
	case s.Seen.At.IsZero():
		return "Not checked yet."
	case s.Window != nil && s.Streak == 0:
		return "Announced a window for " + local(s.Window.Start) + ", and waits for the next clear run."
	case s.Window != nil && s.Streak < p.Confirmations:
		return fmt.Sprintf("A window shows at %s, seen on %d of the %d checks needed.", local(s.Window.Start), s.Streak, p.Confirmations)
	case s.Window != nil:
		return fmt.Sprintf("A window shows at %s. The wake fires when that is %d h away, if it still shows.", local(s.Window.Start), p.LeadHours)
	case v.Closest != nil:
		return "No window in sight. Closest: " + v.Closest.Summary
	case s.Reason == webhook.LowConfidence:
		return fmt.Sprintf("No window in sight has the required chance of %v.", p.Confidence)
	case len(s.Announced) > 0:
		return "No further clear run in sight."
	}
	return "No window in sight."
}

func (r *reader) delivery(ctx context.Context, wakeID string, now time.Time) (Delivery, error) {
	d := Delivery{Status: DeliveryNone}
	var latest []store.Event
	err := r.eachEventPage(ctx, store.EventQuery{WakeID: wakeID}, func(page []store.Event) error {
		for _, event := range page {
			if d.Status == DeliveryNone || d.Status == DeliveryDone || event.State == store.Failed {
				d.Status = DeliveryStatus(event.State)
			}
		}
		latest = append(latest[max(0, len(latest)-shownEvents):], page...)
		return nil
	})
	if err != nil || !r.detailed {
		return d, err
	}
	if d.Status == DeliveryPending && !r.delivering(ctx, now) {
		d.Waiting = "No running worker has both a webhook URL and a secret, and nothing is ever sent unsigned."
	}
	for _, event := range latest[max(0, len(latest)-shownEvents):] {
		decoded, _ := webhook.Message{Body: event.Body}.Event() // a bad body only leaves the type blank
		d.Events = append(d.Events, EventDelivery{
			WebhookID: event.ID, Type: decoded.Type, Sequence: event.Sequence, Status: event.State,
			NextAttempt: roundUp(event.Due, time.Second), Attempts: readHistory(event.History).Attempts,
		})
	}
	return d, nil
}
