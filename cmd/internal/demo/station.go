package demo

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

// airport is a scenario's weather station, and the observer that reports for it.
// It measures the last forecast, but for a wind that is stronger by a factor.
type airport struct {
	forecast.Station
	WindFactor float64 `json:"wind_factor"`

	weather []rule.Hour
}

// measure returns the weather at the airport, and has the airport report it.
func (a *airport) measure(forecast []rule.Hour) []rule.Hour {
	a.weather = slices.Clone(forecast)
	for i := range a.weather {
		if wind, ok := a.weather[i].Value(rule.WindSpeed); ok {
			a.weather[i].Set(rule.WindSpeed, math.Round(wind*a.WindFactor))
		}
	}
	return a.weather
}

func (*airport) Info() forecast.Info { return forecast.Info{Name: "synthetic-airport"} }

func (a *airport) Stations(ctx context.Context, up *forecast.Upstream, _, _ forecast.Site) ([]forecast.Station, error) {
	return []forecast.Station{a.Station}, up.Spend(ctx)
}

func (a *airport) Measurements(ctx context.Context, up *forecast.Upstream, _ string, _, _ time.Time) (forecast.Measurements, error) {
	m := forecast.Measurements{Station: a.Station}
	for _, h := range a.weather { // the client keeps only the hours that have ended
		m.Hours = append(m.Hours, forecast.Observation{Hour: h})
	}
	return m, up.Spend(ctx)
}

// awaitsOutcome reports whether the station has yet to tell how a wake's window went.
func (r *run) awaitsOutcome(w wake.Wake) bool {
	return r.Station != nil && w.Status == wake.Met && (w.Outcome == nil || w.Outcome.Result == "unknown")
}

// tellStation tells what the station has added to a wake since the last tick.
func (r *run) tellStation(was, w wake.Wake) {
	if r.Station != nil && w.Status == wake.Met && was.Status != wake.Met && w.Confidence != nil {
		r.say("worker", "%s: states %.0f%%. %s", w.Label, *w.Confidence*100, w.Basis)
	}
	if !r.awaitsOutcome(was) || r.awaitsOutcome(w) {
		return
	}
	parts := []string{fmt.Sprintf("%s: the window %s", w.Label, w.Outcome.Result)}
	for _, measured := range w.Outcome.Rules {
		if measured.Worst != nil {
			parts = append(parts, fmt.Sprintf("%s measured %v against %s", w.Outcome.Station, *measured.Worst, measured.Rule))
		}
	}
	r.say("station", "%s", strings.Join(parts, "; "))
}
