package sqlite_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/storebench"
)

const numbers = `WITH RECURSIVE numbers(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM numbers LIMIT ?1) `

func BenchmarkStore(b *testing.B) {
	storebench.Run(b, func(b *testing.B, n, sites int) store.Store {
		path := newPath(b)
		db := open(b, path)
		_, err := openAsHost(b, path).Exec(numbers+`INSERT INTO weatherwake_wakes (id, key, state, due, body)
			SELECT format('wk_%025d', i), i, 'pending', i % ?2, randomblob(?3) FROM numbers`, n, sites, storebench.BodyBytes)
		ok(b, err)
		return db
	}, newRaw)
}

func newRaw(b *testing.B) storebench.Raw {
	db := openAsHost(b, newPath(b))
	_, err := db.Exec(`PRAGMA journal_mode = WAL; CREATE TABLE raw (n INTEGER PRIMARY KEY, body BLOB)`)
	ok(b, err)
	_, err = db.Exec(numbers+`INSERT INTO raw SELECT i, randomblob(?2) FROM numbers`, storebench.Wakes, storebench.BodyBytes)
	ok(b, err)
	insert, err := db.Prepare(`INSERT INTO raw (body) VALUES (?)`)
	ok(b, err)
	return storebench.Raw{
		Insert: func(body []byte) error {
			_, err := insert.Exec(body)
			return err
		},
		Update: func(first int, body []byte) error {
			tx, err := db.Begin()
			ok(b, err)
			update, err := tx.Prepare(`UPDATE raw SET body = ? WHERE n = ?`)
			ok(b, err)
			for i := range storebench.Batch {
				if _, err := update.Exec(body, first+i); err != nil {
					return err
				}
			}
			return tx.Commit()
		},
	}
}

func BenchmarkFind(b *testing.B) {
	storebench.Find(b, func(b *testing.B, n int) store.Finder {
		path := newPath(b)
		db := open(b, path)
		_, err := openAsHost(b, path).Exec(`PRAGMA cache_size = -500000;`+numbers+`INSERT INTO weatherwake_wakes (id, state, due, body, owner, tags, window_start, unindexed)
			SELECT format('wk_%025d', i), 'pending', 1, zeroblob(?2), 'o' || (i % 50), json_array('t' || (i % 3)), i % 383 * 3600000000, 0
			FROM numbers`, n, storebench.BodyBytes)
		ok(b, err)
		return db
	})
}
