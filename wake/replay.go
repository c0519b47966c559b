package wake

import (
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/replay"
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
	// check, after Forecast.
	CalibrationAt func(at time.Time) *confidence.Model

	// Announced, if set, is told of every window that is announced, with the
	// index of the wake's registration.
	Announced func(wake int, w Window)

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

func (r Replay) internal() replay.Replay {
	inner := replay.Replay{Terms: r.Spec.terms(), Forecast: r.Forecast, Calibration: r.Calibration, CalibrationAt: r.CalibrationAt, Poll: r.Poll}
	if r.Announced != nil {
		inner.Announced = func(wake int, w decision.Window) { r.Announced(wake, Window(w)) }
	}
	return inner
}

// Condition returns the spec as it would be registered at some time, with its
// defaults filled in, or a [*FieldError] if it would be refused.
func (r Replay) Condition(at time.Time) (webhook.Condition, error) {
	p, err := r.internal().Plan(at)
	if err != nil {
		return webhook.Condition{}, publicError(err)
	}
	return explain.Condition(&p.Terms), nil
}

// Run registers the wake at each of the times, and follows each alone until it
// settles. The results are in the same order.
func (r Replay) Run(ctx context.Context, registered []time.Time) ([]Replayed, error) {
	if r.Forecast == nil {
		return nil, errors.New("wake: Replay.Forecast is required")
	}
	results, err := r.internal().Run(ctx, registered)
	if err != nil {
		return nil, publicError(err)
	}
	out := make([]Replayed, len(results))
	for i, w := range results {
		out[i] = Replayed{
			RegisteredAt: w.RegisteredAt, SettledAt: w.SettledAt, Calls: w.Calls,
			Window: (*Window)(w.Window), Confidence: w.Chance, Reason: webhook.Reason(w.Reason),
		}
	}
	return out, nil
}
