package rule_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/rule"
)

func TestJudge(t *testing.T) {
	none := math.NaN()
	rain := func(mm ...float64) columns { return columns{rule.Precip: mm} }
	for _, c := range []struct {
		rule   string
		values columns // the window is their first three hours
		want   rule.Verdict
	}{
		{"precip_mm <= 0", rain(0, 0, none), rule.Missing},
		{"precip_mm <= 0 missing ok", rain(0, 0, none), rule.Holds},
		{"precip_mm <= 0", rain(0, 0, -3276.8), rule.Missing},
		{"precip_mm <= 0", rain(none, 1), rule.Fails},
		{"precip_mm <= 0 missing ok", rain(0, 0), rule.Unreached},
		{"precip_mm <= 0 during start..end+1h missing ok", rain(0, 0, 0), rule.Unreached},
		{"precip_mm <= 0 during start-1h..end", rain(0, 0, 0), rule.Missing},
		{"precip_mm <= 0 during start-1h..end missing ok", rain(0, 0, 0), rule.Holds},
		{"precip_mm <= 0 or uv_index < 3", rain(0, 1, 0), rule.Missing},
		{"sum precip_mm <= 0.3", rain(0.1, 0.1, 0.1), rule.Holds},
		{"sum precip_mm >= 1", rain(1.0/3, 1.0/3, 1.0/3), rule.Holds},
		{"sum precip_mm <= 0.5", rain(1.0/6, 1.0/6, 1.0/6), rule.Holds},
		{"sum precip_mm <= 0", rain(0, 0.00001, 0), rule.Fails},
		{"sum precip_mm < 1", rain(0, 0.5, none), rule.Missing},
		{"sum precip_mm < 1", rain(0, 5, none), rule.Fails},
		{"sum precip_mm < 2 during start-6h..end", rain(0, 60, 0), rule.Fails},
		{"sum precip_mm < 2 during start..end+6h", rain(0, 60, 0), rule.Fails},
		{"sum precip_mm < 2 or uv_index < 3", rain(0, 60, none), rule.Missing},
		{"sum et0_mm < 2", columns{rule.ET0: {1, 1.5, none}}, rule.Missing},
		{"sum et0_mm < 2", columns{rule.ET0: {1, 2.5, none}}, rule.Fails},
		{"sum precip_mm > 1", rain(0, 5, none), rule.Missing},
		{"warning not_in SEVERE,EXTREME", columns{rule.Warning: {0, 3, none}}, rule.Missing},
		{"warning not_in SEVERE,EXTREME", columns{rule.Warning: {0, 3, 4}}, rule.Fails},
		{"sum precip_mm < 1 missing ok", rain(0, 0.5, none), rule.Holds},
		{"sum precip_mm < 1 missing ok", rain(0, 5, none), rule.Fails},
		{"sum precip_mm > 1 missing ok", rain(0, 0.5, none), rule.Missing},
		{"sum snow_cm >= 18 during start..start+12h", columns{rule.Snow: {1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2}}, rule.Holds},
		{"sum precip_mm <= 0", columns{rule.Snow: {1, 1, 1}, rule.Precip: {0, 0, 0}}, rule.Holds},
		{"wind_direction_deg in 340..20", columns{rule.WindDirection: {350, 360, 10}}, rule.Holds},
		{"wind_direction_deg in 0..20", columns{rule.WindDirection: {0, 360, 20}}, rule.Holds},
		{"wind_direction_deg not_in 315..360", columns{rule.WindDirection: {90, 0, 90}}, rule.Fails},
		{"condition not_in RAIN", columns{rule.Condition: {0, -1, 0}}, rule.Missing},
		{"dew_spread_f in 9..9", columns{rule.Temperature: {15.1, 5, 0}, rule.DewPoint: {10.1, 0, -5}}, rule.Holds},
	} {
		if got := parse(t, c.rule).Judge(series(c.values), at(0), 3); got != c.want {
			t.Errorf("%s on %v: %v, want %v", c.rule, c.values, got, c.want)
		}
	}
}

func TestAWindowNeedsItsOwnHours(t *testing.T) {
	hours := hoursFrom(tuesday, columns{rule.Precip: make([]float64, 6)})
	set, x := parse(t, "precip_mm <= 0 missing ok"), rule.NewSeries(slices.Delete(hours, 2, 3), rule.Place{})
	if w, _ := set.Find(x, rule.Search{ForHours: 3}); w.Start != at(3) {
		t.Errorf("found %v, want the hours after the gap", w)
	}
	for _, start := range []time.Time{at(-1), at(1), at(3).Add(30 * time.Minute)} {
		if got := set.Judge(x, start, 2); got != rule.Missing {
			t.Errorf("%v: %v, want missing", start, got)
		}
	}
}

