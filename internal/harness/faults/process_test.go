//go:build integration && unix

package faults_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/store/postgres"
	queuepostgres "github.com/weatherwake/weatherwake/webhook/resume/postgres"
	queuesqlite "github.com/weatherwake/weatherwake/webhook/resume/sqlite"
)

// fleet is a world in real time, whose workers and receiver are processes.
type fleet struct {
	*world
	program, dir string
	database     *cluster // nil on SQLite
	receiver     *service

	// meddle sees each request of a worker first, and may hold it up.
	meddle func(to string, req *http.Request)
}

func onFleets(t *testing.T, test func(*testing.T, *fleet)) {
	t.Parallel()
	program := filepath.Join(programs.Build(t, "weatherwake"), "weatherwake")
	// Subtests that mostly wait all run at once, whatever -parallel allows.
	var both sync.WaitGroup
	for _, kind := range []string{"sqlite", "postgres"} {
		both.Go(func() { t.Run(kind, func(t *testing.T) { test(t, newFleet(t, program, kind)) }) })
	}
	both.Wait()
}

func newFleet(t *testing.T, program, kind string) *fleet {
	ctx := t.Context()
	f := &fleet{world: newWorld(t, nil, clockwork.NewRealClock()), program: program, dir: t.TempDir(), meddle: func(string, *http.Request) {}}
	if kind == "postgres" {
		f.database = startCluster(t)
		pool := must(pgxpool.New(ctx, f.database.url))
		t.Cleanup(pool.Close)
		f.store = must(postgres.Open(ctx, postgres.Config{Pool: pool}))
		f.queue = must(queuepostgres.Open(ctx, queuepostgres.Config{Pool: pool}))
	} else {
		queue := must(queuesqlite.Open(ctx, filepath.Join(f.dir, "receiver.db")))
		t.Cleanup(func() { _ = queue.Close() })
		f.store, f.queue = openSQLite(t, filepath.Join(f.dir, "weatherwake.db")), queue
	}
	f.receiver = f.supervise(func() *exec.Cmd { return f.command("", "receiver", "--addr", "127.0.0.1:0") })
	return f
}

// command runs the program with every source and the target at one server.
func (f *fleet) command(server string, args ...string) *exec.Cmd {
	cmd := exec.Command(f.program, args...)
	cmd.Dir, cmd.Env = f.dir, []string{
		"WEATHERWAKE_DATA_DIR=" + f.dir, "WEATHERWAKE_WEBHOOK_SECRET=" + signingSecret, "WEATHERWAKE_LOG_LEVEL=debug",
		"WEATHERWAKE_OBSERVATIONS=off",
		"WEATHERWAKE_SOURCES=open-meteo", "OPEN_METEO_API_KEY=" + sourceKey, "WEATHERWAKE_MAX_CALLS_PER_DAY=" + strconv.Itoa(f.checksPerDay),
	}
	if server != "" {
		cmd.Env = append(cmd.Env, "WEATHERWAKE_WEBHOOK_URL="+server+targetPath)
		for _, source := range []string{"NWS", "GOOGLE", "OPEN_METEO", "MET_NORWAY"} {
			cmd.Env = append(cmd.Env, "WEATHERWAKE_"+source+"_URL="+server)
		}
	}
	if f.database != nil {
		cmd.Env = append(cmd.Env, "WEATHERWAKE_DATABASE_URL="+f.database.url)
	}
	return cmd
}

// serve starts a server that is the weather service and the way to the
// receiver. open counts its requests under way.
func (f *fleet) serve() (address string, open *atomic.Int64) {
	open = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		open.Add(1)
		defer open.Add(-1)
		if req.Method == http.MethodGet {
			f.requested(time.Now(), latitude(req), false)
			f.meddle("source", req)
			weatherService(f.wind, time.Now())(w, req)
			return
		}
		f.overhear(req)
		f.meddle("target", req)
		if p := f.receiver.await(req.Context()); p != nil {
			proxy := httputil.NewSingleHostReverseProxy(p.address)
			proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
			proxy.ServeHTTP(w, req)
		}
	}))
	f.t.Cleanup(server.Close)
	return server.URL, open
}

// process is one run of a program that has said that it is up.
type process struct {
	*os.Process
	address *url.URL    // if it listens
	doomed  atomic.Bool // the test is ending it
	gone    chan struct{}
	exit    error // set once it is gone
}

// service keeps a program running, as a service manager would.
type service struct{ current atomic.Pointer[process] }

var upLine = regexp.MustCompile(`worker started|listening.*(http://127\.0\.0\.1:\d+)`)

func (f *fleet) supervise(command func() *exec.Cmd) *service {
	s, ctx := new(service), f.t.Context()
	var running sync.WaitGroup
	f.t.Cleanup(running.Wait)
	running.Go(func() {
		for ctx.Err() == nil {
			cmd, p := command(), &process{gone: make(chan struct{})}
			log := must(cmd.StderrPipe())
			if err := cmd.Start(); err != nil {
				f.t.Error(err)
				return
			}
			spare := context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
			last := f.follow(log, func(address string) {
				p.Process, p.address = cmd.Process, must(url.Parse(address))
				s.current.Store(p)
			})
			p.exit = cmd.Wait()
			spare()
			close(p.gone)
			if p.Process == nil { // it could not start, as when the database is down
				f.t.Logf("%s did not start: %.200s", cmd.Args[1], last)
				time.Sleep(500 * time.Millisecond)
			} else if !p.doomed.Load() && ctx.Err() == nil {
				f.t.Errorf("%s ended by itself (%v): %s", cmd.Args[1], p.exit, last)
			}
		}
	})
	return s
}

// follow shows the witness a log, and returns its last line.
func (f *fleet) follow(log io.Reader, up func(address string)) (last string) {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		last = lines.Text()
		f.see("a log", lines.Bytes())
		if m := upLine.FindStringSubmatch(last); m != nil {
			up(m[1])
		}
	}
	return last
}

// await returns the process once one is up, or nil if ctx ends first.
func (s *service) await(ctx context.Context) *process {
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if p := s.current.Load(); p != nil && !p.doomed.Load() {
			return p
		}
	}
	return nil
}

// end sends a service's process a signal, and waits until it is gone.
func (f *fleet) end(s *service, signal os.Signal) *process {
	ctx, cancel := context.WithTimeout(f.t.Context(), time.Minute)
	defer cancel()
	p := s.await(ctx)
	if p == nil {
		f.t.Fatal("the program did not come up")
	}
	p.doomed.Store(true)
	_ = p.Signal(signal) // one that is gone already has been reported
	select {
	case <-p.gone:
	case <-ctx.Done():
		f.t.Fatalf("the program outlived %v by a minute", signal)
	}
	return p
}

// within polls until done, and reports whether that was in time.
func within(limit time.Duration, done func() bool) bool {
	for end := time.Now().Add(limit); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(end) {
			return false
		}
	}
	return true
}
