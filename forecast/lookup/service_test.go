package lookup_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
)

func TestAutoMovesOnAndDoesNotKeepAskingASourceThatIsDown(t *testing.T) {
	down, restricted, up := newSource("down").giving(nil, forecast.Errorf(forecast.Transient, "503")), newSource("restricted"), newSource("up")
	restricted.info.Keep = time.Hour
	w := newWorld(t, "2026-05-01 12:00", down, restricted, up)
	for range 3 {
		if got := w.hourly(t, oslo, 1).Source; got != "up" {
			t.Errorf("Source = %q, want up", got)
		}
	}
	wantCalls(t, down, 1)
	wantCalls(t, restricted, 0)
	wantCalls(t, up, 1)

	w.clock.Advance(5 * time.Minute)
	w.hourly(t, oslo, 1)
	wantCalls(t, down, 2)

	named := oslo
	named.Source = " Restricted"
	w.hourly(t, named, 1)
	wantCalls(t, restricted, 1)

	checks, lookups, err := w.client.Usage(t.Context())
	if err != nil || checks.Used != 0 || lookups.Used != 5 {
		t.Errorf("spent %+v on checks and %+v on lookups (%v), want 0 and 5", checks, lookups, err)
	}
}

func TestWhenAllFailEachIsNamedAndNothingIsCached(t *testing.T) {
	a, b := newSource("a").giving(nil, forecast.Errorf(forecast.NoCoverage, "not here")), newSource("b").giving(nil, forecast.Errorf(forecast.Transient, "down"))
	w := newWorld(t, "2026-05-01 12:00", a, b)
	for range 2 {
		_, err := w.Hourly(t.Context(), oslo, 0, 1, 0)
		if failure, ok := errors.AsType[*forecast.Error](err); !ok || failure.Kind != forecast.Transient || err.Error() != "a: not here; b: down" {
			t.Errorf("got %v, want both failures, as transient", err)
		}
	}
	wantCalls(t, b, 2)
}

func TestHoursRunFromTheOneUnderWayWithoutGaps(t *testing.T) {
	for _, grid := range []string{"00", "30"} {
		hours := run(at("2026-05-01 06:"+grid), 20, nil)
		hours = append(hours[:10], hours[13:]...)
		w := newWorld(t, "2026-05-01 14:40", newSource("a").giving(&forecast.Forecast{Hours: hours, Expires: at("2026-05-01 16:00")}, nil))
		for _, want := range []struct{ first, known string }{{"14:", "xx...xxxxxxx"}, {"15:", "x...xxxxxxx"}} {
			f, known := w.hourly(t, oslo, 1), ""
			for _, h := range f.Hours {
				known += map[bool]string{true: "x", false: "."}[h.Metrics() != 0]
			}
			if first := f.Hours[0].Start.Format("15:04"); first != want.first+grid || known != want.known {
				t.Errorf("got %s from %s, want %s from %s", known, first, want.known, want.first+grid)
			}
			w.clock.Advance(time.Hour)
		}
	}
}

func TestOnlyThePagesNeededArePaidFor(t *testing.T) {
	s := newSource("a")
	s.info.Paged = true
	w := newWorld(t, "2026-05-01 12:10", s)
	for _, tc := range []struct{ asked, hours, further int }{{6, 24, 216}, {24, 24, 216}, {25, 48, 192}, {6, 48, 192}, {400, 240, 0}, {6, 240, 0}} {
		if f := w.hourly(t, oslo, tc.asked); len(f.Hours) != tc.hours || f.Further != tc.further {
			t.Errorf("asking for %d gave %d and %d further, want %d and %d", tc.asked, len(f.Hours), f.Further, tc.hours, tc.further)
		}
	}
	wantCalls(t, s, 3)
}

func TestAnOldReportIsALastResort(t *testing.T) {
	station := ableSource{source: newSource("station"), observed: at("2026-05-01 06:00")}
	for want, other := range map[string]*source{
		"model":   newSource("model"),
		"station": newSource("model").giving(nil, errors.New("down")),
	} {
		c, err := newWorld(t, "2026-05-01 12:10", station, other).Current(t.Context(), oslo)
		if err != nil || c.Source != want || c.Stale != (want == "station") {
			t.Errorf("got %s, stale %t, %v; want %s", c.Source, c.Stale, err, want)
		}
	}
}

func TestOfOldReportsTheNewestIsGiven(t *testing.T) {
	for want, observed := range map[string][2]string{"a": {"09:00", "03:00"}, "b": {"03:00", "09:00"}} {
		c, err := newWorld(t, "2026-05-01 12:10",
			ableSource{source: newSource("a"), observed: at("2026-05-01 " + observed[0])},
			ableSource{source: newSource("b"), observed: at("2026-05-01 " + observed[1])},
		).Current(t.Context(), oslo)
		if err != nil || c.Source != want || !c.Stale {
			t.Errorf("got %s, stale %t, %v; want %s", c.Source, c.Stale, err, want)
		}
	}
}

