package forecast

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

// BatchSource is a [Source] whose service answers for several sites in one
// request. When checks queue up for it, the client asks for them together. Each
// site still costs a unit of the budget.
type BatchSource interface {
	Source

	// Together reports whether two requests can be part of one batch.
	Together(a, b Request) bool

	// FetchBatch makes one request through up, and returns a forecast for each of
	// reqs, in order. A site whose forecast is nil, and every site after an
	// error, is then fetched on its own.
	FetchBatch(ctx context.Context, up *Upstream, reqs []Request) ([]*Forecast, error)
}

const (
	// A shorter wait for a turn is no backlog.
	batchAfter = 100 * time.Millisecond

	// A batch that fails wastes a unit for each site. So the batches in flight
	// hold at most this part of the day's budget, and a failure stops batching
	// for a while.
	batchShare = 20
	batchPause = time.Hour
)

// fetch is a query's request to one source.
type fetch struct {
	req      Request
	tally    *tally
	fallback bool // the query has been relying on another source

	// answer gets the result of a batch that took the fetch in, or nil if the
	// fetch must be made on its own.
	answer     chan *Forecast
	leaveQueue func()
}

// waitingFetches are the checks that wait for a turn at a source.
type waitingFetches struct {
	mu          sync.Mutex
	fetches     []*fetch
	pausedUntil time.Time
}

func (w *waitingFetches) add(f *fetch) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fetches = append(w.fetches, f)
}

// remove reports whether the fetch was still waiting, and not part of a batch.
func (w *waitingFetches) remove(f *fetch) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.Index(w.fetches, f)
	if i >= 0 {
		w.fetches = slices.Delete(w.fetches, i, i+1)
	}
	return i >= 0
}

// take removes and returns up to limit fetches that fit, longest waiting first.
func (w *waitingFetches) take(limit int, now time.Time, fits func(Request) bool) (taken []*fetch) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now.Before(w.pausedUntil) {
		return nil
	}
	w.fetches = slices.DeleteFunc(w.fetches, func(f *fetch) bool {
		if len(taken) < limit && fits(f.req) {
			taken = append(taken, f)
			f.leaveQueue()
			return true
		}
		return false
	})
	return taken
}

func (w *waitingFetches) pause(until time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pausedUntil = until
}

// awaitTurn waits until the fetch holds one of the source's slots, or until
// another fetch's batch has answered it.
func (s *sourceState) awaitTurn(ctx context.Context, f *fetch) (answered *Forecast, err error) {
	if s.batchSize < 2 || f.tally.lookup {
		return nil, s.slots.Acquire(ctx, 1)
	}
	queued, leaveQueue := context.WithCancel(ctx)
	defer leaveQueue()
	f.answer, f.leaveQueue = make(chan *Forecast, 1), leaveQueue
	s.waiting.add(f)
	err = s.slots.Acquire(queued, 1)
	if s.waiting.remove(f) {
		return nil, err
	}
	if err == nil {
		s.slots.Release(1)
	}
	// Even if ctx has ended, the batch is using the fetch's tally until it answers.
	if answered = <-f.answer; answered != nil {
		return answered, nil
	}
	return nil, s.slots.Acquire(ctx, 1)
}

// fetchWithOthers makes one request for the first fetch and those that wait
// behind it. It returns nil if the first must be made on its own.
func (c *Client) fetchWithOthers(ctx context.Context, s *sourceState, first *fetch) *Forecast {
	source, ok := s.source.(BatchSource)
	if !ok {
		return nil
	}
	var others []*fetch
	reqs := []Request{first.req}
	for _, f := range s.waiting.take(s.batchSize-1, c.clock.Now(), func(r Request) bool { return source.Together(first.req, r) }) {
		if c.spend(ctx, f.tally) != nil {
			f.answer <- nil // on its own, it will be told why
			continue
		}
		s.bookTurn(c.clock.Now())
		others, reqs = append(others, f), append(reqs, f.req)
	}
	if len(others) == 0 {
		return nil
	}
	forecasts := make([]*Forecast, len(reqs))
	failure := c.callInSlot(ctx, &Upstream{client: c, source: s, tally: first.tally, batch: true}, func(up *Upstream) error {
		answers, err := source.FetchBatch(ctx, up, reqs)
		for i := 0; err == nil && i < min(len(answers), len(reqs)); i++ {
			if answers[i] != nil {
				forecasts[i], _ = up.complete(ctx, reqs[i], answers[i]) // on its own, it will be told what is wrong
			}
		}
		return err
	})
	if failure != nil && ctx.Err() == nil {
		s.waiting.pause(c.clock.Now().Add(batchPause))
	}
	for i, f := range others {
		f.answer <- forecasts[i+1]
	}
	return forecasts[0]
}

// batchSize returns the most sites to put in a request.
func batchSize(l Limits, callsPerDay int) int {
	size := min(l.SitesPerRequest, callsPerDay/batchShare/l.AtOnce)
	if l.PerSecond > 0 {
		size = min(size, int(math.Ceil(l.PerSecond))) // a larger batch would only wait for the rate
	}
	return size
}
