// Package backtest tries a wake on past forecasts. It registers the wake again
// and again through an archive, lets the engine's own code decide each one, and
// then scores the decisions against what happened.
//
// A decision sees only the issuances up to its own moment. It sees no truth, but
// under [Config.Learn] the hours that had ended by then.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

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

	// Learn starts from the built-in model and learns from the archive's truth
	// files as a worker learns from a wake's named station, so the hours are corrected
	// too. It cannot be set with Calibration or CrossValidate.
	Learn bool

	// Brief scores the wake as given alone, in a fraction of the time. The report
	// then has no Default, Polling or Steps.
	Brief bool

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
	if err := t.fitMonths(ctx, months); err != nil {
		return nil, err
	}
	run := t.runWakes
	if t.Spec.Hazard {
		run = t.runHazard
	}
	r, err := run(ctx, months)
	if err != nil {
		return nil, err
	}
	if r.Steps, err = t.scoreSteps(ctx, months); err != nil {
		return nil, err
	}
	return r, nil
}

// trial is a checked [Config].
type trial struct {
	Config
	rules  *rule.Set
	job    rule.Job // with rules as its first step
	needs  rule.Needs
	place  rule.Place
	within time.Duration
	reach  int // of the archive's forecasts, in hours

	happened []rule.Hour
	standIn  rule.Metrics // those for which no instrument speaks

	learned *confidence.Learner // once the replay is over, under Learn
}

func newTrial(cfg Config) (*trial, error) {
	if cfg.Archive == nil {
		return nil, errors.New("backtest: Config.Archive is required")
	}
	switch {
	case cfg.Learn && (cfg.CrossValidate || cfg.Calibration != nil && cfg.Calibration != confidence.Default()):
		return nil, badField("learn", "starts from the built-in model, so it cannot be used with a calibration or with "+
			"cross-validation; leave one out")
	case cfg.Learn && len(cfg.Archive.Observations()) == 0:
		return nil, badField("learn", "needs measured hours, and the archive has none; add a file named *-truth.jsonl")
	}
	cfg.Every, cfg.Calibration = cmp.Or(cfg.Every, defaultEvery), cmp.Or(cfg.Calibration, confidence.Default())
	latest := cfg.Archive.At(cfg.Archive.Len() - 1)
	cfg.Spec.Site, cfg.Spec.Station = latest.Site, ""
	t := &trial{Config: cfg, reach: reachOf(cfg.Archive)}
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
	t.Spec.Rules, t.Spec.ForHours, t.Spec.LeadHours = condition.Rules, condition.ForHours, condition.LeadHours
	if t.rules, err = rule.ParseSet(condition.Rules); err != nil {
		return nil, &wake.FieldError{Field: "rules", Err: err}
	}
	if t.Spec.Hazard { // its chances are scored as far as its lead
		t.rules, t.within = t.rules.AsHazard(), hours(condition.LeadHours+condition.ForHours)
	}
	if unjudged := t.rules.Unjudged(cfg.Archive.Metrics()); len(unjudged) > 0 {
		return nil, badField("rules", "the archive cannot judge %q; it holds %s", unjudged[0], cfg.Archive.Metrics())
	}
	if t.rules.NeedsAt(1, latest.IssuedAt.AddDate(1, 0, 0), nil).Before == rule.MaxDatedSpanHours {
		return nil, badField("rules", "a span from a date begins at one moment, but a backtest registers the wake at many; "+
			"use a span such as start-72h..start")
	}
	t.needs, t.place = t.rules.Needs(condition.ForHours), rule.Place{Lat: latest.Site.Lat, Lng: latest.Site.Lng}
	if err := t.parseJob(condition); err != nil {
		return nil, err
	}
	zone := cmp.Or(condition.Timezone, latest.Zone)
	if t.place.Zone, err = forecast.LoadZone(zone); err == nil {
		t.Spec.Timezone = zone
	} else if t.needs.Zone {
		return nil, badField("timezone", "the archive names none, and a rule on local time needs one, such as America/New_York")
	}
	t.happened, t.standIn = truthOf(cfg.Archive, t.needs.Metrics)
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
	announced                 [][]wake.Window   // by each chosen wake
	model                     *confidence.Model // of the chosen policy, unless it learns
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
		return nil, badField("archive", "it runs from %s to %s, which leaves no wake the %g hours that it may take; "+
			"record for longer, or lower within_hours or every",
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

func (t *trial) source() *archiveSource {
	pastHours, _ := t.pastHours()
	return &archiveSource{archive: t.Archive, pastHours: pastHours}
}

func hours(n int) time.Duration { return time.Duration(n) * time.Hour }
