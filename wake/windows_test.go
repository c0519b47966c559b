package wake_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

// siteSource has ten days of weather that depends on a site's latitude, and the
// past hours that it is asked for. It has nothing south of the equator.
type siteSource struct {
	name    string
	custom  []rule.Info
	weather func(lat float64, hour int, h *rule.Hour)
	fetches atomic.Int64
}

var monday = time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)

func (s *siteSource) Info() forecast.Info {
	return forecast.Info{
		Name: s.name, Attribution: "Made up", Horizon: 240 * time.Hour, Zones: true, Custom: s.custom,
		Metrics: rule.MetricsOf(rule.WindGust, rule.Precip, rule.Temperature),
	}
}

func (s *siteSource) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	if err := up.Spend(ctx); err != nil {
		return nil, err
	}
	if s.fetches.Add(1); req.Site.Lat < 0 {
		return nil, forecast.Errorf(forecast.Permanent, "no model covers the south")
	}
	f := &forecast.Forecast{Zone: "UTC", IssuedAt: up.Now()}
	for at := req.From.Truncate(time.Hour); at.Before(up.Now().Add(240 * time.Hour)); at = at.Add(time.Hour) {
		h := rule.Hour{Start: at}
		h.Set(rule.WindGust, 35)
		h.Set(rule.Precip, 0)
		h.Set(rule.Temperature, 10)
		s.weather(req.Site.Lat, int(at.Sub(monday).Hours()), &h)
		f.Hours = append(f.Hours, h)
	}
	return f, nil
}

func worldOf(tb testing.TB, sources ...forecast.Source) *waketest.World {
	return waketest.New(tb, waketest.Config{Start: monday, Forecast: forecast.Config{Sources: sources}})
}

func specsAt(template wake.Spec, lats ...float64) (specs []wake.Spec) {
	for _, lat := range lats {
		template.Site, template.Label = forecast.Site{Lat: lat}, fmt.Sprint("at ", lat)
		specs = append(specs, template)
	}
	return specs
}

// lulls has a marginal spell at latitude 10 that ends calm, a later calm spell
// at 20, and only a near miss at 30.
func lulls() *siteSource {
	return &siteSource{name: "sites", weather: func(lat float64, hour int, h *rule.Hour) {
		switch {
		case lat == 10 && hour >= 6 && hour < 12:
			h.Set(rule.WindGust, 29)
		case lat == 10 && hour >= 12 && hour < 15:
			h.Set(rule.WindGust, 20)
		case lat == 20 && hour >= 30 && hour < 33:
			h.Set(rule.WindGust, 3)
		case lat == 30:
			h.Set(rule.WindGust, 31)
		}
	}}
}

