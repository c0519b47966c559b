package wakehttp_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakehttp"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

// console is a world whose station "mast" uploads under the token t0ken.
type console struct {
	*waketest.World
	tb      testing.TB
	handler http.Handler
	log     strings.Builder
}

func newConsole(tb testing.TB) *console { return consoleIn(tb, waketest.Config{}) }

func consoleIn(tb testing.TB, cfg waketest.Config) *console {
	c := &console{World: waketest.New(tb, cfg), tb: tb}
	c.handler = wakehttp.Uploads(c.Engine, wakehttp.UploadConfig{
		Tokens: map[string]wakehttp.Instrument{"t0ken": {Name: "mast"}, "acmes": {Owner: "acme", Name: "mast"}},
		Clock:  c.Clock, Logger: slog.New(slog.NewTextHandler(&c.log, nil)),
	})
	return c
}

// send makes a GET, or a POST if there is a body.
func (c *console) send(target, body string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, target, nil)
	if body != "" {
		r = httptest.NewRequest(http.MethodPost, target, strings.NewReader(body))
	}
	reply := httptest.NewRecorder()
	c.handler.ServeHTTP(reply, r)
	return reply
}

func (c *console) upload(at time.Time, fields string) {
	c.tb.Helper()
	if reply := c.send("/upload/t0ken?dateutc="+url.QueryEscape(at.Format(time.DateTime))+"&"+fields, ""); reply.Code != http.StatusOK {
		c.tb.Fatalf("%s: %d %s", fields, reply.Code, reply.Body)
	}
}

// readFor uploads one temperature every five minutes.
func (c *console) readFor(d time.Duration, fahrenheit string) {
	for range d / (5 * time.Minute) {
		c.upload(c.Clock.Now(), "tempf="+fahrenheit)
		c.Advance(5 * time.Minute)
	}
}

func (c *console) hours(from, until float64) string {
	hours, err := c.StationHours(c.tb.Context(), "mast", c.Hour(from), c.Hour(until))
	text, _ := json.Marshal(hours)
	if err != nil {
		c.tb.Fatal(err)
	}
	return string(text)
}

func (c *console) status(w wake.Wake) wake.Wake {
	w, err := c.Get(c.tb.Context(), w.ID)
	if err != nil {
		c.tb.Fatal(err)
	}
	return w
}

func TestEachProtocolFromUploadToOutcome(t *testing.T) {
	const weather = "tempf=41&humidity=083&winddir=240&windspeedmph=5&windgustmph=10&tempinf=70"
	const ambient = "PASSKEY=00:11:22:33:44:55&stationtype=AMBWeatherPro_V5.2.5&dateutc=TIME&hourlyrainin=3.0&totalrainin=RAIN&" + weather
	const underground = "ID=north%mast&PASSWORD=x&action=updateraw&dateutc=TIME&rainin=0.5&dailyrainin=RAIN&UV=-9999&" + weather
	for name, c := range map[string]struct{ target, body, layout string }{
		"Weather Underground":  {"/upload/t0ken?" + underground, "", "2006-01-02+15%3A04%3A05"},
		"no leading zeros":     {"/upload/t0ken/weatherstation/updateweatherstation.php?" + underground, "", "2006-1-2+15:4:5"},
		"now":                  {"/upload/t0ken?" + underground, "", "now"},
		"WeeWX":                {"/upload/t0ken?softwaretype=weewx-5.1.0&" + underground, "", "2006-01-02%2015%3A04%3A05"},
		"Ecowitt":              {"/upload/t0ken/", "PASSKEY=AB\r\n&dateutc=TIME&hourlyrainin=0.5&yearlyrainin=RAIN&" + weather, "2006-01-02+15:04:05"},
		"Ecowitt's piezo":      {"/upload/t0ken", "dateutc=TIME&rrain_piezo=3&drain_piezo=RAIN&" + weather, "2006-01-02+15:04:05"},
		"Ambient":              {"/upload/t0ken?&" + ambient, "", "2006-01-02+15:04:05"},
		"fields after a slash": {"/upload/t0ken/" + ambient, "", "2006-01-02+15:04:05"},
		"fields after an &":    {"/upload/t0ken&" + ambient, "", "2006-01-02+15:04:05"},
		"fields after nothing": {"/upload/t0ken" + ambient, "", "2006-01-02+15:04:05"},
	} {
		w := newConsole(t)
		dry := w.MustRegister(wake.Spec{Rules: []string{"precip_mm < 1"}, Station: "mast"})
		calm := w.MustRegister(wake.Spec{Rules: []string{"wind_gust_kmh < 20", "temperature_c > 4"}, Station: "mast"})
		w.Advance(0)
		for i := range 13 {
			at := w.Clock.Now()
			stamp := strings.NewReplacer("2006-01-02", at.Format(time.DateOnly), "2006-1-2", at.Format("2006-1-2"), "15:4:5", at.Format("15:4:5"),
				"15", at.Format("15"), "04", at.Format("04"), "05", "00").Replace(c.layout)
			fill := strings.NewReplacer("TIME", stamp, "RAIN", fmt.Sprintf("%.2f", 1+0.01*float64(i)))
			if reply := w.send(fill.Replace(c.target), fill.Replace(c.body)); reply.Code != http.StatusOK || reply.Body.String() != "success\n" {
				t.Fatalf("%s: %d %s", name, reply.Code, reply.Body)
			}
			w.Advance(5 * time.Minute)
		}
		const want = `[{"precip_mm":3.048,"relative_humidity_pct":83,"start":"2027-03-01T00:00:00Z","temperature_c":5,` +
			`"wind_direction_deg":240,"wind_gust_kmh":16.093,"wind_speed_kmh":8.047}]`
		if got := w.hours(0, 2); got != want || w.status(dry).Outcome.Result != "failed" || w.status(calm).Outcome.Result != "held" {
			t.Errorf("%s: the hours are %s, and the outcomes %+v and %+v", name, got, w.status(dry).Outcome, w.status(calm).Outcome)
		}
	}
}

