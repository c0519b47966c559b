package find

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

var errCursor = spec.Invalidf("cursor", "must be the next_cursor of an earlier page in the same order")

// Newest returns a page of the wakes that match q, newest first, and the cursor
// of the next page or "".
func Newest(ctx context.Context, finder store.Finder, q store.Query, cursor string) (rows []store.Wake, next string, err error) {
	if cursor != "" && !record.IsWakeID(cursor) {
		return nil, "", errCursor
	}
	limit := q.Limit
	q.AfterID, q.Limit = cursor, limit+1
	if rows, err = finder.Find(ctx, q); len(rows) > limit {
		rows, next = rows[:limit], rows[limit-1].ID
	}
	return rows, next, err
}

// The parts of a list in the order of [Soonest].
const (
	upcoming = iota
	noWindow
	past
)

// place is a position in that order.
type place struct {
	part   int
	from   int64 // where upcoming begins, in Unix seconds; the same for every page
	window int64
	id     string
}

func (p place) String() string { return fmt.Sprintf("%d.%d.%d.%s", p.part, p.from, p.window, p.id) }

func parsePlace(cursor string) (p place, err error) {
	const year9999 = 253_402_300_799
	_, err = fmt.Sscan(strings.ReplaceAll(cursor, ".", " "), &p.part, &p.from, &p.window, &p.id)
	if err != nil || p.String() != cursor || p.part < upcoming || p.part > past ||
		min(p.from, p.window) < 0 || max(p.from, p.window) > year9999 || !record.IsWakeID(p.id) {
		return p, errCursor
	}
	return p, nil
}

// query returns q for the rest of the part that p is in.
func (p place) query(q store.Query) store.Query {
	q.AfterID, q.AfterWindow = p.id, time.Unix(p.window, 0)
	switch p.part {
	case upcoming:
		q.Soonest, q.WindowFrom = true, time.Unix(p.from, 0)
	case noWindow:
		q.NoWindow = true
	case past:
		if q.Soonest, q.Reverse = true, true; p.id == "" {
			q.AfterID, q.AfterWindow = "wk_", time.Unix(p.from, 0) // sorts before every id
		}
	}
	return q
}

// Soonest is like [Newest], in another order. First come the wakes whose window
// starts in the current hour or later, soonest first. Then come those with no
// window, newest first, and last those whose window began earlier, latest first.
func Soonest(ctx context.Context, finder store.Finder, q store.Query, cursor string, now time.Time) (rows []store.Wake, next string, err error) {
	at := place{from: now.Add(time.Second - time.Hour).Unix()}
	if cursor != "" {
		if at, err = parsePlace(cursor); err != nil {
			return nil, "", err
		}
	}
	limit, last := q.Limit, at
	for ; at.part <= past; at = (place{part: at.part + 1, from: at.from}) {
		q.Limit = limit + 1 - len(rows)
		found, err := finder.Find(ctx, at.query(q))
		if err != nil {
			return nil, "", err
		}
		for _, row := range found {
			if len(rows) == limit {
				return rows, last.String(), nil
			}
			rows, last = append(rows, row), place{at.part, at.from, max(0, row.WindowStart.Unix()), row.ID}
		}
	}
	return rows, "", nil
}
