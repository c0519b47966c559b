package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/forecast/google"
	"github.com/weatherwake/weatherwake/forecast/iem"
	"github.com/weatherwake/weatherwake/forecast/metar"
	"github.com/weatherwake/weatherwake/forecast/metnorway"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/wake"
)

func (a *app) sources() ([]forecast.Source, error) {
	s := a.settings
	var sources []forecast.Source
	var errs []error
	add := func(names string, source forecast.Source, err error) {
		sources = append(sources, source)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", names, err))
		}
	}
	us, err := nws.New(nws.Config{BaseURL: s.NWSURL})
	add("WEATHERWAKE_NWS_URL", us, err)
	paid, err := google.New(google.Config{APIKey: s.GoogleKey, BaseURL: s.GoogleURL})
	add("GOOGLE_MAPS_API_KEY or WEATHERWAKE_GOOGLE_URL", paid, err)
	open, err := openmeteo.New(openmeteo.Config{APIKey: s.OpenMeteoKey, BaseURL: s.OpenMeteoURL, Models: settings.List(s.OpenMeteoModels)})
	add("OPEN_METEO_API_KEY, WEATHERWAKE_OPEN_METEO_URL or WEATHERWAKE_OPEN_METEO_MODELS", open, err)
	met, err := metnorway.New(metnorway.Config{BaseURL: s.METNorwayURL})
	add("WEATHERWAKE_MET_NORWAY_URL", met, err)
	return append(sources, madeUp{}), badInput(errors.Join(errs...))
}

func (a *app) newClient(shared forecast.Store) (*forecast.Client, error) {
	sources, err := a.sources()
	if err != nil {
		return nil, err
	}
	known := []string{"nws", "google", "open-meteo", "met-norway"}
	auto := slices.DeleteFunc(settings.List(a.settings.Sources), func(name string) bool { return name == "synthetic" })
	for _, name := range auto {
		if !slices.Contains(known, name) {
			return nil, badInput(fmt.Errorf("WEATHERWAKE_SOURCES names %q; it may list %s", name, strings.Join(known, ", ")))
		}
	}
	observers, err := a.observers()
	if err != nil {
		return nil, err
	}
	limits, err := a.settings.Limits()
	if err != nil {
		return nil, badInput(err)
	}
	for name := range limits {
		if !slices.Contains(known, name) {
			return nil, badInput(fmt.Errorf("WEATHERWAKE_SOURCE_LIMITS names %q; it may name %s", name, strings.Join(known, ", ")))
		}
	}
	const none = -1 // in a Config, zero is the default
	return forecast.New(forecast.Config{
		Sources: sources, Auto: auto, Limits: limits, Observers: observers, Store: shared,
		Contact: a.settings.Contact, Clock: a.Clock, Logger: a.log,
		MaxCallsPerDay: cmp.Or(a.settings.MaxCallsPerDay, none), MaxLookupsPerDay: cmp.Or(a.settings.MaxLookupsPerDay, none),
		MaxLookupsPerOwner: a.settings.MaxLookupsPerOwner,
	})
}

// calibration returns nil for the default.
func (a *app) calibration() (*confidence.Model, error) {
	if a.settings.Calibration == "" {
		return nil, nil
	}
	path, err := settings.Path(a.settings.Calibration)
	if err != nil {
		return nil, badInput(fmt.Errorf("WEATHERWAKE_CALIBRATION: %w", err))
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, badInput(fmt.Errorf("WEATHERWAKE_CALIBRATION: %w", err))
	}
	defer f.Close()
	model, err := confidence.Load(f)
	if err != nil {
		return nil, badInput(fmt.Errorf("WEATHERWAKE_CALIBRATION: %s: %w", f.Name(), err))
	}
	return model, nil
}

// engineConfig opens the store, and describes an engine on it that sends nothing.
func (a *app) engineConfig(ctx context.Context) (cfg wake.Config, err error) {
	s := a.settings
	cfg = wake.Config{
		RetryAll: s.Retry == "standard", MaxLive: s.MaxPending, Retention: time.Duration(s.RetentionDays) * 24 * time.Hour,
		MaxLivePerOwner:  func(string) int { return s.MaxPendingPerOwner },
		MaxCallsPerOwner: func(string) int { return s.MaxCallsPerOwner },
		Clock:            a.Clock, Logger: a.log,
	}
	cfg.Targets, cfg.TargetOwners = a.knownTargets()
	if cfg.Digests, err = a.digests(); err != nil {
		return cfg, err
	}
	if cfg.Calibration, err = a.calibration(); err != nil {
		return cfg, err
	}
	if cfg.Store, cfg.StoreName, err = a.openStore(ctx); err != nil {
		return cfg, err
	}
	cfg.Forecast, err = a.newClient(cfg.Store)
	return cfg, err
}

func (a *app) openEngine(ctx context.Context) (*wake.Engine, error) {
	cfg, err := a.engineConfig(ctx)
	if err != nil {
		return nil, err
	}
	engine, err := wake.New(cfg)
	if err != nil || a.owner == nil {
		return engine, err
	}
	return engine.For(*a.owner), nil
}

// observers returns the observer that the worker reads, and then the one that a backfill reads.
func (a *app) observers() ([]forecast.Observer, error) {
	recent, err := metar.New(metar.Config{BaseURL: a.settings.METARURL})
	if err != nil {
		return nil, badInput(fmt.Errorf("WEATHERWAKE_METAR_URL: %w", err))
	}
	history, err := iem.New(iem.Config{BaseURL: a.settings.IEMURL})
	if err != nil {
		return nil, badInput(fmt.Errorf("WEATHERWAKE_IEM_URL: %w", err))
	}
	if a.settings.Observations == "off" {
		return nil, nil
	}
	return []forecast.Observer{recent, history}, nil
}
