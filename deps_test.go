package weatherwake_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/internal/version"
)

// links returns, for each of the module's packages, all that it links from
// outside the standard library. The module's own paths are given from its root.
func links(t *testing.T) map[string][]string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	graph := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		paths := slices.DeleteFunc(strings.Fields(line), func(p string) bool {
			host, _, _ := strings.Cut(p, "/")
			return !strings.Contains(host, ".")
		})
		for i := range paths {
			paths[i] = strings.Replace(paths[i], version.Module, ".", 1)
		}
		graph[paths[0]] = paths[1:]
	}
	return graph
}

func TestUsersLinkOnlyWhatTheyImport(t *testing.T) {
	graph := links(t)
	const sqlite, postgres, mcp = "modernc.org/sqlite", "github.com/jackc/pgx/v5", "github.com/mark3labs/mcp-go/mcp"

	for _, pkg := range []string{"./rule", "./cadence", "./webhook", "./examples/receiver"} {
		deps, ok := graph[pkg]
		if i := slices.IndexFunc(deps, func(dep string) bool { return !strings.HasPrefix(dep, "./") }); !ok || i >= 0 {
			t.Errorf("%s must exist and link nothing third-party; it links %v", pkg, deps)
		}
	}

	for _, dep := range []string{sqlite, postgres, mcp, "./forecast/nws", "./forecast/google", "./forecast/openmeteo", "./forecast/metnorway"} {
		if !slices.Contains(graph["./cmd/weatherwake"], dep) {
			t.Errorf("nothing is known of %s, so it cannot be ruled out", dep)
		}
		if slices.Contains(graph["./wake"], dep) {
			t.Errorf("wake links %s", dep)
		}
	}

	const workbooks = "github.com/xuri/excelize/v2"
	for pkg, want := range map[string]bool{"./wake/wakecsv": true, "./wake": false, "./wake/wakehttp": false, "./forecast/readings": false} {
		if got := slices.Contains(graph[pkg], workbooks); got != want {
			t.Errorf("whether %s links %s is %v", pkg, workbooks, got)
		}
	}

	for pkg, deps := range graph {
		if strings.HasPrefix(pkg, "./cmd/") || strings.HasPrefix(pkg, "./examples/") {
			continue
		}
		for driver, name := range map[string]string{sqlite: "sqlite", postgres: "postgres"} {
			if slices.Contains(deps, driver) && !strings.HasPrefix(path.Base(pkg), name) {
				t.Errorf("%s links %s", pkg, driver)
			}
		}
		if slices.ContainsFunc(deps, func(dep string) bool { return strings.Contains(dep, "prometheus") }) {
			t.Errorf("%s links Prometheus", pkg)
		}
	}
}

// libraryFiles returns the Go files that an importer may link.
func libraryFiles(t *testing.T) (files []string) {
	t.Helper()
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "cmd", "examples", "harness", "rig", "testdata"}, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go"):
			files = append(files, file)
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

// A host has settings of its own, and ours would mean nothing to its users.
func TestTheLibraryNamesNoSetting(t *testing.T) {
	for _, file := range libraryFiles(t) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		setsAChildsVariables := filepath.ToSlash(file) == "webhook/resume/command.go"
		if strings.Contains(string(source), "WEATHERWAKE_") && !setsAChildsVariables {
			t.Errorf("%s names a setting of the programs", file)
		}
	}
}
