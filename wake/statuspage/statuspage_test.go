package statuspage_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/statuspage"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestNewNeedsAnEngine(t *testing.T) {
	if _, err := statuspage.New(statuspage.Config{}); err == nil || !strings.Contains(err.Error(), "Config.Engine") {
		t.Errorf("got %v, want an error that names Config.Engine", err)
	}
}

func TestListShowsEachState(t *testing.T) {
	w := newWorld(t, setup{})
	w.view("").says("Never run", "200 calls left", "There are no wakes yet", webhook.Notice)

	short, watched, early := lift("too soon"), lift("watched"), lift("fired")
	short.WithinHours, watched.Watch, watched.LeadHours, early.LeadHours = 4, true, 40, 40
	for _, spec := range []wake.Spec{short, early, watched, lift("too strict", "wind_gust_kmh < 18"), lift("expected")} {
		w.register(spec)
	}
	_, err := w.engine.Cancel(t.Context(), strings.TrimPrefix(w.register(lift("called off")), "?wake="))
	w.ok(err)
	w.tickAt(0, 2)
	w.register(lift("new"))

	w.view("").says(
		"Running", "All sent", "199 calls left", "renews in 17 h",
		"fired", "met Tue 2 Mar, 06:00–09:00 EST", "delivered",
		"watched", "watching Tue 2 Mar, 06:00–09:00 EST", "delivered",
		"expected 3 h of wind_gust_kmh < 30 pending Tue 2 Mar, 06:00–09:00 EST starts in 28 h", "in 1 h Mon 1, 03:00 EST",
		"new", "pending", "No forecast yet", "due now",
		"called off", "cancelled", "Cancelled 2 h ago",
		"too strict", "pending No window in sight Closest:", "limit 18",
		"too soon", "expired No window came", "delivered",
		webhook.Notice, "Synthetic data",
	)
	for link, want := range map[string][]string{
		"?state=pending":     {"expected", "new", "too strict"},
		"?state=+MET+":       {"fired"},
		"?state=canceled":    {"called off"},
		"?state=watching&x=": {"watched"},
	} {
		page := w.view(link)
		if diff := cmp.Diff(want, page.find(`<bdi>(.*?)</bdi>`)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", link, diff)
		}
		if current := page.find(`href="([^"]*)" aria-current`); len(current) != 1 || current[0] == "?" {
			t.Errorf("%s marks the filters %q as current", link, current)
		}
	}
}

func TestTroubleIsShown(t *testing.T) {
	soon := lift("soon")
	soon.LeadHours = 40

	t.Run("a refusing target, then a stopped worker", func(t *testing.T) {
		w := newWorld(t, setup{})
		link, later := w.register(soon), w.register(lift("later"))
		w.refusal = http.StatusServiceUnavailable
		w.tickAt(0)
		w.view("").says("1 not sent Waiting for up to 1 min")
		w.view(link).says("wake.met to default pending next attempt", "Mon 1 Mar 00:00:00 EST", "503")
		w.refusal = http.StatusNotFound
		w.tickAt(1)
		w.moveTo(5)
		w.view("").says("Stopped Last ticked 4 h ago", "1 failed", "soon", "failed", "later", "2 h overdue")
		w.view(link).says("wake.met to default failed", "503", "Mon 1 Mar 01:00:00 EST", "404")
		w.view(later).says("No worker has ticked")
	})
	t.Run("no target", func(t *testing.T) {
		w := newWorld(t, setup{unsent: true})
		link := w.register(soon)
		w.tickAt(0)
		w.view("").says("1 not sent No running worker has a target").lacks("failed")
		w.view(link).says("nothing is ever sent unsigned")
	})
	t.Run("no budget", func(t *testing.T) {
		w := newWorld(t, setup{budget: -1})
		link := w.register(soon)
		w.tickAt(0)
		w.view("").says("0 calls left", "No forecast yet", "budget")
		w.view(link).says("The last check got no forecast", "budget", "There is nothing to plot")
	})
	t.Run("a record from a later version", func(t *testing.T) {
		db := memory.New()
		w := newWorld(t, setup{store: db})
		_, err := db.Create(t.Context(), store.Wake{ID: "wk_later", State: "pending", Body: []byte{99}})
		w.ok(err)
		w.view("").says("wk_later", "upgrade WeatherWake")
		w.view("?wake=wk_later").says("upgrade WeatherWake").lacks("1 Jan")
	})
}

