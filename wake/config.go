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

// Notifier takes events. A [webhook.Sender] is one. One that a person reads should
// also have the method ForPerson() bool, which [Spec.WatchForPeople] goes by. One
// that shows over 1,500 bytes of a digest says so with MaxSummaryBytes() int.
type Notifier interface {
	// Notify makes one attempt, and must return when ctx ends. After an error the
	// engine tries again, unless the error wraps [webhook.ErrPermanent] or is a
	// [*webhook.StatusError] that retrying cannot mend. The error's text is stored
	// and shown. Events of different wakes may arrive concurrently.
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

	// Notifier is the target named "default". An event whose target this engine
	// lacks waits in the store for an engine that has it.
	Notifier Notifier

	// Targets are further notifiers, by the names that [Spec.Notify] uses. Package
	// webhook/target has ready ones. A name ignores case, and is up to 64 letters,
	// digits, _ and -. A nil notifier is a name that only other engines deliver to.
	//
	// A worker publishes its names in the store, so an engine that only registers
	// wakes needs none.
	Targets map[string]Notifier

	// TargetOwners lists, by a target's name, the owners who may use it, or "*" for
	// all. Any other named target is the operator's alone, and no owner learns its
	// name. The default target is everyone's, unless it is listed here.
	TargetOwners map[string][]string

	// OwnerTargets, if set, returns an owner's targets, which for that owner's
	// wakes take the place of Notifier and Targets. It is called concurrently, for
	// each registration and each attempt, so it should return quickly and reuse its
	// notifiers.
	OwnerTargets func(ctx context.Context, owner string) (map[string]Notifier, error)

	// Digests are sent by Run and Tick, if this engine delivers to their targets.
	Digests []DigestSchedule

	// StopGrace is how long notifiers in flight may go on after the context of Run
	// or Tick has ended. By default they are cancelled at once, and their events
	// are sent again later.
	StopGrace time.Duration

	// RetryAll retries every refusal of an event but 410 Gone, as Standard
	// Webhooks advises. By default only 408, 429 and 5xx are retried.
	RetryAll bool

	// Calibration is the error model behind confidence. The default is
	// [confidence.Default].
	Calibration *confidence.Model

	// MaxLive caps the wakes that are pending or watching. The default is 100,000.
	MaxLive int

	// MaxLivePerOwner, if set, caps one owner's live wakes too. It returns the cap
	// for an owner, or 0 for none. Registrations that race from other engines, or in
	// callers' transactions, can each pass the cap by one.
	MaxLivePerOwner func(owner string) int

	// MaxCallsPerOwner, if set, returns the most upstream requests that one owner's
	// checks may make in a UTC day, or 0 for no cap. It is called for each check, so
	// it must be quick. With or without it, owners share a short budget fairly.
	MaxCallsPerOwner func(owner string) int

	// Retention is how long a settled wake is kept. The default is 30 days. One
	// with an event that is not delivered is kept until it is.
	Retention time.Duration

	// StoreName tells users where the store is, in the warning that no worker is
	// using it. It must hold no password.
	StoreName string

	// Hooks are told of each registration, update, cancellation, check and attempt.
	Hooks Hooks

	// Clock defaults to the real one. Give Forecast the same.
	Clock clockwork.Clock

	// Logger defaults to one that discards.
	Logger *slog.Logger
}

// withDefaults checks the config, and fills in its defaults.
func (cfg Config) withDefaults() (Config, error) {
	switch {
	case cfg.Store == nil:
		return cfg, errors.New("wake: Config.Store is required")
	case cfg.Forecast == nil:
		return cfg, errors.New("wake: Config.Forecast is required")
	case cfg.MaxLive < 0:
		return cfg, fmt.Errorf("wake: Config.MaxLive is %d; it must be positive, or 0 for the default", cfg.MaxLive)
	case cfg.StopGrace < 0:
		return cfg, fmt.Errorf("wake: Config.StopGrace is %s; it must be positive, or 0 for none", cfg.StopGrace)
	case cfg.Retention < 0:
		return cfg, fmt.Errorf("wake: Config.Retention is %s; it must be positive, or 0 for the default", cfg.Retention)
	}
	for _, s := range cfg.Digests {
		if err := s.check(); err != nil {
			return cfg, err
		}
	}
	cfg.MaxLive = cmp.Or(cfg.MaxLive, 100_000)
	cfg.Retention = cmp.Or(cfg.Retention, 30*24*time.Hour)
	cfg.Calibration = cmp.Or(cfg.Calibration, confidence.Default())
	cfg.Clock = cmp.Or(cfg.Clock, clockwork.NewRealClock())
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	return cfg, nil
}
