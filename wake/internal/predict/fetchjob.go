package predict

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// fetchJob is [Fetcher.Fetch] for a job. The steps at one site ask for the same
// scope, so that they share a request. If any forecast cannot be had, the error says
// so, and that step has no hours in what is returned.
func (f *Fetcher) fetchJob(ctx context.Context, p *decision.Plan, s *decision.State, q forecast.Query) (*Forecast, int, error) {
	var calls int
	var err error
	now := record.Now(f.Clock)
	plans, steps := make([]*decision.Plan, len(p.Job.Job)), make([]*Forecast, len(p.Job.Job))
	scopes := map[forecast.Site]forecast.Scope{}
	for i := range plans {
		plans[i] = p.Step(i)
		scopes[plans[i].Site] = scopes[plans[i].Site].Union(Scope(plans[i], s, now))
	}
	failed, some := map[forecast.Site]bool{}, false
	for i, step := range plans {
		own := q
		if own.Scope, own.PagedUntil = scopes[step.Site], (time.Time{}); step.Site == p.Site {
			own.Scope = own.Union(q.Scope)
		}
		own.Unread = own.Metrics &^ scopes[step.Site].Metrics
		if !failed[step.Site] {
			ready, more, stepErr := f.Fetch(ctx, step, s, own)
			steps[i], calls, failed[step.Site] = ready, calls+more, stepErr != nil
			err = cmp.Or(err, inStep(i, stepErr))
		}
		some = some || steps[i] != nil
		if err != nil && s.Status != spec.Watching {
			return nil, calls, err
		}
	}
	if !some {
		return nil, calls, err
	}
	return f.join(p, steps), calls, err
}

func inStep(step int, err error) error {
	cause, ok := errors.AsType[*forecast.Error](err)
	if !ok || step == 0 {
		return err
	}
	failure := forecast.Errorf(cause.Kind, "for step %d: %w", step+1, cause)
	failure.RetryAt, failure.Outage = cause.RetryAt, cause.Outage
	return failure
}

// join gives each step that has no forecast one with no hours.
func (f *Fetcher) join(p *decision.Plan, steps []*Forecast) *Forecast {
	for i := range steps {
		if step := p.Step(i); steps[i] == nil {
			steps[i] = f.Cache.Prepare(&forecast.Forecast{Site: step.Site}, step.Timezone)
		}
	}
	return Join(p, steps)
}

// job is [Kept.Forecast] for a job. A later step takes the newest that suits it.
func (k *Kept) job(ctx context.Context, p *decision.Plan, source string) *Forecast {
	steps := make([]*Forecast, len(p.Job.Job))
	if steps[0] = k.Forecast(ctx, p.Step(0), source); steps[0] == nil {
		return nil
	}
	for i := 1; i < len(steps); i++ {
		step := p.Step(i)
		sources, _ := k.fetcher.Sources(step) // with none, the step has no hours
		for _, s := range sources {
			if f := k.Forecast(ctx, step, s.Info().Name); f != nil && (steps[i] == nil || f.FetchedAt.After(steps[i].FetchedAt)) {
				steps[i] = f
			}
		}
	}
	return k.fetcher.join(p, steps)
}
