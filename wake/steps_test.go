package wake_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/calendarfeed"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

// sites is a source whose weather a test can set by latitude. Hours count from 1 March 2027.
type sites struct {
	weather func(lat float64, hour int, h *rule.Hour)
	down    float64 // a latitude that fails
	calls   atomic.Int64
}

var firstOfMarch = time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)

func (*sites) Info() forecast.Info {
	return forecast.Info{Name: "sites", Metrics: rule.MetricsOf(rule.LocalTime) - 1, Horizon: 16 * 24 * time.Hour, Zones: true}
}

func (s *sites) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	if err := up.Spend(ctx); err != nil {
		return nil, err
	}
	if s.calls.Add(1); req.Site.Lat == s.down {
		return nil, forecast.Errorf(forecast.Transient, "it is down")
	}
	f := &forecast.Forecast{Zone: "UTC", IssuedAt: up.Now()}
	for start := req.From.Truncate(time.Hour); start.Before(req.Until); start = start.Add(time.Hour) {
		h := rule.Hour{Start: start}
		for m, v := range map[rule.Metric]float64{
			rule.WindGust: 10, rule.WindSpeed: 5, rule.Temperature: 15, rule.Humidity: 50, rule.Precip: 0, rule.WaveHeight: 0.3,
			rule.Visibility: 20, rule.USAQI: 20, rule.SolarRadiation: 100, rule.SeaLevel: 0,
		} {
			h.Set(m, v)
		}
		s.weather(req.Site.Lat, int(start.Sub(firstOfMarch).Hours()), &h)
		f.Hours = append(f.Hours, h)
	}
	return f, nil
}

// spell sets a metric from one hour up to another, at a latitude or, if that is 0, everywhere.
type spell struct {
	lat         float64
	from, until int
	metric      rule.Metric
	value       float64
}

func (s *sites) set(spells ...spell) {
	s.weather = func(lat float64, hour int, h *rule.Hour) {
		for _, s := range spells {
			if (s.lat == 0 || s.lat == lat) && hour >= s.from && hour < s.until {
				h.Set(s.metric, s.value)
			}
		}
	}
}

func withSites(tb testing.TB, spells ...spell) (*waketest.World, *sites) {
	source := &sites{}
	source.set(spells...)
	return waketest.New(tb, waketest.Config{Forecast: forecast.Config{Sources: []forecast.Source{source}}}), source
}

// asked reads the members of a request for the site at 50, 0.
func asked(tb testing.TB, members string) wake.Spec {
	tb.Helper()
	var r wake.Request
	err := json.Unmarshal([]byte(`{"location":{"latitude":50,"longitude":0},`+members+`}`), &r)
	spec, specErr := r.Spec()
	if err != nil || specErr != nil {
		tb.Fatal(err, specErr)
	}
	return spec
}

func startsOf(steps []webhook.StepWindow) (hours []int) {
	for _, step := range steps {
		hours = append(hours, int(step.Start.Sub(firstOfMarch).Hours()))
	}
	return hours
}

const pour = `"label":"pour","within_hours":240,"rules":["precip_mm <= 0"],"for_hours":6,"then":[
	{"label":"cure","rules":["temperature_c > 4"],"for_hours":48},
	{"label":"strip","rules":["sun_elevation_deg > 0","wind_gust_kmh < 50"],"for_hours":2,"max_wait_hours":72}]`

