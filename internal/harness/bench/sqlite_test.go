package bench

import (
	"context"
	"database/sql"
	"io"
	"os"
	"path/filepath"

	"github.com/riverqueue/river/riverdriver/riversqlite"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/sqlite"
)

const storeFile = "weatherwake.db"

// folder is a place with a SQLite file for each contender.
type folder struct {
	dir    string
	wakes  *sqlite.Store
	opened []io.Closer
}

func openFolder(context.Context) (_ place, err error) {
	f := &folder{}
	if f.dir, err = os.MkdirTemp("", "weatherwake-bench-"); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *folder) close() {
	for _, db := range f.opened {
		db.Close()
	}
	os.RemoveAll(f.dir)
}

func (f *folder) address() string { return filepath.Join(f.dir, storeFile) }

func (f *folder) store() store.Store {
	if f.wakes == nil {
		f.wakes = must(sqlite.Open(context.Background(), f.address()))
		f.opened = append(f.opened, f.wakes)
	}
	return f.wakes
}

func (f *folder) setting() string { return "WEATHERWAKE_DATA_DIR=" + f.dir }

func (f *folder) vacuum(context.Context) error { return nil }

// open uses one connection, as River's driver advises.
func (f *folder) open(name string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", filepath.Join(f.dir, name)+
		"?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	f.opened = append(f.opened, db)
	return db, nil
}

func (f *folder) inTx(ctx context.Context, fill func(store.Store) error) error {
	db, err := f.open(storeFile)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	if err := fill(f.wakes.InTx(tx)); err != nil {
		return err
	}
	return tx.Commit()
}

func (f *folder) river(ctx context.Context) (queue, error) {
	db, err := f.open("river.db")
	if err != nil {
		return queue{}, err
	}
	return newQueue(ctx, riversqlite.New(db))
}

func (f *folder) bare(ctx context.Context, rows int) (bareTable, error) {
	db, err := f.open("bare.db")
	if err != nil {
		return bareTable{}, err
	}
	_, err = db.ExecContext(ctx, `CREATE TABLE bare (n INTEGER PRIMARY KEY, body BLOB);
		WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT ?1)
		INSERT INTO bare SELECT n, ?2 FROM numbers`, rows, newBody())
	if err != nil {
		return bareTable{}, err
	}
	insert, err := db.PrepareContext(ctx, `INSERT INTO bare (body) VALUES (?)`)
	return bareTable{
		insert: func(_ context.Context, body []byte) error { return errorOf(insert.Exec(body)) },
		update: func(_ context.Context, first, end int, body []byte) (int64, error) {
			result, err := db.Exec(`UPDATE bare SET body = ? WHERE n >= ? AND n < ?`, body, first, end)
			if err != nil {
				return 0, err
			}
			return result.RowsAffected()
		},
	}, err
}

func (f *folder) size(context.Context) (int64, error) {
	info, err := os.Stat(f.address())
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
