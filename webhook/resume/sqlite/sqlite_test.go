package sqlite_test

import (
	"os"
	"path/filepath"
	"testing"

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