func TestAWholeJobIsOneCall(t *testing.T) {
	leg := func(lat int) string {
		return fmt.Sprintf(`{"rules":["wave_height_m < 2"],"for_hours":9,"location":{"latitude":%d,"longitude":0}}`, lat)
	}
	for name, c := range map[string]struct {
		request string
		spells  []spell
		want    []int // the start of each step
		calls   int64
	}{
		"pour, cure and strip": {pour, []spell{{0, 0, 10, rule.Precip, 1}, {0, 19, 20, rule.Temperature, 2}}, []int{14, 20, 79}, 1},
		"the farm and the port": {
			`"rules":["wave_height_m < 1.5"],"for_hours":10,"then":[{"rules":["visibility_km > 2"],"for_hours":10,"alongside":true,
			"location":{"latitude":51,"longitude":0}}]`,
			[]spell{{50, 0, 5, rule.WaveHeight, 3}, {51, 0, 48, rule.WaveHeight, 3}, {51, 12, 14, rule.Visibility, 0.1}}, []int{14, 14}, 2,
		},
		"a tow": {
			`"within_hours":96,"rules":["wave_height_m < 2"],"for_hours":9,"then":[` + leg(51) + "," + leg(52) + "," + leg(53) + `]`,
			[]spell{{53, 0, 40, rule.WaveHeight, 4}, {50, 22, 96, rule.WaveHeight, 4}}, []int{13, 22, 31, 40}, 4,
		},
		"mow and bale": {
			`"within_hours":240,"rules":["local_time in 06:00..12:00","precip_mm <= 0 during start..end+48h"],"for_hours":3,
			"then":[{"rules":["local_time in 13:00..18:00","relative_humidity_pct < 60","precip_mm <= 0 during start-48h..end"],
			"for_hours":3,"min_wait_hours":48,"max_wait_hours":96}]`,
			[]spell{{0, 20, 21, rule.Precip, 2}, {0, 72, 96, rule.Humidity, 90}}, []int{30, 109}, 1,
		},
		"a sudden drop": {
			`"hazard":true,"rules":["change temperature_c <= -10"],"for_hours":7`, []spell{{0, 20, 99, rule.Temperature, 0}}, []int{14}, 1,
		},
		"poor air on three days of five": {
			`"rules":["us_aqi > 100 at_least 3d during start..start+5d"]`,
			[]spell{{0, 30, 31, rule.USAQI, 150}, {0, 80, 90, rule.USAQI, 150}, {0, 130, 131, rule.USAQI, 150}}, []int{11}, 1,
		},
		"degree days since a date": {
			`"within_hours":120,"rules":["degree_days temperature_c above 10 >= 250 during 2027-01-13..start"]`, nil, []int{72}, 1,
		},
		"four hours of strong sun": {
			`"rules":["solar_radiation_wm2 >= 600"],"for_hours":4`,
			[]spell{{0, 11, 14, rule.SolarRadiation, 700}, {0, 34, 38, rule.SolarRadiation, 700}}, []int{34}, 1,
		},
		"high water": {
			`"rules":["change sea_level_m >= 0 during start-1h..start+1h","change sea_level_m < 0 during start..start+2h"]`,
			[]spell{{0, 7, 10, rule.SeaLevel, 1}, {0, 8, 9, rule.SeaLevel, 2}}, []int{8}, 1,
		},
	} {
		w, source := withSites(t, c.spells...)
		p, err := w.Preview(t.Context(), asked(t, c.request))
		if err != nil || p.Window == nil {
			t.Errorf("%s: no window: %v, %+v, %q", name, err, p.Closest, p.Warnings)
			continue
		}
		if p.Steps == nil {
			p.Steps = []webhook.StepWindow{{Start: p.Window.Start}}
		}
		equal(t, name, startsOf(p.Steps), c.want)
		equal(t, name+": calls", source.calls.Load(), c.calls)
	}
}

func TestAJobThatDoesNotFitNamesItsBlockingStep(t *testing.T) {
	w, _ := withSites(t, spell{0, 0, 240, rule.WindGust, 58})
	p, err := w.Preview(t.Context(), asked(t, pour))
	if err != nil || p.Closest == nil || p.Closest.Step != 3 || *p.Closest.Failures[0].By != 8 {
		t.Fatalf("got %+v, %v", p.Closest, err)
	}
	const want = "The job is blocked at step 3 (strip): Wed 3 Mar 07:00-09:00 UTC fails only on gusts: 58 km/h at 07:00, limit 50. " +
		"With wind_gust_kmh <= 58, a window opens Mon 1 Mar 00:00 UTC"
	equal(t, "the summary", p.Closest.Summary, want)
}

