package sqlite

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

var dialect = rows.Dialect{
	Wakes: "weatherwake_wakes", Tags: "weatherwake_tags", Events: "weatherwake_events",
	Parameter: "?",
	Contains:  "instr(%s, %s) > 0",
	Join:      " CROSS JOIN weatherwake_wakes w INDEXED BY weatherwake_wakes_id ON w.id = t.wake_id",
	Leads:     "%s = +%s", // given a bare parameter, SQLite may compile the statement again for every call
	Time:      func(t time.Time) any { return t.UnixMicro() },
	Hint: func(index string) string {
		if index == "tags_tag" {
			return "" // the table is its own index
		}
		return " INDEXED BY weatherwake_" + index
	},
}

// Find implements [store.Finder].
func (s *Store) Find(ctx context.Context, q store.Query) ([]store.Wake, error) {
	search, err := rows.NewSearch(ctx, s, q)
	if err != nil {
		return nil, err
	}
	from, args := dialect.Find(search)
	return s.readWakes(ctx, `SELECT `+wakeColumns+from, args...)
}

// Count implements [store.Finder]. Its time grows with the answer.
func (s *Store) Count(ctx context.Context, q store.Query) (int, error) {
	from, args := dialect.Find(rows.Search{Query: q})
	var n int
	err := s.db.Read(ctx, sqlite.Into(&n), `SELECT count(*) FROM (SELECT 1 `+from+`)`, args...)
	return n, err
}
