package statuspage_test

import (
	"cmp"
	"context"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/statuspage"
	"github.com/weatherwake/weatherwake/webhook"
)

// hour counts from Monday 1 March 2027, midnight in New York.
func hour(n int) time.Time { return time.Date(2027, 3, 1, 5+n, 0, 0, 0, time.UTC) }

// storm is 16 days of forecast. Gusts are 50 km/h before the hour at which it
// clears, and 20 from then, but unknown in hours 4 and 5.
func storm(issued, clears int) synthetic.Issuance {
	is := synthetic.Issuance{IssuedAt: hour(issued), Zone: "America/New_York"}
	for n := range 16 * 24 {
		h := rule.Hour{Start: hour(n)}
		gust, rain := 20.0, 0.0
		if n < clears {
			gust, rain = 50, 2
		}
		for metric, value := range map[rule.Metric]float64{
			rule.WindGust: gust, rule.WindSpeed: gust / 2, rule.Precip: rain, rule.PrecipProbability: 40 * rain,
			rule.Temperature: float64(n%24 - 8), rule.WindDirection: float64(n * 15 % 360), rule.Ceiling: 4000, rule.Humidity: 70,
		} {
			if metric != rule.WindGust || n != 4 && n != 5 {
				h.Set(metric, value)
			}
		}
		h.SetCategory(rule.Condition, "CLOUDY")
		is.Hours = append(is.Hours, h)
	}
	return is
}

// setup describes a world. Its zero value has a storm that clears at hour 30.
type setup struct {
	source  forecast.Source
	store   store.Store
	start   time.Time // by default hour 0
	forms   bool
	budget  int
	targets []string // besides the default
	unsent  bool     // the engine has nowhere to send events
}

// world is a real engine, and the page over it.
type world struct {
	tb      testing.TB
	clock   *clockwork.FakeClock
	engine  *wake.Engine
	page    http.Handler
	sent    atomic.Int32 // messages that targets have taken
	refusal int          // the status with which the target answers; 0 accepts
}

func newWorld(tb testing.TB, s setup) *world {
	tb.Helper()
	if s.source == nil {
		s.source = synthetic.New(storm(0, 30))
	}
	if s.store == nil {
		s.store = memory.New()
	}
	w := &world{tb: tb, clock: clockwork.NewFakeClockAt(cmp.Or(s.start, hour(0)))}
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{s.source}, Auto: []string{s.source.Info().Name}, Store: s.store, MaxCallsPerDay: s.budget, RetryWait: -1, Clock: w.clock,
	})
	w.ok(err)
	cfg := wake.Config{Store: s.store, Forecast: client, Targets: map[string]wake.Notifier{}, Clock: w.clock}
	if !s.unsent {
		cfg.Notifier = w
	}
	for _, name := range s.targets {
		cfg.Targets[name] = w
	}
	w.engine, err = wake.New(cfg)
	w.ok(err)
	page := statuspage.Config{Engine: w.engine, Clock: w.clock}
	if s.forms {
		page.Forms = &statuspage.Forms{Calendar: "feed.ics", TargetSetup: []statuspage.SetupStep{{Text: "Install the app.", Code: "topic"}}}
		page.Forms.Places, err = lookup.New(lookup.Config{Forecast: client, Clock: w.clock})
		w.ok(err)
	}
	w.page, err = statuspage.New(page)
	w.ok(err)
	return w
}

func (w *world) Notify(context.Context, webhook.Message) error {
	if w.refusal == 0 {
		w.sent.Add(1)
		return nil
	}
	return &webhook.StatusError{Status: w.refusal}
}

func (w *world) ok(err error) {
	w.tb.Helper()
	if err != nil {
		w.tb.Fatal(err)
	}
}

// lift waits for 3 hours of the rules, by default gusts under 30 km/h.
func lift(label string, rules ...string) wake.Spec {
	if rules == nil {
		rules = []string{"wind_gust_kmh < 30"}
	}
	return wake.Spec{Site: forecast.Site{Lat: 35.7796, Lng: -78.6382}, Label: label, Rules: rules, ForHours: 3}
}

// register returns the link to the new wake.
func (w *world) register(spec wake.Spec) string {
	w.tb.Helper()
	registered, err := w.engine.Register(w.tb.Context(), spec)
	w.ok(err)
	return "?wake=" + registered.ID
}

func (w *world) moveTo(n int) { w.clock.Advance(hour(n).Sub(w.clock.Now())) }

func (w *world) tickAt(hours ...int) {
	w.tb.Helper()
	for _, n := range hours {
		w.moveTo(n)
		w.ok(w.engine.Tick(w.tb.Context()))
	}
}

// shown is a reply from the page.
type shown struct {
	tb testing.TB
	*httptest.ResponseRecorder
}

func (w *world) request(method, link string) shown {
	reply := httptest.NewRecorder()
	w.page.ServeHTTP(reply, httptest.NewRequest(method, "/"+link, nil))
	return shown{w.tb, reply}
}

func (w *world) view(link string) shown {
	w.tb.Helper()
	s := w.request(http.MethodGet, link)
	if s.Code != http.StatusOK {
		w.tb.Fatalf("%s gave %d: %s", link, s.Code, s.text())
	}
	return s
}

var markup = regexp.MustCompile(`(?s)<style>.*?</style>|<[^>]*>`)

func (s shown) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(s.Body.String(), " "))), " ")
}

// says checks that the text has each of wants, in order.
func (s shown) says(wants ...string) shown {
	s.tb.Helper()
	rest := s.text()
	for _, want := range wants {
		_, after, ok := strings.Cut(rest, want)
		if !ok {
			s.tb.Fatalf("the page lacks %q, or has it out of order:\n%.6000s", want, s.text())
		}
		rest = after
	}
	return s
}

func (s shown) lacks(text string) {
	s.tb.Helper()
	if strings.Contains(s.text(), text) {
		s.tb.Errorf("the page has %q:\n%.6000s", text, s.text())
	}
}

// find returns the first group of each match of a pattern in the HTML.
func (s shown) find(pattern string) []string {
	var found []string
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(s.Body.String(), -1) {
		found = append(found, html.UnescapeString(m[1]))
	}
	return found
}
