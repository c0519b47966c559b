package manage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/plain"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/internal/wakeerr"
)

const defaultLimit, maxLimit = 50, 500

// Query selects a page of wakes, in a user's own spelling.
type Query struct {
	Status string
	Cursor string
	Limit  int
}

// List returns a page of wakes, and the cursor of the next page or "".
func (m *Manager) List(ctx context.Context, q Query) (views []explain.View, nextCursor string, err error) {
	status, err := parseStatus(q.Status)
	if err != nil {
		return nil, "", err
	}
	cursor, limit := record.TidyID(q.Cursor), cmp.Or(q.Limit, defaultLimit)
	if cursor != "" && !record.IsWakeID(cursor) {
		return nil, "", wakeerr.Fieldf("cursor", "must be the next_cursor of an earlier page")
	}
	if err := wakeerr.Between("limit", limit, 1, maxLimit); err != nil {
		return nil, "", err
	}
	rows, err := m.Store.List(ctx, store.WakeQuery{State: string(status), Before: cursor, Limit: limit + 1})
	if err != nil {
		return nil, "", fmt.Errorf("list wakes: %w", err)
	}
	if len(rows) > limit {
		rows, nextCursor = rows[:limit], rows[limit-1].ID
	}
	views = make([]explain.View, len(rows))
	explainer := m.Explainer.NewBatch()
	for i, row := range rows {
		if views[i], err = explainer.Brief(ctx, row); err != nil {
			return nil, "", err
		}
	}
	return views, nextCursor, nil
}

func parseStatus(text string) (decision.Status, error) {
	status := decision.Status(strings.ToLower(strings.TrimSpace(text)))
	if status == "canceled" {
		status = decision.Cancelled
	}
	if !slices.Contains([]decision.Status{"", decision.Pending, decision.Watching, decision.Met, decision.Expired, decision.Cancelled}, status) {
		return "", wakeerr.Fieldf("status", "is %q; it must be pending, watching, met, expired or cancelled", plain.Line(text, 40))
	}
	return status, nil
}
