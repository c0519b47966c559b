package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

// In these, ?1 is the claim's Now and ?2 its Latest.
const (
	isLeased = `ifnull(leased_until > ?1 AND leased_until <= ?2, FALSE)`
	dueSites = `weatherwake_store_sites s INDEXED BY weatherwake_store_sites_due WHERE due <= ?1 AND NOT ` + isLeased
	dueWakes = `weatherwake_store_wakes w INDEXED BY weatherwake_store_wakes_due WHERE due <= ?1 AND site <> ''
		AND NOT EXISTS (SELECT 1 FROM weatherwake_store_sites WHERE key = w.site AND ` + isLeased + `)`

	probeSites   = `SELECT EXISTS (SELECT 1 FROM ` + dueSites + `) OR EXISTS (SELECT 1 FROM ` + dueWakes + `)`
	bringForward = `INSERT INTO weatherwake_store_sites (key, due) SELECT site, due FROM ` + dueWakes + ` ORDER BY due` + upTo + `
		ON CONFLICT DO UPDATE SET due = excluded.due WHERE excluded.due < due`

	wakesOfSite = `weatherwake_store_wakes INDEXED BY weatherwake_store_wakes_site
		WHERE site = s.key AND site <> '' AND ` + dueOrZero + ` <= ?1 ORDER BY ` + dueOrZero + ` LIMIT max(?3, 0)`
	selectSites = `SELECT key, due, priority, body, (SELECT count(*) FROM (SELECT 1 FROM ` + wakesOfSite + `))
		FROM ` + dueSites + ` ORDER BY due, priority, key LIMIT max(?4, 0)`
	leaseSites   = `UPDATE OR FAIL weatherwake_store_sites SET lease = ?, leased_until = ? WHERE key IN (SELECT value FROM json_each(?))`
	wakesOfSites = `SELECT ` + wakeColumns + `, NULL FROM (SELECT value AS key FROM json_each(?2)) s
		CROSS JOIN weatherwake_store_wakes w WHERE n IN (SELECT n FROM ` + wakesOfSite + `)`

	insertSite = `INSERT OR FAIL INTO weatherwake_store_sites (key, due, priority, body) VALUES (?, ?, ?, ?)`
	saveSite   = `UPDATE OR FAIL weatherwake_store_sites SET due = ?2, priority = ?3, body = ?4, lease = 0, leased_until = NULL
		WHERE key = ?1 AND lease = ?5`
	deleteSite = `DELETE FROM weatherwake_store_sites WHERE key = ? AND lease = ?`
)

var errEnough = errors.New("the claim is full")

// ClaimSites implements [store.Sites]. With nothing due, it only reads.
func (s *Store) ClaimSites(ctx context.Context, c store.SiteClaim) ([]store.ClaimedSite, error) {
	var anyDue bool
	if err := s.db.Read(ctx, sqlite.Into(&anyDue), probeSites, c.Now.UnixMicro(), c.Latest.UnixMicro()); err != nil || !anyDue {
		return nil, err
	}
	sites, err := write(ctx, s.db, func(tx *sqlite.Tx) ([]store.ClaimedSite, error) { return leaseDue(tx, c) })
	if err != nil || len(sites) == 0 {
		return nil, err
	}
	// The wakes are read without the write lock, so that other batches can commit.
	wakes, err := s.readWakes(ctx, wakesOfSites, c.Now.UnixMicro(), rows.JSON(rows.Keys(sites)), c.WakesPerSite)
	if err != nil {
		return nil, err
	}
	rows.Attach(sites, wakes)
	return sites, nil
}

func leaseDue(tx *sqlite.Tx, c store.SiteClaim) (sites []store.ClaimedSite, err error) {
	now, latest, lease := c.Now.UnixMicro(), c.Latest.UnixMicro(), rows.NewLease()
	if _, err := tx.Exec(bringForward, now, latest, c.Limit); err != nil {
		return nil, err
	}
	total := 0
	err = tx.Read(func(row *sql.Rows) error {
		site := store.Site{Lease: lease}
		var due sql.NullInt64
		var wakes int
		if err := row.Scan(&site.Key, &due, &site.Priority, &site.Body, &wakes); err != nil {
			return err
		}
		site.Due, total = timeOf(due), total+wakes
		sites = append(sites, store.ClaimedSite{Site: site})
		if total >= c.Wakes {
			return errEnough
		}
		return nil
	}, selectSites, now, latest, c.WakesPerSite, c.Limit)
	if len(sites) == 0 || err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	_, err = tx.Exec(leaseSites, lease, micros(c.Until), rows.JSON(rows.Keys(sites)))
	return sites, err
}

// CommitSites implements [store.Sites].
func (s *Store) CommitSites(ctx context.Context, changes []store.SiteChange) ([]store.Applied, error) {
	return commit(ctx, s.db, changes, func(tx *sqlite.Tx, c *store.SiteChange) (store.Applied, error) {
		if saved, err := applySite(tx, &c.Site); err != nil || saved == 0 {
			return store.Applied{Wakes: make([]bool, len(c.Changes))}, err
		}
		for _, v := range c.Values {
			if _, err := tx.Exec(setValue, v.Key, v.Data, v.Expires.UnixMicro()); err != nil {
				return store.Applied{}, err
			}
		}
		wakes, err := applyEach(tx, c.Changes, applyChange)
		return store.Applied{Site: true, Wakes: wakes}, err
	})
}

func applySite(tx *sqlite.Tx, site *store.Site) (int64, error) {
	switch {
	case site.Lease == 0:
		return tx.Exec(insertSite, site.Key, micros(site.Due), site.Priority, blob(site.Body))
	case site.Due.IsZero():
		return tx.Exec(deleteSite, site.Key, site.Lease)
	}
	return tx.Exec(saveSite, site.Key, micros(site.Due), site.Priority, blob(site.Body), site.Lease)
}
