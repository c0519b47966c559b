package manage

import (
	"context"
	"errors"
	"fmt"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/admit"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// In returns a manager that reads and writes through a caller's transaction.
func (m Manager) In(tx store.Creator) *Manager {
	if db, ok := tx.(store.Store); ok {
		m.Store, m.Explainer = db, m.Explainer.In(db)
	} else {
		m.scope.Err = fmt.Errorf("%w: this transaction can only create wakes; to change one it must be a store.Store", errors.ErrUnsupported)
	}
	return &m
}

// Change returns a wake's new terms. siteZone is the zone that the last forecast
// gave for the site, or "".
type Change func(current *decision.Terms, siteZone string) (decision.Terms, error)

// Update replaces a live wake's terms with those that change returns. The write
// names the version that was read, so a check that was under way on the old terms
// can commit nothing afterwards.
func (m *Manager) Update(ctx context.Context, admitter *admit.Admitter, id string, change Change) (explain.View, error) {
	var warnings []string
	view, err := m.changeLive(ctx, id, func(row store.Wake) (*store.Wake, error) {
		w, err := record.Decode(row, admitter.Rules)
		if err != nil {
			return nil, err
		}
		requested, err := change(&w.Plan.Terms, w.State.LastForecast.Zone)
		if err != nil {
			return nil, err
		}
		now := record.Now(m.Clock)
		if w, warnings, err = admitter.Revise(ctx, m.Store, w, requested, now); w == nil {
			return nil, err
		}
		row, err = w.Encode(now)
		return &row, err
	})
	view.Warnings = append(warnings, view.Warnings...)
	return view, err
}

// CheckNow makes a live wake due.
func (m *Manager) CheckNow(ctx context.Context, id string) (explain.View, error) {
	return m.changeLive(ctx, id, func(row store.Wake) (*store.Wake, error) {
		now := record.Now(m.Clock)
		if !row.Due.After(now) {
			return nil, nil
		}
		row.Due = now
		return &row, nil
	})
}

// changeLive commits the row that change makes of a live wake's, and starts again
// if a worker or another caller wrote first. A nil row is no change.
func (m *Manager) changeLive(ctx context.Context, id string, change func(store.Wake) (*store.Wake, error)) (explain.View, error) {
	for ctx.Err() == nil {
		row, err := m.row(ctx, id)
		if err != nil {
			return explain.View{}, err
		}
		if status := decision.Status(row.State); !status.Live() {
			return explain.View{}, &spec.SettledError{WakeID: row.ID, Status: status}
		}
		next, err := change(row)
		switch {
		case err != nil:
			return explain.View{}, err
		case next == nil:
			return m.Explainer.Detail(ctx, row)
		}
		applied, err := m.Store.CommitWakes(ctx, []store.Change{{Wake: *next}})
		if err != nil {
			return explain.View{}, fmt.Errorf("change the wake: %w", err)
		}
		if applied[0] {
			return m.Explainer.Detail(ctx, *next)
		}
	}
	return explain.View{}, ctx.Err()
}
