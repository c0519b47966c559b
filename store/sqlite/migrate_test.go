package sqlite

import (
	"database/sql"
	"database/sql/driver"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	modernc "modernc.org/sqlite"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// contents returns the rows of the tables that have the prefix.
func contents(path, prefix string) (text string) {
	db := must(sql.Open("sqlite", path))
	defer db.Close()
	err := db.QueryRow(strings.ReplaceAll(`SELECT
		(SELECT group_concat(json_array(id, key, state, hex(body), due, settled_at) ORDER BY id) FROM @wakes) ||
		(SELECT group_concat(json_array(id, wake_id, sequence, state, due, blocked, version, hex(history), hex(body)) ORDER BY n)
			FROM @events JOIN @event_bodies ON event = n) ||
		(SELECT group_concat(json_array(key, expires, hex(value)) ORDER BY key) FROM @values)`, "@", prefix)).Scan(&text)
	return must(text, err)
}

// The test runs itself again as the process that is killed.
func TestKillInMidMigration(t *testing.T) {
	const pathSetting, cutSetting = "WEATHERWAKE_TEST_CHILD_FILE", "WEATHERWAKE_TEST_CHILD_CUT"
	if path, cut := os.Getenv(pathSetting), os.Getenv(cutSetting); path != "" {
		modernc.MustRegisterScalarFunction("die", 0, func(*modernc.FunctionContext, []driver.Value) (driver.Value, error) {
			_ = must(os.FindProcess(os.Getpid())).Kill()
			select {}
		})
		// With so small a cache, the unfinished work reaches the disk.
		killed := schema()
		killed.Upgrades[1] = "PRAGMA cache_size = 1;" + strings.Replace(killed.Upgrades[1], cut, "SELECT die();"+cut, 1)
		must(sqlite.Open(t.Context(), path, killed))
		return
	}

	for _, sample := range []string{"v1.db", "v2.db"} {
		ctx, path := t.Context(), filepath.Join(t.TempDir(), "wakes.db")
		must(0, os.WriteFile(path, must(os.ReadFile("../../wake/testdata/"+sample)), 0o600))
		before := contents(path, "weatherwake_")
		for _, cut := range []string{"INSERT INTO weatherwake_store_events", "DROP TABLE weatherwake_counters"} {
			child := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), pathSetting+"="+path, cutSetting+"="+cut)
			if output, err := child.CombinedOutput(); err == nil || must(os.Stat(path+"-wal")).Size() == 0 {
				t.Fatalf("%s: no kill in mid-write before %s: %v\n%s", sample, cut, err, output)
			}
			if contents(path, "weatherwake_") != before {
				t.Errorf("%s: after a kill before %s, the release reads other rows", sample, cut)
			}
		}
		unfiled := must(sqlite.Open(ctx, path, schema())) // and is killed before it files the wakes
		must(0, unfiled.Close())
		if contents(unfiled.OldCopy(), "weatherwake_") != before {
			t.Errorf("%s: the copy at %s has other rows", sample, unfiled.OldCopy())
		}

		db := must(Open(ctx, path))
		must(0, db.Verify(ctx))
		if n := must(db.Count(ctx, store.Query{Search: "confi", Limit: 99})); n != 2 || db.MigratedFrom() != "" {
			t.Errorf("%s: found %d wakes by their labels, want 2, and made the copy %q", sample, n, db.MigratedFrom())
		}
		must(0, db.Close())
		if after := contents(path, "weatherwake_store_"); after != before {
			t.Errorf("%s: the rows were\n%s\nand are now\n%s", sample, before, after)
		}
	}
}