func TestABadUploadIsRefusedAndSpoilsNothing(t *testing.T) {
	w := newConsole(t)
	w.upload(w.Hour(0), "tempf=41")
	for _, c := range []struct {
		target, body string
		status       int
		want         string
	}{
		{"/upload/wrong?tempf=90", "", 401, "a station's token"},
		{"/upload/?tempf=90", "", 401, "a station's token"},
		{"/upload/t0ken?tempf=warm&humidity=5", "", 400, `tempf is "warm"`},
		{"/upload/t0ken?tempf=NaN", "", 400, "must be a number"},
		{"/upload/t0ken?tempf=900", "", 400, "no outdoor value"},
		{"/upload/t0ken?tempf=41&humidity=255", "", 400, "humidity=255; the other values were kept"},
		{"/upload/t0ken?tempf=90&dateutc=yesterday", "", 400, "dateutc is"},
		{"/upload/t0ken?tempf=90&dateutc=2027-03-01+05:00:00", "", 400, "clock and time zone"},
		{"/upload/t0ken?tempf=90&dateutc=2000-01-01+00:00:00", "", 400, "clock and time zone"},
		{"/upload/t0ken", `{"tempf":90}`, 400, "no outdoor value"},
		{"/upload/t0ken", "tempf=90&x=" + strings.Repeat("x", 1<<20), 413, "16 KiB"},
		{"/upload/acmes?tempf=90", "", 200, "success"},
	} {
		if reply := w.send(c.target, c.body); reply.Code != c.status || !strings.Contains(reply.Body.String(), c.want) {
			t.Errorf("%s: %d %s", c.target, reply.Code, reply.Body)
		}
	}
	w.Clock.Advance(time.Hour)
	w.upload(w.Hour(1), "tempf=41")
	if got := w.hours(0, 1); got != `[{"start":"2027-03-01T00:00:00Z","temperature_c":5}]` {
		t.Errorf("the hours are %s", got)
	}
	if log := w.log.String(); strings.Count(log, "refused an upload") != 2 || strings.Contains(log, "t0ken") || strings.Contains(log, "wrong") {
		t.Errorf("the log has %s", log)
	}
	for range 2500 {
		w.send("/upload/t0ken", "x")
	}
	if flooding, other := w.send("/upload/t0ken?tempf=41", "").Code, w.send("/upload/acmes?tempf=41", "").Code; flooding != 429 || other != 200 {
		t.Errorf("a station that floods got %d, and another %d", flooding, other)
	}
}

