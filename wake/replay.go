package wake

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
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

	// CalibrationAt, if set with Calibration, returns the model for a check at
	// some time, for one that changes as it learns. It is called once for each
	// check, after Forecast. If Spec names a station, hours are corrected by it.
	CalibrationAt func(at time.Time) *confidence.Model

	// ReportAt, if set, returns the last hours that the wake's station had measured by
	// some time. They are used as a worker uses them: for a guard, or a lead under 6 hours.
	ReportAt func(at time.Time) []rule.Hour

	// Sent, if set, is told of every event that is about a window.
	Sent func(Sent)

	// Poll, if set, is a fixed time between checks, in place of the cadence.
	Poll time.Duration
}

// Sent is an event of a [Replay].
type Sent struct {
	Wake       int // the index of its registration
	At         time.Time
	Type       webhook.EventType
	Window     Window
	Confidence *float64
}

// Replayed is how one wake went.
type Replayed struct {
	RegisteredAt time.Time
	SettledAt    time.Time
	Calls        int // one for each check

	// Window is the one that the wake announced and did not revoke, or for a
	// repeating wake the first. It is nil if the wake expired without one.
	Window     *Window
	Steps      []time.Time        // the starts of a job's steps, as announced
	Confidence *float64           // as stated for Window
	Likeliest  *webhook.Likeliest // as stated for Window
	Reason     webhook.Reason     // why there is no Window
}

func (r Replay) model() *confidence.Model { return cmp.Or(r.Calibration, confidence.Default()) }

// Condition returns the spec as it would be registered at some time, with its
// defaults filled in, or a [*FieldError] if it would be refused.
func (r Replay) Condition(at time.Time) (webhook.Condition, error) {
	p, err := r.plan(predict.NewRules(r.model()), at)
	if err != nil {
		return webhook.Condition{}, err
	}
	return p.Condition(), nil
}

func (r Replay) plan(rules *predict.Rules, at time.Time) (*decision.Plan, error) {
	p, err := newPlan(rules, r.Spec, at)
	if err != nil {
		return nil, err
	}
	if r.Calibration == nil {
		p.NoChance, p.Unsupported = true, errors.New("the replay has no model")
	}
	return p, cmp.Or(feasible(p, at), eachLaterStep(p, func(step *decision.Plan) error {
		if step.Site != p.Site || step.Timezone != p.Timezone {
			return errors.New("a replay has one site's forecasts; leave out location and timezone")
		}
		return nil
	}))
}

// Run registers the wake at each of the times, and follows each alone until it
// settles. The results are in the same order.
func (r Replay) Run(ctx context.Context, registered []time.Time) ([]Replayed, error) {
	if r.Forecast == nil {
		return nil, errors.New("wake: Replay.Forecast is required")
	}
	model := r.model()
	rules, forecasts := predict.NewRules(model), predict.NewForecasts(model)
	results := make([]Replayed, len(registered))
	var queue dueQueue
	for i, at := range registered {
		p, err := r.plan(rules, at)
		if err != nil {
			return nil, err
		}
		results[i].RegisteredAt = at
		state := p.Start(at)
		heap.Push(&queue, &replayedWake{i, p, state, state.Due, &results[i]})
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
			var local predict.Local
			if r.CalibrationAt != nil {
				local.Model = r.CalibrationAt(now)
			}
			if r.ReportAt != nil && w.plan.HeedsReport() {
				local.Past = &predict.PastHours{Measured: r.ReportAt(now)}
			}
			if current == nil || current.Fetched != f {
				forecasts.Sweep(now)
				current = forecasts.Prepare(f, w.plan.Timezone)
			}
			next := w.check(current.With(w.plan, local), r.Poll, now)
			if next.About != nil && next.Event != webhook.ForecastMissing && r.Sent != nil {
				r.Sent(Sent{w.index, now, next.Event, next.About.Window, next.About.Chance})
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

type replayedWake struct {
	index  int
	plan   *decision.Plan
	state  decision.State
	due    time.Time // the state's, unless the replay polls
	result *Replayed
}

func (w *replayedWake) check(f *predict.Forecast, poll time.Duration, now time.Time) decision.Result {
	if job := w.plan.Job; job != nil {
		f = predict.Join(w.plan, slices.Repeat([]*predict.Forecast{f}, len(job.Job)))
	}
	w.state.LastForecast.FetchedAt = time.Time{} // each check is a fetch of its own, even of an old issuance
	next := w.plan.Decide(w.state, f.Input(1, w.result.RegisteredAt), now)
	switch {
	case next.Event == webhook.Revoked:
		w.result.Window, w.result.Confidence, w.result.Likeliest = nil, nil, nil
	case next.Event == webhook.Met && w.result.Window == nil:
		w.result.Window, w.result.Confidence, w.result.Likeliest = &next.About.Window, next.About.Chance, next.About.Likeliest
		if w.plan.Job != nil {
			w.result.Steps, w.result.Likeliest = next.About.Steps, nil // it does not tell where its later steps lie
		}
	}
	w.state, w.due = next.State, next.State.Due
	if poll > 0 && next.Event != webhook.Revoked {
		w.due = now.Add(poll)
	}
	return next
}

// dueQueue is a heap of live wakes, by when they are due.
type dueQueue []*replayedWake

func (q dueQueue) Len() int           { return len(q) }
func (q dueQueue) Less(i, j int) bool { return q[i].due.Before(q[j].due) }
func (q dueQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *dueQueue) Push(w any)        { *q = append(*q, w.(*replayedWake)) }

func (q *dueQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
