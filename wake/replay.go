package wake

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/webhook"
)

// Replay makes an engine's decisions on forecasts from the past, with no store,
// clock or budget. Package backtest builds its reports on it.
type Replay struct {
	// Spec is the wake to replay. Its Source is not used.
	Spec Spec

	// Forecast returns what a check at some time would have fetched, which must
	// not be nil. Times come in ascending order, and checks in a row that get the
	// same pointer share the work on it. Required.
	Forecast func(at time.Time) *forecast.Forecast

	// Calibration is the error model behind confidence. If it is nil, no chance
	// is stated.
	Calibration *confidence.Model

	// Poll, if set, is a fixed time between checks, in place of the cadence.
	Poll time.Duration
}

// Replayed is how one wake went.
type Replayed struct {
	RegisteredAt time.Time
	SettledAt    time.Time
	Calls        int // one for each check

	// Window is the one that the wake announced and did not revoke, or for a
	// repeating wake the first. It is nil if the wake expired without one.
	Window     *Window
	Confidence *float64       // as stated for Window
	Reason     webhook.Reason // why there is no Window
}

// Condition returns the spec as it would be registered at some time, with its
// defaults filled in, or a [*FieldError] if it would be refused.
func (r Replay) Condition(at time.Time) (webhook.Condition, error) {
	p, err := r.plan(newPlanner(cmp.Or(r.Calibration, confidence.Default())), at)
	if err != nil {
		return webhook.Condition{}, err
	}
	return p.Condition, nil
}

func (r Replay) plan(plans *planner, at time.Time) (*plan, error) {
	_, p, err := plans.prepare(r.Spec, at)
	if err != nil {
		return nil, err
	}
	if r.Calibration == nil {
		p.unmodelled = errors.New("the replay has no model")
	}
	return p, p.feasible(at)
}

// Run registers the wake at each of the times, and follows each alone until it
// settles. The results are in the same order.
func (r Replay) Run(ctx context.Context, registered []time.Time) ([]Replayed, error) {
	if r.Forecast == nil {
		return nil, errors.New("wake: Replay.Forecast is required")
	}
	model := cmp.Or(r.Calibration, confidence.Default())
	plans, outlooks := newPlanner(model), newOutlooks(model)
	results := make([]Replayed, len(registered))
	var due replayQueue
	for i, at := range registered {
		p, err := r.plan(plans, at)
		if err != nil {
			return nil, err
		}
		results[i].RegisteredAt = at
		heap.Push(&due, &replayed{p, state{Status: Pending, Due: p.firstCheck(at)}, &results[i]})
	}

	// All wakes move in one order of time, so one forecast at a time is enough.
	var current *outlook
	for len(due) > 0 && ctx.Err() == nil {
		w := due[0]
		now := w.state.Due
		if w.plan.overdue(&w.state, now) {
			w.state, _ = w.plan.lapse(w.state)
		} else {
			if f := r.Forecast(now); current == nil || current.forecast != f {
				outlooks.draws.Purge()
				current = outlooks.build(f, w.plan.Timezone)
			}
			w.check(current, r.Poll, now)
		}
		if w.state.Status.live() {
			heap.Fix(&due, 0)
			continue
		}
		w.result.SettledAt, w.result.Calls = now, w.state.Calls
		if w.result.Window == nil {
			w.result.Reason = w.state.Reason
		}
		heap.Pop(&due)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return results, nil
}

type replayed struct {
	plan   *plan
	state  state
	result *Replayed
}

func (w *replayed) check(o *outlook, poll time.Duration, now time.Time) {
	w.state.Seen.FetchedAt = time.Time{} // each check is a fetch of its own, even of an old issuance
	next, event := w.plan.advance(w.state, look{outlook: o, calls: 1, beat: w.result.RegisteredAt}, now)
	switch {
	case event == webhook.Revoked:
		w.result.Window, w.result.Confidence = nil, nil
	case event == webhook.Met && w.result.Window == nil:
		w.result.Window, w.result.Confidence = next.Window, next.Chance
	}
	if poll > 0 && next.Status.live() && event != webhook.Revoked {
		next.Due = now.Add(poll)
	}
	w.state = next
}

// replayQueue is a heap of live wakes, by when they are due.
type replayQueue []*replayed

func (q replayQueue) Len() int           { return len(q) }
func (q replayQueue) Less(i, j int) bool { return q[i].state.Due.Before(q[j].state.Due) }
func (q replayQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *replayQueue) Push(w any)        { *q = append(*q, w.(*replayed)) }

func (q *replayQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
