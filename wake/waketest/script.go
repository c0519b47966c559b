package waketest

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

const horizon = 16 * 24 * time.Hour

// setting is one metric's value in the hours that start in [from, until), or in
// every hour if until is zero.
type setting struct {
	metric      rule.Metric
	value       float64
	from, until time.Time
}

// script is a source that issues a new forecast at each fetch, so that none
// goes stale.
type script struct {
	zone   string
	adjust func(issued time.Time, h *rule.Hour) error // may be nil

	mu       sync.Mutex
	settings []setting
}

func (s *script) add(next setting) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings = append(s.settings, next)
}

// supplied holds every metric that a source can give.
var supplied = rule.MetricsOf(slices.DeleteFunc(slices.Collect(rule.AllMetrics.All()), func(m rule.Metric) bool {
	return m.Info().Computed
})...)

func (s *script) Info() forecast.Info {
	return forecast.Info{
		Name: "scripted", Attribution: "Scripted weather, not a real forecast", Terms: "Invented data, for tests only.",
		Metrics: supplied, Horizon: horizon, Zones: true,
	}
}

func (s *script) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	if err := up.Spend(ctx); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := up.Now()
	f := &forecast.Forecast{Zone: s.zone, IssuedAt: now}
	for start := req.From.Truncate(time.Hour); start.Before(req.Until) && start.Sub(now) < horizon; start = start.Add(time.Hour) {
		h := fairHour(start)
		for _, set := range s.settings {
			if set.until.IsZero() || !start.Before(set.from) && start.Before(set.until) {
				h.Set(set.metric, set.value)
			}
		}
		if s.adjust != nil {
			if err := s.adjust(now, &h); err != nil {
				return nil, err
			}
		}
		f.Hours = append(f.Hours, h)
	}
	return f, nil
}

func fairHour(start time.Time) rule.Hour {
	h := rule.Hour{Start: start}
	for m, value := range map[rule.Metric]float64{
		rule.WindGust: 10, rule.WindSpeed: 5, rule.WindSpeed80m: 8, rule.WindSpeed120m: 9, rule.WindDirection: 270,
		rule.Precip: 0, rule.Snow: 0, rule.PrecipProbability: 0, rule.ThunderProbability: 0,
		rule.Temperature: 18, rule.FeelsLike: 18, rule.DewPoint: 7.4, rule.Humidity: 50, rule.WBGT: 15, rule.SoilTemperature: 14,
		rule.CloudCover: 10, rule.Visibility: 20, rule.UVIndex: 2, rule.WaveHeight: 0.3, rule.WavePeriod: 6,
		rule.SolarRadiation: 200, rule.SurfaceTemperature: 18, rule.SnowDepth: 0, rule.Pressure: 1015, rule.SeaLevel: 0,
		rule.PM25: 5, rule.USAQI: 20, rule.EuropeanAQI: 10,
	} {
		h.Set(m, value)
	}
	h.SetCategory(rule.Condition, "CLEAR")
	h.SetCategory(rule.PrecipType, "NONE")
	h.SetCategory(rule.Warning, "NONE")
	return h
}
