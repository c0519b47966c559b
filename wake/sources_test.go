package wake_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/metnorway"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/internal/harness/standin"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// services stands in for Open-Meteo and MET Norway, which both forecast calm and clean air.
type services struct {
	r         *rig
	gust      atomic.Int32
	seaIsGone atomic.Bool

	mu    sync.Mutex
	paths []string
}

func (s *services) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	s.mu.Lock()
	s.paths = append(s.paths, path.Base(req.URL.Path))
	s.mu.Unlock()
	hours := make([]rule.Hour, 72)
	for i := range hours {
		hours[i].Start = hour(float64(i))
		hours[i].Set(rule.Temperature, 10)
		hours[i].Set(rule.WindGust, float64(s.gust.Load()))
		hours[i].Set(rule.WaveHeight, 0.5)
		hours[i].Set(rule.USAQI, 20)
	}
	switch {
	case req.URL.Path == "/v1/marine" && s.seaIsGone.Load():
		http.NotFound(w, req)
	case strings.HasPrefix(req.URL.Path, "/v1/"):
		standin.OpenMeteo(s.r.clock.Now(), hours).ServeHTTP(w, req)
	default:
		standin.METNorway(s.r.clock.Now(), hours).ServeHTTP(w, req)
	}
}

// asked returns the products that were requested since it was last called.
func (s *services) asked() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	slices.Sort(s.paths)
	defer func() { s.paths = nil }()
	return strings.Join(s.paths, " ")
}

func newServices(t *testing.T, lookupsPerDay int) (*rig, *services) {
	s := new(services)
	s.gust.Store(calm)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.r = newRig(t, nil, func(r *rig, cfg *forecast.Config) {
		open, errOpen := openmeteo.New(openmeteo.Config{BaseURL: server.URL})
		met, errMet := metnorway.New(metnorway.Config{BaseURL: server.URL})
		r.ok(errors.Join(errOpen, errMet))
		cfg.Sources, cfg.MaxLookupsPerDay = []forecast.Source{open, met}, lookupsPerDay
	})
	return s.r, s
}

func TestAWakeOnAnySourceReadsAirQualityAndOthersDoNotPayForIt(t *testing.T) {
	r, s := newServices(t, 0)
	r.register(wake.Spec{Source: "met-norway"})
	r.runTo(0.1)
	if got := s.asked(); got != "complete" {
		t.Errorf("a wake on gusts asked for %q", got)
	}
	r.register(wake.Spec{Source: "met-norway", Rules: []string{"wind_gust_kmh < 30", "us_aqi < 50"}})
	r.runTo(0.2)
	if got := s.asked(); got != "air-quality" || len(r.events) != 2 || r.events[1].Type != webhook.Met {
		t.Fatalf("asked for %q, and sent %+v", got, r.events)
	}
	if plain, both := r.events[0].Attribution, r.events[1].Attribution; !strings.HasPrefix(both, plain+"; Air quality from") {
		t.Errorf("the credits are %q and %q", plain, both)
	}
}

func TestAFailingSeaStopsOnlyTheWakesThatReadIt(t *testing.T) {
	r, s := newServices(t, 0)
	atSea := []string{"wind_gust_kmh < 30", "wave_height_m < 1"}
	watching := r.register(wake.Spec{Rules: atSea, Watch: true, NotBefore: hour(5)})
	r.runTo(0.1)
	s.seaIsGone.Store(true)
	r.runTo(0.5)
	boat, crane := r.register(wake.Spec{Rules: atSea}), r.register(wake.Spec{})
	r.runTo(0.6)
	if got := []wake.Status{r.get(watching).Status, r.get(boat).Status, r.get(crane).Status}; fmt.Sprint(got) != "[watching pending met]" {
		t.Fatalf("the wakes are %s", got)
	}
	s.gust.Store(gale)
	r.runTo(4.9)
	if last := r.events[len(r.events)-1]; last.WakeID != watching || last.Type != webhook.Revoked {
		t.Errorf("a gale did not take back the window: %s", r.story())
	}
}

func TestEventsCreditTheSitesModels(t *testing.T) {
	r, _ := newServices(t, 0)
	id := r.register(wake.Spec{Site: forecast.Site{Lat: 51.5, Lng: -0.1}})
	r.runTo(0.1)
	if credit := r.events[0].Attribution; !strings.Contains(credit, "CC BY-SA 4.0") || r.get(id).Attribution != credit {
		t.Errorf("London's event credits %q, and its status %q", credit, r.get(id).Attribution)
	}
}

func TestTheOperatorIsToldOfNonCommercialTermsOnce(t *testing.T) {
	r, _ := newServices(t, 0)
	var told []bool
	for _, engine := range []*wake.Engine{r.For("acme"), r.Engine, r.Engine} {
		w, err := engine.Register(t.Context(), lift(wake.Spec{}))
		r.ok(err)
		told = append(told, strings.Contains(fmt.Sprint(w.Warnings), "non-commercial"))
	}
	if !slices.Equal(told, []bool{false, true, false}) {
		t.Errorf("an owner and then the operator twice were told: %v", told)
	}
}

func TestOneOwnersPreviewsLeaveHalfForTheOthers(t *testing.T) {
	r, _ := newServices(t, 6)
	answered := map[string]int{}
	for i, owner := range strings.Fields("acme acme acme acme acme birch") {
		_, err := r.For(owner).Preview(t.Context(), lift(wake.Spec{Site: forecast.Site{Lat: 10, Lng: float64(i)}}))
		if err == nil {
			answered[owner]++
		}
	}
	if answered["acme"] != 3 || answered["birch"] != 1 {
		t.Errorf("of 6 lookups, the owners got %v", answered)
	}
}

func TestAPreviewsForecastLeavesMemoryWhenItsTermsSay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var elevation weak.Pointer[[4]float64] // which the forecast points into
		r := newRig(t, calmDuring(0, 99), func(r *rig, _ *forecast.Config) {
			r.source.info.Keep = time.Hour
			r.source.meddle = func(_ float64, f *forecast.Forecast) error {
				held := new([4]float64)
				f.Elevation, elevation = &held[0], weak.Make(held)
				return nil
			}
		})
		_, err := r.Preview(t.Context(), lift(wake.Spec{}))
		r.ok(err)
		for _, wantHeld := range []bool{true, false} {
			r.clock.Advance(30 * time.Minute)
			synctest.Wait()
			runtime.GC()
			if held := elevation.Value() != nil; held != wantHeld {
				t.Errorf("at hour %s, in memory: %t", since(r.clock.Now()), held)
			}
		}
		runtime.KeepAlive(r)
	})
}
