package wake

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// Register stores a wake durably, and makes no upstream call.
//
// Bad input, and a wake that could never be met, give a [*FieldError]. If a
// wake already has the spec's key, Register returns that wake, or a
// [*ConflictError] if it was registered with a different spec. [Wake.Created]
// tells a new wake from one that was found.
func (e *Engine) Register(ctx context.Context, s Spec) (Wake, error) {
	return e.withHook(ctx, e.cfg.Hooks.Registered, func() (Wake, error) { return e.register(ctx, s) })
}

// RegisterIn is like Register, but writes through tx, which comes from the InTx
// method of the engine's store. The wake exists once the caller commits.
func (e *Engine) RegisterIn(ctx context.Context, tx store.Store, s Spec) (Wake, error) {
	return e.in(tx).Register(ctx, s)
}

// in returns a handle that works through tx, or e itself if tx is nil. The handle
// reads through tx too, which may hold the pool's last connection.
func (e *Engine) in(tx store.Store) *Engine {
	if tx == nil {
		return e
	}
	handle := *e
	handle.db, handle.inTx = tx, true
	return &handle
}

// Validate returns the error that Register would, but for the caps on live
// wakes. It stores nothing and fetches no forecast, so a batch can be checked
// whole before any of it is registered.
func (e *Engine) Validate(ctx context.Context, s Spec) error {
	now := e.now()
	p, err := e.plan(s, now)
	if err != nil {
		return err
	}
	_, err = e.repeatOr(ctx, p, e.admit(ctx, p, now))
	return err
}

func (e *Engine) register(ctx context.Context, s Spec) (Wake, error) {
	now := e.now()
	p, err := e.plan(s, now)
	if err != nil {
		return Wake{}, err
	}
	// A caller's transaction takes no lock: it may hold a key that the lock's holder waits for.
	limit := e.ownerCap()
	if limit > 0 && !e.inTx {
		lock := e.ownerLocks().registering
		if err := lock.Acquire(ctx, 1); err != nil {
			return Wake{}, err
		}
		defer lock.Release(1)
	}
	refusal := e.admit(ctx, p, now)
	if refusal == nil && limit > 0 {
		refusal = e.checkOwnerCap(ctx, limit)
	}
	if refusal == nil {
		refusal = e.reserve(ctx, now)
	}
	if refusal != nil {
		return e.repeatOr(ctx, p, refusal)
	}
	return e.create(ctx, p, now)
}

// admit refuses a plan that cannot be served, and settles its targets.
func (e *Engine) admit(ctx context.Context, p *decision.Plan, now time.Time) error {
	err := e.servable(p, now)
	if err == nil {
		err = e.settleTargets(ctx, p, now)
	}
	return err
}

// settleTargets checks a plan's targets, and fills in what follows from them.
func (e *Engine) settleTargets(ctx context.Context, p *decision.Plan, now time.Time) error {
	choice, err := e.targets.Choose(ctx, e.db, p.Owner, p.Notify, now)
	p.OnlyTarget = choice.Only
	p.Watch = p.Watch || p.WatchForPeople && choice.ForPerson
	return err
}

func (e *Engine) create(ctx context.Context, p *decision.Plan, now time.Time) (Wake, error) {
	r := &record.Wake{Row: store.Wake{ID: e.ids.Next(now), Key: record.StoredKey(p)}, Plan: *p, State: p.Start(now)}
	var err error
	if r.Row, err = r.Encode(now); err != nil {
		return Wake{}, err
	}
	stored, err := e.db.Create(ctx, r.Row)
	if err != nil {
		return Wake{}, fmt.Errorf("store the wake: %w", err)
	}
	if stored.ID != r.Row.ID {
		return e.repeated(ctx, stored, p)
	}
	ctx, cancel := e.bounded(ctx)
	defer cancel()
	w := e.wakeOf(r)
	w.Created = true
	w.Warnings = slices.Concat(e.warnings(p, now), e.pastOutOfReach(p, now), e.workerWarning(ctx, now), e.demand.Add(ctx, e.db, r, now))
	w.Warnings = append(w.Warnings, e.unsentStation(ctx, p)...)
	w.Warnings = append(w.Warnings, e.targetWarning(ctx, p, now)...)
	if sources, _ := e.fetcher.Sources(p); len(sources) > 0 {
		w.Warnings = append(w.Warnings, e.notice(ctx, sources[0].Info().Name)...)
	}
	return w, nil
}

// bounded limits the time of a read that a registration can do without. A read in
// the caller's transaction has no limit, as cutting it off would end the transaction.
func (e *Engine) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if e.inTx {
		return ctx, func() {}
	}
	return timeutil.WithTimeout(ctx, e.cfg.Clock, 2*time.Second)
}
