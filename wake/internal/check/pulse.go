package check

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const (
	failureKey    = "pulse/failure"
	writeInterval = 30 * time.Second

	// The wakes of a failed commit are claimed again within this time. Until then,
	// finding no wake due proves nothing.
	retriedWithin = 2 * time.Minute
)

// Failure is a worker's failure to check wakes.
type Failure struct {
	At      time.Time `json:"at"`
	Message string    `json:"message"`
}

// Pulse writes the [Checking] heartbeat for one worker, but only while that
// worker's checks succeed. It is safe for concurrent use.
type Pulse struct {
	Monitor

	mu          sync.Mutex
	failure     Failure   // zero while checks succeed
	lostWakesAt time.Time // when claimed wakes last failed to be committed
	wroteAt     time.Time
}

// note takes the result of one claim and the work on it.
func (p *Pulse) note(ctx context.Context, claimed int, err error, now time.Time) {
	failure, write := p.update(claimed, err, now)
	switch {
	case !write:
	case err == nil:
		if p.beat(ctx, Checking, now) != nil || p.replaceFailure(ctx, nil, now) != nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.wroteAt = time.Time{} // try again after the next claim
		}
	default:
		encoded, _ := json.Marshal(failure)
		_ = p.replaceFailure(ctx, encoded, now) // if this fails too, the heartbeat grows old
	}
}

func (p *Pulse) update(claimed int, err error, now time.Time) (failure Failure, write bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wasFailing := !p.failure.At.IsZero()
	switch {
	case err != nil:
		const maxMessage = 300
		if p.failure = (Failure{now, textutil.Line(err.Error(), maxMessage)}); claimed > 0 {
			p.lostWakesAt = now
		}
	case claimed == 0 && timeutil.Recent(p.lostWakesAt, now, retriedWithin):
		return p.failure, false
	default:
		p.failure, p.lostWakesAt = Failure{}, time.Time{}
	}
	if write = wasFailing != (err != nil) || !timeutil.Recent(p.wroteAt, now, writeInterval); write {
		p.wroteAt = now
	}
	return p.failure, write
}

// Failure returns this worker's failure or else the stored one, or zero.
func (p *Pulse) Failure(ctx context.Context, now time.Time) Failure {
	p.mu.Lock()
	own := p.failure
	p.mu.Unlock()
	if timeutil.Recent(own.At, now, record.AliveFor) {
		return own
	}
	return p.storedFailure(ctx, now)
}

// storedFailure returns the last failure of any worker, unless a worker has
// succeeded since.
func (m Monitor) storedFailure(ctx context.Context, now time.Time) (f Failure) {
	if stored, _ := m.Store.Load(ctx, failureKey, now); json.Unmarshal(stored, &f) != nil {
		return Failure{}
	}
	return f
}

func (m Monitor) replaceFailure(ctx context.Context, next []byte, now time.Time) error {
	old, err := m.Store.Load(ctx, failureKey, now)
	if err == nil && len(old)+len(next) > 0 {
		_, err = m.Store.Swap(ctx, failureKey, old, next, now, now.Add(record.AliveFor))
	}
	return err
}