func TestAutoLooksForWhatIsAsked(t *testing.T) {
	for name, tc := range map[string]struct {
		skip   int
		wanted rule.Metric
		source string
		calls  int32 // to near
	}{
		"what the first has":          {0, rule.Temperature, "near", 1},
		"its last page":               {60, rule.Temperature, "near", 1},
		"past its hours":              {72, rule.Temperature, "far", 1},
		"past its horizon":            {200, rule.Temperature, "far", 0},
		"past every horizon":          {300, rule.Temperature, "far", 1},
		"a metric that it never has":  {0, rule.UVIndex, "far", 0},
		"a metric that it lacks here": {0, rule.Visibility, "far", 1},
		"a metric that none has":      {0, rule.Snow, "near", 1},
	} {
		t.Run(name, func(t *testing.T) {
			start := at("2026-05-01 12:00")
			near := newSource("near").giving(&forecast.Forecast{Hours: run(start, 72, nil)}, nil)
			near.info.Horizon, near.info.Metrics = 96*time.Hour, rule.AllMetrics&^rule.MetricsOf(rule.UVIndex)
			far := newSource("far").giving(&forecast.Forecast{Hours: run(start, 240, func(_ int, h *rule.Hour) {
				h.Set(rule.UVIndex, 1)
				h.Set(rule.Visibility, 1)
			})}, nil)
			f, err := newWorld(t, "2026-05-01 12:00", near, far).Hourly(t.Context(), oslo, tc.skip, 24, rule.MetricsOf(tc.wanted))
			if err != nil || f.Source != tc.source {
				t.Errorf("got %q (%v), want %s", f.Source, err, tc.source)
			}
			wantCalls(t, near, tc.calls)
		})
	}
}

func TestASourceThatReachesFarEnoughGoesFirst(t *testing.T) {
	near := newSource("near")
	near.info.Horizon = 72 * time.Hour
	w := newWorld(t, "2026-05-01 12:00", near, newSource("far"))
	for days, want := range map[int]string{3: "near", 9: "far", 16: "far"} {
		if f, err := w.Daily(t.Context(), oslo, days); err != nil || f.Source != want {
			t.Errorf("%d days came from %q (%v), want %s", days, f.Source, err, want)
		}
	}
}

func TestHistoryCoversLocalDates(t *testing.T) {
	for _, tc := range []struct {
		zone, start, end, first string
		hours                   int
	}{
		{"Europe/Vienna", "2025-10-26", "2025/10/26", "2025-10-25 22:00", 25},
		{"Europe/Vienna", " 30 March 2025", "Mar 30, 2025", "2025-03-29 23:00", 23},
		{"America/Santiago", "2025-9-7", "20250907", "2025-09-07 04:00", 23},   // it had no midnight
		{"America/Havana", "2025-11-02", "2025-11-02", "2025-11-02 04:00", 25}, // it had two
		{"Asia/Kolkata", "2025-01-01", "2025-01-01T09:00:00+05:30", "2024-12-31 19:00", 24},
		{"Pacific/Kiritimati", "2024-01-01", "2024-12-31", "2023-12-31 10:00", 366 * 24},
		{"Etc/GMT+12", "2025-01-01", "2025-01-01", "2025-01-01 12:00", 24},
		{"", "2026-05-01", "2026-05-01", "2026-05-01 00:00", 12}, // the rest of today is not past
	} {
		w := newWorld(t, "2026-05-01 12:10", ableSource{source: newSource("a"), zone: tc.zone})
		past, err := w.History(t.Context(), oslo, tc.start, tc.end)
		if err != nil {
			t.Fatal(err)
		}
		if len(past.Hours) != tc.hours || !past.Hours[0].Start.Equal(at(tc.first)) {
			t.Errorf("%s %s: got %d hours from %v, want %d from %s", tc.zone, tc.start, len(past.Hours), past.Hours[0].Start, tc.hours, tc.first)
		}
	}
}

func TestBadInputIsRefusedBeforeAnyRequest(t *testing.T) {
	s := ableSource{source: newSource("a")}
	w := newWorld(t, "2026-05-01 12:00", s, newSource("plain"))
	history := func(q lookup.Query, start, end string) error {
		_, err := w.History(t.Context(), q, start, end)
		return err
	}
	places := func(query, country string) error {
		_, err := w.Places(t.Context(), query, country)
		return err
	}
	const date = "2025-01-01"
	for want, err := range map[string]error{
		"location: latitude is NaN":           history(lookup.Query{Place: forecast.Place{Site: forecast.Site{Lat: math.NaN()}}}, date, date),
		`timezone: "Mars"`:                    history(lookup.Query{Timezone: "Mars"}, date, date),
		`source: "plain" has no past weather`: history(lookup.Query{Source: "plain"}, date, date),
		`start_date: "01/02/2025"`:            history(oslo, "01/02/2025", date),
		`end_date: "2025-02-30"`:              history(oslo, date, "2025-02-30"),
		"start_date: is before 1940":          history(oslo, "1939-12-31", "1940-01-01"),
		"end_date: 2024-12-31 is before":      history(oslo, date, "2024-12-31"),
		"end_date: makes 367 days":            history(oslo, "2024-01-01", date),
		"end_date: 2026-05-03 is in the":      history(oslo, "2026-05-01", "2026-05-03"),
		"query: must have 2 to 100":           places(" é ", ""),
		`country_code: "NOR"`:                 places("Oslo", "NOR"),
	} {
		if _, ok := errors.AsType[*lookup.FieldError](err); !ok || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want a FieldError starting %s", err, want)
		}
	}
	wantCalls(t, s.source, 0)
}
