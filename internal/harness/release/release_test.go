package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestTargetsAsPeopleTypeThem(t *testing.T) {
	got, err := parseTargets("Linux/AMD64, windows/arm64")
	if want := []target{{"linux", "amd64"}, {"windows", "arm64"}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := parseTargets("macos/arm64"); err == nil || !strings.Contains(err.Error(), "darwin/arm64") {
		t.Errorf("got %v, want an error that lists the targets", err)
	}
}

func TestZipHoldsOneFolder(t *testing.T) {
	source := filepath.Join(t.TempDir(), "source")
	if err := os.WriteFile(source, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	data, err := zipped("top", []file{{"./LICENSE", source, 0o644}})
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(archive, "top/LICENSE"); err != nil || string(got) != "text" {
		t.Errorf("top/LICENSE holds %q, %v", got, err)
	}
}

func TestEachLicenceIsPackedOnce(t *testing.T) {
	t.Chdir("../../..")
	files, err := target{runtime.GOOS, runtime.GOARCH}.licences(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	count := map[string]int{}
	for _, f := range files {
		if count[f.name]++; count[f.name] > 1 {
			t.Errorf("%s comes again, from %s", f.name, f.source)
		}
	}
	if count["./LICENSE"] == 0 || count["licences/modernc.org/sqlite/LICENSE"] == 0 {
		t.Errorf("ours or SQLite's is missing from %v", count)
	}
}
