package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

// Each join to a batch is written as = ANY (ARRAY[x]), which the planner cannot turn
// round. It must look each row up, however small it believes the table to be.
const (
	lockWakes = `SELECT count(*) FROM (SELECT FROM {schema}.store_wakes WHERE id = ANY ($1) ORDER BY id FOR UPDATE) locked`

	// saveChanges applies the changes whose site, if they have one, is in the
	// relation held. Its arguments are those of changeArgs.
	saveChanges = `won AS (
			UPDATE {schema}.store_wakes w SET version = w.version + 1, site = c.site, due = c.due, settled_at = c.settled_at,
				state = c.state, tags = c.tags, search_text = c.search_text, window_start = c.window_start,
				window_end = c.window_end, attention = c.attention, body = c.body
			FROM unnest($1::int[], $2::text[], $3::bigint[], $4::text[], $5::timestamptz[], $6::timestamptz[], $7::text[],
				$8::text[], $9::text[], $10::timestamptz[], $11::timestamptz[], $12::int[], $13::bytea[]) WITH ORDINALITY
				c(holder, id, version, site, due, settled_at, state, tags, search_text, window_start, window_end, attention, body, position)
			WHERE w.id = ANY (ARRAY[c.id]) AND (w.version = c.version AND c.holder IN (SELECT position FROM held)) IS TRUE
			RETURNING c.position, w.id),
		added AS (
			INSERT INTO {schema}.store_events (wake_id, owner, target, id, sequence, state, created_at, due, history, body)
			SELECT e.wake_id, (SELECT owner FROM {schema}.store_wakes WHERE id = e.wake_id),
				e.target, e.id, e.sequence, e.state, e.created_at, e.due, e.history, e.body
			FROM unnest($14::text[], $15::text[], $16::text[], $17::bigint[], $18::text[],
				$19::timestamptz[], $20::timestamptz[], $21::bytea[], $22::bytea[])
				e(wake_id, target, id, sequence, state, created_at, due, history, body)
			WHERE (e.wake_id IN (SELECT id FROM won)) IS TRUE)`

	commitWakes = `WITH held AS (SELECT 0 AS position), ` + saveChanges + ` SELECT position FROM won`

	commitSites = `WITH c AS (
			SELECT * FROM unnest($23::text[], $24::bigint[], $25::timestamptz[], $26::bigint[], $27::bytea[])
				WITH ORDINALITY c(key, lease, due, priority, body, position)),
		saved AS (
			UPDATE {schema}.store_sites s SET due = c.due, priority = c.priority, body = c.body, lease = 0, leased_until = NULL
			FROM c WHERE c.lease <> 0 AND c.due IS NOT NULL AND s.key = ANY (ARRAY[c.key]) AND (s.lease = c.lease) IS TRUE
			RETURNING c.position),
		deleted AS (
			DELETE FROM {schema}.store_sites s
			USING c WHERE c.lease <> 0 AND c.due IS NULL AND s.key = ANY (ARRAY[c.key]) AND (s.lease = c.lease) IS TRUE
			RETURNING c.position),
		inserted AS (INSERT INTO {schema}.store_sites (key, due, priority, body) SELECT key, due, priority, body FROM c WHERE lease = 0),
		held AS (TABLE saved UNION ALL TABLE deleted UNION ALL SELECT position FROM c WHERE lease = 0),
		forecasts AS (
			INSERT INTO {schema}.store_values (key, value, expires) SELECT DISTINCT ON (key) key, value, expires
			FROM unnest($28::int[], $29::text[], $30::bytea[], $31::timestamptz[]) WITH ORDINALITY v(holder, key, value, expires, position)
			WHERE (holder IN (TABLE held)) IS TRUE ORDER BY key, position DESC
			ON CONFLICT (key) DO UPDATE SET value = excluded.value, expires = excluded.expires),
		` + saveChanges + `
		SELECT position FROM won UNION ALL SELECT position + cardinality($2) FROM held`
)

// CommitWakes implements [store.Wakes].
func (s *Store) CommitWakes(ctx context.Context, changes []store.Change) ([]bool, error) {
	if len(changes) == 0 {
		return nil, ctx.Err()
	}
	applied := make([]bool, len(changes))
	if err := s.commit(ctx, changes, applied, commitWakes, changeArgs(changes, make([]int32, len(changes)))); err != nil {
		return nil, err
	}
	return applied, nil
}

