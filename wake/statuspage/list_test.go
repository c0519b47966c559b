package statuspage_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/postgres"
)

func (s shown) names() []string { return s.find(`<a href="[^"]*"><bdi>(.*?)</bdi>`) }

func (s shown) linkTo(text string) string {
	s.tb.Helper()
	links := s.find(`href="([^"#]*)[^"]*"[^>]*>(?:<bdi>)?` + text + `<`)
	if len(links) == 0 {
		s.tb.Fatalf("the page has no link %q:\n%.3000s", text, s.text())
	}
	return links[0]
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// fleet registers a wake whose window starts at hour 30, and then 119 with later
// windows. Every third has the tag "north".
func fleet(w *world) {
	for i := range 120 {
		spec := lift(fmt.Sprintf("lift %03d", i))
		spec.NotBefore, spec.WithinHours, spec.LeadHours = hour(30+i/2), 200, 100
		if i%3 == 0 {
			spec.Tags = []string{"north"}
		}
		if i > 0 {
			spec.Confirmations = 2 // so that only the first fires at once
		}
		w.register(spec)
	}
}

func TestListPutsTheSoonestWindowFirstOnOneAxis(t *testing.T) {
	w := newWorld(t, setup{})
	for _, start := range []int{30, 44, 36} {
		spec := lift(fmt.Sprint("from ", start))
		spec.NotBefore, spec.WithinHours, spec.LeadHours = hour(start), float64(2*start), start
		w.register(spec)
	}
	w.register(lift("no window", "wind_gust_kmh < 18"))
	w.tickAt(0)
	page := w.view("").says("now +12 h +24 h +36 h +48 h")
	same(t, "the order", page.names(), []string{"from 30", "from 36", "from 44", "no window"})
	same(t, "the bars", page.find(`class="window good" (x="\S+ width="\S+)`),
		[]string{`x="62.50%" width="6.25%"`, `x="75.00%" width="6.25%"`, `x="91.67%" width="6.25%"`})
}

// onEachStore runs a test on the stores whose queries differ.
func onEachStore(t *testing.T, test func(*testing.T, *world)) {
	t.Run("memory", func(t *testing.T) { test(t, newWorld(t, setup{})) })
	t.Run("postgres", func(t *testing.T) {
		pool, schema := postgrestest.New(t)
		db, err := postgres.Open(t.Context(), postgres.Config{Pool: pool, Schema: schema})
		if err != nil {
			t.Fatal(err)
		}
		test(t, newWorld(t, setup{store: db}))
	})
}

func TestAFailedDeliveryIsTwoClicksAway(t *testing.T) { onEachStore(t, failedDelivery) }

func failedDelivery(t *testing.T, w *world) {
	fleet(w)
	w.refusal = http.StatusForbidden
	w.tickAt(0)
	failed := w.view(w.view("").linkTo("1 failed")).says("Only wakes with a failed delivery", "1–1 of 1")
	same(t, "the wakes", failed.names(), []string{"lift 000"})
	w.view(failed.linkTo("lift 000")).says("wake.met was not delivered to the target default", "403", "weatherwake redeliver wk_", "Announced window")
}

func TestWakesWithNoForecastHaveALink(t *testing.T) {
	w := newWorld(t, setup{budget: 1})
	w.register(lift("seen"))
	w.tickAt(0)
	elsewhere := lift("unseen")
	elsewhere.Site.Lat++
	w.register(elsewhere)
	w.tickAt(1)
	same(t, "the wakes", w.view(w.view("").linkTo("1 missing")).names(), []string{"unseen"})
}

func TestSearchAndPagingKeepTheirPlace(t *testing.T) { onEachStore(t, searchAndPaging) }

func searchAndPaging(t *testing.T, w *world) {
	fleet(w)
	w.tickAt(0)
	first := w.view("?state=pending&refresh=on").says("all 120 pending 119 watching 0 met 1", "1–50 of 119")
	second := w.view(first.linkTo("Next →")).says("51–100 of 119")
	third := w.view(second.linkTo("Next →")).says("101–119 of 119")
	third.lacks("Next →")
	var want []string
	for i := range 119 {
		want = append(want, fmt.Sprintf("lift %03d", i+1))
	}
	same(t, "all pages", append(append(first.names(), second.names()...), third.names()...), want)
	same(t, "the refresh", third.Header().Get("Refresh"), "60")

	same(t, "back from a wake", w.view(w.view(second.linkTo("lift 060")).linkTo("← Back to the list")).text(), second.text())
	back := w.view(third.linkTo("← Previous"))
	same(t, "one page back", back.text(), second.text())
	same(t, "two pages back", w.view(back.linkTo("← Previous")).text(), first.text())

	w.view(first.linkTo("north")).says("all 40 pending 39")
	same(t, "a search", strings.Join(w.view("?search=+FT+01&tag=north").names(), ","), "lift 012,lift 015,lift 018")
	w.view("?search=lift+00").says("all 10 pending watching", "1–10 of 10")
	w.view("?search=lift+00&state=met").says("all 10 pending watching met 1", "1–1 of 1")
	w.view("?search=lift&state=pending").says("all 120 pending 119", "1–50 of 119")
	w.view("?search=crane").says("No wake matches")
	same(t, "the refresh, unasked", w.view("").Header().Get("Refresh"), "")
}

func TestAnInvisibleLabelLeavesALink(t *testing.T) {
	w := newWorld(t, setup{})
	var want []string
	for _, label := range []string{"\u200b", " \u2060\u00ad", "\u3164", "\u2800", "\ufe0f"} {
		want = append([]string{strings.TrimPrefix(w.register(lift(label)), "?wake=")}, want...)
	}
	same(t, "the names", w.view("").names(), want)
}

func TestOneFarWindowDoesNotSqueezeTheRest(t *testing.T) {
	w := newWorld(t, setup{})
	for _, start := range []int{30, 36, 300} {
		spec := lift(fmt.Sprint("from ", start))
		spec.NotBefore, spec.WithinHours, spec.LeadHours = hour(start), 360, start
		w.register(spec)
	}
	w.tickAt(0)
	w.view("").says("now +12 h +24 h +36 h +48 h", "from 300", "▶")
}

func TestWorkUnderWayIsAtTheTop(t *testing.T) {
	worse := storm(7, 6)
	for i := 8; i < 12; i++ {
		worse.Hours[i].Set(rule.WindGust, 55)
	}
	w := newWorld(t, setup{source: synthetic.New(storm(0, 6), worse)})
	fleet(w)
	for label, limit := range map[string]string{"stopped": "30", "going on": "60"} {
		spec := lift(label, "wind_gust_kmh < "+limit)
		spec.Guard, spec.ForHours, spec.NotBefore = true, 6, hour(6)
		w.register(spec)
	}
	w.tickAt(0, 6, 7, 8)
	page := w.view("")
	same(t, "the first rows", slices.Sorted(slices.Values(page.names()[:2])), []string{"going on", "stopped"})
	stopped := w.view(page.linkTo("1 interrupted")).says("stopped", "interrupted Mon 1 Mar, 06:00–12:00")
	same(t, "the tile's wakes", stopped.names(), []string{"stopped"})
}

func TestSearchForgivesCaseAndAccentsAndFindsAnID(t *testing.T) {
	w := newWorld(t, setup{})
	spec := lift("Zürich Süd")
	spec.Tags = []string{"North"}
	id := strings.TrimPrefix(w.register(spec), "?wake=")
	w.register(lift("Basel"))
	for _, link := range []string{"?search=zurich+SUD", "?tag=nORTH", "?search=" + id} {
		same(t, link, w.view(link).names(), []string{"Zürich Süd"})
	}
}
