package testenv

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Releases lists the commit of each release.
func Releases() []string { return []string{"b11a7c3", "f9190ee"} }

// Released returns the README, docs and examples of a release, from git's history.
func Released(tb testing.TB, commit string) fs.FS {
	tb.Helper()
	git := exec.CommandContext(tb.Context(), "git", "archive", "--format=zip", "-0", commit, "README.md", "docs", "examples")
	git.Dir = Root(tb)
	data, err := git.Output()
	if err != nil {
		Missing(tb, "a git clone with the whole history")
	}
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		tb.Fatal(err)
	}
	return files
}

// Checkout returns the files of the checkout.
func Checkout(tb testing.TB) fs.FS { return os.DirFS(Root(tb)) }

// Read returns the text of each file that matches a pattern, by its path.
func Read(tb testing.TB, files fs.FS, patterns ...string) map[string]string {
	tb.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := fs.Glob(files, pattern)
		for _, path := range paths {
			data, err := fs.ReadFile(files, path)
			if err != nil {
				tb.Fatal(err)
			}
			texts[path] = string(data)
		}
	}
	return texts
}

// Manual returns the text of each page that users read, by its path.
func Manual(tb testing.TB, files fs.FS) map[string]string {
	tb.Helper()
	return Read(tb, files, "README.md", "docs/*.md", "examples/*/README.md")
}

// Breaks returns the names that the changelog's upgrade steps give as code.
func Breaks(tb testing.TB) map[string]bool {
	tb.Helper()
	names := map[string]bool{}
	for section := range strings.SplitSeq(Read(tb, Checkout(tb), "CHANGELOG.md")["CHANGELOG.md"], "\n### ") {
		if !strings.HasPrefix(section, "Upgrade steps") {
			continue
		}
		for _, code := range regexp.MustCompile("`[^`]+`").FindAllString(section, -1) {
			for _, name := range regexp.MustCompile(`[\w-]+`).FindAllString(code, -1) {
				names[name] = true
			}
		}
	}
	return names
}
