package admit

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Revise returns a live wake with its terms replaced, or nil if the requested
// terms are the ones that it has. It reads from db, and stores nothing.
func (a *Admitter) Revise(ctx context.Context, db store.Store, w *record.Wake, requested decision.Terms, now time.Time) (next *record.Wake, warnings []string, err error) {
	old := &w.Plan
	if requested.Key != old.Key {
		return nil, nil, spec.Invalidf("idempotency_key", "cannot be changed; leave it out")
	}
	if requested.WithinHours != 0 && requested.ExpiresAt.Equal(old.ExpiresAt) {
		requested.ExpiresAt = time.Time{}
	}
	requested.Owner = old.Owner
	p, err := Plan(a.Rules, requested, now)
	if err != nil {
		return nil, nil, err
	}
	if p.ExpiresAt.Equal(old.ExpiresAt) {
		p.WithinHours = old.WithinHours
	}
	if slices.Equal(comparedFields(&p.Terms), comparedFields(&old.Terms)) && p.ExpiresAt.Equal(old.ExpiresAt) {
		return nil, nil, nil
	}
	if p.OnlyTarget = old.OnlyTarget; !slices.Equal(p.Notify, old.Notify) {
		if p.OnlyTarget, err = a.Targets.Check(ctx, db, p.Owner, p.Notify, now); err != nil {
			return nil, nil, err
		}
	}
	p.CreatedAt, p.Updates, p.FirstRequest = old.CreatedAt, old.Updates+1, cmp.Or(old.FirstRequest, requestHash(&old.Terms))

	next = &record.Wake{Row: w.Row, Plan: *p, State: w.State}
	next.Row.SearchText, next.Row.Priority, next.State.Due = "", 0, now
	if reflect.DeepEqual(explain.Condition(&p.Terms), explain.Condition(&old.Terms)) {
		return next, nil, nil // a new label or tag is welcome however near the deadline
	}
	if err := a.servable(p, p.DecidedFrom(&w.State, now)); err != nil {
		return nil, nil, err
	}
	next.State = p.Revise(old, w.State, now)
	return next, append(a.warnings(p, now), a.pastOutOfReach(p, now)...), nil
}
