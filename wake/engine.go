// Package wake parks conditions on the weather, and tells when they are met.
//
// A wake is a site, some rules, and a deadline. An [Engine] keeps wakes in a
// store, checks them against forecasts, and hands a [Notifier] one event when
// the forecast shows a window in which every rule holds, or when none can fit
// any more. A wake reports a forecast. It never says that work is safe.
//
// Any number of engines may share a store. Some may only register wakes, while
// others call [Engine.Run], or [Engine.Tick] from a scheduler of their own. A
// change of state and its event are one commit, and an event is delivered at
// least once, always with the same id and bytes.
package wake

import (
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/admit"
	"github.com/weatherwake/weatherwake/wake/internal/check"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/manage"
	"github.com/weatherwake/weatherwake/wake/internal/observe"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/scope"
)

// Engine registers, checks and delivers wakes. It is safe for concurrent use.
type Engine struct {
	cfg       Config
	admitter  *admit.Admitter
	manager   *manage.Manager
	explainer *explain.Explainer
	worker    *check.Worker
	judge     *observe.Judge
	scope     scope.Scope // whose wakes this handle sees
}

// New returns the engine that cfg describes. It starts nothing.
func New(cfg Config) (*Engine, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, err
	}
	db, clock := cfg.Store, cfg.Clock
	directory, err := deliver.NewDirectory(db, cfg.Notifier, cfg.Targets, cfg.OwnerTargets)
	if err != nil {
		return nil, err
	}
	custom, err := predict.DeclaredBy(cfg.Forecast)
	if err != nil {
		return nil, err
	}
	rules := predict.NewRules(cfg.Calibration, custom...)
	warnings := &predict.AlertReader{Client: cfg.Forecast, Store: db, Clock: clock}
	fetcher := &predict.Fetcher{Client: cfg.Forecast, Alerts: warnings, Cache: predict.NewForecasts(cfg.Calibration), Clock: clock}
	stations := observe.New(observe.Config{
		Store: db, Client: cfg.Forecast, Clock: clock, Log: cfg.Logger, Learn: cfg.Calibration == confidence.Default(), Retention: cfg.Retention,
	})
	fetcher.Stations = stations
	monitor := lease.Monitor{Store: db, StoreName: cfg.StoreName}
	pulse := &lease.Pulse{Monitor: monitor}
	estimator := &check.Estimator{Store: db, Fetcher: fetcher, Rules: rules, MaxCallsPerOwner: cfg.MaxCallsPerOwner}
	explainer := &explain.Explainer{Store: db, Clock: clock, Rules: rules, Fetcher: fetcher, Heartbeat: monitor}
	admitter := &admit.Admitter{
		Store: db, Clock: clock, Rules: rules, Fetcher: fetcher, Explainer: explainer,
		Demand: estimator, Targets: directory, Heartbeat: monitor, MaxLive: cfg.MaxLive, MaxLivePerOwner: cfg.MaxLivePerOwner,
	}
	checker := &check.Checker{
		Store: db, Clock: clock, Log: cfg.Logger, Rules: rules, Fetcher: fetcher, Explainer: explainer,
		Stations: stations, Anchors: check.NewAnchors(db), Demand: estimator, Pulse: pulse, OnCheck: cfg.Hooks.onCheck,
	}
	deliverer := &deliver.Deliverer{
		Store: db, Clock: clock, Log: cfg.Logger, Targets: directory, RetryAll: cfg.RetryAll, StopGrace: cfg.StopGrace,
		OnAttempt: cfg.Hooks.onAttempt,
	}
	maintainer := &check.Maintainer{
		Store: db, Clock: clock, Fetcher: fetcher, Rules: rules, Demand: estimator, Heartbeat: pulse, Targets: directory, Retention: cfg.Retention,
	}
	return &Engine{
		cfg:       cfg,
		admitter:  admitter,
		manager:   &manage.Manager{Store: db, Clock: clock, Explainer: explainer},
		explainer: explainer,
		judge:     &observe.Judge{Store: db, Clock: clock, Rules: rules, Stations: stations},
		worker:    &check.Worker{Clock: clock, Log: cfg.Logger, Checker: checker, Deliverer: deliverer, Maintainer: maintainer, Stations: stations},
	}, nil
}

// Sources describes the sources that a wake may name. The metrics of one that has
// official alerts include [rule.Warning].
func (e *Engine) Sources() []forecast.Info {
	var infos []forecast.Info
	for _, s := range e.cfg.Forecast.Sources() {
		info := s.Info()
		if _, hasAlerts := s.(lookup.AlertSource); hasAlerts {
			info.Metrics |= rule.MetricsOf(rule.Warning)
		}
		infos = append(infos, info)
	}
	return infos
}
