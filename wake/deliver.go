package wake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/plain"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	deliveryBatch = 256
	// sendsAtOnce, per batch, is also what keeps a backlog from stampeding a
	// target that has just come back.
	sendsAtOnce  = 8
	keptAttempts = 30 // more than 72 hours of retries make
)

// Attempt is one try at delivering an event.
type Attempt struct {
	At         time.Time `json:"at"`
	HTTPStatus int       `json:"http_status,omitempty"` // of a refusal
	Error      string    `json:"error,omitempty"`       // empty if the event was taken
}

// history is the body of [store.Event.History].
type history struct {
	Attempts []Attempt `json:"attempts"`
	// Since and Failures describe the current round, which Redeliver starts anew.
	Since    time.Time `json:"since,omitzero"`
	Failures int       `json:"failures,omitempty"`
}

// readHistory starts afresh on what it cannot read: that must not stop a delivery.
func readHistory(data []byte) (h history) {
	if len(data) == 0 || json.Unmarshal(data, &h) != nil {
		return history{}
	}
	return h
}

// sent is an event to commit, and the attempt to report once it is committed.
type sent struct {
	event   store.Event
	attempt *Attempt // nil if the event is only being given back
}

func (e *Engine) deliverDue(ctx context.Context) error {
	if e.cfg.Notifier == nil {
		return nil
	}
	// Retries that fall due meanwhile wait for the next call, so this one ends.
	cutoff := e.now()
	return e.drain(ctx, deliveryBatch, func(ctx context.Context, s shift) (int, error) {
		events, err := e.store.ClaimEvents(ctx, store.Claim{Now: cutoff, Until: s.began.Add(lease), Limit: deliveryBatch})
		if err != nil {
			return 0, fmt.Errorf("claim due events: %w", err)
		}
		if len(events) == 0 {
			return 0, nil
		}
		do := func(ctx context.Context, event store.Event) []sent { return []sent{e.deliver(ctx, event, s)} }
		return len(events), share(ctx, s, sendsAtOnce, events, do, e.commitAttempts)
	})
}

func (e *Engine) deliver(ctx context.Context, event store.Event, s shift) sent {
	if !s.open(ctx) {
		return sent{event: event}
	}
	err := e.notify(ctx, webhook.Message{ID: event.ID, Body: event.Body})
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		return sent{event: event} // being stopped is no fault of the target's
	}
	return afterAttempt(event, err, e.cfg.RetryAll, e.now())
}

func (e *Engine) notify(ctx context.Context, msg webhook.Message) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the notifier panicked: %v", r)
		}
	}()
	return e.cfg.Notifier.Notify(ctx, msg)
}

// afterAttempt returns an event as it stands after an attempt that ended in err.
func afterAttempt(event store.Event, err error, retryAll bool, now time.Time) sent {
	h, attempt := readHistory(event.History), Attempt{At: now.Truncate(time.Second)}
	event.State, event.Due = store.Delivered, time.Time{}
	if err != nil {
		if h.Failures++; h.Since.IsZero() {
			h.Since = now
		}
		retry := cadence.Delivery{ID: event.ID, Since: h.Since, Attempts: h.Failures}
		attempt.Error, event.State = plain.Line(err.Error(), 200), store.Failed
		refusal, refused := errors.AsType[*webhook.StatusError](err)
		if refused {
			attempt.HTTPStatus, retry.RetryAt = refusal.Status, refusal.RetryAt
		}
		if next, ok := retry.Next(now); ok && (!refused || mayMend(refusal.Status, retryAll)) {
			event.State, event.Due = store.Pending, next
		}
	}
	h.Attempts = append(h.Attempts[max(0, len(h.Attempts)+1-keptAttempts):], attempt)
	event.History, _ = json.Marshal(h) // only plain values
	return sent{event, &attempt}
}

func mayMend(status int, retryAll bool) bool {
	if retryAll {
		return status != http.StatusGone
	}
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func (e *Engine) commitAttempts(ctx context.Context, results []sent) error {
	events := make([]store.Event, len(results))
	for i, r := range results {
		events[i] = r.event
	}
	applied, err := e.store.CommitEvents(ctx, events)
	if err != nil {
		return fmt.Errorf("commit deliveries: %w", err)
	}
	for i, r := range results {
		if applied[i] && r.attempt != nil {
			e.reportAttempt(ctx, AttemptReport{r.event.WakeID, r.event.ID, *r.attempt, r.event.State})
		}
	}
	return nil
}

func (e *Engine) reportAttempt(ctx context.Context, r AttemptReport) {
	wake, event := slog.String("wake_id", r.WakeID), slog.String("webhook_id", r.WebhookID)
	switch r.State {
	case store.Delivered:
		e.log.LogAttrs(ctx, slog.LevelInfo, "delivered", wake, event)
	case store.Pending:
		e.log.LogAttrs(ctx, slog.LevelWarn, "not delivered; will try again", wake, event, slog.String("error", r.Attempt.Error))
	default:
		e.log.LogAttrs(ctx, slog.LevelError, "delivery failed; redeliver it once the target is mended", wake, event, slog.String("error", r.Attempt.Error))
	}
	if e.cfg.Hooks.Attempted != nil {
		e.cfg.Hooks.Attempted(r)
	}
}
