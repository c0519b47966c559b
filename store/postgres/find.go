package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

var dialect = rows.Dialect{
	Wakes: "{schema}.wakes", Tags: "{schema}.wake_tags", Events: "{schema}.wake_events",
	Parameter: "$",
	Contains:  "strpos(%s, %s) > 0",
	Join:      ", LATERAL (SELECT * FROM {schema}.wakes WHERE id = t.wake_id LIMIT 1) w",
	Time:      func(t time.Time) any { return t },

	// PostgreSQL takes no hints. But unlike =, ANY leaves the column in the
	// ORDER BY, and only the chosen index is in that order.
	Hint:  func(string) string { return "" },
	Leads: "%s = ANY (ARRAY[%s])",
}

func findWakes(search rows.Search) (sql string, args []any) {
	from, args := dialect.Find(search)
	return `SELECT ` + wakeColumns + ` FROM (SELECT w.* ` + from + `) w, ` + headOfWake, args
}

// Find implements [store.Finder].
func (s *Store) Find(ctx context.Context, q store.Query) ([]store.Wake, error) {
	search, err := rows.NewSearch(ctx, s, q)
	if err != nil {
		return nil, err
	}
	sql, args := findWakes(search)
	return query(ctx, s.db, wakeScanner(), sql, args...)
}

// Count implements [store.Finder]. Its time grows with the answer.
func (s *Store) Count(ctx context.Context, q store.Query) (int, error) {
	from, args := dialect.Find(rows.Search{Query: q})
	return s.count(ctx, `SELECT count(*) FROM (SELECT `+from+`) found`, args...)
}

func (s *Store) count(ctx context.Context, sql string, args ...any) (int, error) {
	counts, err := query(ctx, s.db, pgx.RowTo[int], sql, args...)
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}
