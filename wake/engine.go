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
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/semaphore"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/check"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/observe"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// Engine registers, checks and delivers wakes. It is safe for concurrent use.
type Engine struct {
	*shared

	db   store.Store // the configured store, or a caller's transaction on it
	inTx bool

	owner   string // empty if the handle sees every wake
	refusal error  // why the handle allows nothing; nil if it is valid
}

// shared is what all the handles on an engine have in common.
type shared struct {
	cfg     Config
	rules   *predict.Rules
	fetcher *predict.Fetcher
	targets *deliver.Directory
	pulse   *check.Pulse
	demand  *check.Estimator
	worker  *check.Worker
	judge   *observe.Judge

	runs         atomic.Int32 // calls of Run under way
	ids          record.IDSource
	searchTurns  *semaphore.Weighted
	live         liveCount
	owners       *lru.Cache[string, *ownerLocks]
	workerStatus atomic.Pointer[cachedWarning]
	listedMisses *otter.Cache[listedKey, record.Misses]
}

// New returns the engine that cfg describes. It starts nothing.
func New(cfg Config) (*Engine, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, err
	}
	db, clock := cfg.Store, cfg.Clock
	directory, err := deliver.NewDirectory(db, deliver.Targets[Notifier]{
		Default: cfg.Notifier, Named: cfg.Targets, Owners: cfg.TargetOwners, OfOwner: cfg.OwnerTargets,
	})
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
		Store: db, Client: cfg.Forecast, Clock: clock, Log: cfg.Logger, Rules: rules,
		Learn: cfg.Calibration == confidence.Default(), Retention: cfg.Retention,
	})
	fetcher.Stations = stations
	pulse := &check.Pulse{Monitor: check.Monitor{Store: db, StoreName: cfg.StoreName}}
	demand := &check.Estimator{Store: db, Fetcher: fetcher, Rules: rules, MaxCallsPerOwner: cfg.MaxCallsPerOwner}
	worker := &check.Worker{
		Clock: clock, Log: cfg.Logger, Stations: stations,
		Checker: &check.Checker{
			Store: db, Clock: clock, Log: cfg.Logger, Rules: rules, Fetcher: fetcher, Stations: stations,
			Demand: demand, Pulse: pulse, OnCheck: cfg.Hooks.CheckedContext,
		},
		Deliverer: &deliver.Deliverer{
			Store: db, Clock: clock, Log: cfg.Logger, Targets: directory,
			RetryAll: cfg.RetryAll, StopGrace: cfg.StopGrace, OnAttempt: cfg.Hooks.AttemptedContext,
		},
		Maintainer: &check.Maintainer{
			Store: db, Clock: clock, Log: cfg.Logger, Fetcher: fetcher, Rules: rules,
			Heartbeat: pulse, Targets: directory, Retention: cfg.Retention,
		},
	}
	return &Engine{db: db, shared: &shared{
		cfg: cfg, rules: rules, fetcher: fetcher, targets: directory, pulse: pulse, demand: demand, worker: worker,
		judge:        &observe.Judge{Store: db, Clock: clock, Rules: rules, Stations: stations},
		owners:       predict.NewLRU[string, *ownerLocks](ownersKept),
		listedMisses: predict.NewWeighted(2*maxHoursListed, weighMisses),
		searchTurns:  newTurns(),
	}}, nil
}

func (e *Engine) now() time.Time { return record.Now(e.cfg.Clock) }

// Sources describes the sources that a wake may name. The metrics of one that has
// official alerts include [rule.Warning].
func (e *Engine) Sources() []forecast.Info {
	var infos []forecast.Info
	for _, s := range e.cfg.Forecast.Sources() {
		info := s.Info()
		info.Metrics |= e.cfg.Forecast.Borrowed()
		if _, hasAlerts := s.(lookup.AlertSource); hasAlerts {
			info.Metrics |= rule.MetricsOf(rule.Warning)
		}
		infos = append(infos, info)
	}
	return infos
}

// CustomMetrics returns the metrics that the sources declare, for [rule.ParseSetWith].
func (e *Engine) CustomMetrics() []rule.Info { return predict.CustomMetrics(e.Sources()) }
