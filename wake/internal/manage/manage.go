// Package manage finds and changes wakes that are already stored.
package manage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/internal/scope"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Manager gets, lists, updates and cancels wakes, and queues their events again.
type Manager struct {
	Store     store.Store
	Clock     clockwork.Clock
	Explainer *explain.Explainer

	scope scope.Scope
}

// For returns a manager that sees only the wakes in a scope.
func (m Manager) For(s scope.Scope) *Manager {
	m.scope = s
	return &m
}

// sees reports whether a row is in the manager's scope.
func (m *Manager) sees(row store.Wake) bool {
	return m.scope.All() || m.scope.Err == nil && record.OwnerOf(row) == m.scope.Owner
}

// Get returns all that is known of a wake.
func (m *Manager) Get(ctx context.Context, id string) (explain.View, error) {
	row, err := m.row(ctx, id)
	if err != nil {
		return explain.View{}, err
	}
	return m.Explainer.Detail(ctx, row)
}

// row reads a wake by its id as a user typed it. Every call on one wake goes
// through row, which is what hides other owners' wakes.
func (m *Manager) row(ctx context.Context, id string) (store.Wake, error) {
	if m.scope.Err != nil {
		return store.Wake{}, m.scope.Err
	}
	tidy := record.TidyID(id)
	if !record.IsWakeID(tidy) {
		return store.Wake{}, spec.NotFound(id)
	}
	row, err := m.Store.Get(ctx, tidy)
	if errors.Is(err, store.ErrNotFound) || err == nil && !m.sees(row) {
		return store.Wake{}, spec.NotFound(id)
	}
	return row, err
}

// Cancel settles a live wake, with no event. It changes only the row's columns,
// so a wake whose body cannot be read can be cancelled too.
func (m *Manager) Cancel(ctx context.Context, id string) (explain.View, error) {
	for ctx.Err() == nil {
		row, err := m.row(ctx, id)
		switch status := decision.Status(row.State); {
		case err != nil:
			return explain.View{}, err
		case status == decision.Cancelled:
			return m.Explainer.Detail(ctx, row)
		case !status.Live():
			return explain.View{}, &spec.SettledError{WakeID: row.ID, Status: status}
		}
		row.State, row.Due, row.SettledAt = string(decision.Cancelled), time.Time{}, record.Now(m.Clock)
		row.WindowStart, row.Attention = time.Time{}, false
		// The next read tells whether this write won, or lost to a worker's.
		if _, err := m.Store.CommitWakes(ctx, []store.Change{{Wake: row}}); err != nil {
			return explain.View{}, fmt.Errorf("cancel the wake: %w", err)
		}
	}
	return explain.View{}, ctx.Err()
}
