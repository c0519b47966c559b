package forecast

import "context"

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
		if err := state.slots.Acquire(ctx, 1); err != nil {
			return t.calls, blame(state.Name, err)
		}
		failure := c.callInSlot(ctx, &Upstream{client: c, source: state, tally: &t}, func(up *Upstream) error { return ask(source, up) })
		state.slots.Release(1)
		if failure == nil {
			return t.calls, nil
		}
		failures = append(failures, failure)
	}
	if len(failures) == 0 {
		return 0, Errorf(Permanent, "the query names no source")
	}
	return t.calls, JoinErrors(failures)
}
