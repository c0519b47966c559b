package backtest

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// fitMonths gives each month its model.
func (t *trial) fitMonths(ctx context.Context, months []*month) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, m := range months {
		m.model = t.Calibration
		if t.CrossValidate {
			group.Go(func() error { return t.fitWithout(ctx, m) })
		}
	}
	return group.Wait()
}

// fitWithout fits a month's model on all but the hours that its wakes could read.
func (t *trial) fitWithout(ctx context.Context, m *month) (err error) {
	from, until := m.start.Add(-hours(t.needs.Before)), m.registered[len(m.registered)-1].Add(t.within+hours(t.needs.After))
	m.model, err = confidence.Fit(ctx, confidence.FitConfig{
		Archive: t.Archive,
		Skip:    func(hour time.Time) bool { return !hour.Before(from) && hour.Before(until) },
	})
	if err != nil {
		return fmt.Errorf("fit a model without %s: %w", m.start.Format("2006-01"), err)
	}
	return nil
}

// chosen returns the replay of the wake as given, for some months in a row.
func (t *trial) chosen(months []*month) wake.Replay {
	source := t.source()
	replay := wake.Replay{Spec: t.Spec, Calibration: t.Calibration, Forecast: source.forecast}
	replay.CalibrationAt = func(at time.Time) *confidence.Model {
		for len(months) > 1 && !at.Before(months[1].start) {
			months = months[1:]
		}
		return months[0].model
	}
	if t.Learn {
		l := t.learning(source)
		t.learned, replay.CalibrationAt = &l.learner, l.modelAt
		replay.Spec.Station = "truth" // so that the hours are corrected to it
		replay.ReportAt = func(time.Time) []rule.Hour { return l.latest }
		if t.Spec.Guard || t.Spec.LeadHours < 6 { // a report is set against the forecast of its hour
			source.pastHours = max(source.pastHours, 1)
		}
	}
	return replay
}

// runWakes replays each month under each policy. A policy that learns takes all the
// months in one order of time, since each starts from what those before it taught.
func (t *trial) runWakes(ctx context.Context, months []*month) (*Report, error) {
	total, done := 0, 0
	for _, m := range months {
		total += len(m.registered)
	}
	var counting sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	if t.Learn {
		group.Go(func() error { return t.replayChosen(ctx, months...) })
	}
	for _, m := range months {
		group.Go(func() error {
			if err := t.replayMonth(ctx, m); err != nil || t.Progress == nil {
				return err
			}
			counting.Lock()
			defer counting.Unlock()
			done += len(m.registered)
			t.Progress(done, total)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return t.report(months), nil
}

func (t *trial) replayMonth(ctx context.Context, m *month) (err error) {
	if !t.Learn {
		err = t.replayChosen(ctx, m)
	}
	if err != nil || t.Brief {
		return err
	}
	standard := wake.Replay{Spec: t.Spec, Forecast: t.source().forecast}
	s := &standard.Spec
	s.Confirmations, s.Confidence, s.RequireConfidence, s.Watch, s.Guard, s.Repeat = 0, 0, false, false, false, false
	polling := standard
	polling.Poll = pollEvery
	if m.standard, err = standard.Run(ctx, m.registered); err != nil {
		return err
	}
	m.polling, err = polling.Run(ctx, m.registered)
	return err
}

func (t *trial) replayChosen(ctx context.Context, months ...*month) error {
	var registered []time.Time
	for _, m := range months {
		registered = append(registered, m.registered...)
	}
	replay, announced := t.chosen(months), make([][]wake.Window, len(registered))
	replay.Sent = func(s wake.Sent) {
		if s.Type == webhook.Met {
			announced[s.Wake] = append(announced[s.Wake], s.Window)
		}
	}
	results, err := replay.Run(ctx, registered)
	if err != nil {
		return err
	}
	for _, m := range months {
		n := len(m.registered)
		m.chosen, m.announced, results, announced = results[:n], announced[:n], results[n:], announced[n:]
	}
	return nil
}
