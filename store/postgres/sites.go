package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

// In these, $1 is the claim's Now and $2 its Latest.
const (
	isLeased = `(leased_until > $1 AND leased_until <= $2)`

	// Sites are added first and in order of key, so two claims cannot deadlock.
	bringForward = `WITH wanted AS (
			SELECT site AS key, min(due) AS due FROM (
				SELECT site, due FROM {schema}.store_wakes w WHERE due <= $1 AND length(site) > 0
					AND (SELECT ` + isLeased + ` FROM {schema}.store_sites WHERE key = w.site) IS NOT TRUE
				ORDER BY due LIMIT $3) w
			GROUP BY site),
		added AS (
			INSERT INTO {schema}.store_sites (key, due) SELECT key, due FROM wanted
			WHERE (SELECT TRUE FROM {schema}.store_sites WHERE key = wanted.key) IS NULL ORDER BY key
			ON CONFLICT DO NOTHING RETURNING key)
		UPDATE {schema}.store_sites s SET due = wanted.due
		FROM wanted, LATERAL (SELECT key FROM {schema}.store_sites WHERE key = wanted.key AND (due > wanted.due) IS TRUE
			FOR UPDATE SKIP LOCKED) later
		WHERE (SELECT count(*) FROM added) >= 0 AND s.key = ANY (ARRAY[later.key])`

	wakesOfSite = `FROM {schema}.store_wakes WHERE site = s.key AND site <> '' AND ` + dueOrZero + ` <= $1
		ORDER BY ` + dueOrZero + ` LIMIT $3`

	// A LIMIT stops what is inside it, so only the sites that are taken get locked.
	leaseSites = `UPDATE {schema}.store_sites SET lease = $6, leased_until = $7 WHERE key = ANY (ARRAY(
			SELECT DISTINCT key FROM (
				SELECT s.key FROM (
					SELECT key FROM {schema}.store_sites WHERE due <= $1 AND ` + isLeased + ` IS NOT TRUE
					ORDER BY due, priority, key LIMIT $4 FOR UPDATE SKIP LOCKED) s
				LEFT JOIN LATERAL (SELECT ` + wakesOfSite + `) w ON TRUE LIMIT $5) taken))
		RETURNING key, due, priority, body, lease`

	wakesOfSites = `SELECT ` + wakeColumns + `, NULL::bytea FROM unnest($2::text[]) s(key), LATERAL (SELECT * ` + wakesOfSite + `) w`
)

// ClaimSites implements [store.Sites]. It passes over a site that another call is
// changing. With nothing due, it writes nothing.
func (s *Store) ClaimSites(ctx context.Context, c store.SiteClaim) (sites []store.ClaimedSite, err error) {
	err = s.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(bringForward, c.Now, c.Latest, c.Limit)
		b.Queue(leaseSites, c.Now, c.Latest, c.WakesPerSite, c.Limit, c.Wakes, rows.NewLease(), c.Until).Query(collect(&sites, scanSite))
	})
	if err != nil || len(sites) == 0 {
		return nil, err
	}
	slices.SortFunc(sites, func(a, b store.ClaimedSite) int { return rows.CompareSites(&a.Site, &b.Site) })

	// A statement of its own sees all that the sites' last holders committed.
	wakes, err := query(ctx, s.db, wakeScanner(), wakesOfSites, c.Now, rows.Keys(sites), c.WakesPerSite)
	if err != nil {
		return nil, err
	}
	rows.Attach(sites, wakes)
	return sites, nil
}

func scanSite(row pgx.CollectableRow) (s store.ClaimedSite, err error) {
	err = row.Scan(&s.Key, &s.Due, &s.Priority, &s.Body, &s.Lease)
	s.Due = s.Due.UTC()
	return s, err
}
