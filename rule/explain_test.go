package rule_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/rule"
)

func TestExplainGivesFiguresInTheRulesUnit(t *testing.T) {
	set := parse(t, "precip_mm <= 0", "wind_gust_kt < 10")
	hours := hoursFrom(tuesday, columns{rule.WindGust: {60, 60, 60, 10, 20.372, 19, 60}, rule.Precip: make([]float64, 7)})
	got, _ := set.Explain(rule.NewSeries(hours, rule.Place{Zone: zone(t, "Asia/Kolkata")}), rule.Search{ForHours: 3})
	want := rule.Miss{
		Start: at(3), End: at(6),
		Failures:   []rule.Failure{{Rule: set.Rules()[1], Hours: []time.Time{at(4), at(5)}, Measured: true, Worst: 11, Limit: 10, By: 1}},
		Suggestion: &rule.Suggestion{Replaces: set.Rules()[1], Rule: parse(t, "wind_gust_kt <= 11").Rules()[0], Start: at(3)},
		Summary:    "Tue 2 Jun 08:30-11:30 IST fails only on gusts: 11 kt at 09:30, limit 10. With wind_gust_kt <= 11, a window opens Tue 2 Jun 08:30 IST",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSummary(t *testing.T) {
	none := math.NaN()
	for _, c := range []struct {
		rules    string
		forHours int
		values   columns
		want     string
	}{
		{"wind_gust_kmh < 30", 3, columns{rule.WindGust: {9, 9, 90}},
			"Tue 2 Jun 00:00-03:00 UTC fails only on gusts: 90 km/h at 02:00, limit 30. With for_hours 2, a window opens Tue 2 Jun 00:00 UTC"},
		{"wind_gust_kmh < 30", 1, columns{rule.WindGust: {30}}, "30 km/h at 00:00, wanted < 30. With wind_gust_kmh <= 30,"},
		{"wind_gust_mph <= 20", 1, columns{rule.WindGust: {32.2}}, "20.01 mph at 00:00, limit 20. With wind_gust_mph <= 20.1,"},
		{"temperature_f >= 40 during start..end+24h", 1, columns{rule.Temperature: append(slices.Repeat([]float64{9}, 24), 3)},
			"temperature: 37.4 °F at Wed 3 Jun 00:00, limit 40. With temperature_f >= 37.4 during start..end+24h,"},
		{"sum precip_in < 0.05", 2, columns{rule.Precip: {1.3, 1.3}}, "total precipitation: 0.102 in, limit 0.05. With sum precip_in <= 0.103,"},
		{"wind_direction_deg in 10..90", 1, columns{rule.WindDirection: {200, 355}}, "355° at 01:00, wanted 10..90. With wind_direction_deg in 355..90,"},
		{"wind_direction_deg not_in 315..45", 1, columns{rule.WindDirection: {0, 40}}, "40° at 01:00, wanted outside 315..45. With wind_direction_deg not_in 315..39,"},
		{"local_time in 21:00..01:00", 1, columns{rule.Precip: {0}}, ""},
		{"local_time in 21:00..01:00; precip_mm > 0", 1, columns{rule.Precip: {none, 1}},
			"time of day: the hour from 01:00, wanted 21:00..01:00. With local_time in 21:00..02:00,"},
		{"condition in CLEAR", 1, columns{rule.Condition: {4}}, "fails only on condition: CLOUDY at 00:00, wanted CLEAR"},
		{"precip_mm <= 0 during start-2h..end", 1, columns{rule.Precip: {0}}, "precipitation: no data for 2 hours, the first at Mon 1 Jun 22:00"},
		{"wet_bulb_c <= 0 or temperature_c <= 2", 1, columns{rule.Temperature: {3}, rule.Humidity: {100}}, "With wet_bulb_c <= 0 or temperature_c <= 3,"},
		{"feels_like_c >= 32 or wbgt_c >= 28", 1, columns{rule.FeelsLike: {-5, 2, 0}}, "Tue 2 Jun 01:00-02:00 UTC fails only on feels-like: 2 °C at 01:00, limit 32"},
		{"precip_mm <= 0; uv_index < 3", 1, columns{rule.Precip: {2}}, "fails on precipitation: 2 mm at 00:00, limit 0; and on UV index: no data at 00:00"},
		{"uv_index > 5", 24, columns{rule.UVIndex: append(make([]float64, 168), slices.Repeat([]float64{4}, 24)...)}, "Tue 9 Jun 00:00-Wed 10 Jun 00:00 UTC"},
		{"sum precip_mm < 2 during start-6h..end", 1, columns{rule.Precip: {60}}, "total precipitation: at least 60 mm, limit 2"},
		{"sum precip_mm >= 25 during 2026-06-02..start", 1, columns{rule.Precip: {9, 9, 9}},
			"total precipitation: 18 mm, limit 25. With sum precip_mm >= 18 during 2026-06-02..start,"},
		{"date not_in 2026-06-02", 1, columns{rule.Precip: {0}}, "date: 2026-06-02 at 00:00, wanted outside 2026-06-02"},
		{"date > 2026-06-02", 1, columns{rule.Precip: {0}}, "date: 2026-06-02, wanted > 2026-06-02"},
		{"condition not_in RAIN", 1, columns{rule.Condition: {16}}, "condition: HEAVY_RAIN at 00:00, which is ruled out"},
		{"warning < SEVERE", 1, columns{rule.Warning: {5}}, "official warning: EXTREME at 00:00, wanted < SEVERE"},
		{"change temperature_f <= -18", 2, columns{rule.Temperature: {10, 5}}, "change in temperature: -9 °F, limit -18. With change temperature_f <= -9,"},
		{"mean temperature_c >= 10", 2, columns{rule.Temperature: {8, none}}, "mean temperature: no data at 01:00"},
		{"min temperature_c >= 10", 2, columns{rule.Temperature: {8, none}}, "lowest temperature: at most 8 °C, limit 10"},
		{"us_aqi > 100 at_least 3h", 3, columns{rule.USAQI: {120, 20, 130}}, "hours with US AQI > 100: 2, wanted >= 3. With us_aqi > 100 at_least 2h,"},
		{"us_aqi > 100 at_most 1h", 2, columns{rule.USAQI: {120, none}}, "US AQI: no data at 01:00"},
		{"precip_mm > 0 during start..end+1h", 1, columns{rule.Precip: {0}}, ""},
	} {
		miss, ok := parse(t, strings.Split(c.rules, ";")...).Explain(series(c.values), rule.Search{ForHours: c.forHours})
		if ok != (c.want != "") || !strings.Contains(miss.Summary, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", c.rules, miss.Summary, c.want)
		}
	}
}

func TestNoSuggestionIsToWaitForNothing(t *testing.T) {
	for text, suggests := range map[string]bool{"sum snow_cm >= 5": false, "snow_cm > 0": false, "precip_mm >= 5": true} {
		miss, ok := parse(t, text).Explain(series(columns{rule.Snow: {0}, rule.Precip: {1}}), rule.Search{ForHours: 1})
		if !ok || (miss.Suggestion != nil) != suggests {
			t.Errorf("%s: %s", text, miss.Summary)
		}
	}
}
