package check

import (
	"context"
	"fmt"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// Reindex fills in the columns of up to 500 wakes that were stored before those
// columns existed, and reports whether it found none.
func Reindex(ctx context.Context, s store.Store) (done bool, err error) {
	finder, ok := store.Ability[store.Finder](s)
	if !ok {
		return true, nil
	}
	rows, err := finder.Find(ctx, store.Query{Unindexed: true, Limit: 500})
	if err == nil && len(rows) > 0 {
		changes := make([]store.Change, len(rows))
		for i, row := range rows {
			changes[i].Wake = record.Indexed(row)
		}
		_, err = s.CommitWakes(ctx, changes) // a row that changed meanwhile is found again
	}
	if err != nil {
		return false, fmt.Errorf("index the wakes of an earlier version: %w", err)
	}
	return len(rows) == 0, nil
}
