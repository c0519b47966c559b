package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
)

const (
	unlimited = 1 << 30
	fillBatch = 10_000
	windStep  = 1  // km/h
	maxRounds = 10 // more would outlast the wakes

	// A fleet's clock starts this far back, so that once it has been through a
	// second round of checks, its wakes are due again by the real one.
	headStart = 7 * time.Hour
)

// Searches look for a few wakes that are spread evenly among the rest, so that
// one without an index would slow down as the fleet grows.
const (
	rareWakes = 100
	rareName  = "acme"
)

// prospect is the second rule of a wake, which decides its fate.
type prospect string

const (
	waits prospect = "temperature_c > 45" // so each check reads every hour
	fires prospect = "temperature_c > 5"
)

// fleet is an engine on an empty place, with a clock that stands still and a
// source that costs no time. Wakes go to its sites in turn, in a new order each
// time round, so that sites which fall due together have no rows side by side.
type fleet struct {
	place
	config  wake.Config
	engine  *wake.Engine
	clock   *clockwork.FakeClock
	sites   int
	writers int

	rareEvery int // if set, one wake in so many has an owner, a tag and a window

	order                       []int // of the sites, this time round
	ids                         []string
	round                       int // of the steady state
	checks, calls, events, sent atomic.Int64
}

func openFleet(ctx context.Context, db database, sites int) (_ *fleet, err error) {
	f := &fleet{sites: sites, writers: db.writers, clock: clockwork.NewFakeClockAt(time.Now().Add(-headStart))}
	if f.place, err = db.open(ctx); err != nil {
		return nil, err
	}
	if err := f.start(); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *fleet) start() error {
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{mildWeeks(f.clock.Now())}, Store: f.store(), Clock: f.clock, MaxCallsPerDay: unlimited,
	})
	if err != nil {
		return err
	}
	f.config = wake.Config{Store: f.store(), Forecast: client, Clock: f.clock, MaxLive: unlimited, Hooks: wake.Hooks{
		CheckedContext: func(_ context.Context, r wake.CheckReport) {
			if f.calls.Add(int64(r.Calls)); r.Error == nil {
				f.checks.Add(1)
			}
			if r.Event != "" {
				f.events.Add(1)
			}
		},
		AttemptedContext: func(_ context.Context, r wake.AttemptReport) {
			if r.State == store.Delivered {
				f.sent.Add(1)
			}
		},
	}}
	f.engine, err = wake.New(f.config)
	return err
}

// mildWeeks issues a week's forecast for each round of checks. The sustained wind
// is a step stronger in each, so that a rule can choose the round that meets it.
func mildWeeks(start time.Time) forecast.Source {
	issuances := make([]synthetic.Issuance, maxRounds+2)
	for round := range issuances {
		now, hours := start.Add(time.Duration(round)*roundLasts), make([]rule.Hour, weekHours)
		for i := range hours {
			h, swing := &hours[i], float64(i%12)
			h.Start = now.Truncate(time.Hour).Add(time.Duration(i) * time.Hour)
			h.Set(rule.WindGust, 12.5+swing)
			h.Set(rule.WindSpeed, float64(round*windStep)+swing/12)
			h.Set(rule.Temperature, 9.4+swing)
			h.Set(rule.Humidity, 80-swing)
			h.Set(rule.Precip, 0)
		}
		issuances[round] = synthetic.Issuance{IssuedAt: now, Hours: hours, Zone: "Europe/Berlin"}
	}
	return synthetic.New(issuances...)
}

// nextSpec describes a wake as a backend would: with a key, a label and
// something to resume. There are 20 different sets of rules.
func (f *fleet) nextSpec(p prospect) wake.Spec {
	n := len(f.ids)
	site := n
	if n >= f.sites {
		if n%f.sites == 0 {
			f.order = rand.New(rand.NewPCG(1, uint64(n))).Perm(f.sites)
		}
		site = f.order[n%f.sites]
	}
	spec := wake.Spec{
		Site:     forecast.Site{Lat: 47 + float64(site/40)/4, Lng: 6 + float64(site%40)/4},
		Rules:    []string{fmt.Sprint("wind_gust_kmh < ", 30+n/f.sites%20), string(p)},
		ForHours: windowHours,
		Source:   "synthetic",
		Key:      fmt.Sprintf("job-%09d", n),
		Label:    "Lift the roof beams",
		Resume:   fmt.Appendf(nil, `{"run":"run-%09d"}`, n),
	}
	if f.rareEvery > 0 && n%f.rareEvery == 0 {
		// It has a window, but is never checked often enough to announce it.
		spec.Tags, spec.Rules[1], spec.Confirmations = []string{rareName}, string(fires), 12
	}
	return spec
}

// engineFor gives the wakes that have a tag an owner too.
func (f *fleet) engineFor(spec wake.Spec) *wake.Engine {
	if len(spec.Tags) > 0 {
		return f.engine.For(rareName)
	}
	return f.engine
}

func (f *fleet) note(w wake.Wake, err error) error {
	f.ids = append(f.ids, w.ID)
	return err
}

// register adds a wake that waits, in a commit of its own.
func (f *fleet) register(ctx context.Context) error {
	spec := f.nextSpec(waits)
	return f.note(f.engineFor(spec).Register(ctx, spec))
}

// fill adds n wakes, many to a commit.
func (f *fleet) fill(ctx context.Context, n int, p prospect) error {
	f.ids = slices.Grow(f.ids, n) // so that the batches' parts of it stay in place
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(f.writers)
	for ; n > 0 && ctx.Err() == nil; n -= fillBatch {
		specs := make([]wake.Spec, min(n, fillBatch))
		for i := range specs {
			specs[i] = f.nextSpec(p)
			f.ids = append(f.ids, "")
		}
		ids := f.ids[len(f.ids)-len(specs):]
		g.Go(func() error {
			return f.inTx(ctx, func(tx store.Store) error {
				for i, spec := range specs {
					w, err := f.engineFor(spec).RegisterIn(ctx, tx, spec)
					if ids[i] = w.ID; err != nil {
						return err
					}
				}
				return nil
			})
		})
	}
	return g.Wait()
}

// visitSites gives each site a wake and a forecast. Each is first fetched at a
// moment of its own, as in real use, so later checks fall due site by site and
// not in the order of the rows.
func (f *fleet) visitSites(ctx context.Context) error {
	for range f.sites {
		f.clock.Advance(time.Millisecond)
		if err := errors.Join(f.register(ctx), f.engine.Tick(ctx)); err != nil {
			return err
		}
	}
	return counted("upstream calls", f.calls.Load(), f.sites)
}

// tick returns the time that each of the due wakes took.
func (f *fleet) tick(ctx context.Context, due int) (float64, error) {
	f.checks.Store(0)
	each, err := timed(ctx, max(due, 1), f.engine.Tick)
	return each, errors.Join(err, counted("checks", f.checks.Load(), due))
}

// firstChecks times wakes whose forecasts are already there.
func (f *fleet) firstChecks(n int, p prospect) trial {
	return func(ctx context.Context) (float64, error) {
		if err := f.fill(ctx, n, p); err != nil {
			return 0, err
		}
		return f.tick(ctx, n)
	}
}
