package wake

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// newTurns lets owners' searches have half of the processors between them, so that
// checks and cheap calls always find one free.
func newTurns() *semaphore.Weighted {
	return semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2)))
}

// takeTurn waits until the handle may judge one site. Turns go in order of arrival,
// so a long search gives way to others after each site. The operator never waits.
func (e *Engine) takeTurn(ctx context.Context) (done func(), err error) {
	if e.owner == "" {
		return func() {}, ctx.Err()
	}
	err = e.turns.Acquire(ctx, 1)
	return func() { e.turns.Release(1) }, err
}
