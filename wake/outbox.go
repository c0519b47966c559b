package wake

import (
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Redeliver queues events to be sent again, with their original ids and bytes
// and a fresh 72 hours of retries, and returns how many. For a webhook id it
// queues that event for all its targets, even if it was delivered or discarded.
// For a wake's id it queues the wake's events that are pending or have failed.
func (e *Engine) Redeliver(ctx context.Context, id string) (int, error) {
	wakeID, eventID, err := e.parseEventID(ctx, id)
	if err != nil {
		return 0, err
	}
	return e.changeEvents(ctx, store.EventQuery{WakeID: wakeID}, func(event *store.Event) (bool, error) {
		wanted := event.ID == eventID || eventID == "" && undelivered(event)
		return wanted && e.requeue(event), nil
	})
}

// RedeliverFailed is like Redeliver, for every event that has failed.
func (e *Engine) RedeliverFailed(ctx context.Context) (int, error) {
	return e.changeEvents(ctx, store.EventQuery{State: store.Failed}, func(event *store.Event) (bool, error) {
		return e.requeue(event), nil
	})
}

// Undelivered selects events that are pending or have failed. At least one field
// must be set, and with both an event must match both.
type Undelivered struct {
	ID     string `json:"id,omitempty"`     // a wake's, or one event's webhook id
	Target string `json:"target,omitempty"` // a name, which need not be a target's any more
}

// Discard gives up on events, as for a target that was retired, and returns how many.
// They then show as discarded, and are pruned as if delivered. A send that is under
// way may still arrive.
func (e *Engine) Discard(ctx context.Context, which Undelivered) (int, error) {
	return e.changeUndelivered(ctx, which, func(event *store.Event) (bool, error) {
		event.State, event.Due = store.Discarded, time.Time{}
		return true, nil
	})
}

// Forward sends events to other targets in place of their own, as after a target
// was renamed, and returns how many. A target that an event's owner may not use is
// a [*FieldError].
func (e *Engine) Forward(ctx context.Context, which Undelivered, targets ...string) (int, error) {
	names, err := deliver.CanonicalTargets(targets)
	if err != nil {
		return 0, err
	}
	if len(names) == 0 {
		return 0, spec.Invalidf("notify", "must name at least one target")
	}
	return e.changeUndelivered(ctx, which, func(event *store.Event) (bool, error) {
		if _, err := e.targets.Choose(ctx, e.db, event.Owner, names, e.now()); err != nil {
			return false, err
		}
		for _, name := range names {
			if err := e.copyEvent(ctx, *event, name); err != nil {
				return false, err
			}
		}
		if slices.Contains(names, deliver.TargetName(event.Target)) {
			return e.requeue(event), nil
		}
		h := record.DecodeHistory(event.History)
		h.Forwarded = true
		event.State, event.Due, event.History = store.Discarded, time.Time{}, h.Encode()
		return true, nil
	})
}

// copyEvent sees that another target gets an event, unless it has had it.
func (e *Engine) copyEvent(ctx context.Context, event store.Event, target string) error {
	if deliver.TargetName(event.Target) == target {
		return nil
	}
	exists := false
	copies := store.EventQuery{WakeID: event.WakeID, FromSequence: event.Sequence}
	_, err := e.changeEvents(ctx, copies, func(other *store.Event) (bool, error) {
		same := other.Sequence == event.Sequence && deliver.TargetName(other.Target) == target
		exists = exists || same
		return same && (other.State == store.Failed || other.State == store.Discarded) && e.requeue(other), nil
	})
	if err != nil || exists {
		return err
	}
	event.Target, event.State, event.Due, event.History = target, store.Pending, e.now(), nil
	_, err = e.db.AddEvent(ctx, event)
	return err
}

// followNotify forwards an updated wake's events to its targets, if their own is gone.
func (e *Engine) followNotify(ctx context.Context, w *Wake) error {
	if len(w.Condition.Notify) == 0 || w.Delivery.Status != DeliveryPending && w.Delivery.Status != DeliveryFailed {
		return nil
	}
	known, err := e.targets.Names(ctx, e.db, w.Owner, e.now())
	if err != nil || !slices.Contains(known, w.Condition.Notify[0]) {
		return err
	}
	moved := 0
	for _, event := range w.Delivery.Events {
		if slices.Contains(known, event.Target) {
			continue
		}
		n, err := e.Forward(ctx, Undelivered{ID: w.ID, Target: event.Target}, w.Condition.Notify...)
		if err != nil {
			return err
		}
		moved += n
	}
	if moved == 0 {
		return nil
	}
	now, err := e.Get(ctx, w.ID)
	w.Delivery = now.Delivery
	return err
}

func undelivered(event *store.Event) bool {
	return event.State == store.Pending || event.State == store.Failed
}

// requeue starts a new round of attempts. It always changes the event.
func (e *Engine) requeue(event *store.Event) (changed bool) {
	h := record.DecodeHistory(event.History)
	h.Since, h.Failures, h.Forwarded = time.Time{}, 0, false
	event.State, event.Due, event.History = store.Pending, e.now(), h.Encode()
	return true
}

// parseEventID reads a wake's id, or an event's. The wake must be the handle's to see.
func (e *Engine) parseEventID(ctx context.Context, typed string) (wakeID, eventID string, _ error) {
	wakeID = record.TidyID(typed)
	if parent, ok := record.WakeOfEvent(wakeID); ok {
		wakeID, eventID = parent, wakeID
	}
	_, err := e.row(ctx, wakeID)
	return wakeID, eventID, err
}

// eventChange edits an event, and reports whether it did.
type eventChange func(*store.Event) (changed bool, _ error)

func (e *Engine) changeUndelivered(ctx context.Context, which Undelivered, change eventChange) (changed int, _ error) {
	targets, err := deliver.CanonicalTargets([]string{which.Target})
	switch {
	case err != nil:
		return 0, spec.Invalidf("target", "must be a target's name, and never an address")
	case which.ID == "" && len(targets) == 0:
		return 0, spec.Invalidf("id", "is required, unless a target is given")
	}
	var wakeID, eventID string
	if which.ID != "" {
		if wakeID, eventID, err = e.parseEventID(ctx, which.ID); err != nil {
			return 0, err
		}
	}
	// Pending comes first, since an event may fail meanwhile.
	for _, state := range []store.EventState{store.Pending, store.Failed} {
		n, err := e.changeEvents(ctx, store.EventQuery{WakeID: wakeID, State: state}, func(event *store.Event) (bool, error) {
			if eventID != "" && event.ID != eventID || len(targets) > 0 && !slices.Contains(targets, deliver.TargetName(event.Target)) {
				return false, nil
			}
			return change(event)
		})
		changed += n
		if err != nil {
			return changed, err
		}
	}
	return changed, nil
}

// changeEvents applies a change to the handle's events that q selects. It looks again
// at any that a worker wrote first.
func (e *Engine) changeEvents(ctx context.Context, q store.EventQuery, change eventChange) (changed int, _ error) {
	if e.refusal != nil {
		return 0, e.refusal
	}
	var lost []store.Event
	err := record.EachEventPage(ctx, e.db, q, func(page []store.Event) error {
		var edited []store.Event
		for _, event := range page {
			if !e.sees(event.Owner) {
				continue
			}
			wanted, err := change(&event)
			if err != nil {
				return err
			}
			if wanted {
				edited = append(edited, event)
			}
		}
		applied, err := e.db.CommitEvents(ctx, edited)
		for i, ok := range applied {
			if ok {
				changed++
			} else {
				lost = append(lost, edited[i])
			}
		}
		return err
	})
	for _, event := range lost {
		if err != nil {
			break
		}
		var n int
		n, err = e.changeEvents(ctx, store.EventQuery{WakeID: event.WakeID, State: q.State}, func(again *store.Event) (bool, error) {
			if again.Sequence != event.Sequence || again.Target != event.Target || again.State == store.Delivered {
				return false, nil
			}
			return change(again)
		})
		changed += n
	}
	return changed, err
}
