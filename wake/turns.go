package wake

import (
	"cmp"
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// newTurns returns turns for half of the processors, so that checks and cheap calls
// always find one free.
func newTurns() *semaphore.Weighted {
	return semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2)))
}

// takeSearchTurn waits until the handle may judge one site of a search. All owners'
// searches share these turns in order of arrival, so a long search gives way to others
// after each site. The operator never waits.
func (e *Engine) takeSearchTurn(ctx context.Context) (done func(), err error) {
	if e.owner == "" {
		return func() {}, ctx.Err()
	}
	if err := e.searchTurns.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	own := e.ownerLocks().turns
	if err := own.Acquire(ctx, 1); err != nil {
		e.searchTurns.Release(1)
		return nil, err
	}
	return func() { own.Release(1); e.searchTurns.Release(1) }, nil
}

// inOwnTurn runs work that grows with a wake's rules. It waits only for the same
// owner's other such work, and never for another's search.
func (e *Engine) inOwnTurn(ctx context.Context, work func()) error {
	if e.owner != "" {
		own := e.ownerLocks().turns
		if err := own.Acquire(ctx, 1); err != nil {
			return err
		}
		defer own.Release(1)
	}
	work()
	return nil
}

// ownersKept is far more owners than can be making calls at once.
const ownersKept = 4096

// ownerLocks are what one owner's calls share.
type ownerLocks struct {
	turns       *semaphore.Weighted
	registering *semaphore.Weighted // held from counting a capped owner's wakes to storing one more
}

func (e *Engine) ownerLocks() *ownerLocks {
	locks := &ownerLocks{turns: newTurns(), registering: semaphore.NewWeighted(1)}
	held, _, _ := e.owners.PeekOrAdd(e.owner, locks)
	return cmp.Or(held, locks)
}
