package sourcetest

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/rule"
)

// ObserverConfig describes the observer under test.
type ObserverConfig struct {
	// New returns an observer that sends every request to baseURL. An observer that
	// can take a key must use the one given. Required.
	New func(baseURL, key string) (forecast.Observer, error)

	// Service answers as the real service would at Now. Station reported through
	// the day before Now, and the station ZZZZ is unknown. It must be safe for
	// concurrent use. Required.
	Service http.Handler

	Now     time.Time     // required
	Station string        // required
	Site    forecast.Site // within 25 km of Station
}

// asSource lets an observer meet the faults that are written for sources.
type asSource struct{ forecast.Observer }

func (asSource) Fetch(context.Context, *forecast.Upstream, forecast.Request) (*forecast.Forecast, error) {
	return nil, forecast.Errorf(forecast.Permanent, "an observer has no forecasts")
}

// RunObserver checks that a [forecast.Observer] keeps its contract, as subtests
// of t. The observer meets every fault that [Run] makes a source meet.
func RunObserver(t *testing.T, o ObserverConfig) {
	t.Helper()
	if o.New == nil || o.Service == nil || o.Now.IsZero() || o.Station == "" {
		t.Fatal("sourcetest: ObserverConfig.New, Service, Now and Station are required")
	}
	cfg := Config{Service: o.Service, Now: o.Now, Site: o.Site, New: func(baseURL, key string) (forecast.Source, error) {
		observer, err := o.New(baseURL, key)
		return asSource{observer}, err
	}}
	t.Run("info", cfg.testInfo)
	t.Run("hours", func(t *testing.T) { o.testHours(t, cfg.rig(t, o.Service, 0)) })
	t.Run("unknown station", func(t *testing.T) {
		r := cfg.rig(t, o.Service, 0)
		m, err := rig.Ask(r, func(up *forecast.Upstream) (forecast.Measurements, error) {
			return o.lastDay(t.Context(), r, up, "ZZZZ")
		})
		rig.OrFatal(t, err)
		rig.Equal(t, "hours", len(m.Hours), 0)
	})

	cfg.testAbility(t, ability{"measurements", func(ctx context.Context, r *sourceRig, up *forecast.Upstream) error {
		m, err := o.lastDay(ctx, r, up, o.Station)
		return unlessEmpty(err, func() bool { return len(m.Hours) == 0 })
	}})
	search := ability{"stations", func(ctx context.Context, r *sourceRig, up *forecast.Upstream) error {
		southWest, northEast := o.Site.StationBox()
		found, err := r.Source.(asSource).Stations(ctx, up, southWest, northEast)
		return unlessEmpty(err, func() bool { return len(forecast.NearStations(found, o.Site, nil)) == 0 })
	}}
	if r := cfg.rig(t, o.Service, 0); search.try(t.Context(), r) == nil || len(r.Requests()) > 0 { // or else it cannot search
		cfg.testAbility(t, search)
	}
}

func (o ObserverConfig) lastDay(ctx context.Context, r *sourceRig, up *forecast.Upstream, id string) (forecast.Measurements, error) {
	return r.Source.(asSource).Measurements(ctx, up, id, o.Now.Add(-24*time.Hour), o.Now)
}

func (o ObserverConfig) testHours(t *testing.T, r *sourceRig) {
	m, err := rig.Ask(r, func(up *forecast.Upstream) (forecast.Measurements, error) {
		return o.lastDay(t.Context(), r, up, o.Station)
	})
	rig.OrFatal(t, err)
	if len(m.Hours) < 23 {
		t.Errorf("only %d hours of the last day have values", len(m.Hours))
	}
	for i, measured := range m.Hours {
		h := measured.Hour
		if !h.Start.Equal(h.Start.Truncate(time.Hour)) || i > 0 && !h.Start.After(m.Hours[i-1].Hour.Start) {
			t.Fatalf("the hour from %s must start on the hour, and after the one before", h.Start)
		}
		if extra := h.Metrics() &^ r.Source.Info().Metrics; extra != 0 {
			t.Fatalf("the hours hold %s, which Info does not declare", extra)
		}
		if measured.GustIsLowerBound && !h.Metrics().Has(rule.WindGust) {
			t.Fatalf("the hour from %s marks a gust as a lower bound, but has none", h.Start)
		}
	}
}
