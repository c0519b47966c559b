// Package testenv finds what some tests need from outside the module.
//
// When a thing is missing the test is skipped, so that a plain clone passes.
// Under CI=true it fails instead, so that CI cannot pass by skipping.
package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips the test for want of what, or fails it under CI=true.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("CI needs %s", what)
	}
	tb.Skipf("skipped: needs %s", what)
}

// Root returns the folder at the top of the checkout.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".golangci.yml")); err == nil {
			return dir
		}
	}
	tb.Fatal("the test is not running inside a checkout")
	return ""
}

// RecordedPath returns the path of a file or folder of recorded replies, such
// as "nws/points.json". The recordings are not ours to ship, so they live
// outside the checkout; WEATHERWAKE_TEST_RECORDED names their folder. A CI
// that has none sets it to "none".
func RecordedPath(tb testing.TB, name string) string {
	tb.Helper()
	dir := cmp.Or(os.Getenv("WEATHERWAKE_TEST_RECORDED"), filepath.Join(Root(tb), "..", "shared", "recorded"))
	if dir == "none" {
		tb.Skip("skipped: needs the recorded replies")
	}
	if _, err := os.Stat(dir); err != nil {
		Missing(tb, "the recorded replies (set WEATHERWAKE_TEST_RECORDED)")
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// Recorded returns the content of the file at [RecordedPath].
func Recorded(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(RecordedPath(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Program returns the path of a program on PATH.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name+" on PATH")
	}
	return path
}

// NodeProject returns the path of a folder, named from the top of the
// checkout, once Node and the folder's packages are installed.
func NodeProject(tb testing.TB, name string) string {
	tb.Helper()
	Program(tb, "node")
	dir := filepath.Join(Root(tb), filepath.FromSlash(name))
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		Missing(tb, "`npm ci` to be run in "+name)
	}
	return dir
}

// PostgresURL returns the address of a server on which tests may create
// schemas and databases.
func PostgresURL(tb testing.TB) string {
	tb.Helper()
	url := os.Getenv("WEATHERWAKE_TEST_DATABASE_URL")
	if url == "" {
		Missing(tb, "PostgreSQL (set WEATHERWAKE_TEST_DATABASE_URL)")
	}
	return url
}

// Live skips the test unless WEATHERWAKE_LIVE=1 lets it call real services.
func Live(tb testing.TB) {
	tb.Helper()
	if os.Getenv("WEATHERWAKE_LIVE") != "1" {
		tb.Skip("skipped: calls a real service (set WEATHERWAKE_LIVE=1)")
	}
}
