package forecast

import (
	"cmp"
	"context"
	"slices"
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

	// Unread are metrics of the scope that only other callers read, where one scope
	// serves several. No supplement is fetched for them.
	Unread rule.Metrics

	// PagedUntil, if set, stands in for Until at a source whose pages cost.
	PagedUntil time.Time

	// Suits, if set, tells whether the metrics that a reply turns out to hold
	// are enough. If they are not, the next source is tried. If none does better,
	// the first reply is returned all the same, except to a check for which
	// another source failed in a way that may mend: that check has failed.
	Suits func(held rule.Metrics) bool

	// Reaches, if set, tells whether a reply that suits has all the hours that
	// matter. If not, the next source is tried; if none does better, the first
	// reply that suits is returned.
	Reaches func(*Forecast) bool

	// LastSource names the source that answered last time, if any did. While all
	// of Sources are failing, it is probed every few minutes and the others hourly.
	LastSource string

	// Preview charges the budget for lookups, not the one for checks.
	Preview bool
	Pace    budget.Pace

	// Share, if set, is a part of the budget for checks, such as one customer's.
	// Each request is charged to both, and Pace applies to both.
	Share *budget.Budget

	// Visit, if set, makes the query a part of a worker's [Round].
	Visit *Visit
}

// Forecast returns a forecast from the first source that has one, and the
// number of requests that it took. A forecast is shared for 20 minutes, or
// until it expires if that is later, by all clients of the store. An error is
// an [*Error]. If only a supplement failed, the rest is returned with the error.
func (c *Client) Forecast(ctx context.Context, q Query) (f *Forecast, calls int, err error) {
	t := tally{lookup: q.Preview, pace: q.Pace, share: q.Share, visit: q.Visit}
	var failures []*Error
	var short, unsuited *Forecast
	for _, source := range q.Sources {
		state, err := c.named(source.Info().Name)
		if err != nil {
			return nil, t.calls, err
		}
		e, failure := c.shared(ctx, state, q, &t)
		if failure != nil {
			failures = append(failures, failure)
			continue
		}
		got, err := c.withSupplements(ctx, state, e.forecast, q, &t)
		if err != nil {
			if short != nil {
				break
			}
			return got, t.calls, err
		}
		held := e.held
		if got != e.forecast {
			held = rule.MetricsIn(got.Hours)
		}
		switch {
		case q.Suits != nil && !q.Suits(held):
			unsuited = cmp.Or(unsuited, got)
		case len(q.Sources) > 1 && q.Reaches != nil && !q.Reaches(got):
			short = cmp.Or(short, got)
		default:
			return got, t.calls, nil
		}
	}
	mayMend := func(e *Error) bool { return e.Kind == Transient || e.Kind == OverBudget }
	switch {
	case short != nil:
		return short, t.calls, nil
	case unsuited != nil && (q.Preview || !slices.ContainsFunc(failures, mayMend)):
		return unsuited, t.calls, nil
	}
	return nil, t.calls, JoinErrors(failures)
}

func (c *Client) withSupplements(ctx context.Context, s *sourceState, f *Forecast, q Query, t *tally) (*Forecast, error) {
	q.Metrics &^= q.Unread
	return s.supplemented(f, q.Scope, func(extra *sourceState, scope Scope) (*Forecast, error) {
		q.Scope = scope
		e, failure := c.shared(ctx, extra, q, t)
		if failure != nil {
			return nil, failure
		}
		return e.forecast, nil
	})
}

// reliedOn names the source whose return the query waits for in an outage.
func (q Query) reliedOn() string {
	if slices.ContainsFunc(q.Sources, func(s Source) bool { return s.Info().Name == q.LastSource }) {
		return q.LastSource
	}
	return q.Sources[0].Info().Name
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

// Ask calls ask for each of the query's sources in turn, until one call succeeds,
// and returns the number of requests made. It is like [Client.Lookup], but spends
// the budget that the query names, so that a check can read more than a forecast.
// An error is an [*Error].
func (c *Client) Ask(ctx context.Context, q Query, ask func(Source, *Upstream) error) (calls int, err error) {
	t := tally{lookup: q.Preview, pace: q.Pace, share: q.Share}
	var failures []*Error
	for _, source := range q.Sources {
		state, err := c.named(source.Info().Name)
		if err != nil {
			return t.calls, err
		}
		err = c.call(ctx, state, &t, func(up *Upstream) error { return ask(source, up) })
		if err == nil {
			return t.calls, nil
		}
		failures = append(failures, blame(state.Name, err))
	}
	return t.calls, JoinErrors(failures)
}
