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
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

// Notifier takes events. A [webhook.Sender] is one.
type Notifier interface {
	// Notify makes one attempt, and must return when ctx ends. After an error the
	// engine tries again, unless it is a [*webhook.StatusError] that retrying
	// cannot mend. Events of different wakes may arrive concurrently.
	Notify(ctx context.Context, msg webhook.Message) error
}

// NotifierFunc lets a function take events in process.
type NotifierFunc func(ctx context.Context, msg webhook.Message) error

// Notify calls f.
func (f NotifierFunc) Notify(ctx context.Context, msg webhook.Message) error { return f(ctx, msg) }

// Config describes an [Engine].
type Config struct {
	// Store keeps the wakes and their events. Required.
	Store store.Store

	// Forecast supplies forecasts. Required.
	Forecast *forecast.Client

	// Notifier takes the events. Without one they wait in the store for an
	// engine that has one.
	Notifier Notifier

	// RetryAll retries every refusal of an event but 410 Gone, as Standard
	// Webhooks advises. By default only 408, 429 and 5xx are retried.
	RetryAll bool

	// Calibration is the error model behind confidence. The default is
	// [confidence.Default].
	Calibration *confidence.Model

	// MaxLive caps the wakes that are pending or watching, if the store is a
	// [store.Counter]. The default is 100,000.
	MaxLive int

	// Retention is how long a settled wake is kept. The default is 30 days. One
	// with an event that is not delivered is kept until it is.
	Retention time.Duration

	// StoreName tells users where the store is, in the warning that no worker is
	// using it. It must hold no password.
	StoreName string

	// Hooks are told of each check and delivery attempt.
	Hooks Hooks

	// Clock defaults to the real one. Give Forecast the same.
	Clock clockwork.Clock

	// Logger defaults to one that discards.
	Logger *slog.Logger
}

// Engine registers, checks and delivers wakes. It is safe for concurrent use.
type Engine struct {
	cfg    Config
	store  store.Store
	client *forecast.Client
	clock  clockwork.Clock
	log    *slog.Logger

	ids      idSource
	plans    *planner
	outlooks *outlooks
	beats    *beats
	census   census
	chores   chores
}

// New returns the engine that cfg describes. It starts nothing.
func New(cfg Config) (*Engine, error) {
	switch {
	case cfg.Store == nil:
		return nil, errors.New("wake: Config.Store is required")
	case cfg.Forecast == nil:
		return nil, errors.New("wake: Config.Forecast is required")
	case cfg.MaxLive < 0:
		return nil, fmt.Errorf("wake: Config.MaxLive is %d; it must be positive, or 0 for the default", cfg.MaxLive)
	case cfg.Retention < 0:
		return nil, fmt.Errorf("wake: Config.Retention is %s; it must be positive, or 0 for the default", cfg.Retention)
	}
	cfg.MaxLive = cmp.Or(cfg.MaxLive, 100_000)
	cfg.Retention = cmp.Or(cfg.Retention, 30*24*time.Hour)
	cfg.Calibration = cmp.Or(cfg.Calibration, confidence.Default())
	return &Engine{
		cfg:      cfg,
		store:    cfg.Store,
		client:   cfg.Forecast,
		clock:    cmp.Or(cfg.Clock, clockwork.NewRealClock()),
		log:      cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
		plans:    newPlanner(cfg.Calibration),
		outlooks: newOutlooks(cfg.Calibration),
		beats:    newBeats(cfg.Store),
	}, nil
}

// Sources describes the sources that a wake may name.
func (e *Engine) Sources() []forecast.Info {
	var infos []forecast.Info
	for _, s := range e.client.Sources() {
		infos = append(infos, s.Info())
	}
	return infos
}

// source describes the named source, as far as this engine knows it.
func (e *Engine) source(name string) forecast.Info {
	for _, s := range e.client.Sources() {
		if info := s.Info(); info.Name == name {
			return info
		}
	}
	return forecast.Info{Name: name}
}

// now returns the time as the stores keep it.
func (e *Engine) now() time.Time { return e.clock.Now().UTC().Truncate(time.Microsecond) }
