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
	})
}

// BenchmarkRaw finds the limits: one durable insert, and one update for each
// row of a batch, in a table with no index.
func BenchmarkRaw(b *testing.B) {
	db := openAsHost(b, newPath(b))
	_, err := db.Exec(`PRAGMA journal_mode = WAL; CREATE TABLE raw (n INTEGER PRIMARY KEY, body BLOB)`)
	ok(b, err)
	_, err = db.Exec(numbers+`INSERT INTO raw SELECT i, randomblob(?2) FROM numbers`, storebench.Wakes, storebench.BodyBytes)
	ok(b, err)

	b.Run("Insert", func(b *testing.B) {
		insert, err := db.Prepare(`INSERT INTO raw (body) VALUES (?)`)
		ok(b, err)
		for body := storebench.Body(); b.Loop(); {
			_, err := insert.Exec(body)
			ok(b, err)
		}
	})
	b.Run("Update", func(b *testing.B) {
		for n := 0; b.Loop(); {
			tx, err := db.Begin()
			ok(b, err)
			update, err := tx.Prepare(`UPDATE raw SET body = ? WHERE n = ?`)
			ok(b, err)
			body := storebench.Body()
			for range storebench.Batch {
				_, err := update.Exec(body, n%storebench.Wakes)
				ok(b, err)
				n++
			}
			ok(b, tx.Commit())
		}
		storebench.Rate(b)
	})
}
