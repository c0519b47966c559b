package faults_test

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"
	"go.uber.org/goleak"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook/resume"
	queuememory "github.com/weatherwake/weatherwake/webhook/resume/memory"
)

// Every secret holds the canary, so one search finds any of them.
const (
	canary        = "CanaryQz"
	sourceKey     = canary + "-source-key"
	targetPath    = "/hook/" + canary + "?token=" + canary
	signingSecret = "whsec_" + canary + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
)

const (
	day      = 24 * time.Hour
	tick     = time.Second     // how often Run looks for due work
	takeover = 2 * time.Minute // within which a dead worker's claims are free again
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// morning is where the clocks start, unless a test has a reason.
var morning = time.Date(2031, 5, 6, 6, 10, 0, 0, time.UTC)

// world is a store, a weather service and a receiver, with a witness of all
// that passes between them and the engines.
type world struct {
	witness
	t     *testing.T
	clock clockwork.Clock
	store store.Store
	queue resume.Queue

	// These shape the hosts that are made afterwards.
	checksPerDay, lookupsPerDay, maxLive int
	limits                               map[string]forecast.Limits
	callsPerOwner                        map[string]int
	sources                              []string
	wrapNotifier                         func(wake.Notifier) wake.Notifier
	namedTargets                         func(hazard) map[string]wake.Notifier

	// These may be changed while no engine is at work.
	wind           windFunc
	source, target mishap
}

func newWorld(t *testing.T, db store.Store, clock clockwork.Clock) *world {
	return &world{
		witness: newWitness(), t: t, clock: clock, store: db, queue: queuememory.New(),
		checksPerDay: 200, lookupsPerDay: 20, sources: []string{"main"}, wind: steady(10),
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func openSQLite(t *testing.T, path string) *sqlite.Store {
	db := must(sqlite.Open(t.Context(), path))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// onStores runs a test on each SQL store, and then checks the promises.
func onStores(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		on(t, openSQLite(t, filepath.Join(t.TempDir(), "wakes.db")), test)
	})
	t.Run("postgres", func(t *testing.T) {
		pool, schema := postgrestest.New(t)
		on(t, must(postgres.Open(t.Context(), postgres.Config{Pool: pool, Schema: schema})), test)
	})
}

func on(t *testing.T, db store.Store, test func(*testing.T, *world)) {
	w := newWorld(t, db, clockwork.NewFakeClockAt(morning))
	test(t, w)
	w.conclude()
}

// inBubble is for faults in which the store plays no part. The clock moves by
// itself whenever every goroutine waits, and none may be left at the end.
func inBubble(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(morning))
		w := newWorld(t, memory.New(), clockwork.NewRealClock())
		test(t, w)
		w.conclude()
	})
}

func (w *world) pass(d time.Duration) {
	if fake, ok := w.clock.(*clockwork.FakeClock); ok {
		fake.Advance(d)
	} else {
		time.Sleep(d)
	}
}

func site(n int) forecast.Site { return forecast.Site{Lat: float64(n) / 100, Lng: 10} }

// likely holds in the default weather, and hopeless in none.
func likely(n int) wake.Spec {
	return wake.Spec{Site: site(n), Rules: []string{"wind_speed_kmh < 30"}}
}

func hopeless(n int, within time.Duration) wake.Spec {
	return wake.Spec{Site: site(n), Rules: []string{"wind_speed_kmh < 5"}, WithinHours: within.Hours()}
}
