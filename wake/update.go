package wake

import (
	"context"
	"encoding/json"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/admit"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/manage"
)

// Update changes a live wake. It hands edit the wake's spec, with the deadline in
// ExpiresAt and a default LeadHours as 0, and stores what edit leaves. Setting
// WithinHours counts a new deadline from now. If the wake changes meanwhile, edit
// is called again.
//
// The id and the key stay, the revision goes up by one, and the wake is checked
// afresh at once. No event is decided on the old terms after Update returns, and
// an announced window that does not fit the new terms is revoked. An edit that
// changes nothing stores nothing.
//
// What Register would refuse is a [*FieldError], and a wake that has settled is a
// [*SettledError].
func (e *Engine) Update(ctx context.Context, id string, edit func(*Spec)) (Wake, error) {
	return e.withHook(ctx, e.cfg.Hooks.Updated, func() (explain.View, error) {
		return e.manager.Update(ctx, e.admitter, id, changeTerms(nil, edit))
	})
}

// UpdateIn is like Update, but works through tx, as [Engine.RegisterIn] does.
func (e *Engine) UpdateIn(ctx context.Context, tx store.Creator, id string, edit func(*Spec)) (Wake, error) {
	return e.in(tx).Update(ctx, id, edit)
}

// CancelIn is like [Engine.Cancel], but works through tx, as [Engine.RegisterIn] does.
func (e *Engine) CancelIn(ctx context.Context, tx store.Creator, id string) (Wake, error) {
	return e.in(tx).Cancel(ctx, id)
}

// in returns a handle that changes wakes through tx, or e itself if tx is nil.
func (e *Engine) in(tx store.Creator) *Engine {
	if tx == nil {
		return e
	}
	handle := *e
	handle.manager = e.manager.In(tx)
	return &handle
}

// Patch is like Update, for changes that arrive as JSON: an object with some of
// the fields of a [Request]. Each replaces the whole field, and null restores the
// field's default.
func (e *Engine) Patch(ctx context.Context, id string, changes json.RawMessage) (Wake, error) {
	return e.withHook(ctx, e.cfg.Hooks.Updated, func() (explain.View, error) {
		patch, err := admit.ParsePatch[Request](changes)
		if err != nil {
			return explain.View{}, err
		}
		return e.manager.Update(ctx, e.admitter, id, changeTerms(patch, func(*Spec) {}))
	})
}

// changeTerms returns a function that applies patch, and then edit, to a wake's
// terms. It goes through a Request, so that it knows of no option by name.
func changeTerms(patch admit.Patch, edit func(*Spec)) manage.Change {
	return func(current *decision.Terms, siteZone string) (decision.Terms, error) {
		var r Request
		if err := patch.Apply(current, &r); err != nil {
			return decision.Terms{}, err
		}
		if patch["location"] != nil {
			siteZone = ""
		}
		spec, err := r.spec(siteZone)
		if err == nil {
			edit(&spec)
		}
		return spec.terms(), err
	}
}

// CheckNow makes a live wake due, so that a worker checks it at its next tick. The
// check shares a forecast of up to 20 minutes old, like any other, so asking again
// and again spends no more. A wake that has settled is a [*SettledError].
func (e *Engine) CheckNow(ctx context.Context, id string) (Wake, error) {
	return wakeOrError(e.manager.CheckNow(ctx, id))
}
