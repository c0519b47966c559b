package main

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/wake"
)

const requestTakes = 300 * time.Millisecond

// backlog times the first checks of many sites on a slow source, under two sets
// of limits, and meanwhile the first checks of wakes on another source.
func backlog(ctx context.Context, z sizes, db database) (rows []row, err error) {
	sites := 2 * z.sites
	for _, l := range []forecast.Limits{{AtOnce: 16, SitesPerRequest: 1}, {AtOnce: 4, SitesPerRequest: 50, PerSecond: 100}} {
		took, others, err := drainBacklog(ctx, db, sites, l)
		if err != nil {
			return nil, err
		}
		allowed := math.Ceil(float64(sites)/float64(l.AtOnce*l.SitesPerRequest)) * requestTakes.Seconds()
		work := fmt.Sprintf("%d sites at %v a request, %d at once, up to %d in each", sites, requestTakes, l.AtOnce, l.SitesPerRequest)
		if l.PerSecond > 0 {
			allowed, work = max(allowed, float64(sites)/l.PerSecond), fmt.Sprintf("%s, %v a second", work, l.PerSecond)
		}
		other := summarise("a first check on another source meanwhile", others...)
		rows = append(rows, row{
			work + ", " + db.title, milliseconds, []figure{summarise("all sites", took.Seconds()*1000), summarise("the limits allow", allowed*1000), other},
			[]goal{atMost("times what the limits allow", took.Seconds()/allowed, 1.3), atMost("seconds for the slowest other check", other.Max/1000, 2)},
		})
	}
	return rows, nil
}

func drainBacklog(ctx context.Context, db database, sites int, l forecast.Limits) (took time.Duration, otherMilliseconds []float64, err error) {
	place, err := db.open(ctx)
	if err != nil {
		return 0, nil, err
	}
	defer place.close()
	server := httptest.NewServer(slowOpenMeteo(time.Now()))
	defer server.Close()
	slow, err := openmeteo.New(openmeteo.Config{BaseURL: server.URL})
	if err != nil {
		return 0, nil, err
	}
	quick := mildWeeks(time.Now())
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{slow, quick}, Store: place.store(), MaxCallsPerDay: unlimited, Limits: map[string]forecast.Limits{"open-meteo": l},
	})
	if err != nil {
		return 0, nil, err
	}

	var checked atomic.Int64
	drained, fired := make(chan time.Time, 1), make(chan struct{}, 1)
	engine, err := wake.New(wake.Config{Store: place.store(), Forecast: client, Hooks: wake.Hooks{Checked: func(r wake.CheckReport) {
		if r.Event != "" {
			fired <- struct{}{}
		} else if r.Error == nil && checked.Add(1) == int64(sites) {
			drained <- time.Now()
		}
	}}})
	for n := 0; n < sites && err == nil; n++ {
		_, err = engine.Register(ctx, wake.Spec{Site: forecast.Site{Lat: float64(n) / 100}, Source: "open-meteo", Rules: []string{string(waits)}})
	}
	if err != nil {
		return 0, nil, err
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithTimeout(ctx, 10*time.Minute)
	defer stop()
	began := time.Now()
	running.Go(func() { _ = engine.Run(ctx) }) // it returns only when stopped
	for {
		registered := time.Now()
		if _, err := engine.Register(ctx, wake.Spec{Source: quick.Info().Name, Rules: []string{string(fires)}}); err != nil {
			return 0, nil, err
		}
		select {
		case <-fired:
			otherMilliseconds = append(otherMilliseconds, time.Since(registered).Seconds()*1000)
		case <-ctx.Done():
			return 0, nil, ctx.Err()
		}
		select {
		case at := <-drained:
			return at.Sub(began), otherMilliseconds, nil
		case <-time.After(700 * time.Millisecond): // so as not to be in step with the worker's looks
		}
	}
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