func TestUploadsInAnyOrderGiveTheSameHours(t *testing.T) {
	const hours = 3
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 2))
		step := time.Duration([]int{20, 60, 150, 300, 600, 1800}[seed%6]) * time.Second
		w := newConsole(t)
		w.Clock.Advance(hours * time.Hour)
		var uploads []func()
		total := 10.0
		for since := time.Duration(0); since <= hours*time.Hour; since += step {
			during := int(max(0, since-1) / time.Hour)
			fell := 0.18 * float64(during) * step.Hours()
			if total += fell; since == 90*time.Minute+max(step, time.Minute) && step >= time.Minute {
				total = fell
			}
			fields := fmt.Sprintf("tempf=%d&windgustmph=%d&dailyrainin=%.6f", 32+9*int(since/time.Hour), 10*(during+1), total)
			uploads = append(uploads, slices.Repeat([]func(){func() { w.upload(w.Hour(0).Add(since), fields) }}, 1+random.IntN(5)/4)...)
		}
		if seed >= 6 {
			random.Shuffle(len(uploads), reflect.Swapper(uploads))
		}
		for _, upload := range uploads {
			upload()
		}
		const want = `[{"precip_mm":0,"start":"2027-03-01T00:00:00Z","temperature_c":0,"wind_gust_kmh":16.093},` +
			`{"precip_mm":4.572,"start":"2027-03-01T01:00:00Z","temperature_c":5,"wind_gust_kmh":32.187},` +
			`{"precip_mm":9.144,"start":"2027-03-01T02:00:00Z","temperature_c":10,"wind_gust_kmh":48.28}]`
		if got := w.hours(0, hours); got != want {
			t.Errorf("seed %d, every %s: got %s", seed, step, got)
		}
	}
}

func TestAStationWarnsWhileTheSourceIsDown(t *testing.T) {
	for name, tc := range map[string]struct {
		downFrom time.Duration
		failure  error
	}{
		"an outage":          {time.Hour, errors.New("the source is down")},
		"a lasting refusal":  {time.Hour, forecast.Errorf(forecast.Permanent, "the key was revoked")},
		"never any forecast": {0, errors.New("the source is down")},
	} {
		t.Run(name, func(t *testing.T) {
			var w *console
			w = consoleIn(t, waketest.Config{Forecast: forecast.Config{RetryWait: -1}, Weather: func(issued time.Time, _ *rule.Hour) error {
				if issued.Sub(w.Hour(0)) >= tc.downFrom {
					return tc.failure
				}
				return nil
			}})
			w.MustRegister(wake.Spec{Rules: []string{"temperature_c <= 0"}, Hazard: true, Station: "mast"})
			for _, step := range []struct {
				lasts      time.Duration
				fahrenheit string
				want       string // in the one message that it brings, if any
			}{
				{5 * time.Hour, "38", "silence does not mean"},
				{10 * time.Minute, "30.2", "Your station has measured temperature -1 °C"},
				{8 * time.Hour, "30.2", ""},
				{10 * time.Minute, "19.4", "Your station has measured temperature -7 °C"},
				{12 * time.Hour, "38", ""},
				{10 * time.Minute, "30.2", "Your station has measured temperature -1 °C"},
			} {
				before := len(w.Events())
				w.readFor(step.lasts, step.fahrenheit)
				var told []string
				for _, e := range w.Events()[before:] {
					told = append(told, e.Summary)
				}
				if len(told) != min(1, len(step.want)) || !strings.Contains(strings.Join(told, ""), step.want) {
					t.Fatalf("%s at %s °F told %q, want %q", step.lasts, step.fahrenheit, told, step.want)
				}
			}
		})
	}
}

func TestAHazardFiresWhenItsStationMeasuresIt(t *testing.T) {
	w := newConsole(t)
	w.Set(rule.Temperature, 8)
	frost := w.MustRegister(wake.Spec{Rules: []string{"temperature_c <= 0"}, Hazard: true, Station: "mast"})
	if w.readFor(80*time.Minute, "38"); len(w.Events()) > 0 {
		t.Fatalf("before the frost came %+v", w.Events())
	}
	w.readFor(5*time.Minute, "26.6")
	if events := w.Events(); len(events) != 1 || !strings.Contains(events[0].Summary, "Your station has measured temperature -3 °C") {
		t.Fatalf("five minutes into a frost, the events are %+v", events)
	}
	checks := w.status(frost).Stats.Checks
	if w.readFor(20*time.Minute, "26.6"); len(w.Events()) != 1 || w.status(frost).Stats.Checks > checks+1 {
		t.Errorf("the same frost made %d events and %d more checks", len(w.Events()), w.status(frost).Stats.Checks-checks)
	}
	w.readFor(6*time.Hour, "38") // so no whole hour had frost
	if o := w.status(frost).Outcome; o == nil || o.Result != "held" {
		t.Errorf("the outcome is %+v", o)
	}
}
