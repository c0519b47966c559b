package forecast

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/rule"
)

// Query asks a [Client] for a forecast.
type Query struct {
	// Sources are tried in order. They come from [Client.Candidates].
	Sources []Source
	Site    Site
	Scope

	// PagedUntil, if set, stands in for Until at a source whose pages cost.
	PagedUntil time.Time

	// Suits, if set, tells whether the metrics that a reply turns out to hold
	// are enough. If they are not, the next source is tried; if none does
	// better, the first reply is returned all the same.
	Suits func(held rule.Metrics) bool

	// Preview charges the budget for lookups, not the one for checks.
	Preview bool
	Pace    budget.Pace
}

// Forecast returns a forecast from the first source that has one, and the
// number of requests that it took. A forecast is shared for 20 minutes, or
// until it expires if that is later, by all clients of the store. An error is
// an [*Error].
func (c *Client) Forecast(ctx context.Context, q Query) (f *Forecast, calls int, err error) {
	m := meter{budget: c.checks, pace: q.Pace}
	if q.Preview {
		m.budget = c.lookups
	}
	var failures []*Error
	for _, source := range q.Sources {
		state, err := c.named(source.Info().Name)
		if err != nil {
			return nil, m.calls, err
		}
		e, failure := c.shared(ctx, state, q, &m)
		switch {
		case failure != nil:
			failures = append(failures, failure)
		case q.Suits == nil || q.Suits(e.held):
			return e.forecast, m.calls, nil
		case f == nil:
			f = e.forecast
		}
	}
	switch {
	case f != nil:
		return f, m.calls, nil
	case len(failures) == 0:
		return nil, 0, Errorf(Permanent, "the query names no source")
	}
	return nil, m.calls, combine(failures)
}

// scopeFor returns what to ask of one source.
func (q Query) scopeFor(info Info) Scope {
	scope := q.Scope
	scope.Metrics &= info.Metrics
	if info.Paged && !q.PagedUntil.IsZero() {
		scope.Until = q.PagedUntil
	}
	return scope
}