func TestFindWindowsRanksSitesAndSurvivesOneThatFails(t *testing.T) {
	source := lulls()
	w := worldOf(t, source)
	for _, c := range []struct {
		name       string
		confidence float64
		require    bool
		query      wake.WindowQuery
		want       []string
	}{
		{name: "soonest", want: []string{"at 10 Mon 1 Mar 06:00 UTC by 1", "at 20 Tue 2 Mar 06:00 UTC by 27"}},
		{name: "limited", query: wake.WindowQuery{Limit: 1}, want: []string{"at 10 Mon 1 Mar 06:00 UTC by 1"}},
		{name: "likeliest", query: wake.WindowQuery{Likeliest: true}, want: []string{"at 20 Tue 2 Mar 06:00 UTC by 27", "at 10 Mon 1 Mar 12:00 UTC by 10"}},
		{name: "aimed", confidence: 0.85, want: []string{"at 20 Tue 2 Mar 06:00 UTC by 27", "at 10 Mon 1 Mar 12:00 UTC by 10"}},
		{name: "required", confidence: 0.85, require: true, want: []string{"at 20 Tue 2 Mar 06:00 UTC by 27"}},
	} {
		spec := wake.Spec{Rules: []string{"wind_gust_kmh < 30"}, ForHours: 3, Confidence: c.confidence, RequireConfidence: c.require}
		c.query.Specs = specsAt(spec, -5, 20, 10, 30)
		found, err := w.FindWindows(t.Context(), c.query)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, item := range found.Items {
			got = append(got, fmt.Sprint(item.Label, " ", item.StartLocal, " by ", *item.LeastMargin))
			if site := found.Sites[item.Site]; site.Label != item.Label || *site.ChanceOfAny < *item.Confidence {
				t.Errorf("%s: %+v is a window of %+v", c.name, item, site)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
		if south, miss := found.Sites[0], found.Sites[3]; !strings.Contains(south.Error, "covers the south") ||
			!strings.Contains(miss.Closest, "31 km/h") || miss.Windows != 0 || *miss.ChanceOfAny < 0.5 {
			t.Errorf("%s: sites %+v and %+v", c.name, south, miss)
		}
	}
	if page, _ := w.List(t.Context(), wake.Query{}); len(page.Items) != 0 || source.fetches.Load() > 4+4 {
		t.Errorf("stored %d wakes, and fetched %d times", len(page.Items), source.fetches.Load())
	}
}

func TestFindWindowsRefuses(t *testing.T) {
	w, calm := worldOf(t, lulls()), wake.Spec{Rules: []string{"wind_gust_kmh < 30"}}
	for want, q := range map[string]wake.WindowQuery{
		"has 0 sites":           {},
		"limit: is -1":          {Specs: specsAt(calm, 10), Limit: -1},
		`site 2 ("at 95")`:      {Specs: specsAt(calm, 10, 95)},
		"covers the south":      {Specs: specsAt(calm, -1, -2)},
		"cannot judge \"uv_ind": {Specs: specsAt(wake.Spec{Rules: []string{"uv_index < 3"}}, 10, 20)},
	} {
		if _, err := w.FindWindows(t.Context(), q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryAnswerStatesTheSameChances(t *testing.T) {
	// The first hour at freezing is marginal, and the night then falls to -2.
	w := worldOf(t, &siteSource{name: "night", weather: func(_ float64, hour int, h *rule.Hour) {
		h.Set(rule.Temperature, math.Abs(float64(hour-29))*0.5-2)
	}})
	spec := wake.Spec{Site: forecast.Site{Lat: 10}, Rules: []string{"temperature_c <= 0"}}
	p, errPreview := w.Preview(t.Context(), spec)
	found, errFind := w.FindWindows(t.Context(), wake.WindowQuery{Specs: []wake.Spec{spec}})
	id := w.MustRegister(spec).ID
	errTick := w.Tick(t.Context())
	status, errGet := w.Get(t.Context(), id)
	if err := errors.Join(errPreview, errFind, errTick, errGet); err != nil {
		t.Fatal(err)
	}
	want := [2]float64{*p.Confidence, *p.ChanceOfAny}
	if want[0] > 0.6 || want[1] < 0.75 {
		t.Errorf("the first hour has a chance of %v, and the night of %v", want[0], want[1])
	}
	for _, got := range [][2]float64{{*found.Items[0].Confidence, *found.Sites[0].ChanceOfAny}, {*status.Confidence, *status.ChanceOfAny}} {
		if got != want {
			t.Errorf("got %v, but the preview has %v", got, want)
		}
	}
}

func TestNoChanceIsStatedWhereNothingCanBeJudged(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.Temperature, math.NaN())
	p, err := w.Preview(t.Context(), wake.Spec{Site: forecast.Site{Lat: 10}, Rules: []string{"temperature_c <= 0", "local_time in 0..6"}})
	if err != nil || p.ChanceOfAny != nil {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestATotalSinceADateCountsHoursBeforeTheWakeWasRegistered(t *testing.T) {
	// It rains 1 mm in every third hour, so the 25th falls 72 hours after Saturday begins.
	w := worldOf(t, &siteSource{name: "showers", weather: func(_ float64, hour int, h *rule.Hour) {
		if hour%3 == 0 {
			h.Set(rule.Precip, 1)
		}
	}})
	w.MustRegister(wake.Spec{Site: forecast.Site{Lat: 10}, Rules: []string{"sum precip_mm >= 25 during 2027-02-27..start"}, LeadHours: 1})
	w.Advance(30 * time.Hour)
	if events := w.Events(); len(events) != 1 || !events[0].Window.Start.Equal(w.Hour(25)) || events[0].Confidence == nil || *events[0].Confidence < 0.01 {
		t.Errorf("got %+v, want a window from hour 25, with a chance", events)
	}
}

func TestATotalThatIsAlreadyBrokenRevokesWithoutItsPastHours(t *testing.T) {
	w := waketest.New(t, waketest.Config{Weather: func(issued time.Time, h *rule.Hour) error {
		if h.Start.Before(issued.Truncate(time.Hour)) {
			h.Set(rule.Precip, math.NaN())
		}
		return nil
	}})
	w.MustRegister(wake.Spec{
		Site: forecast.Site{Lat: 10}, Rules: []string{"sum precip_mm < 2 during start-6h..end"},
		ForHours: 3, NotBefore: w.Hour(10), LeadHours: 12, Watch: true,
	})
	w.Advance(6 * time.Hour)
	w.SetDuring(11, 12, rule.Precip, 60)
	w.Advance(4 * time.Hour)
	if events := w.Events(); len(events) < 2 || events[1].Type != webhook.Revoked {
		t.Errorf("got %+v, want the window revoked", events)
	}
}

func TestAHostsOwnMetricGoesFromItsSourceToEventsAndPlots(t *testing.T) {
	lightning := rule.Info{Name: "lightning_distance_km", Unit: "km", Max: 500}
	tide := rule.Info{Name: "tide_m", Unit: "m", Min: -10, Max: 10}
	other := &siteSource{name: "harbour", custom: []rule.Info{tide}, weather: func(_ float64, _ int, h *rule.Hour) { h.SetCustom(tide, 1) }}
	w := worldOf(t, other, &siteSource{name: "storms", custom: []rule.Info{lightning}, weather: func(_ float64, hour int, h *rule.Hour) {
		h.SetCustom(lightning, float64(2*hour))
	}})
	id := w.MustRegister(wake.Spec{Site: forecast.Site{Lat: 10}, Rules: []string{"lightning_distance_km > 15", "precip_mm <= 0"}}).ID
	w.Advance(3 * time.Hour)

	events := w.Events()
	if len(events) != 1 || events[0].Window.Hours[0].Values[lightning.Name] != 16 || other.fetches.Load() != 0 {
		t.Fatalf("got %+v, after %d fetches from the wrong source", events, other.fetches.Load())
	}
	met, err := w.Get(t.Context(), id)
	chart, errChart := w.Chart(t.Context(), met, w.Hour(8), w.Hour(9))
	if err != nil || errChart != nil || chart.Traces[0].Unit != "km" || chart.Traces[0].Points[0].Value != 16 {
		t.Errorf("got %+v, %v, %v", chart, err, errChart)
	}
}

func TestAnEngineRefusesASourcesBadDeclaration(t *testing.T) {
	db := memory.New()
	client, err := forecast.New(forecast.Config{Store: db, Sources: []forecast.Source{&siteSource{name: "mine", custom: []rule.Info{{Name: "tide_m"}}}}})
	if err == nil {
		_, err = wake.New(wake.Config{Store: db, Forecast: client})
	}
	if err == nil || !strings.Contains(err.Error(), "source mine: metric tide_m: Min must be below Max") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFindWindows(b *testing.B) {
	source := &siteSource{name: "days", weather: func(lat float64, hour int, h *rule.Hour) {
		h.Set(rule.WindGust, 25+12*math.Sin(float64(hour)*math.Pi/12+lat))
	}}
	var lats []float64
	for i := range 50 {
		lats = append(lats, float64(i+1))
	}
	w := worldOf(b, source)
	specs := specsAt(wake.Spec{Rules: []string{"wind_gust_kmh < 30", "precip_mm <= 0"}, ForHours: 4, WithinHours: 168}, lats...)
	for _, order := range []string{"soonest", "likeliest"} {
		b.Run(order, func(b *testing.B) {
			for b.Loop() {
				found, err := w.FindWindows(b.Context(), wake.WindowQuery{Specs: specs, Likeliest: order == "likeliest"})
				if err != nil || slices.ContainsFunc(found.Sites, func(s wake.SiteOutlook) bool { return s.ChanceOfAny == nil }) {
					b.Fatal(found, err)
				}
			}
			if n := source.fetches.Load(); n != int64(len(specs)) {
				b.Fatalf("%d fetches for %d sites", n, len(specs))
			}
		})
	}
}
