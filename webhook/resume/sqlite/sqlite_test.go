package sqlite_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	plumbing "github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/internal/durabletest"
	"github.com/weatherwake/weatherwake/webhook/resume/queuetest"
	"github.com/weatherwake/weatherwake/webhook/resume/sqlite"
)

func open(tb testing.TB, dir string) *sqlite.Queue {
	tb.Helper()
	q, err := sqlite.Open(tb.Context(), filepath.Join(dir, "v1.db"))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { q.Close() })
	return q
}

func TestQueue(t *testing.T) {
	queuetest.Run(t, func(t *testing.T) resume.Queue { return open(t, t.TempDir()) })
}

func TestOpensVersion1(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	durabletest.CheckVersion1(t, open(t, dir))
}

func BenchmarkAccept(b *testing.B) {
	db, err := plumbing.Open(b.Context(), filepath.Join(b.TempDir(), "rows.db"),
		plumbing.Schema{Component: "rows", Create: `CREATE TABLE rows (id TEXT, body BLOB)`})
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	durabletest.Benchmark(b, open(b, b.TempDir()), func(ctx context.Context, id string, body []byte) error {
		return db.Write(ctx, func(tx *plumbing.Tx) error {
			_, err := tx.Exec(`INSERT INTO rows VALUES (?, ?)`, id, body)
			return err
		})
	})
}