func TestTheLaterStepsOfAWatchedJobMoveBeforeItIsTakenBack(t *testing.T) {
	rain := spell{0, 0, 3, rule.Precip, 1}
	for name, c := range map[string]struct {
		options string
		at      int
		change  spell
		steps   []int
		event   webhook.EventType
		says    string
	}{
		"a later step moves":       {`"watch":true`, 20, spell{0, 50, 70, rule.WindGust, 80}, []int{3, 9, 79}, "", ""},
		"nothing moves for naught": {`"guard":true`, 20, spell{0, 60, 70, rule.WindGust, 80}, []int{3, 9, 57}, "", ""},
		"it fails before it begins": {`"watch":true`, 1, spell{0, 40, 240, rule.Temperature, 0}, nil, webhook.Revoked,
			"no longer fits the forecast. Step 2 (cure) now fails only on temperature: 0 °C"},
		"no hour is left for a step": {`"watch":true`, 20, spell{0, 50, 240, rule.WindGust, 80}, []int{3, 9, 57}, webhook.Interrupted,
			"Step 3 (strip) now fails only on gusts"},
		"a watch leaves a begun step": {`"watch":true`, 20, spell{0, 40, 41, rule.Temperature, 0}, []int{3, 9, 57}, "", ""},
		"a guard does not": {`"guard":true`, 20, spell{0, 40, 41, rule.Temperature, 0}, []int{3, 9, 57}, webhook.Interrupted,
			"Step 2 (cure) now fails only on temperature: 0 °C at Tue 2 Mar 16:00"},
	} {
		t.Run(name, func(t *testing.T) {
			w, source := withSites(t, rain)
			id := w.MustRegister(asked(t, pour+","+c.options)).ID
			w.Advance(time.Duration(c.at) * time.Hour)
			met := w.Events()[0]
			if equal(t, "the plan", startsOf(met.Steps), []int{3, 9, 57}); !strings.Contains(met.Summary, "Then cure from Mon 1 Mar 09:00 UTC; strip from Wed") {
				t.Errorf("the summary is %q", met.Summary)
			}
			source.set(rain, c.change)
			w.Advance(100 * time.Hour)
			status, _ := w.Get(t.Context(), id)
			equal(t, "the steps", startsOf(status.Steps), c.steps)
			last := w.Events()[len(w.Events())-1]
			if last.Type != cmp.Or(c.event, webhook.Met) || !strings.Contains(last.Summary, c.says) || len(w.Events()) > 2 {
				t.Errorf("the last of %d events is %s: %s", len(w.Events()), last.Type, last.Summary)
			}
		})
	}
}

const twoSites = `"rules":["wind_gust_kmh < 30"],"for_hours":2,"then":[{"rules":["wind_gust_kmh < 30"],"for_hours":2,"alongside":true,
	"location":{"latitude":%v,"longitude":0}}]`

func TestASiteWithNoForecastIsAGapAndNotFairWeather(t *testing.T) {
	w, source := withSites(t)
	source.down = 51
	w.MustRegister(asked(t, fmt.Sprintf(twoSites, 51)))
	w.Advance(49 * time.Hour)
	if events := w.Events(); len(events) != 1 || events[0].Reason != webhook.NoForecast || !strings.Contains(events[0].Gap.Cause, "step 2") {
		t.Errorf("got %+v", events)
	}
}

func TestErrorsAtTwoSitesAreCorrelatedByDistance(t *testing.T) {
	w, _ := withSites(t, spell{0, 0, 99, rule.WindGust, 28})
	chance := func(request string) float64 {
		p, err := w.Preview(t.Context(), asked(t, request+`,"min_notice_hours":24`))
		if err != nil {
			t.Fatal(err)
		}
		return *p.Confidence
	}
	alone := chance(`"rules":["wind_gust_kmh < 30"],"for_hours":2`)
	same, near, far := chance(fmt.Sprintf(twoSites, 50)), chance(fmt.Sprintf(twoSites, 50.1)), chance(fmt.Sprintf(twoSites, 55))
	if same != alone || near > alone || near < far+0.1 || math.Abs(far-alone*alone) > 0.06 {
		t.Errorf("alone %v; with the same site %v, a near one %v and a far one %v", alone, same, near, far)
	}
}

func TestUnderATargetConfidenceALaterStepWaitsForLikelierHours(t *testing.T) {
	w, _ := withSites(t, spell{0, 0, 20, rule.WindGust, 49})
	const job = `"rules":["temperature_c > 0"],"then":[{"rules":["wind_gust_kmh < 50"],"max_wait_hours":30}]`
	plain, _ := w.Preview(t.Context(), asked(t, job))
	sure, _ := w.Preview(t.Context(), asked(t, job+`,"confidence":0.9`))
	if got := startsOf(sure.Steps); startsOf(plain.Steps)[1] != 1 || got[0] != 0 || got[1] < 20 || *sure.Confidence < 0.9 || *plain.ChanceOfAny < 0.9 {
		t.Errorf("the plans are %v at %v, and %v at %v", startsOf(plain.Steps), *plain.Confidence, got, *sure.Confidence)
	}
}

