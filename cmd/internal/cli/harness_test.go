package cli_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
)

// shell runs commands in process, on one store, at 09:10 UTC. Every source but
// the synthetic one answers 404.
type shell struct {
	*testing.T
	env   []string
	stdin string
	clock *clockwork.FakeClock
}

func newShell(t *testing.T, env ...string) *shell {
	sources := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(sources.Close)
	return &shell{T: t, env: programs.Environ(t, sources.URL, env...), clock: clockwork.NewFakeClockAt(time.Date(2027, 3, 1, 9, 10, 0, 0, time.UTC))}
}

var word = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

// words splits a command line whose words are either bare or wholly quoted.
func words(line string) (args []string) {
	for _, m := range word.FindAllStringSubmatch(line, -1) {
		args = append(args, m[1]+m[2]+m[3])
	}
	return args
}

func (s *shell) run(line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = cli.Run(s.Context(), "", cli.Process{Args: words(line), Environ: s.env, Stdin: strings.NewReader(s.stdin), Stdout: &out, Stderr: &errs, Clock: s.clock})
	return status, out.String(), errs.String()
}

// expect checks a command's exit status and words in its output, which it returns.
func (s *shell) expect(line string, wantStatus int, wants ...string) string {
	s.Helper()
	status, stdout, stderr := s.run(line)
	if status != wantStatus {
		s.Errorf("%s: exit status %d, want %d\n%s%s", line, status, wantStatus, stdout, stderr)
	}
	unwrapped := strings.Join(strings.Fields(stdout+stderr), " ")
	for _, want := range wants {
		if !strings.Contains(unwrapped, want) {
			s.Errorf("%s: the output lacks %q\n%s%s", line, want, stdout, stderr)
		}
	}
	return stdout
}

// value runs a command under --json, and decodes the one value that it prints.
func value[T any](s *shell, line string) (v T) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.expect(line+" --json", 0)), &v); err != nil {
		s.Fatalf("%s: %v", line, err)
	}
	return v
}

// serve starts a command that listens, and returns its URL. It must stop cleanly.
func (s *shell) serve(line string) string {
	s.Helper()
	logs, logWriter := io.Pipe()
	ctx, stop := context.WithCancel(s.Context())
	var running sync.WaitGroup
	s.Cleanup(running.Wait)
	s.Cleanup(stop)
	p := cli.Process{Args: words(line), Environ: s.env, Stdout: io.Discard, Stderr: logWriter, Clock: s.clock}
	running.Go(func() {
		defer logWriter.Close()
		if status := cli.Run(ctx, "", p); status != 0 {
			s.Errorf("%s: exit status %d", line, status)
		}
	})
	for lines := bufio.NewScanner(logs); lines.Scan(); s.Log(lines.Text()) {
		if _, rest, ok := strings.Cut(lines.Text(), "msg=listening url="); ok {
			running.Go(func() { _, _ = io.Copy(io.Discard, logs) })
			return strings.Fields(rest)[0]
		}
	}
	s.Fatalf("%s ended before it listened", line)
	return ""
}

// The synthetic day's gusts are under 30 km/h from 20:00 to 11:00 UTC.
const lift = `--lat 35.7796 --lng -78.6382 --source synthetic --rule 'wind_gust_kmh < 30' --for-hours 3 `
