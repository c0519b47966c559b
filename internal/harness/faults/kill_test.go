//go:build integration && unix

package faults_test

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

var (
	kills = flag.Int("kills", 24, "how many workers TestKilledProcesses kills")
	wakes = flag.Int("wakes", 600, "how many wakes TestKilledProcesses registers")
)

const calmSites = 4

// Wakes keep coming while the processes are killed, so that there is always
// work to interrupt. The receiver is killed too, and PostgreSQL crashes half way.
func TestKilledProcesses(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		began := time.Now()
		f.checksPerDay = 40 + *wakes/25
		f.meddle = func(string, *http.Request) { time.Sleep(rand.N(60 * time.Millisecond)) }
		var workers [4]*service
		var open [4]*atomic.Int64
		for i := range workers {
			var server string
			server, open[i] = f.serve()
			workers[i] = f.supervise(func() *exec.Cmd { return f.command(server, "worker") })
		}
		client := f.host()
		for n := range calmSites { // these sites get their forecasts before the budget is gone
			client.mustRegister(likely(n))
		}
		if !within(time.Minute, f.finished) {
			t.Fatal("the workers do not work even unharmed")
		}

		busy, next := 0, calmSites
		for kill := range *kills {
			for ; next < *wakes*(kill+1) / *kills; next++ {
				f.insist(client, next)
			}
			time.Sleep(rand.N(300 * time.Millisecond))
			victim := rand.N(len(workers))
			for i := range workers {
				if open[i].Load() > 0 && rand.N(4) > 0 {
					victim = i
				}
			}
			if open[victim].Load() > 0 {
				busy++
			}
			f.end(workers[victim], syscall.SIGKILL)
			if kill%10 == 5 {
				f.end(f.receiver, syscall.SIGKILL)
			}
			if kill == *kills/2 && f.database != nil {
				f.database.crash()
				time.Sleep(1500 * time.Millisecond) // every process meets the outage
				f.database.start()
			}
		}

		lastKill := time.Now()
		within(6*time.Minute, f.resumed)
		f.mu.Lock()
		t.Logf("%d wakes (%d met), %d kills (%d in mid-request), %d events sent %d times, %d jobs, %d of %d requests; done %s after the last kill, %s in all",
			len(f.wakes), must(f.store.Count(t.Context(), store.Query{State: string(wake.Met), Limit: everything})), *kills, busy, len(f.bodies), len(f.sends),
			len(must(f.queue.List(t.Context(), resume.Query{}))), len(f.requests), f.checksPerDay,
			time.Since(lastKill).Round(time.Second), time.Since(began).Round(time.Second))
		f.mu.Unlock()
		equal(t, "wakes acknowledged", len(f.wakes), *wakes)
		f.report(f.audit())
	})
}

// insist registers wake n, repeating the request until it is acknowledged. Most
// are met at once. The others have a site each, which drains the budget, and
// expire in 10 seconds.
func (f *fleet) insist(client host, n int) {
	spec := likely(n % calmSites)
	if n%4 == 0 {
		spec = hopeless(n/4+calmSites, time.Hour+10*time.Second)
	}
	spec.Key = strconv.Itoa(n)
	var err error
	if !within(time.Minute, func() bool { _, err = client.register(spec); return err == nil }) {
		f.t.Fatalf("Register: %v", err)
	}
}

// resumed reports whether all work is done, the receiver's included.
func (f *fleet) resumed() bool {
	return f.finished() && len(must(f.queue.List(f.t.Context(), resume.Query{State: resume.Pending, Limit: 1}))) == 0
}

func TestSIGTERMInMidDelivery(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		var first sync.Once
		held := make(chan struct{})
		f.meddle = func(to string, req *http.Request) {
			if to == "target" {
				first.Do(func() { close(held); <-req.Context().Done() })
			}
		}
		client := f.host()
		id := client.mustRegister(likely(1))
		server, _ := f.serve()
		worker := f.supervise(func() *exec.Cmd { return f.command(server, "worker") })
		select {
		case <-held:
		case <-time.After(time.Minute):
			t.Fatal("no event was sent")
		}
		if p := f.end(worker, syscall.SIGTERM); p.exit != nil {
			t.Errorf("the worker ended with %v", p.exit)
		}
		if !within(20*time.Second, f.resumed) {
			t.Error("the event was not given back: the next worker waits for the lease")
		}
		equal(t, "attempts recorded", len(client.expect(id, "met/delivered").Delivery.Events[0].Attempts), 1)
		f.report(f.audit())
	})
}

func TestOverlappingOnceRuns(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		const sites, each = 10, 5
		f.meddle = func(string, *http.Request) { time.Sleep(50 * time.Millisecond) }
		client := f.host()
		for n := range sites * each {
			client.mustRegister(likely(n % sites))
		}
		server, _ := f.serve()
		var runs sync.WaitGroup
		for range 4 {
			runs.Go(func() {
				out, err := f.command(server, "worker", "--once").CombinedOutput()
				if f.see("a log", out); err != nil {
					t.Errorf("worker --once: %v\n%s", err, out)
				}
			})
		}
		runs.Wait()
		equal(t, "events sent", len(f.sentSoFar()), sites*each)
		within(time.Minute, f.resumed)
		f.report(f.audit())
		equal(t, "requests", len(f.requests), sites)
	})
}