func TestAJobCanBeChangedSearchedAndPutInACalendar(t *testing.T) {
	w, _ := withSites(t, spell{0, 0, 3, rule.Precip, 1})
	spec := asked(t, pour+`,"watch":true,"idempotency_key":"slab"`)
	found, err := w.FindWindows(t.Context(), wake.WindowQuery{Specs: []wake.Spec{spec}})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "the search", startsOf(found.Items[0].Steps), []int{3, 9, 57})
	id := w.MustRegister(spec).ID
	equal(t, "a retry", w.MustRegister(spec).ID, id)
	w.Advance(5 * time.Hour)
	if _, err := w.Update(t.Context(), id, func(s *wake.Spec) { s.Then[0].ForHours = 72 }); err != nil {
		t.Fatal(err)
	}
	w.Advance(time.Hour)
	status, _ := w.Get(t.Context(), id)
	equal(t, "after a longer cure", startsOf(status.Steps), []int{3, 9, 81})
	equal(t, "events", len(w.Events()), 1)

	feed, _ := calendarfeed.New(calendarfeed.Config{Engine: w.Engine})
	page := httptest.NewRecorder()
	feed.ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	if text := page.Body.String(); strings.Count(text, "BEGIN:VEVENT") != 3 || !strings.Contains(text, "DTSTART:20270304T090000Z") {
		t.Errorf("the calendar is\n%s", text)
	}
}

func TestBadStepsAreRefusedAtOnce(t *testing.T) {
	w, source := withSites(t)
	step := `{"rules":["precip_mm <= 0"]}`
	var nineSites []string
	for lat := range 8 {
		nineSites = append(nineSites, fmt.Sprintf(`{"rules":["precip_mm <= 0"],"location":{"latitude":%d,"longitude":1}}`, lat))
	}
	for steps, want := range map[string]string{
		strings.Repeat(step+",", 11) + step:                              "the limit is 11",
		strings.Join(nineSites, ","):                                     "9 sites; the limit is 8",
		step + `,{"rules":["gust < 3"]}`:                                 "step 3: rules: rule 1",
		`{"for_hours":2}`:                                                "at least one rule",
		`{"rules":["precip_mm < 0"]}`:                                    "can never hold",
		`{"rules":["uv_index<3"],"for_hours":60}`:                        "take at least 61 h",
		`{"rules":["uv_index<3"],"min_wait_hours":5,"max_wait_hours":4}`: "from 5 to 384",
		`{"rules":["uv_index<3"],"alongside":true,"max_wait_hours":4}`:   "takes no wait",
	} {
		_, err := w.Register(t.Context(), asked(t, `"rules":["precip_mm <= 0"],"then":[`+steps+`]`))
		if bad, ok := errors.AsType[*wake.FieldError](err); !ok || bad.Field != "then" || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", steps, err, want)
		}
	}
	if err := json.Unmarshal([]byte(`{"then":[{"max_wait":4}]}`), new(wake.Request)); err == nil || source.calls.Load() > 0 {
		t.Errorf("a misspelt field gave %v, after %d calls", err, source.calls.Load())
	}
	err := json.Unmarshal([]byte(`{"then":[{"rules":"precip_mm <= 0"}]}`), new(wake.Request))
	contains(t, "the refusal of a wrong type", fmt.Sprint(err), "rules cannot be a JSON string")
}

// BenchmarkTwelveSteps previews a job over 16 days with its chances, each time on a
// new forecast, so that nothing is drawn yet.
func BenchmarkTwelveSteps(b *testing.B) {
	step := `{"rules":["wind_gust_kmh < 40","precip_mm <= 0","temperature_c > 4"],"for_hours":8,"max_wait_hours":24}`
	spec := asked(b, `"within_hours":384,"rules":["wind_gust_kmh < 40"],"for_hours":8,"then":[`+strings.Repeat(step+",", 10)+step+`]`)
	for b.Loop() {
		b.StopTimer()
		w, _ := withSites(b, spell{0, 0, 30, rule.WindGust, 60}, spell{0, 100, 110, rule.Precip, 2})
		b.StartTimer()
		if p, err := w.Preview(b.Context(), spec); err != nil || len(p.Steps) != 12 || p.Confidence == nil {
			b.Fatal(p.Steps, err)
		}
	}
}
