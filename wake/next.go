package wake

import (
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

// Next is a wake's next event, or why there is none.
type Next struct {
	WakeID   string
	Status   Status
	Sequence int            // of the wake's latest event; 0 if it has made none
	Event    *webhook.Event // nil if there is none yet
	At       time.Time      // when this was read

	// Warning says that a check is due and no worker is making checks. Stalled is
	// set once that has lasted so long that waiting is of no use.
	Warning string
	Stalled bool
}

// NextEvent returns a wake's first event with a sequence above after, whether or
// not any target has had it. It never waits, and is cheap enough to poll: while
// there is no event and no check is due, it reads one row.
func (e *Engine) NextEvent(ctx context.Context, id string, after int) (Next, error) {
	row, err := e.row(ctx, id)
	if err != nil {
		return Next{}, err
	}
	r, err := record.Decode(row, e.rules)
	if err != nil {
		return Next{}, err
	}
	next := Next{WakeID: row.ID, Status: r.State.Status, Sequence: r.State.Sequence, At: e.now()}
	overdue := next.At.Sub(r.State.Due)
	switch {
	case next.Sequence > after:
		next.Event, err = e.eventAfter(ctx, next.WakeID, after)
	case next.Status.Live() && overdue >= 0:
		next.Warning = e.monitor().Warning(ctx, next.At)
		next.Stalled = next.Warning != "" && overdue > record.AliveFor && !e.aboutToCheck(ctx, next.At)
	}
	return next, err
}

// aboutToCheck reports whether this engine is itself a sound worker. One that has
// just started, or whose machine has just woken, has no recent heartbeat.
func (e *Engine) aboutToCheck(ctx context.Context, now time.Time) bool {
	return e.runs.Load() > 0 && e.pulse.Failure(ctx, now).At.IsZero()
}

func (e *Engine) eventAfter(ctx context.Context, id string, after int) (*webhook.Event, error) {
	events, err := e.db.Events(ctx, store.EventQuery{WakeID: id, FromSequence: after + 1, Limit: 1})
	if err != nil {
		return nil, fmt.Errorf("read the events of wake %s: %w", id, err)
	}
	if len(events) == 0 {
		return nil, nil // they were so old that they have been pruned
	}
	event, err := webhook.Message{Body: events[0].Body}.Event()
	return &event, err
}
