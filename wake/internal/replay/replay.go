// Package replay makes an engine's decisions on forecasts from the past, with no
// store, clock or budget.
package replay

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/wake/internal/admit"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
)

// Replay is a wake to replay. The exported Replay documents each field.
type Replay struct {
	Terms         decision.Terms
	Forecast      func(at time.Time) *forecast.Forecast
	Calibration   *confidence.Model
	CalibrationAt func(at time.Time) *confidence.Model
	Announced     func(wake int, w decision.Window)
	Poll          time.Duration
}

// Result is how one wake went.
type Result struct {
	RegisteredAt time.Time
	SettledAt    time.Time
	Calls        int
	Window       *decision.Window
	Chance       *float64
	Reason       decision.Reason
}

func (r Replay) model() *confidence.Model { return cmp.Or(r.Calibration, confidence.Default()) }

// Plan returns the wake as it would be registered at some time.
func (r Replay) Plan(at time.Time) (*decision.Plan, error) {
	return r.plan(predict.NewRules(r.model()), at)
}

func (r Replay) plan(rules *predict.Rules, at time.Time) (*decision.Plan, error) {
	p, err := admit.Plan(rules, r.Terms, at)
	if err != nil {
		return nil, err
	}
	if r.Calibration == nil {
		p.NoChance, p.Unsupported = true, errors.New("the replay has no model")
	}
	return p, admit.Feasible(p, at)
}

// Run registers the wake at each of the times, and follows each wake until it settles.
func (r Replay) Run(ctx context.Context, registered []time.Time) ([]Result, error) {
	model := r.model()
	rules, forecasts := predict.NewRules(model), predict.NewForecasts(model)
	results := make([]Result, len(registered))
	var queue dueQueue
	for i, at := range registered {
		p, err := r.plan(rules, at)
		if err != nil {
			return nil, err
		}
		results[i].RegisteredAt = at
		state := p.Start(at)
		heap.Push(&queue, &liveWake{i, p, state, state.Due, &results[i]})
	}

	// All wakes move in one order of time, so one forecast at a time is enough.
	var current *predict.Forecast
	for len(queue) > 0 && ctx.Err() == nil {
		w := queue[0]
		now := w.due
		if w.plan.Overdue(&w.state, now) {
			w.state = w.plan.Settle(w.state).State
		} else {
			f := r.Forecast(now)
			if r.CalibrationAt != nil {
				if latest := r.CalibrationAt(now); latest != model {
					model, forecasts, current = latest, predict.NewForecasts(latest), nil
				}
			}
			if current == nil || current.Fetched != f {
				forecasts.Sweep(now)
				current = forecasts.Prepare(f, w.plan.Timezone)
			}
			if w.check(current, r.Poll, now) == decision.EventMet && r.Announced != nil {
				r.Announced(w.index, *w.state.Window)
			}
		}
		if w.state.Status.Live() {
			heap.Fix(&queue, 0)
			continue
		}
		w.result.SettledAt, w.result.Calls = now, w.state.Calls
		if w.result.Window == nil {
			w.result.Reason = w.state.Reason
		}
		heap.Pop(&queue)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return results, nil
}

type liveWake struct {
	index  int
	plan   *decision.Plan
	state  decision.State
	due    time.Time // the state's, unless the replay polls
	result *Result
}

func (w *liveWake) check(f *predict.Forecast, poll time.Duration, now time.Time) decision.Event {
	w.state.LastForecast.FetchedAt = time.Time{} // each check is a fetch of its own, even of an old issuance
	next := w.plan.Decide(w.state, f.Input(1, w.result.RegisteredAt), now)
	switch {
	case next.Event == decision.EventRevoked:
		w.result.Window, w.result.Chance = nil, nil
	case next.Event == decision.EventMet && w.result.Window == nil:
		w.result.Window, w.result.Chance = next.State.Window, next.State.Chance
	}
	if w.state, w.due = next.State, next.State.Due; poll > 0 && next.Event != decision.EventRevoked {
		w.due = now.Add(poll)
	}
	return next.Event
}

// dueQueue is a heap of live wakes, by when they are due.
type dueQueue []*liveWake

func (q dueQueue) Len() int           { return len(q) }
func (q dueQueue) Less(i, j int) bool { return q[i].due.Before(q[j].due) }
func (q dueQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *dueQueue) Push(w any)        { *q = append(*q, w.(*liveWake)) }

func (q *dueQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
