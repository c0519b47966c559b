package manage

import (
	"context"
	"fmt"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// Each calls visit for every wake in the manager's scope that has a tag, or for
// all of them if tag is empty.
func (m *Manager) Each(ctx context.Context, tag string, visit func(store.Wake) error) error {
	for q := (Query{Tag: tag, Limit: maxLimit}); ; {
		rows, next, err := m.find(ctx, q)
		if err != nil {
			return fmt.Errorf("list wakes: %w", err)
		}
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		if q.Cursor = next; next == "" {
			return nil
		}
	}
}

// Record returns a wake as it is stored.
func (m *Manager) Record(ctx context.Context, id string) (*record.Wake, error) {
	row, err := m.row(ctx, id)
	if err != nil {
		return nil, err
	}
	return record.Decode(row, m.Explainer.Rules)
}
