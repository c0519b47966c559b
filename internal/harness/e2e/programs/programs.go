// Package programs builds and runs the project's programs for tests.
package programs

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

// Build builds the named folders of cmd, and returns the folder they are in.
func Build(tb testing.TB, names ...string) string {
	tb.Helper()
	dir := tb.TempDir()
	build := exec.CommandContext(tb.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", dir+string(filepath.Separator))
	for _, name := range names {
		build.Args = append(build.Args, "./cmd/"+name)
	}
	build.Dir = testenv.Root(tb)
	if out, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("go build: %v\n%s", err, out)
	}
	return dir
}

// Environ returns an environment with none of the developer's own settings, an
// empty data folder, and every source and observer at sourceURL. Observations
// are off, so that the sources see no other requests. Later entries win.
func Environ(tb testing.TB, sourceURL string, more ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "WEATHERWAKE_") || strings.Contains(entry, "_API_KEY=")
	})
	env = append(env, "WEATHERWAKE_DATA_DIR="+tb.TempDir(), "WEATHERWAKE_OBSERVATIONS=off")
	for _, source := range []string{"NWS", "GOOGLE", "OPEN_METEO", "MET_NORWAY", "METAR", "IEM"} {
		env = append(env, "WEATHERWAKE_"+source+"_URL="+sourceURL)
	}
	return append(env, more...)
}

// Command returns a command that runs in an empty folder and ends with the test.
func Command(tb testing.TB, env []string, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(tb.Context(), path, args...)
	cmd.Env, cmd.Dir = env, tb.TempDir()
	return cmd
}

// Output runs a command to its end, which must be a success, and returns what it printed.
func Output(tb testing.TB, cmd *exec.Cmd) []byte {
	tb.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s: %v\n%s%s", cmd, err, out, stderr.String())
	}
	return out
}

// Server is one of our programs, listening.
type Server struct {
	URL    string
	Stdout *bufio.Reader

	// Kill ends the process at once and waits for it. The test's end does the same.
	Kill func()
}

var listening = regexp.MustCompile(`msg=listening url=(\S+)`)

// Serve starts a command, and returns once it has logged that it is listening.
func Serve(tb testing.TB, cmd *exec.Cmd) *Server {
	tb.Helper()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		tb.Fatal(err)
	}
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	var logging sync.WaitGroup
	s := &Server{Stdout: bufio.NewReader(stdout), Kill: sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // it may have ended already
		logging.Wait()
		_ = cmd.Wait() // it was killed
	})}
	tb.Cleanup(s.Kill)
	for lines := bufio.NewReader(stderr); ; {
		line, err := lines.ReadString('\n')
		if m := listening.FindStringSubmatch(line); m != nil {
			s.URL = m[1]
			logging.Go(func() { _, _ = io.Copy(tb.Output(), lines) })
			return s
		}
		tb.Log(line)
		if err != nil {
			tb.Fatalf("%s ended before it listened", cmd)
		}
	}
}
