package sqlite_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
)

// notes returns a schema whose steps fail if they run twice.
func notes(version int) sqlite.Schema {
	steps := []string{
		`CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('first')`,
		`ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 5`,
	}
	return sqlite.Schema{Component: "notes", Create: strings.Join(steps[:version], ";"), Upgrades: steps[1:version]}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error is %v, want it to say %q", err, part)
		}
	}
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "notes.db") }

func open(t *testing.T, path string, schema sqlite.Schema) *sqlite.DB {
	t.Helper()
	db, err := sqlite.Open(t.Context(), path, schema)
	ok(t, err)
	t.Cleanup(func() { ok(t, db.Close()) })
	return db
}

func write(ctx context.Context, db *sqlite.DB, query string) error {
	return db.Write(ctx, func(tx *sqlite.Tx) error {
		_, err := tx.Exec(query)
		return err
	})
}

func wantNumber(t *testing.T, db *sqlite.DB, query string, want int) {
	t.Helper()
	got := -1
	ok(t, db.Read(t.Context(), sqlite.Into(&got), query))
	if got != want {
		t.Errorf("%s gave %d, want %d", query, got, want)
	}
}

func TestUpgradeKeepsRowsAndOtherComponents(t *testing.T) {
	path := newPath(t)
	open(t, path, notes(1))
	open(t, path, sqlite.Schema{Component: "other", Create: `CREATE TABLE other (n)`})
	open(t, path, notes(2))
	db := open(t, path, notes(2))
	wantNumber(t, db, `SELECT sum(stars) FROM notes`, 5)
	wantNumber(t, db, `SELECT count(*) FROM other`, 0)
}

func TestFailedUpgradeIsUndone(t *testing.T) {
	path := newPath(t)
	open(t, path, notes(1))
	broken := notes(2)
	broken.Upgrades = append(broken.Upgrades, `NONSENSE`)
	_, err := sqlite.Open(t.Context(), path, broken)
	wantError(t, err, "notes tables to version 3")
	wantNumber(t, open(t, path, notes(2)), `SELECT sum(stars) FROM notes`, 5)
}

func TestRefusedFilesAreUntouched(t *testing.T) {
	newer := newPath(t)
	ok(t, open(t, newer, notes(2)).Close())
	inWAL, err := os.ReadFile(newer)
	ok(t, err)
	inRollbackMode := bytes.Clone(inWAL)
	inRollbackMode[18], inRollbackMode[19] = 1, 1 // the header's format versions

	for name, test := range map[string]struct {
		content []byte
		want    string
	}{
		"newer":             {inWAL, "notes tables are at version 2, but this program knows only up to 1"},
		"newer, not in WAL": {inRollbackMode, "version 2"},
		"one byte":          {[]byte("\n"), "not a SQLite database"},
		"text":              {bytes.Repeat([]byte("a,b,c\n"), 1000), "not a SQLite database"},
		"cut short":         {inWAL[:4096], "is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			ok(t, os.WriteFile(path, test.content, 0o600))
			_, err := sqlite.Open(t.Context(), path, notes(1))
			wantError(t, err, "notes.db", test.want)

			after, err := os.ReadFile(path)
			ok(t, err)
			files, err := os.ReadDir(filepath.Dir(path))
			ok(t, err)
			if !bytes.Equal(after, test.content) || len(files) != 1 {
				t.Errorf("the file changed, or gained neighbours: %v", files)
			}
		})
	}
}

func TestPathsThatAreNotFiles(t *testing.T) {
	for _, path := range []string{"", ":memory:", "a\x00b", t.TempDir()} {
		_, err := sqlite.Open(t.Context(), path, notes(1))
		wantError(t, err, "want the name of a file")
	}
}

func TestCommitsAreDurable(t *testing.T) {
	var journal string
	var synchronous int
	ok(t, open(t, newPath(t), notes(1)).Write(t.Context(), func(tx *sqlite.Tx) error {
		return tx.Read(sqlite.Into(&journal, &synchronous), `SELECT * FROM pragma_journal_mode, pragma_synchronous`)
	}))
	if full := 2; journal != "wal" || synchronous != full {
		t.Errorf("journal_mode = %s and synchronous = %d, want wal and %d", journal, synchronous, full)
	}
}

func TestFullDisk(t *testing.T) {
	const large = `INSERT INTO notes VALUES (hex(zeroblob(100000)))`
	db := open(t, newPath(t), notes(1))
	ok(t, write(t.Context(), db, `PRAGMA max_page_count = 10`))
	wantError(t, write(t.Context(), db, large), "notes.db", "the disk is full")
	wantNumber(t, db, `SELECT count(*) FROM notes`, 1)

	ok(t, write(t.Context(), db, `PRAGMA max_page_count = 1000`))
	ok(t, write(t.Context(), db, large))
	wantNumber(t, db, `SELECT count(*) FROM notes`, 2)
}

