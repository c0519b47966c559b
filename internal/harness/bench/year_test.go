package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// calmWeekly is gusty but for one night a week.
type calmWeekly struct{}

func (calmWeekly) Info() forecast.Info {
	return forecast.Info{Name: "weekly", Metrics: rule.MetricsOf(rule.WindGust, rule.WindSpeed, rule.Temperature), Horizon: weekHours * time.Hour}
}

func (calmWeekly) Fetch(ctx context.Context, up *forecast.Upstream, _ forecast.Request) (*forecast.Forecast, error) {
	return &forecast.Forecast{Hours: weeklyHours(up.Now(), weekHours, 0), IssuedAt: up.Now(), Complete: true}, up.Spend(ctx)
}

func weeklyHours(from time.Time, n int, noise float64) []rule.Hour {
	hours := make([]rule.Hour, n)
	for i := range hours {
		h := &hours[i]
		h.Start = from.Truncate(time.Hour).Add(time.Duration(i) * time.Hour)
		number := h.Start.Unix() / 3600
		off, gust := noise*math.Sin(float64(number*number%997)), 45+5*math.Sin(float64(number)/7)
		if number%weekHours < 12 {
			gust = 12
		}
		h.Set(rule.WindGust, gust+off)
		h.Set(rule.WindSpeed, gust/2+off)
		h.Set(rule.Temperature, 10+5*math.Sin(float64(number)*math.Pi/12)+off)
	}
	return hours
}

// year runs standing wakes on their own stations, with a target that always fails and
// no operator, and sees whether the store and the heap level off.
func year(ctx context.Context, z sizes, db database) ([]row, error) {
	return simulateYear(ctx, z, db, max(1, z.sites/25), 25, 6*time.Hour)
}

// stations is a year with many stations, for the worker's memory.
func stations(ctx context.Context, z sizes, db database) ([]row, error) {
	return simulateYear(ctx, z, db, z.sites/2, 1, 24*time.Hour)
}

// models reads the peak memory of a worker whose sites all fall due at once, each with
// all of Open-Meteo's models and an airport to learn from.
func models(ctx context.Context, z sizes, db database) ([]row, error) {
	place := must(db.open(ctx))
	defer place.close()
	w := must(startWorker(ctx, must(buildWorker(ctx, "")), place.address(), true, "learn"))
	defer w.stop()
	if err := cmp.Or(w.step(0, z.sites/2, 1), errorOf(w.live(ctx, 14))); err != nil {
		return nil, err
	}
	peak, err := highWaterMark(w.Process.Pid)
	work := fmt.Sprintf("Peak resident memory with five models at %d sites, %s", z.sites/2, db.title)
	return []row{{work, megabytes, []figure{summarise("over 14 hours", peak)}, []goal{atMost("megabytes", peak, 150)}}}, err
}

// simulateYear ticks, and has each station send its hours, once in each step.
func simulateYear(ctx context.Context, z sizes, db database, stations, wakesEach int, step time.Duration) ([]row, error) {
	place := must(db.open(ctx))
	defer place.close()
	clock := clockwork.NewFakeClockAt(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))
	client := must(forecast.New(forecast.Config{
		Sources: []forecast.Source{calmWeekly{}}, Store: place.store(), Clock: clock, MaxCallsPerDay: unlimited,
	}))
	down := wake.NotifierFunc(func(context.Context, webhook.Message) error { return errors.New("the target is down") })
	engine := must(wake.New(wake.Config{Store: place.store(), Forecast: client, Clock: clock, Notifier: down}))
	name := func(station int) string { return fmt.Sprint("mast-", station) }
	for n := range stations * wakesEach {
		must(engine.Register(ctx, wake.Spec{
			Site: forecast.Site{Lat: 47 + float64(n%stations)/100, Lng: 8}, Station: name(n % stations),
			Rules: []string{fmt.Sprint("wind_gust_kmh < ", 20+n/stations%10)}, ForHours: 3, LeadHours: 24, Repeat: true, WithinHours: 366 * 24,
		}))
	}

	stored := row{Work: fmt.Sprintf("The store, with %d wakes on %d stations, %s", stations*wakesEach, stations, db.title), Unit: megabytes}
	heap := row{Work: "The live heap", Unit: megabytes}
	for day := 1; day <= z.yearDays; day++ {
		for range 24 * time.Hour / step {
			if err := engine.Tick(ctx); err != nil {
				return nil, err
			}
			var measured []forecast.Observation
			for _, h := range weeklyHours(clock.Now(), int(step.Hours()), 2) {
				measured = append(measured, forecast.Observation{Hour: h})
			}
			clock.Advance(step)
			for station := range stations {
				must(engine.Observe(ctx, name(station), measured))
			}
		}
		if day%(z.yearDays/4) == 0 {
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			stored.Figures = append(stored.Figures, summarise(fmt.Sprint("day ", day), float64(must(place.size(ctx)))/1e6))
			heap.Figures = append(heap.Figures, summarise(fmt.Sprint("day ", day), float64(memory.HeapAlloc)/1e6))
		}
	}
	for _, r := range []*row{&stored, &heap} {
		r.Goals = []goal{atMost("growth in the second half", ratio(r.Figures[3], r.Figures[1]), 1.1)}
	}
	if peak, err := highWaterMark(os.Getpid()); err == nil {
		heap.Goals = append(heap.Goals, atMost("peak resident megabytes, if run alone", peak, 150))
	}
	return []row{stored, heap}, nil
}
