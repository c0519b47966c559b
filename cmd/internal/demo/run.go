package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// run is one scenario being played.
type run struct {
	*scenario
	clock    *clockwork.FakeClock
	fetching forecast.Config
	working  wake.Config
	engine   *wake.Engine
	receiver *receiver
	weather  []rule.Hour // as it turns out

	wakes     []wake.Wake // as they stood after the last tick, in the order of result.Wakes
	lastHeard exchange
	result    Result

	mu      sync.Mutex
	checked []wake.CheckReport // in this tick
}

func (d *Demo) newRun(name string) (*run, error) {
	s, err := load(name)
	if err != nil {
		return nil, err
	}
	issuances, err := s.issuances()
	if err != nil {
		return nil, err
	}
	r := &run{
		scenario: s, clock: clockwork.NewFakeClockAt(s.Start), weather: issuances[len(issuances)-1].Hours,
		result: Result{Name: name, Story: s.Story},
	}
	r.fetching = forecast.Config{
		Sources: []forecast.Source{synthetic.New(issuances...)}, Auto: []string{"synthetic"},
		Store: d.store, MaxCallsPerDay: s.CallsPerDay, RetryWait: -1, Clock: r.clock,
	}
	if s.Station != nil {
		r.weather, r.fetching.Observers = s.Station.measure(r.weather), []forecast.Observer{s.Station}
	}
	if r.receiver, err = startReceiver(d.queue, r.clock); err != nil {
		return nil, err
	}
	sender, err := webhook.NewSender(webhook.SenderConfig{
		URL: r.receiver.url, Secrets: r.receiver.secrets, HTTPClient: &http.Client{Transport: r.receiver}, Now: r.clock.Now,
	})
	if err == nil {
		r.working = wake.Config{Store: d.store, Notifier: sender, Hooks: wake.Hooks{CheckedContext: r.noteCheck}, Clock: r.clock}
		err = r.startWorker()
	}
	if err != nil {
		r.receiver.close()
		return nil, err
	}
	return r, nil
}

// startWorker starts an engine that knows only what is in the store.
func (r *run) startWorker() (err error) {
	if r.working.Forecast, err = forecast.New(r.fetching); err == nil {
		r.engine, err = wake.New(r.working)
	}
	return err
}

func (r *run) noteCheck(_ context.Context, report wake.CheckReport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.checked = append(r.checked, report)
}

// play ticks the worker, moving the clock to whatever falls due next.
func (r *run) play(ctx context.Context) error {
	if err := r.register(ctx); err != nil {
		return err
	}
	for next := r.Start; !next.IsZero(); next = r.nextDue() {
		r.clock.Advance(next.Sub(r.clock.Now()))
		if r.HandoverAt > 0 && !next.Before(r.at(r.HandoverAt)) {
			r.HandoverAt = 0
			r.say("worker", "a second worker takes over, on the same store")
			if err := r.startWorker(); err != nil {
				return err
			}
		}
		if err := r.engine.Tick(ctx); err != nil {
			return err
		}
		if err := errors.Join(r.tellChecks(ctx), r.tellDeliveries(ctx)); err != nil {
			return err
		}
	}
	if r.Replay {
		if err := r.replay(ctx); err != nil {
			return err
		}
	}
	return r.score()
}

// nextDue returns the zero time when the scenario is over.
func (r *run) nextDue() time.Time {
	var due []time.Time
	if r.StopAt > 0 {
		stop := r.at(r.StopAt)
		if !r.clock.Now().Before(stop) {
			return time.Time{}
		}
		due = append(due, stop)
	}
	for _, w := range r.wakes {
		due = append(due, w.NextCheck)
		if r.awaitsOutcome(w) {
			due = append(due, r.clock.Now().Truncate(time.Hour).Add(time.Hour))
		}
		for _, event := range w.Delivery.Events {
			due = append(due, event.NextAttempt)
		}
	}
	if due = slices.DeleteFunc(due, time.Time.IsZero); len(due) == 0 {
		return time.Time{}
	}
	// A wake shows its times to the second, so what is due may be a little later.
	soonest := r.clock.Now().Add(time.Second)
	return slices.MaxFunc([]time.Time{soonest, slices.MinFunc(due, time.Time.Compare)}, time.Time.Compare)
}

func (r *run) say(who, format string, args ...any) {
	now := r.clock.Now()
	r.result.Timeline = append(r.result.Timeline, Line{r.hour(now), now, who, fmt.Sprintf(format, args...)})
}

// score judges each announced window by the weather as it turned out.
func (r *run) score() error {
	for i, w := range r.wakes {
		o := &r.result.Wakes[i]
		o.Status, o.Checks = w.Status, w.Stats.Checks
		if w.Status != wake.Met {
			continue
		}
		rules, err := rule.ParseSet(w.Condition.Rules)
		if err != nil {
			return err
		}
		zone, err := time.LoadLocation(r.Zone)
		if err != nil {
			return err
		}
		site := w.Condition.Location
		weather := rule.NewSeries(r.weather, rule.Place{Lat: site.Latitude, Lng: site.Longitude, Zone: zone})
		o.WokeHour, o.WindowHour = r.hour(w.SettledAt), r.hour(w.Window.Start)
		o.Held = rules.Judge(weather, w.Window.Start, w.Condition.ForHours) == rule.Holds
	}
	return nil
}
