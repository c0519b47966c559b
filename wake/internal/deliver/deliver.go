// Package deliver sends the events in the outbox, and schedules their retries.
package deliver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// Deliverer delivers events. It is safe for concurrent use.
type Deliverer struct {
	Store     store.Store
	Clock     clockwork.Clock
	Log       *slog.Logger
	Targets   *Directory
	RetryAll  bool
	StopGrace time.Duration // how long sends may go on once the context has ended

	// OnAttempt, if set, is told of each attempt once the attempt is committed.
	OnAttempt func(context.Context, spec.AttemptReport)
}

// update is an event to commit, and the attempt to report once it is committed.
type update struct {
	job
	attempt   *spec.Attempt // nil if the event is only being given back
	took      time.Duration // the attempt
	elsewhere bool          // the event is given back because only another engine has its target
}

// DeliverDue makes one attempt at each event that is due. Retries that fall due
// meanwhile wait for the next call, so that this call ends.
func (d *Deliverer) DeliverDue(ctx context.Context) (err error) {
	if !d.Targets.Delivers() {
		return nil
	}
	d.newDispatcher().run(ctx, nil, func(failure error) { err = failure })
	if err == nil {
		err = ctx.Err()
	}
	return err
}

// Run delivers until ctx ends. It looks for due events at each value from poll,
// and logs the store's errors.
func (d *Deliverer) Run(ctx context.Context, poll <-chan struct{}) {
	if !d.Targets.Delivers() {
		return
	}
	d.newDispatcher().run(ctx, poll, func(err error) {
		if ctx.Err() == nil {
			d.Log.ErrorContext(ctx, "could not deliver events", "error", err)
		}
	})
}

// claim leases due events.
func (d *Deliverer) claim(ctx context.Context, cutoff time.Time, limit int, skip store.Skip) (jobs []job, err error) {
	ctx, cancel := timeutil.WithTimeout(ctx, d.Clock, record.FinishWithin) // a connection may go silent
	defer cancel()
	l := record.NewLease(d.Clock)
	events, err := d.Store.ClaimEvents(ctx, store.Claim{Now: cutoff, Until: l.Until(), Limit: limit}, skip)
	if err != nil {
		return nil, fmt.Errorf("claim due events: %w", err)
	}
	for _, event := range events {
		jobs = append(jobs, job{event, l})
	}
	return jobs, nil
}

func (d *Deliverer) attempt(ctx context.Context, j job) update {
	ctx, cancel := timeutil.WithTimeout(ctx, d.Clock, record.FinishWithin-d.Clock.Since(j.lease.Began))
	defer cancel()
	began := d.Clock.Now()
	err := d.notify(ctx, j)
	switch {
	case errors.Is(err, ErrElsewhere):
		return update{job: j, elsewhere: true}
	case err != nil && errors.Is(ctx.Err(), context.Canceled):
		return update{job: j} // the worker is stopping, which is not the target's fault
	}
	event, attempt := afterAttempt(j.event, err, d.RetryAll, record.Now(d.Clock))
	return update{job: job{event, j.lease}, attempt: &attempt, took: d.Clock.Since(began)}
}

func (d *Deliverer) notify(ctx context.Context, j job) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the notifier panicked: %v", r)
		}
	}()
	notifier, err := d.Targets.Notifier(ctx, j.route())
	if err != nil {
		return err
	}
	return notifier.Notify(ctx, webhook.Message{ID: j.event.ID, Body: j.event.Body})
}

// commit stores the updates whose leases still last, all in one call.
func (d *Deliverer) commit(ctx context.Context, updates []update) error {
	held := slices.DeleteFunc(slices.Clone(updates), func(u update) bool { return u.lease.Lapsed() })
	if len(held) == 0 {
		return record.ErrLapsed
	}
	events := make([]store.Event, len(held))
	for i, u := range held {
		events[i] = u.event
	}
	err := held[0].lease.Commit(ctx, func(ctx context.Context) error {
		applied, err := d.Store.CommitEvents(ctx, events)
		if err != nil {
			return fmt.Errorf("commit deliveries: %w", err)
		}
		for i, u := range held {
			if applied[i] && u.attempt != nil {
				d.report(ctx, u)
			}
		}
		return nil
	})
	if err == nil && len(held) < len(updates) {
		return record.ErrLapsed
	}
	return err
}

func (d *Deliverer) report(ctx context.Context, u update) {
	event, attempt := u.event, *u.attempt
	wakeID, eventID := slog.String("wake_id", event.WakeID), slog.String("webhook_id", event.ID)
	target := slog.String("target", TargetName(event.Target))
	switch event.State {
	case store.Delivered:
		d.Log.LogAttrs(ctx, slog.LevelInfo, "delivered", wakeID, eventID, target)
	case store.Pending:
		d.Log.LogAttrs(ctx, slog.LevelWarn, "not delivered; will try again", wakeID, eventID, target, slog.String("error", attempt.Error))
	default:
		d.Log.LogAttrs(ctx, slog.LevelError, "delivery failed; redeliver it once the target is mended",
			wakeID, eventID, target, slog.String("error", attempt.Error))
	}
	if d.OnAttempt != nil {
		d.OnAttempt(ctx, spec.AttemptReport{
			WakeID: event.WakeID, WebhookID: event.ID, Attempt: attempt, State: event.State,
			Target: TargetName(event.Target), Owner: event.Owner, Duration: u.took,
		})
	}
}
