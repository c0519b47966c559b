package sourcetest

import (
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
)

// ability is one thing that a source can be asked.
type ability struct {
	name string
	ask  func(context.Context, *sourceRig, *forecast.Upstream) error
}

func (a ability) try(ctx context.Context, r *sourceRig) error {
	return r.Client.Lookup(ctx, r.Source, func(up *forecast.Upstream) error { return a.ask(ctx, r, up) })
}

// errEmpty stands for a success that holds nothing.
var errEmpty = errors.New("the answer is empty")

func unlessEmpty(err error, empty func() bool) error {
	if err == nil && empty() {
		return errEmpty
	}
	return err
}

func (cfg Config) abilities(s forecast.Source) []ability {
	all := []ability{{"forecast", func(ctx context.Context, r *sourceRig, up *forecast.Upstream) error {
		req := cfg.request(r)
		req.From = req.From.Add(-3 * time.Hour)
		f, err := r.Source.Fetch(ctx, up, req)
		return unlessEmpty(err, func() bool { return len(f.Hours) == 0 })
	}}}
	all = with(all, s, "places", func(ctx context.Context, s lookup.PlaceSource, up *forecast.Upstream) error {
		found, err := s.Places(ctx, up, "Springfield", "")
		return unlessEmpty(err, func() bool { return len(found.Places) == 0 })
	})
	all = with(all, s, "current", func(ctx context.Context, s lookup.CurrentSource, up *forecast.Upstream) error {
		c, err := s.Current(ctx, up, cfg.Site)
		return unlessEmpty(err, func() bool { return c.Time.IsZero() || c.Values.Metrics() == 0 })
	})
	all = with(all, s, "daily", func(ctx context.Context, s lookup.DailySource, up *forecast.Upstream) error {
		d, err := s.Daily(ctx, up, cfg.Site, 2)
		return unlessEmpty(err, func() bool { return len(d.Days) == 0 })
	})
	all = with(all, s, "alerts", func(ctx context.Context, s lookup.AlertSource, up *forecast.Upstream) error {
		a, err := s.Alerts(ctx, up, cfg.Site)
		return unlessEmpty(err, func() bool { return a == nil })
	})
	all = with(all, s, "history", func(ctx context.Context, s lookup.HistorySource, up *forecast.Upstream) error {
		until := cfg.Now.Truncate(time.Hour)
		h, err := s.History(ctx, up, cfg.Site, until.Add(-24*time.Hour), until)
		return unlessEmpty(err, func() bool { return len(h.Hours) == 0 })
	})
	return with(all, s, "air quality", func(ctx context.Context, s lookup.AirQualitySource, up *forecast.Upstream) error {
		a, err := s.AirQuality(ctx, up, cfg.Site)
		return unlessEmpty(err, func() bool { return a.Time.IsZero() })
	})
}

// with adds an ability if the source implements its interface, I.
func with[I any](all []ability, s forecast.Source, name string, ask func(context.Context, I, *forecast.Upstream) error) []ability {
	if _, ok := s.(I); !ok {
		return all
	}
	return append(all, ability{name, func(ctx context.Context, r *sourceRig, up *forecast.Upstream) error {
		return ask(ctx, r.Source.(I), up)
	}})
}
