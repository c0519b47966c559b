// Package deliver sends the events in the outbox, and schedules their retries.
package deliver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	batchSize = 256
	// sendsAtOnce is for each batch. It also keeps a backlog from overwhelming a
	// target that has just come back.
	sendsAtOnce = 8
)

// Notifier makes one attempt to hand over an event.
type Notifier interface {
	Notify(ctx context.Context, msg webhook.Message) error
}

// Deliverer delivers events. It is safe for concurrent use.
type Deliverer struct {
	Store    store.Store
	Clock    clockwork.Clock
	Log      *slog.Logger
	Notifier Notifier // nil leaves the events to another engine
	RetryAll bool

	// OnAttempt, if set, is told of each attempt once the attempt is committed.
	OnAttempt func(store.Event, record.Attempt)
}

// update is an event to commit, and the attempt to report once it is committed.
type update struct {
	event   store.Event
	attempt *record.Attempt // nil if the event is only being given back
}

// DeliverDue makes one attempt at each event that is due.
func (d *Deliverer) DeliverDue(ctx context.Context) error {
	if d.Notifier == nil {
		return nil
	}
	// Retries that fall due meanwhile wait for the next call, so that this call ends.
	cutoff := record.Now(d.Clock)
	return lease.Drain(ctx, d.Clock, batchSize, func(ctx context.Context, l lease.Lease) (int, error) {
		events, err := d.Store.ClaimEvents(ctx, store.Claim{Now: cutoff, Until: l.Until(), Limit: batchSize})
		if err != nil {
			return 0, fmt.Errorf("claim due events: %w", err)
		}
		if len(events) == 0 {
			return 0, nil
		}
		do := func(ctx context.Context, event store.Event) []update { return []update{d.attempt(ctx, event, l)} }
		return len(events), lease.RunJobs(ctx, l, sendsAtOnce, events, do, d.commit)
	})
}

func (d *Deliverer) attempt(ctx context.Context, event store.Event, l lease.Lease) update {
	if !l.CanStart(ctx) {
		return update{event: event}
	}
	err := d.notify(ctx, webhook.Message{ID: event.ID, Body: event.Body})
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		return update{event: event} // the worker is stopping, which is not the target's fault
	}
	return afterAttempt(event, err, d.RetryAll, record.Now(d.Clock))
}

func (d *Deliverer) notify(ctx context.Context, msg webhook.Message) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the notifier panicked: %v", r)
		}
	}()
	return d.Notifier.Notify(ctx, msg)
}

func (d *Deliverer) commit(ctx context.Context, updates []update) error {
	events := make([]store.Event, len(updates))
	for i, u := range updates {
		events[i] = u.event
	}
	applied, err := d.Store.CommitEvents(ctx, events)
	if err != nil {
		return fmt.Errorf("commit deliveries: %w", err)
	}
	for i, u := range updates {
		if applied[i] && u.attempt != nil {
			d.report(ctx, u.event, *u.attempt)
		}
	}
	return nil
}

func (d *Deliverer) report(ctx context.Context, event store.Event, attempt record.Attempt) {
	wakeID, eventID := slog.String("wake_id", event.WakeID), slog.String("webhook_id", event.ID)
	switch event.State {
	case store.Delivered:
		d.Log.LogAttrs(ctx, slog.LevelInfo, "delivered", wakeID, eventID)
	case store.Pending:
		d.Log.LogAttrs(ctx, slog.LevelWarn, "not delivered; will try again", wakeID, eventID, slog.String("error", attempt.Error))
	default:
		d.Log.LogAttrs(ctx, slog.LevelError, "delivery failed; redeliver it once the target is mended", wakeID, eventID, slog.String("error", attempt.Error))
	}
	if d.OnAttempt != nil {
		d.OnAttempt(event, attempt)
	}
}
