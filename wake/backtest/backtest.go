// Package backtest tries a wake on past forecasts. It registers the wake again
// and again through an archive, lets the engine's own code decide each one, and
// then scores the decisions against what happened.
//
// A decision sees only the issuances up to its own moment, and never the truth.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

const (
	defaultEvery = 6 * time.Hour
	maxWakes     = 200_000
	pollEvery    = 15 * time.Minute

	// A fit takes much memory, so few run at once however many cores there are.
	maxFitsAtOnce = 2
)

// Config describes a backtest.
type Config struct {
	// Archive holds the forecasts. Required.
	Archive *archive.Archive

	// Spec is the wake to try. Its site and source are the archive's. It cannot
	// have ExpiresAt or NotBefore, as it is registered at many times.
	Spec wake.Spec

	// Every is the time between registrations, which fall on its multiples in
	// UTC. The default is 6 hours. There may be up to 200,000 of them.
	Every time.Duration

	// Calibration is the error model behind confidence. The default is
	// [confidence.Default].
	Calibration *confidence.Model

	// CrossValidate replaces Calibration with one for each month, fitted on the
	// rest of the archive, so that no wake is scored on weather that its model has
	// seen. The fits do read the other months' truth, later ones included.
	CrossValidate bool

	// Progress, if set, is told how many wakes have been replayed. Calls do not
	// overlap.
	Progress func(done, total int)
}

