package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
	"github.com/weatherwake/weatherwake/store/internal/upgrade"
)

const (
	wakeColumns = `w.id, coalesce(w.key, ''), w.owner, w.version, w.site, w.due, w.settled_at, w.state,
		w.tags, w.search_text, w.window_start, w.window_end, w.attention, w.body`
	withSiteBody = wakeColumns + `, (SELECT body FROM {schema}.store_sites WHERE key = w.site AND w.due IS NULL) `

	wakeByID     = `SELECT ` + withSiteBody + `FROM {schema}.store_wakes w WHERE id = $1`
	wakeByKey    = `SELECT ` + withSiteBody + `FROM {schema}.store_wakes w WHERE key = $1`
	unfiledWakes = `SELECT ` + withSiteBody + `FROM {schema}.store_wakes w WHERE site = '` + upgrade.Unfiled + `'
		ORDER BY ` + dueOrZero + ` LIMIT 2000`

	insertWake = `INSERT INTO {schema}.store_wakes
			(id, key, owner, site, due, settled_at, state, tags, search_text, window_start, window_end, attention, body)
		VALUES ($1, nullif($2, ''), $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) ON CONFLICT DO NOTHING`

	// Whether a wake is spared is asked again once it is locked.
	isPrunable = `settled_at < $1 AND (
		SELECT TRUE FROM {schema}.store_events WHERE wake_id = w.id AND state IN ('pending', 'failed') LIMIT 1) IS NULL`
	prunableWakes = `SELECT id FROM {schema}.store_wakes w WHERE ` + isPrunable + ` ORDER BY settled_at LIMIT $2`
	deleteWakes   = `WITH gone AS (DELETE FROM {schema}.store_wakes w WHERE id = ANY ($2) AND ` + isPrunable + ` RETURNING id),
		events AS (DELETE FROM {schema}.store_events WHERE wake_id = ANY (ARRAY(SELECT id FROM gone)))
		SELECT id FROM gone`

	// createTries allows for a key's holder being pruned between the insert
	// that met it and the query that looks for it.
	createTries = 3
)

var dialect = rows.Dialect{
	Prefix:    "{schema}.store_",
	Parameter: "$",
	Contains:  "strpos(%s, %s) > 0",
	Equals:    "%s = %s",
	Join:      ", LATERAL (SELECT * FROM {schema}.store_wakes WHERE id = t.wake_id LIMIT 1) w",
	Time:      func(t time.Time) any { return t },
	Hint:      func(string) string { return "" }, // the planner chooses
}

// wakeScanner returns a function that reads rows of withSiteBody.
func wakeScanner() pgx.RowToFunc[store.Wake] {
	var w store.Wake
	var tags string
	var due, settledAt, windowStart, windowEnd pgtype.Timestamptz
	bodies := rows.SiteBodies{}
	columns := []any{
		&w.ID, &w.Key, &w.Owner, &w.Version, &w.Site, &due, &settledAt, &w.State,
		&tags, &w.SearchText, &windowStart, &windowEnd, &w.Attention, &w.Body, &w.SiteBody,
	}
	return func(row pgx.CollectableRow) (_ store.Wake, err error) {
		if err := row.Scan(columns...); err != nil {
			return store.Wake{}, err
		}
		w.Due, w.SettledAt = due.Time.UTC(), settledAt.Time.UTC()
		w.WindowStart, w.WindowEnd = windowStart.Time.UTC(), windowEnd.Time.UTC()
		bodies.Share(&w)
		w.Tags, err = rows.ParseJSON(tags)
		return w, err
	}
}

// Create implements [store.Wakes].
func (s *Store) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	for range createTries {
		added, err := s.insert(ctx, &w)
		if err != nil {
			return store.Wake{}, err
		}
		if added {
			return rows.Created(w), nil
		}
		if first, err := s.GetByKey(ctx, w.Key); !errors.Is(err, store.ErrNotFound) {
			return first, err
		}
	}
	return store.Wake{}, s.db.Explain(fmt.Errorf("a wake already has the id %q", w.ID))
}

// insert reports false if the wake's id or key is taken.
func (s *Store) insert(ctx context.Context, w *store.Wake) (added bool, err error) {
	queue := func(b *pgx.Batch) {
		b.Queue(insertWake, w.ID, w.Key, w.Owner, w.Site, stamp(w.Due), stamp(w.SettledAt), w.State,
			rows.JSON(w.Tags), w.SearchText, stamp(w.WindowStart), stamp(w.WindowEnd), w.Attention, blob(w.Body),
		).Exec(changedOne(&added))
	}
	err = s.db.RunBare(ctx, queue)
	// On a pool that defaults to a stricter isolation level, losing a race for a
	// key is a serialisation failure. Run sets the level itself.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "40001" && !s.inTx {
		err = s.db.Run(ctx, queue)
	}
	return added, err
}

// Get implements [store.Wakes].
func (s *Store) Get(ctx context.Context, id string) (store.Wake, error) {
	return s.readWake(ctx, wakeByID, id)
}

// GetByKey implements [store.Wakes].
func (s *Store) GetByKey(ctx context.Context, key string) (store.Wake, error) {
	return s.readWake(ctx, wakeByKey, key)
}

func (s *Store) readWake(ctx context.Context, sql, name string) (store.Wake, error) {
	if !rows.Storable(name) {
		return store.Wake{}, store.ErrNotFound
	}
	return rows.Only(query(ctx, s.db, wakeScanner(), sql, name))
}

// Find implements [store.Wakes].
func (s *Store) Find(ctx context.Context, q store.Query) ([]store.Wake, error) {
	commonTag, err := rows.CommonTag(ctx, s, q)
	if err != nil {
		return nil, err
	}
	from, args := dialect.Find(q, commonTag)
	return query(ctx, s.db, wakeScanner(), `SELECT `+withSiteBody+from, args...)
}

// Count implements [store.Wakes]. Its time grows with the answer.
func (s *Store) Count(ctx context.Context, q store.Query) (int, error) {
	from, args := dialect.Find(q, false)
	counts, err := query(ctx, s.db, pgx.RowTo[int], `SELECT count(*) FROM (SELECT `+from+`) found`, args...)
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// Prune implements [store.Wakes].
func (s *Store) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	ids, err := query(ctx, s.db, pgx.RowTo[string], prunableWakes, before, max(limit, 0))
	if err != nil || len(ids) == 0 {
		return 0, err
	}
	var gone []string
	err = s.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(lockWakes, ids)
		b.Queue(deleteWakes, before, ids).Query(collect(&gone, pgx.RowTo[string]))
	})
	if err != nil {
		return 0, err
	}
	return len(gone), nil
}