// CommitSites implements [store.Sites].
func (s *Store) CommitSites(ctx context.Context, sites []store.SiteChange) ([]store.Applied, error) {
	if len(sites) == 0 {
		return nil, ctx.Err()
	}
	var changes []store.Change
	var values []store.Value
	var changeHolders, valueHolders []int32 // the position of the site of each
	for i, site := range sites {
		changes, values = append(changes, site.Changes...), append(values, site.Values...)
		changeHolders = append(changeHolders, slices.Repeat([]int32{int32(i + 1)}, len(site.Changes))...)
		valueHolders = append(valueHolders, slices.Repeat([]int32{int32(i + 1)}, len(site.Values))...)
	}
	args := append(changeArgs(changes, changeHolders),
		column(sites, func(c *store.SiteChange) string { return c.Site.Key }),
		column(sites, func(c *store.SiteChange) int64 { return c.Site.Lease }),
		column(sites, func(c *store.SiteChange) pgtype.Timestamptz { return stamp(c.Site.Due) }),
		column(sites, func(c *store.SiteChange) int64 { return int64(c.Site.Priority) }),
		column(sites, func(c *store.SiteChange) []byte { return blob(c.Site.Body) }),
		valueHolders,
		column(values, func(v *store.Value) string { return v.Key }),
		column(values, func(v *store.Value) []byte { return v.Data }),
		column(values, func(v *store.Value) pgtype.Timestamptz { return stamp(v.Expires) }))

	applied := make([]bool, len(changes)+len(sites)) // the wakes, then the sites
	if err := s.commit(ctx, changes, applied, commitSites, args); err != nil {
		return nil, err
	}
	results, wakes := make([]store.Applied, len(sites)), applied
	for i, site := range sites {
		results[i] = store.Applied{Site: applied[len(changes)+i], Wakes: wakes[:len(site.Changes)]}
		wakes = wakes[len(site.Changes):]
	}
	return results, nil
}

// commit runs a statement that ends in saveChanges.
func (s *Store) commit(ctx context.Context, changes []store.Change, applied []bool, sql string, args []any) error {
	var followers []string // wakes whose new event may have to wait its turn
	for _, c := range changes {
		if c.Event != nil && c.Event.Sequence > 1 {
			followers = append(followers, c.Wake.ID)
		}
	}
	return s.db.Run(ctx, func(b *pgx.Batch) {
		if len(changes) > 0 {
			b.Queue(lockWakes, column(changes, func(c *store.Change) string { return c.Wake.ID }))
		}
		b.Queue(sql, args...).Query(markApplied(applied))
		if followers != nil {
			b.Queue(reviewBlocked, followers)
		}
	})
}

func changeArgs(changes []store.Change, holders []int32) []any {
	var events []store.Event
	for i := range changes {
		events = append(events, rows.Copies(&changes[i])...)
	}
	return []any{
		holders,
		column(changes, func(c *store.Change) string { return c.Wake.ID }),
		column(changes, func(c *store.Change) int64 { return c.Wake.Version }),
		column(changes, func(c *store.Change) string { return c.Wake.Site }),
		column(changes, func(c *store.Change) pgtype.Timestamptz { return stamp(c.Wake.Due) }),
		column(changes, func(c *store.Change) pgtype.Timestamptz { return stamp(c.Wake.SettledAt) }),
		column(changes, func(c *store.Change) string { return c.Wake.State }),
		column(changes, func(c *store.Change) string { return rows.JSON(c.Wake.Tags) }),
		column(changes, func(c *store.Change) string { return c.Wake.SearchText }),
		column(changes, func(c *store.Change) pgtype.Timestamptz { return stamp(c.Wake.WindowStart) }),
		column(changes, func(c *store.Change) pgtype.Timestamptz { return stamp(c.Wake.WindowEnd) }),
		column(changes, func(c *store.Change) int32 { return int32(c.Wake.Attention) }),
		column(changes, func(c *store.Change) []byte { return blob(c.Wake.Body) }),

		column(events, func(e *store.Event) string { return e.WakeID }),
		column(events, func(e *store.Event) string { return e.Target }),
		column(events, func(e *store.Event) string { return e.ID }),
		column(events, func(e *store.Event) int64 { return int64(e.Sequence) }),
		column(events, func(e *store.Event) string { return string(e.State) }),
		column(events, func(e *store.Event) pgtype.Timestamptz { return stamp(e.CreatedAt) }),
		column(events, func(e *store.Event) pgtype.Timestamptz { return stamp(e.Due) }),
		column(events, func(e *store.Event) []byte { return blob(e.History) }),
		column(events, func(e *store.Event) []byte { return blob(e.Body) }),
	}
}
