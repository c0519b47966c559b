//go:build integration

package faults_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

// With the slow tests, the simulation runs more seeds unless a flag says otherwise.
func init() { *seeds = 500 }

func TestSimulationCatchesPlantedBugs(t *testing.T) {
	for _, bug := range []struct {
		name   string
		breaks promise
		plant  func(*world)
	}{
		{"a reply before the write", neverLost, func(w *world) { w.store = hastyReply{w.store} }},
		{"no version check", settlesOnce, inCommits(lastWriteWins)},
		{"a check that commits over an update", currentTerms, inCommits(lastWriteWins)},
		{"a change without its event", oneCommit, inCommits(loseEvents)},
		{"a failed send taken for success", deliveredOrShown, func(w *world) { w.wrapNotifier = onError(func(error) error { return nil }) }},
		{"no replay guard", oneJob, func(w *world) { w.queue = forgetfulQueue{w.queue} }},
		{"a counter that reads and then writes", withinBudget, func(w *world) { w.store = racyCounter{w.store} }},
		{"an error that quotes the URL", noSecrets, func(w *world) {
			w.wrapNotifier = onError(func(err error) error { return fmt.Errorf("post %s: %w", targetPath, err) })
		}},
		{"an expiry that always blames the weather", announcedOrExplained, inCommits(blameWeather)},
		{"a hazard that is blind in silence", announcedOrExplained, inCommits(withhold(webhook.ForecastMissing))},
		{"a hazard that never warns", announcedOrExplained, inCommits(withhold(webhook.Met))},
		{"a site that is deleted while it has wakes", neverLost, inCommits(deleteSite)},
		{"a wake that moves to a site that was not added", neverLost, inCommits(moveNowhere)},
		{"a cursor in place of a change of state", neverLost, inCommits(cursorOnly)},
	} {
		t.Run(bug.name, func(t *testing.T) {
			const limit = 100
			for seed := range uint64(limit) {
				breaches := simulate(t, 1+seed, bug.plant).breaches
				if i := slices.IndexFunc(breaches, func(b breach) bool { return b.promise == bug.breaks }); i >= 0 {
					t.Logf("seed %d: %.120s", 1+seed, breaches[i])
					return
				}
			}
			t.Errorf("promise %d held for %d seeds", bug.breaks, limit)
		})
	}
}

// hastyReply acts as if the host died between its reply and its write, for about
// one wake in eight.
type hastyReply struct{ store.Store }

func (s hastyReply) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	if w.ID[len(w.ID)-1]%8 == 0 {
		return w, nil
	}
	return s.Store.Create(ctx, w)
}

// faultyCommits alters what a worker commits for each site.
type faultyCommits struct {
	store.Store
	alter func(store.Store, *store.SiteChange)
}

func inCommits(alter func(store.Store, *store.SiteChange)) func(*world) {
	return func(w *world) { w.store = faultyCommits{w.store, alter} }
}

func (s faultyCommits) CommitSites(ctx context.Context, sites []store.SiteChange) ([]store.Applied, error) {
	for i := range sites {
		s.alter(s.Store, &sites[i])
	}
	return s.Store.CommitSites(ctx, sites)
}

func lastWriteWins(db store.Store, site *store.SiteChange) {
	for i, c := range site.Changes {
		site.Changes[i].Wake.Version = must(db.Get(context.Background(), c.Wake.ID)).Version
	}
}

// loseEvents acts as if the host died between a change and its event, for about one
// wake in eight.
func loseEvents(_ store.Store, site *store.SiteChange) {
	for i, c := range site.Changes {
		if id := c.Wake.ID; id[len(id)-1]%8 == 0 {
			site.Changes[i].Event = nil
		}
	}
}

func blameWeather(_ store.Store, site *store.SiteChange) {
	for _, c := range site.Changes {
		if c.Event != nil {
			c.Event.Body = bytes.Replace(c.Event.Body, []byte(`"reason":"no_forecast"`), []byte(`"reason":"no_window"`), 1)
		}
	}
}

// withhold drops the hazards' events of one type.
func withhold(kind webhook.EventType) func(store.Store, *store.SiteChange) {
	return func(_ store.Store, site *store.SiteChange) {
		for i, c := range site.Changes {
			if c.Event == nil {
				continue
			}
			if e := must(webhook.Message{Body: c.Event.Body}.Event()); e.Condition.Hazard && e.Type == kind {
				site.Changes[i].Event = nil
			}
		}
	}
}

func deleteSite(_ store.Store, site *store.SiteChange) { site.Site.Due = time.Time{} }

func moveNowhere(_ store.Store, site *store.SiteChange) {
	for i, c := range site.Changes {
		if c.Wake.Site != "" {
			site.Changes[i].Wake.Site += "#2"
		}
	}
}

// cursorOnly acts as if a cursor could hold any change to a wake that stays live.
func cursorOnly(db store.Store, site *store.SiteChange) {
	for i, c := range site.Changes {
		if old := must(db.Get(context.Background(), c.Wake.ID)); c.Wake.Site != "" {
			site.Changes[i].Wake.Body, site.Changes[i].Wake.State = old.Body, old.State
		}
	}
}

type racyCounter struct{ store.Store }

func (s racyCounter) Take(ctx context.Context, name string, n, limit int, expires time.Time) (int, bool, error) {
	count, _, err := s.Store.Take(ctx, name, 1, 0, expires)
	if err != nil || count >= limit {
		return count, false, err
	}
	time.Sleep(time.Second)
	return s.Store.Take(ctx, name, n, everything, expires)
}

type forgetfulQueue struct{ resume.Queue }

func (q forgetfulQueue) Add(ctx context.Context, job resume.Job) error {
	if _, err := q.Get(ctx, job.ID); err == nil {
		job.ID, job.Key = rand.Text(), ""
	}
	return q.Queue.Add(ctx, job)
}

func onError(change func(error) error) func(wake.Notifier) wake.Notifier {
	return func(n wake.Notifier) wake.Notifier {
		return wake.NotifierFunc(func(ctx context.Context, msg webhook.Message) error {
			if err := n.Notify(ctx, msg); err != nil {
				return change(err)
			}
			return nil
		})
	}
}