func TestWakeShowsHowItsWindowMoved(t *testing.T) {
	w := newWorld(t, setup{source: synthetic.New(storm(0, 30), storm(3, 33), storm(6, 99), storm(9, 31), storm(12, 29))})
	spec := lift("Panels")
	spec.Key, spec.Resume, spec.Confirmations = "lift-42", []byte(`{"n":12345678901234567890}`), 2
	link := w.register(spec)
	w.tickAt(0, 3, 6, 9, 12)
	page := w.view(link).says(
		"Panels pending Expected window Tue 2 Mar, 05:00–08:00 EST starts in 17 h", "Confidence", "% that it holds", "Next check in 3 h",
		"Times in America/New_York",
		"Mon 1, 00:00 EST Tue 2, 06:00 EST", "03:00 EST Tue 2, 09:00 EST 3 h later", "06:00 EST No window lost",
		"09:00 EST Tue 2, 07:00 EST appeared", "12:00 EST Tue 2, 05:00 EST 2 h earlier",
		"Deadline Wed 3 Mar, 00:00 EST", "2 checks in a row", "5 checks, 5 upstream calls", "lift-42", `"n": 12345678901234567890`,
		webhook.Notice, "Synthetic data",
	)
	stated, err := w.engine.Get(t.Context(), strings.TrimPrefix(link, "?wake="))
	w.ok(err)
	page.says(fmt.Sprintf("Confidence %.0f%%", math.Floor(100**stated.Confidence+1e-9)), stated.Basis)
}

// guarded is a source whose terms let a forecast be kept for an hour.
type guarded struct{ *synthetic.Source }

func (g guarded) Info() forecast.Info {
	info := g.Source.Info()
	info.Keep = time.Hour
	return info
}

func TestViewingSpendsNothingAndSaysWhyThereIsNoPlot(t *testing.T) {
	source := synthetic.New(storm(0, 30))
	for _, tc := range []struct {
		source forecast.Source
		hour   int
		want   string
	}{
		{guarded{source}, 2, "The terms of synthetic let a forecast be kept for 1 h at most"},
		{source, 25, "no longer kept"},
	} {
		w := newWorld(t, setup{source: tc.source})
		link := w.register(lift("Panels"))
		w.tickAt(0)
		w.view(link).says("fails in 28 of 48 hours")
		w.moveTo(tc.hour)
		before, err := w.engine.Health(t.Context())
		w.ok(err)
		w.view("")
		w.view(link).says("Tue 2 Mar, 06:00–09:00 EST", tc.want).lacks("fails in")
		after, err := w.engine.Health(t.Context())
		w.ok(err)
		if diff := cmp.Diff(before, after); diff != "" {
			t.Errorf("viewing changed the store (-before +after):\n%s", diff)
		}
	}
}

func TestBadRequests(t *testing.T) {
	w := newWorld(t, setup{})
	for _, tc := range []struct {
		method, link string
		status       int
		want         string
	}{
		{http.MethodGet, "?wake=wk_none", http.StatusNotFound, "No wake has this id"},
		{http.MethodGet, "?wake=%00%ff", http.StatusNotFound, "No wake has this id"},
		{http.MethodGet, "?state=<b>done", http.StatusBadRequest, `The state is "<b>done"; it must be pending, watching, met, expired or cancelled`},
		{http.MethodGet, "?attention=all", http.StatusBadRequest, "it must be failed, unsent, no_forecast or interrupted"},
		{http.MethodGet, "?cursor=2", http.StatusBadRequest, "The cursor must be"},
		{http.MethodPost, "", http.StatusMethodNotAllowed, "read-only"},
	} {
		reply := w.request(tc.method, tc.link).says(tc.want)
		if policy := reply.Header().Get("Content-Security-Policy"); reply.Code != tc.status || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s %s gave %d under the policy %q, want %d under a strict one", tc.method, tc.link, reply.Code, policy, tc.status)
		}
	}
}

type brokenStore struct{ store.Store }

func (brokenStore) Find(context.Context, store.Query) ([]store.Wake, error) {
	return nil, errors.New("no route to db.internal")
}

func TestStoreErrorGoesToTheLogAlone(t *testing.T) {
	w := newWorld(t, setup{store: brokenStore{memory.New()}})
	var log strings.Builder
	var err error
	w.page, err = statuspage.New(statuspage.Config{Engine: w.engine, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	w.ok(err)
	reply := w.request(http.MethodGet, "")
	reply.says("The store cannot be read").lacks("db.internal")
	if reply.Code != http.StatusServiceUnavailable || !strings.Contains(log.String(), "db.internal") {
		t.Errorf("got %d and the log %q, want 503 and the cause", reply.Code, &log)
	}
}