func TestUncheckedAndUnreached(t *testing.T) {
	x := series(columns{rule.WindGust: make([]float64, 10), rule.Precip: make([]float64, 6)})
	const (
		checked  = "wind_gust_kmh < 30 missing ok"
		excused  = "uv_index < 3 missing ok"
		partial  = "sum precip_mm < 1 during start-1h..end missing ok"
		short    = "precip_mm <= 0"
		covered  = "precip_mm <= 0 or wind_gust_kmh < 30"
		trailing = "wind_gust_kmh < 30 during start..end+3h"
	)
	set := parse(t, checked, excused, partial, short, covered, trailing)
	w, _ := set.Find(x, rule.Search{ForHours: 2})
	if diff := cmp.Diff([]string{excused, partial}, texts(set.Unchecked(x, w))); diff != "" {
		t.Error(diff)
	}
	for deadline, want := range map[int][]string{6: nil, 7: {short}, 8: {short, trailing}, 11: texts(set.Rules())} {
		if got := texts(set.Unreached(x, rule.Search{ForHours: 2, Deadline: at(deadline)})); !slices.Equal(got, want) {
			t.Errorf("deadline %d: %q, want %q", deadline, got, want)
		}
	}
}

func TestNeedsAndUnjudged(t *testing.T) {
	set := parse(t,
		"delta_t_c in 2..8 during start-6h..start+24h",
		"weekday in MON during end-12h..end+4h",
		"wave_height_m < 1 or wind_speed_kt < 10",
		"ceiling_ft > 900 missing ok",
	)
	metrics := rule.MetricsOf(rule.Temperature, rule.Humidity, rule.WaveHeight, rule.WindSpeed, rule.Ceiling)
	for forHours, want := range map[int]rule.Needs{2: {metrics, 10, 22, true}, 48: {metrics, 6, 4, true}} {
		if got := set.Needs(forHours); got != want {
			t.Errorf("Needs(%d) = %+v, want %+v", forHours, got, want)
		}
	}
	if got := parse(t, "sun_elevation_deg > 0 during start+1h..end-1h").Needs(5); got != (rule.Needs{}) {
		t.Errorf("the sun needs %+v", got)
	}
	if got := texts(set.Unjudged(rule.MetricsOf(rule.Temperature, rule.WindSpeed))); !slices.Equal(got, texts(set.Rules()[:1])) {
		t.Errorf("Unjudged = %q, want the rule on delta T", got)
	}
}

func TestTrace(t *testing.T) {
	x := series(columns{rule.Precip: {0, 25.4, 12.7, math.NaN(), 0}})
	for text, want := range map[string]rule.Trace{
		"local_time in 02:00..03:00 or precip_in in 0..0.1 during start..end+9h": {
			Name: "precipitation", Unit: "in", Kind: rule.Amount, Limits: []float64{0, 0.1}, Points: []rule.Point{
				{at(1), rule.Fails, 1, true}, {at(2), rule.Holds, 0.5, true}, {at(3), rule.Missing, 0, false}, {at(4), rule.Holds, 0, true},
			},
			Or: []rule.Trace{{Name: "time of day", Kind: rule.TimeOfDay, Limits: []float64{2, 3}, Points: []rule.Point{
				{at(1), rule.Fails, 1, true}, {at(2), rule.Holds, 2, true}, {at(3), rule.Missing, 3, true}, {at(4), rule.Holds, 4, true},
			}}},
		},
		"sum precip_in < 1 missing ok": {
			Name: "total precipitation", Unit: "in", Kind: rule.Amount, Limits: []float64{1}, Points: []rule.Point{
				{at(1), rule.Fails, 1.5, true}, {at(2), rule.Holds, 0.5, true}, {at(3), rule.Holds, 0, true}, {at(4), rule.Unreached, 0, false},
			},
		},
	} {
		if diff := cmp.Diff(want, parse(t, text).Rules()[0].Trace(x, at(1), at(99), 2)); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestIsVeto(t *testing.T) {
	for text, want := range map[string]bool{
		"condition not_in THUNDERSTORM":                                    true,
		"Condition not_in thundershower, snowstorm":                        true,
		"condition not_in THUNDERSTORM during start-1h..end+1h missing ok": true,
		"condition in THUNDERSTORM":                                        false,
		"condition not_in THUNDERSTORM,RAIN":                               false,
		"condition not_in THUNDERSTORM or cloud_cover_pct < 10":            false,
	} {
		if got := parse(t, text).Rules()[0].IsVeto(); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