func TestPanicReleasesTheLock(t *testing.T) {
	db := open(t, newPath(t), notes(1))
	func() {
		defer func() { _ = recover() }()
		ok(t, db.Write(t.Context(), func(tx *sqlite.Tx) error {
			panic(fmt.Sprint(tx.Exec(`DELETE FROM notes`)))
		}))
	}()
	ok(t, write(t.Context(), db, `INSERT INTO notes VALUES ('second')`))
	wantNumber(t, db, `SELECT count(*) FROM notes`, 2)
}

func TestWaitForLockEndsWithContext(t *testing.T) {
	path := newPath(t)
	holder := open(t, path, notes(1))
	ok(t, holder.Write(t.Context(), func(*sqlite.Tx) error {
		// Opening tables that are up to date needs no write lock.
		for _, waiter := range []*sqlite.DB{holder, open(t, path, notes(1))} {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
			if err := write(ctx, waiter, `DELETE FROM notes`); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("error is %v, want the context's", err)
			}
			cancel()
		}
		return nil
	}))
}

// Two handles meet only at the file's lock, as two processes do.
func TestBusyWriterLetsAnotherIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		busy, other := open(t, path, notes(1)), open(t, path, notes(1))
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		batch := func(*sqlite.Tx) error {
			time.Sleep(10*time.Millisecond + time.Nanosecond) // never ends just as the other asks
			return nil
		}
		done := make(chan error)
		go func() {
			var err error
			for err == nil {
				err = busy.Write(ctx, batch)
			}
			done <- err
		}()
		synctest.Wait()

		start := time.Now()
		err := write(ctx, other, `DELETE FROM notes`)
		if waited := time.Since(start); err != nil || waited == 0 || waited > 110*time.Millisecond {
			t.Errorf("waited %v for the lock, want about 100 ms: %v", waited, err)
		}
		stop()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("the busy writer failed: %v", err)
		}
	})
}

func TestUseAfterClose(t *testing.T) {
	db := open(t, newPath(t), notes(1))
	ok(t, db.Close())
	wantError(t, write(t.Context(), db, `DELETE FROM notes`), "is closed")
	wantError(t, db.Read(t.Context(), sqlite.Into(), `SELECT 1`), "is closed")
}

func TestDeletedOrReplacedFilesAreRefused(t *testing.T) {
	for name, disturb := range map[string]func(path string) error{
		"the folder deleted": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
		"the WAL deleted":    func(path string) error { return os.Remove(path + "-wal") },
		"the file replaced": func(path string) error {
			return errors.Join(os.WriteFile(path+".backup", nil, 0o600), os.Rename(path+".backup", path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			db := open(t, path, notes(1))
			if err := disturb(path); err != nil {
				t.Skipf("skipped: this system protects open files: %v", err)
			}
			wantError(t, write(t.Context(), db, `DELETE FROM notes`), path, "deleted or replaced", "restart")
			wantError(t, db.Read(t.Context(), sqlite.Into(new(int)), `SELECT 1`), path, "deleted or replaced")
		})
	}
}

// SQLite cannot end another process's transaction, so every writer that gives
// up must say why: the first in the queue, and those behind it.
func TestWritersNameALockThatIsKept(t *testing.T) {
	path := newPath(t)
	stopped := open(t, path, notes(1))
	ok(t, stopped.Write(t.Context(), func(*sqlite.Tx) error {
		synctest.Test(t, func(t *testing.T) {
			db, start := open(t, path, notes(1)), time.Now()
			var writers sync.WaitGroup
			for _, patience := range []time.Duration{time.Hour, time.Second, time.Hour} {
				writers.Go(func() {
					ctx, cancel := context.WithTimeout(t.Context(), patience)
					defer cancel()
					wantError(t, write(ctx, db, `DELETE FROM notes`), path, "keeping it locked", "stopped in the middle of a write")
				})
				synctest.Wait()
			}
			if writers.Wait(); time.Since(start) > 11*time.Second {
				t.Errorf("the last writer gave up after %v, want 10 s for all", time.Since(start))
			}
		})
		return nil
	}))
}

func TestWritesThatShareACommitFailAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, refused := open(t, newPath(t), notes(1)), errors.New("refused")
		abandoned, abandon := context.WithCancel(t.Context())
		var writers sync.WaitGroup
		var errs [4]error
		// These gather while the first write has the turn.
		ok(t, db.Write(t.Context(), func(*sqlite.Tx) error {
			for i, ctx := range []context.Context{t.Context(), t.Context(), abandoned, t.Context()} {
				writers.Go(func() {
					errs[i] = db.Write(ctx, func(tx *sqlite.Tx) error {
						if _, err := tx.Exec(`INSERT INTO notes VALUES (?)`, 1<<i); err != nil || i != 1 {
							return err
						}
						return refused
					})
				})
			}
			synctest.Wait()
			abandon()
			synctest.Wait()
			return nil
		}))
		writers.Wait()
		for i, want := range []error{nil, refused, context.Canceled, nil} {
			if !errors.Is(errs[i], want) {
				t.Errorf("write %d: %v, want %v", i, errs[i], want)
			}
		}
		wantNumber(t, db, `SELECT sum(text) FROM notes WHERE text <> 'first'`, 1+8)
	})
}
