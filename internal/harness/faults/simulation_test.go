package faults_test

import (
	"context"
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

var (
	seeds     = flag.Uint64("seeds", 40, "how many seeds TestSimulation runs")
	firstSeed = flag.Uint64("seed", 1, "the first of them")
)

const (
	// All hosts act on the same beat, so that they get in each other's way.
	beat     = 15 * time.Minute
	simWakes = 8
	simSites = 3

	// After those wakes come two hazards, which are neither updated nor cancelled.
	simHazards = 2
)

// simulation is one run: three workers and two clients, on one store, through
// five hours that include a UTC midnight. One run in four lasts seven hours, with
// every source down from the first half hour on. All chance comes from the seed, but
// for the order of goroutines that wake at the same instant.
type simulation struct {
	*world
	seed   uint64
	start  time.Time
	beats  int
	outage time.Time // when the sources go down; zero if they do not
	rate   float64   // the share of calls that go wrong
	faults atomic.Int64
	over   atomic.Bool

	revisions []revision
}

func TestSimulation(t *testing.T) {
	var faults, events, sends, updates int
	types := map[webhook.EventType]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds && !t.Failed(); seed++ {
		s := simulate(t, seed, func(*world) {})
		for _, b := range s.breaches {
			t.Errorf("seed %d: %s", seed, b)
		}
		if t.Failed() {
			t.Logf("to run it again: go test ./internal/harness/faults -run TestSimulation$ -seed %d -seeds 1 -count 20", seed)
		}
		faults, events, sends = faults+int(s.faults.Load()), events+len(s.bodies), sends+len(s.sends)
		updates += len(s.revisions)
		for _, body := range s.bodies {
			types[must(webhook.Message{Body: body}.Event()).Type]++
		}
	}
	t.Logf("%d seeds: %d faults, %d updates, %d events sent %d times: %v", *seeds, faults, updates, events, sends, types)
}

func simulate(t *testing.T, seed uint64, plant func(*world)) *simulation {
	cryptotest.SetGlobalRandom(t, seed)             // ids come from it, and the jitter of retries from them
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that goroutines take their turns alike in each run
	s := &simulation{seed: seed}
	defer blame(t, seed)
	synctest.Test(t, func(t *testing.T) {
		defer blame(t, seed)
		dice := s.dice("world")
		s.start = morning.Truncate(day).Add(day - time.Duration(1+dice.IntN(12))*beat)
		time.Sleep(time.Until(s.start))
		s.world = newWorld(t, memory.New(), clockwork.NewRealClock())
		s.rate = []float64{0.01, 0.03, 0.1}[dice.IntN(3)]
		s.checksPerDay, s.lookupsPerDay = []int{4, 12, 200}[dice.IntN(3)], 1
		s.sources, s.wind, s.source, s.target = []string{"main", "spare"}, s.fickleWind, s.badReplies, s.badReplies
		if s.beats = 20; dice.IntN(4) == 0 {
			s.beats, s.outage, s.source = 28, s.start.Add(2*beat), s.goingDown
		}
		s.queue = riskyQueue{s.queue, s}
		plant(s.world)

		var hosts sync.WaitGroup
		for i := range 3 {
			hosts.Go(func() { s.live("worker"+strconv.Itoa(i), func(ctx context.Context, h host, _ int) { _ = h.tick(ctx) }) })
		}
		for i := range 2 {
			hosts.Go(func() { s.live("client"+strconv.Itoa(i), s.client(i)) })
		}
		hosts.Wait()
		s.over.Store(true)
		if !s.outage.IsZero() { // bad luck may have kept every worker from a site so far
			s.host().tickFor(2*beat, 2*beat)
		}
		s.mend()
		s.audit()
		s.auditExpiries()
		s.auditHazards()
		s.auditUpdates()
	})
	return s
}

// blame names the seed of a run that panics or deadlocks.
func blame(t *testing.T, seed uint64) {
	if r := recover(); r != nil {
		t.Errorf("seed %d: %v", seed, r)
	}
}

// dice depend on the seed and on what they are thrown for, and not on the order
// in which goroutines happen to run.
func (s *simulation) dice(about string, numbers ...int64) *rand.Rand {
	h := fnv.New64a()
	key := []byte(about)
	for _, n := range numbers {
		key = strconv.AppendInt(append(key, ' '), n, 36)
	}
	h.Write(key)
	return rand.New(rand.NewPCG(s.seed, h.Sum64()))
}

func (s *simulation) diceNow(about string) *rand.Rand { return s.dice(about, time.Now().UnixNano()) }

// fickleWind changes its mind every hour, so that windows come and go. It does not
// at the steady site, where windows are rarer.
func (s *simulation) fickleWind(lat string, hour, now time.Time) int {
	if lat == strconv.Itoa(steadySite) {
		return 20 + s.dice(lat, hour.Unix()).IntN(40)
	}
	return 10 + s.dice(lat, hour.Unix(), now.Unix()/3600).IntN(40)
}

// live has a host act on each beat. After a crash, a new one takes its place,
// with nothing in memory and a clock that is wrong in a new way.
func (s *simulation) live(name string, act func(ctx context.Context, h host, beat int)) {
	for n := 0; n < s.beats; {
		ctx, crash := context.WithCancel(context.Background())
		skews := []time.Duration{0, 0, time.Second, -time.Second, time.Minute, -time.Minute, 20 * time.Minute, -20 * time.Minute}
		h := s.hostWith(skewed{s.clock, skews[s.diceNow(name).IntN(len(skews))]}, s.luck(ctx, name, crash))
		for ; n < s.beats && ctx.Err() == nil; n++ {
			time.Sleep(time.Until(s.start.Add(time.Duration(n) * beat)))
			act(ctx, h, n)
		}
		crash()
	}
}

// luck delays every call a little, and now and then does worse.
func (s *simulation) luck(alive context.Context, name string, crash func()) hazard {
	return func(ctx context.Context, c call, do func(context.Context) error) error {
		dice := s.diceNow(name + c.op + c.subject)
		time.Sleep(time.Duration(dice.Int64N(int64(20 * time.Millisecond))))
		if alive.Err() != nil {
			return errInjected
		}
		if dice.Float64() >= s.rate {
			return do(ctx)
		}
		s.faults.Add(1)
		stall := time.Duration(dice.Int64N(int64(2 * beat)))
		switch dice.IntN(8) {
		case 0, 1: // fails
		case 2, 3: // takes effect, and the reply is lost
			_ = do(ctx)
		case 4:
			crash()
		case 5:
			_ = do(ctx)
			crash()
		case 6: // is held up on its way, past any lease or timeout, and still lands
			time.Sleep(stall)
			return do(context.WithoutCancel(ctx))
		case 7: // the reply is held up
			defer time.Sleep(stall)
			return do(ctx)
		}
		return errInjected
	}
}

func (s *simulation) badReplies(req *http.Request, healthy wire) (*http.Response, error) {
	dice := s.diceNow(req.URL.Path + latitude(req) + req.Header.Get("Webhook-Id"))
	if dice.Float64() >= 2*s.rate {
		return healthy(req)
	}
	s.faults.Add(1)
	mishaps := []mishap{
		hanging, answering(http.StatusServiceUnavailable, ""), answering(http.StatusTooManyRequests, "", "Retry-After", "900"),
		answering(http.StatusUnauthorized, fmt.Sprintf(`{"reason":"bad key %s"}`, req.Header.Get("X-Api-Key"))),
		answering(http.StatusFound, "", "Location", "/elsewhere"),
	}
	if req.Method == http.MethodGet {
		mishaps = append(mishaps, answering(http.StatusOK, "<html>"), answering(http.StatusOK, `{"hourly":{"time":[19`))
	}
	return mishaps[dice.IntN(len(mishaps))](req, healthy)
}

func (s *simulation) goingDown(req *http.Request, healthy wire) (*http.Response, error) {
	if time.Now().Before(s.outage) {
		return s.badReplies(req, healthy)
	}
	return unreachable(req, healthy)
}

// client registers the same wakes as the other client, trying again until each
// is acknowledged, and now and then cancels, updates, previews or redelivers.
func (s *simulation) client(number int) func(context.Context, host, int) {
	var ids [simWakes + simHazards]string
	return func(ctx context.Context, h host, n int) {
		for i := range ids {
			if ids[i] == "" && n >= i%simWakes {
				v, _ := h.register(s.spec(i))
				ids[i] = v.ID
			}
		}
		dice := s.dice("client", int64(number), int64(n))
		i := dice.IntN(simWakes)
		var err error
		switch choice := dice.IntN(10); {
		case ids[i] == "":
		case choice < 2:
			time.Sleep(time.Duration(dice.Int64N(int64(200 * time.Millisecond)))) // into the midst of a check
			_ = h.cancel(ids[i])
		case choice == 2:
			_, err = h.Preview(context.WithValue(ctx, lookupKey{}, true), likely(simSites+i))
		case choice == 3:
			_, err = h.Redeliver(ctx, ids[i])
		case choice < 8:
			// The first two wakes are left as they were, for the audit of expiries.
			if i = 2 + (n/2)%(simWakes-2); ids[i] != "" { // both clients pick the same wake
				time.Sleep(time.Duration(dice.Int64N(int64(200 * time.Millisecond))))
				s.update(h, ids[i], updateMark(number, n), dice)
			}
		}
		s.seeError(err)
	}
}

func (s *simulation) spec(i int) wake.Spec {
	dice := s.dice("wake", int64(i))
	if i >= simWakes { // the first is at the steady site
		return wake.Spec{
			Site: site(i - simWakes), Rules: []string{fmt.Sprint("wind_speed_kmh >= ", gale)}, Hazard: true,
			Key: strconv.Itoa(i), WithinHours: 12, LeadHours: 6 + dice.IntN(4),
		}
	}
	spec := likely(dice.IntN(simSites))
	spec.Key, spec.WithinHours = strconv.Itoa(i), float64(3+dice.IntN(4))
	spec.LeadHours, spec.Confirmations = 1+dice.IntN(3), 1+dice.IntN(2)
	checking := dice.IntN(3)
	spec.Repeat, spec.Watch, spec.Guard = dice.IntN(5) < 2, checking > 0, checking == 2
	if spec.Guard {
		spec.ForHours = 2 // so that the forecast changes while the window is under way
	}
	return spec
}

// riskyQueue has the receiver die before or after it stores a job.
type riskyQueue struct {
	resume.Queue
	sim *simulation
}

func (q riskyQueue) Add(ctx context.Context, job resume.Job) error {
	dice := q.sim.diceNow(job.ID)
	if q.sim.over.Load() || dice.Float64() >= q.sim.rate {
		return q.Queue.Add(ctx, job)
	}
	if q.sim.faults.Add(1); dice.IntN(2) == 0 {
		_ = q.Queue.Add(ctx, job)
	}
	return errInjected
}
