// Package admit decides which wakes are let in. It checks a request, keeps the
// cap on live wakes, estimates the demand on the budget, and stores the wake.
package admit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/internal/keyedmutex"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/check"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Admitter registers wakes.
type Admitter struct {
	Store     store.Store
	Clock     clockwork.Clock
	Rules     *predict.Rules
	Fetcher   *predict.Fetcher
	Explainer *explain.Explainer
	Demand    *check.Estimator
	Targets   *deliver.Directory
	Heartbeat lease.Monitor
	MaxLive   int

	MaxLivePerOwner func(owner string) int // may be nil

	ids    record.IDSource
	owners keyedmutex.Mutex // held from counting a capped owner's wakes to storing one more
	cap    liveCap
	worker atomic.Pointer[cachedWarning]
}

// cachedWarning is the last answer to whether a worker is running.
type cachedWarning struct {
	text   string
	readAt time.Time
}

// Register stores a wake through tx, which may be nil, or returns the wake that
// already has its key.
func (a *Admitter) Register(ctx context.Context, tx store.Creator, requested decision.Terms) (explain.View, error) {
	now := record.Now(a.Clock)
	p, err := Plan(a.Rules, requested, now)
	if err != nil {
		return explain.View{}, err
	}
	db := a.readerFor(tx)
	limit := a.ownerCap(p.Owner)
	if tx == nil {
		// A caller's transaction takes no lock: it may hold a key that the lock's holder waits for.
		if tx = a.Store; limit > 0 {
			unlock, err := a.owners.Lock(ctx, p.Owner)
			if err != nil {
				return explain.View{}, err
			}
			defer unlock()
		}
	}
	refusal := a.servable(p, now)
	if refusal == nil {
		p.OnlyTarget, refusal = a.Targets.Check(ctx, db.Store, p.Owner, p.Notify, now)
	}
	if refusal == nil && limit > 0 {
		refusal = checkOwnerCap(ctx, db.Store, p.Owner, limit)
	}
	if refusal == nil {
		refusal = a.reserve(ctx, db, now)
	}
	if refusal != nil {
		return a.refuseUnlessRepeated(ctx, db, p, refusal)
	}

	w := &record.Wake{Row: store.Wake{ID: a.ids.Next(now), Key: record.StoredKey(&p.Terms)}, Plan: *p, State: p.Start(now)}
	if w.Row, err = w.Encode(now); err != nil {
		return explain.View{}, err
	}
	stored, err := tx.Create(ctx, w.Row)
	if err != nil {
		return explain.View{}, fmt.Errorf("store the wake: %w", err)
	}
	if stored.ID != w.Row.ID {
		return a.repeated(ctx, db, stored, p)
	}
	ctx, cancel := db.limit(ctx)
	defer cancel()
	view := a.Explainer.Summary(w)
	view.Created = true
	view.Warnings = slices.Concat(a.warnings(p, now), a.pastOutOfReach(p, now), a.workerWarning(ctx, db, now), a.Demand.Add(ctx, db.Store, w, now))
	return view, nil
}

// DryRun checks terms as Register does, but for the cap, and stores nothing.
func (a *Admitter) DryRun(requested decision.Terms, now time.Time) (p *decision.Plan, warnings []string, err error) {
	if p, err = Plan(a.Rules, requested, now); err == nil {
		err = a.servable(p, now)
	}
	if err != nil {
		return nil, nil, err
	}
	return p, a.warnings(p, now), nil
}

// servable refuses a plan that could never be met, or that no source can serve.
func (a *Admitter) servable(p *decision.Plan, now time.Time) error {
	if err := Feasible(p, now); err != nil {
		return err
	}
	if _, err := a.Fetcher.Sources(p); err != nil {
		return spec.Invalid("source", err)
	}
	return nil
}

// workerWarning warns if no worker is running on the store.
func (a *Admitter) workerWarning(ctx context.Context, db reader, now time.Time) (warnings []string) {
	w := a.worker.Load()
	// A warning is soon read again, so that it ends when a worker starts.
	if w == nil || !timeutil.Recent(w.readAt, now, estimateLasts) || w.text != "" && !timeutil.Recent(w.readAt, now, time.Second) {
		monitor := a.Heartbeat
		monitor.Store = db.Store
		if w = (&cachedWarning{monitor.Warning(ctx, now), now}); ctx.Err() != nil {
			return nil
		}
		a.worker.Store(w)
	}
	if w.text == "" {
		return nil
	}
	return []string{w.text}
}

// refuseUnlessRepeated returns the refusal, unless the request repeats an old
// request. A repeat must find its wake however late it comes, and however full
// the store is.
func (a *Admitter) refuseUnlessRepeated(ctx context.Context, db reader, p *decision.Plan, refusal error) (explain.View, error) {
	if p.Key == "" {
		return explain.View{}, refusal
	}
	ctx, cancel := db.limit(ctx)
	defer cancel()
	first, err := db.GetByKey(ctx, record.StoredKey(&p.Terms))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return explain.View{}, refusal
	case err != nil:
		return explain.View{}, fmt.Errorf("look for the wake with this key: %w", err)
	}
	return a.repeated(ctx, db, first, p)
}

// repeated answers a request whose key already belongs to a stored wake.
func (a *Admitter) repeated(ctx context.Context, db reader, row store.Wake, requested *decision.Plan) (explain.View, error) {
	w, err := record.Decode(row, a.Rules)
	if err == nil {
		err = sameRequest(row.ID, &w.Plan.Terms, &requested.Terms)
	}
	if err != nil {
		return explain.View{}, err
	}
	ctx, cancel := db.limit(ctx)
	defer cancel()
	explainer := a.Explainer
	if db.inTx {
		explainer = explainer.In(db.Store)
	}
	if view, err := explainer.Detail(ctx, row); ctx.Err() == nil {
		view.Warnings = append(nothingParked(w.State.Status), view.Warnings...)
		return view, err
	}
	view := a.Explainer.Summary(w)
	view.Warnings = append(nothingParked(w.State.Status), "The store was too busy to tell how this wake's delivery stands; ask for its status.")
	return view, nil
}