// Run replays the wake through the archive. Bad input gives a
// [*wake.FieldError].
func Run(ctx context.Context, cfg Config) (*Report, error) {
	t, err := newTrial(cfg)
	if err != nil {
		return nil, err
	}
	months, err := t.months()
	if err != nil {
		return nil, err
	}
	total, done := 0, 0
	for _, m := range months {
		total += len(m.registered)
	}
	var counting sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	if cfg.CrossValidate {
		group.SetLimit(maxFitsAtOnce)
	}
	for _, m := range months {
		group.Go(func() error {
			if err := t.replay(ctx, m); err != nil || cfg.Progress == nil {
				return err
			}
			counting.Lock()
			defer counting.Unlock()
			done += len(m.registered)
			cfg.Progress(done, total)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return t.report(months), nil
}

// trial is a checked [Config].
type trial struct {
	Config
	rules  *rule.Set
	needs  rule.Needs
	place  rule.Place
	within time.Duration
}

func newTrial(cfg Config) (*trial, error) {
	if cfg.Archive == nil {
		return nil, errors.New("backtest: Config.Archive is required")
	}
	cfg.Every, cfg.Calibration = cmp.Or(cfg.Every, defaultEvery), cmp.Or(cfg.Calibration, confidence.Default())
	latest := cfg.Archive.At(cfg.Archive.Len() - 1)
	cfg.Spec.Site = latest.Site
	t := &trial{Config: cfg}
	switch {
	case cfg.Every < time.Minute:
		return nil, badField("every", "is %s; it must be a minute or more, such as 6h", cfg.Every)
	case !cfg.Spec.ExpiresAt.IsZero():
		return nil, badField("expires_at", "is one moment, but a backtest registers the wake at many; use within_hours")
	case !cfg.Spec.NotBefore.IsZero():
		return nil, badField("not_before", "is one moment, but a backtest registers the wake at many; use min_notice_hours")
	}
	condition, err := wake.Replay{Spec: cfg.Spec, Calibration: cfg.Calibration}.Condition(latest.IssuedAt.Truncate(time.Second))
	if err != nil {
		return nil, err
	}
	t.within = condition.ExpiresAt.Sub(latest.IssuedAt.Truncate(time.Second))
	t.Spec.Rules, t.Spec.ForHours = condition.Rules, condition.ForHours
	if t.rules, err = rule.ParseSet(condition.Rules); err != nil {
		return nil, &wake.FieldError{Field: "rules", Err: err}
	}
	if unjudged := t.rules.Unjudged(cfg.Archive.Metrics()); len(unjudged) > 0 {
		return nil, badField("rules", "the archive cannot judge %q; it holds %s", unjudged[0], cfg.Archive.Metrics())
	}
	t.needs, t.place = t.rules.Needs(condition.ForHours), rule.Place{Lat: latest.Site.Lat, Lng: latest.Site.Lng}
	zone := cmp.Or(condition.Timezone, latest.Zone)
	if t.place.Zone, err = forecast.LoadZone(zone); err == nil {
		t.Spec.Timezone = zone
	} else if t.needs.Zone {
		return nil, badField("timezone", "the archive names none, and a rule on local time needs one, such as America/New_York")
	}
	return t, nil
}

func badField(field, format string, args ...any) error {
	return &wake.FieldError{Field: field, Err: fmt.Errorf(format, args...)}
}

// month is the wakes registered in one calendar month, and how they went under
// each policy.
type month struct {
	start                     time.Time
	registered                []time.Time
	chosen, standard, polling []wake.Replayed
}

// months lays out the registrations whose deadlines the archive reaches. The
// truth has no say in it.
func (t *trial) months() ([]*month, error) {
	first, last := t.Archive.Span()
	epoch := time.Unix(0, 0).UTC()
	at := epoch.Add(first.Sub(epoch).Truncate(t.Every))
	if at.Before(first) {
		at = at.Add(t.Every)
	}
	end := last.Add(-t.within)
	if at.After(end) {
		return nil, badField("archive", "it runs from %s to %s, which leaves no wake the %g hours that it may take; record for longer, or lower within_hours or every",
			first.Format(time.RFC3339), last.Format(time.RFC3339), t.within.Hours())
	}
	if count := end.Sub(at)/t.Every + 1; count > maxWakes {
		return nil, badField("every", "%s makes %d wakes, and the limit is %d; raise it", t.Every, int64(count), maxWakes)
	}
	var months []*month
	for ; !at.After(end); at = at.Add(t.Every) {
		start := time.Date(at.Year(), at.Month(), 1, 0, 0, 0, 0, time.UTC)
		if len(months) == 0 || !months[len(months)-1].start.Equal(start) {
			months = append(months, &month{start: start})
		}
		m := months[len(months)-1]
		m.registered = append(m.registered, at)
	}
	return months, nil
}

func (t *trial) replay(ctx context.Context, m *month) (err error) {
	chosen := wake.Replay{Spec: t.Spec, Calibration: t.Calibration, Forecast: (&past{archive: t.Archive, before: t.needs.Before}).forecast}
	if t.CrossValidate {
		if chosen.Calibration, err = t.fitWithout(ctx, m); err != nil {
			return err
		}
	}
	standard := wake.Replay{Spec: t.Spec, Forecast: chosen.Forecast}
	s := &standard.Spec
	s.Confirmations, s.Confidence, s.RequireConfidence, s.Watch, s.Repeat = 0, 0, false, false, false
	polling := standard
	polling.Poll = pollEvery

	if m.chosen, err = chosen.Run(ctx, m.registered); err != nil {
		return err
	}
	if m.standard, err = standard.Run(ctx, m.registered); err != nil {
		return err
	}
	m.polling, err = polling.Run(ctx, m.registered)
	return err
}

// fitWithout fits a model on all but the hours that a month's wakes could read.
func (t *trial) fitWithout(ctx context.Context, m *month) (*confidence.Model, error) {
	from := m.start.Add(-time.Duration(t.needs.Before) * time.Hour)
	until := slices.MaxFunc(m.registered, time.Time.Compare).Add(t.within + time.Duration(t.needs.After)*time.Hour)
	model, err := confidence.Fit(ctx, confidence.FitConfig{
		Archive: t.Archive,
		Skip:    func(hour time.Time) bool { return !hour.Before(from) && hour.Before(until) },
	})
	if err != nil {
		return nil, fmt.Errorf("fit a model without %s: %w", m.start.Format("2006-01"), err)
	}
	return model, nil
}
