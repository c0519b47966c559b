//go:build integration

// Package install_test gets the module and its programs as a stranger would.
package install_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/internal/version"
)

const tag = "v0.99.0"

// stranger is someone outside the checkout, with an environment of their own.
type stranger struct {
	*testing.T
	env []string
}

func (s stranger) run(dir, program string, args ...string) string {
	s.Helper()
	cmd := programs.Command(s, s.env, program, args...)
	cmd.Dir = dir
	return strings.TrimSpace(string(programs.Output(s, cmd)))
}

func (s stranger) read(path ...string) []byte {
	s.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		s.Fatal(err)
	}
	return data
}

// publish commits and tags the checkout's files, as they stand, in a repository
// of their own. Git is then made to find it at the module's address, and to
// refuse the network.
func publish(t *testing.T) stranger {
	testenv.Program(t, "git")
	sources := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a source was asked for %s", r.URL)
	}))
	t.Cleanup(sources.Close)
	repo, root := t.TempDir(), testenv.Root(t)
	s := stranger{t, programs.Environ(t, sources.URL,
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repo+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+version.Module,
		"GOPRIVATE="+version.Module, "GONOPROXY="+version.Module, "GOPROXY=off", "GOSUMDB=off", "GOWORK=off", "CGO_ENABLED=0",
	)}
	s.run(repo, "git", "init", "--bare", "--initial-branch=main")
	s.run(root, "git", "--git-dir", repo, "--work-tree", root, "add", "--all")
	s.run(root, "git", "--git-dir", repo, "--work-tree", root, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Publish")
	s.run(repo, "git", "tag", tag)
	return s
}

// try runs the programs in bin, each from an empty folder.
func (s stranger) try(bin string) {
	s.Helper()
	for _, name := range []string{"weatherwake", "weatherwake-mcp", "weatherwake-worker", "weatherwake-receiver"} {
		if got, want := s.run(s.TempDir(), filepath.Join(bin, name), "--version"), name+" version "+tag; got != want {
			s.Errorf("--version prints %q, want %q", got, want)
		}
	}
	if out := s.run(s.TempDir(), filepath.Join(bin, "weatherwake"), "demo"); !strings.Contains(out, "wake.met") {
		s.Errorf("the demo shows no wake.met:\n%s", out)
	}
}

func TestFetchingTheModule(t *testing.T) {
	s, app, bin := publish(t), t.TempDir(), t.TempDir()
	// The developer's module cache stands in for the proxy, and never gets the
	// made-up version. With -trimpath, the build cache still applies.
	cache := s.run(app, "go", "env", "GOMODCACHE")
	s.env = append(s.env, "GOPROXY=file://"+cache+"/cache/download", "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw -trimpath", "GOBIN="+bin)

	if err := os.WriteFile(filepath.Join(app, "main.go"), s.read(testenv.Root(t), "examples/embed/main.go"), 0o644); err != nil {
		t.Fatal(err)
	}
	s.run(app, "go", "mod", "init", "example.com/app")
	s.run(app, "go", "get", version.Module+"@"+tag)
	s.run(app, "go", "get", ".")
	if out := s.run(app, "go", "run", "."); !strings.Contains(out, `wake.met: plan {"job":42}`) {
		t.Errorf("the example printed:\n%s", out)
	}

	// This also fails if go.mod has a replace.
	s.run(t.TempDir(), "go", "install", version.Module+"/cmd/...@latest")
	s.try(bin)
}
