package sqlite

import (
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

func openVersion(tb testing.TB, path string, steps ...string) *sqlite.DB {
	tb.Helper()
	return must(sqlite.Open(tb.Context(), path, sqlite.Schema{Component: schema().Component, Steps: steps}))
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
		openVersion(t, path, version1, "PRAGMA cache_size = 1;"+strings.Replace(version2, cut, "SELECT die();"+cut, 1))
		return
	}

	ctx, path := t.Context(), filepath.Join(t.TempDir(), "wakes.db")
	must(0, os.WriteFile(path, must(os.ReadFile("../../wake/testdata/v1.db")), 0o600))
	contents := func(db *sqlite.DB) (text string) {
		defer db.Close()
		err := db.Read(ctx, sqlite.Into(&text), `SELECT
			(SELECT group_concat(json_array(id, key, state, hex(body), due, settled_at, version, held) ORDER BY id) FROM weatherwake_wakes) ||
			(SELECT group_concat(json_array(id, wake_id, sequence, state, due, blocked, version, hex(history), hex(body)) ORDER BY id)
				FROM weatherwake_events JOIN weatherwake_event_bodies ON event = n)`)
		return must(text, err)
	}
	before := contents(openVersion(t, path, version1))

	for _, cut := range []string{"CREATE TABLE weatherwake_tags", "CREATE INDEX weatherwake_events_due"} {
		child := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), pathSetting+"="+path, cutSetting+"="+cut)
		if output, err := child.CombinedOutput(); err == nil || must(os.Stat(path+"-wal")).Size() == 0 {
			t.Fatalf("no kill in mid-write before %s: %v\n%s", cut, err, output)
		}
		if contents(openVersion(t, path, version1)) != before {
			t.Errorf("after a kill before %s, the release reads other rows", cut)
		}
	}
	db := must(Open(ctx, path))
	must(0, db.Verify(ctx))
	if n := must(db.Count(ctx, store.Query{Unindexed: true, Limit: 99})); n != 9 {
		t.Errorf("%d wakes are marked unindexed, want all 9", n)
	}
	if after := contents(db.file); after != before {
		t.Errorf("the rows were\n%s\nand are now\n%s", before, after)
	}
}

// Run it with -benchtime 1x.
func BenchmarkMigrateAMillion(b *testing.B) {
	for range b.N {
		b.StopTimer()
		path := filepath.Join(b.TempDir(), "wakes.db")
		openVersion(b, path, version1+`
			WITH RECURSIVE numbers(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM numbers LIMIT 1000000)
			INSERT INTO weatherwake_wakes (id, key, state, due, body)
				SELECT format('wk_%024d', i), i, 'pending', abs(random() % 21600000000), zeroblob(250) FROM numbers;
			INSERT INTO weatherwake_events (wake_id, sequence, id, state) SELECT id, 1, id, 'delivered' FROM weatherwake_wakes WHERE n % 10 = 0`).Close()
		b.StartTimer()
		must(Open(b.Context(), path)).Close()
	}
}
