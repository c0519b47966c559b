package wake

import (
	"context"
	"encoding/json"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/admit"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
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
	return e.update(ctx, e.manager, id, nil, edit)
}

// UpdateIn is like Update, but works through tx, as [Engine.RegisterIn] does.
func (e *Engine) UpdateIn(ctx context.Context, tx store.Creator, id string, edit func(*Spec)) (Wake, error) {
	return e.update(ctx, e.manager.In(tx), id, nil, edit)
}

// Patch is like Update, for changes that arrive as JSON: an object with some of
// the fields of a [Request]. Each replaces the whole field, and null restores the
// field's default.
func (e *Engine) Patch(ctx context.Context, id string, changes json.RawMessage) (Wake, error) {
	patch, err := admit.ParsePatch[Request](changes)
	if err != nil {
		return Wake{}, publicError(err)
	}
	return e.update(ctx, e.manager, id, patch, func(*Spec) {})
}

// update goes through a Request, so that it knows of no option by name.
func (e *Engine) update(ctx context.Context, m *manage.Manager, id string, patch admit.Patch, edit func(*Spec)) (Wake, error) {
	return wakeOrError(m.Update(ctx, e.admitter, id, func(current *decision.Terms) (decision.Terms, error) {
		var r Request
		if err := patch.Apply(current, &r); err != nil {
			return decision.Terms{}, err
		}
		spec, err := r.spec()
		if err == nil {
			edit(&spec)
		}
		return spec.terms(), err
	}))
}

// CancelIn is like [Engine.Cancel], but works through tx, as [Engine.RegisterIn] does.
func (e *Engine) CancelIn(ctx context.Context, tx store.Creator, id string) (Wake, error) {
	return wakeOrError(e.manager.In(tx).Cancel(ctx, id))
}

// CheckNow makes a live wake due, so that a worker checks it at its next tick. The
// check shares a forecast of up to 20 minutes old, like any other, so asking again
// and again spends no more. A wake that has settled is a [*SettledError].
func (e *Engine) CheckNow(ctx context.Context, id string) (Wake, error) {
	return wakeOrError(e.manager.CheckNow(ctx, id))
}
