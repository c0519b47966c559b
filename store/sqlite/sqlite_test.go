package sqlite_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/store/storetest"
)

func TestStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, newPath(t)) })
}

func newPath(tb testing.TB) string { return filepath.Join(tb.TempDir(), "wakes.db") }

func open(tb testing.TB, path string) *sqlite.Store {
	tb.Helper()
	db, err := sqlite.Open(tb.Context(), path)
	ok(tb, err)
	tb.Cleanup(func() { ok(tb, db.Close()) })
	return db
}

func ok(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// openAsHost opens the file as a program with its own tables would.
func openAsHost(tb testing.TB, path string) *sql.DB {
	tb.Helper()
	db, err := sql.Open("sqlite", path+"?_txlock=immediate&_busy_timeout=10000&_synchronous=FULL")
	ok(tb, err)
	tb.Cleanup(func() { ok(tb, db.Close()) })
	return db
}
