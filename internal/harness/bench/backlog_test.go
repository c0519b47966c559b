package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/wake"
)

const requestTakes = 300 * time.Millisecond

// backlog times the first checks of many sites on a slow source, under two sets
// of limits, and meanwhile first checks and an expiry on another source.
func backlog(ctx context.Context, z sizes, db database) (rows []row, err error) {
	sites := 2 * z.sites
	for _, l := range []forecast.Limits{{AtOnce: 32, SitesPerRequest: 1}, {AtOnce: 4, SitesPerRequest: 50, PerSecond: 100}} {
		allowed := time.Duration(math.Ceil(float64(sites)/float64(l.AtOnce*l.SitesPerRequest))) * requestTakes
		work := fmt.Sprintf("%d sites at %v a request, %d at once, up to %d in each", sites, requestTakes, l.AtOnce, l.SitesPerRequest)
		if l.PerSecond > 0 {
			allowed, work = max(allowed, time.Duration(float64(sites)/l.PerSecond*float64(time.Second))), fmt.Sprintf("%s, %v a second", work, l.PerSecond)
		}
		d, err := drainBacklog(ctx, db, sites, l, allowed/3)
		if err != nil {
			return nil, err
		}
		all, limit := inMilliseconds("all sites", d.took), inMilliseconds("the limits allow", allowed)
		check, expiry := inMilliseconds("a first check on another source", d.firstChecks...), inMilliseconds("an expiry on it, late by", d.expiryLate)
		rows = append(rows, row{work + ", " + db.title, milliseconds, []figure{all, limit, check, expiry}, []goal{
			atMost("times what the limits allow", ratio(all, limit), 1.3),
			atMost("seconds for the slowest of the others", max(check.Max, expiry.Max)/1000, 2),
		}})
	}
	return rows, nil
}

func inMilliseconds(name string, times ...time.Duration) figure {
	samples := make([]float64, len(times))
	for i, d := range times {
		samples[i] = milliseconds.fromNanoseconds(float64(d))
	}
	return summarise(name, samples...)
}

// drain is what happened while a backlog was worked off.
type drain struct {
	took, expiryLate time.Duration
	firstChecks      []time.Duration
}

// shiftedClock is the real clock, set forward.
type shiftedClock struct {
	clockwork.Clock
	by time.Duration
}

func (c *shiftedClock) Now() time.Time                  { return c.Clock.Now().Add(c.by) }
func (c *shiftedClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
func (c *shiftedClock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

func drainBacklog(ctx context.Context, db database, sites int, l forecast.Limits, expireAfter time.Duration) (d drain, err error) {
	place, err := db.open(ctx)
	if err != nil {
		return d, err
	}
	defer place.close()
	server := httptest.NewServer(slowOpenMeteo(time.Now()))
	defer server.Close()
	// Without a key, the free service's limits would spread this backlog over hours.
	slow, err := openmeteo.New(openmeteo.Config{BaseURL: server.URL, APIKey: "paid-plan"})
	if err != nil {
		return d, err
	}
	quick, clock := mildWeeks(time.Now()), &shiftedClock{Clock: clockwork.NewRealClock()}
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{slow, quick}, Store: place.store(), Clock: clock,
		MaxCallsPerDay: unlimited, Limits: map[string]forecast.Limits{"open-meteo": l},
	})
	if err != nil {
		return d, err
	}

	var checked atomic.Int64
	drained, met, expired := make(chan time.Time, 1), make(chan time.Time, 1), make(chan time.Time, 1)
	engine, err := wake.New(wake.Config{Store: place.store(), Forecast: client, Clock: clock, Hooks: wake.Hooks{CheckedContext: func(_ context.Context, r wake.CheckReport) {
		switch {
		case r.Status == wake.Met:
			met <- clock.Now()
		case r.Status == wake.Expired:
			expired <- clock.Now()
		case r.Error == nil && checked.Add(1) == int64(sites)+1: // and the first check of the wake that expires
			drained <- clock.Now()
		}
	}}})
	if err != nil {
		return d, err
	}
	register := func(source string, site forecast.Site, p prospect, within time.Duration) error {
		return errorOf(engine.Register(ctx, wake.Spec{Site: site, Source: source, Rules: []string{string(p)}, WithinHours: within.Hours()}))
	}

	// A wake expires on the hour, so the clock is set to just before one.
	hour := time.Now().Truncate(time.Hour).Add(2 * time.Hour)
	clock.by = time.Until(hour) - 10*time.Minute
	err = errors.Join(register(quick.Info().Name, forecast.Site{}, waits, 90*time.Minute), engine.Tick(ctx))
	for n := 0; n < sites && err == nil; n++ {
		err = register("open-meteo", forecast.Site{Lat: float64(n) / 100}, waits, 0)
	}
	if err != nil {
		return d, err
	}
	clock.by = time.Until(hour) - expireAfter

	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithTimeout(ctx, 10*time.Minute)
	defer stop()
	began := clock.Now()
	running.Go(func() { _ = engine.Run(ctx) }) // it returns only when stopped
	for len(drained) == 0 {
		registered := clock.Now()
		if err := register(quick.Info().Name, forecast.Site{}, fires, 0); err != nil {
			return d, err
		}
		d.firstChecks = append(d.firstChecks, await(ctx, met).Sub(registered))
		time.Sleep(700 * time.Millisecond) // so as not to be in step with the worker's looks
	}
	d.took, d.expiryLate = await(ctx, drained).Sub(began), await(ctx, expired).Sub(hour)
	return d, ctx.Err()
}

// await returns the zero time if ctx ends first.
func await(ctx context.Context, c <-chan time.Time) (at time.Time) {
	select {
	case at = <-c:
	case <-ctx.Done():
	}
	return at
}

// slowOpenMeteo answers for any list of sites with 16 days of every variable.
func slowOpenMeteo(now time.Time) http.HandlerFunc {
	const hours = 16 * 24
	var stamps []string
	for h := range hours {
		stamps = append(stamps, fmt.Sprint(now.Truncate(time.Hour).Add(time.Duration(h)*time.Hour).Unix()))
	}
	times, values := strings.Join(stamps, ","), `":[1.0`+strings.Repeat(",1.0", hours-1)+`],"`
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(requestTakes)
		q := r.URL.Query()
		site := `{"timezone":"GMT","hourly":{"` + strings.ReplaceAll(q.Get("hourly")+",", ",", values) + `time":[` + times + `]}}`
		if others := strings.Count(q.Get("latitude"), ","); others > 0 {
			site = "[" + site + strings.Repeat(","+site, others) + "]"
		}
		fmt.Fprint(w, site)
	}
}
