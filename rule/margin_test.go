package rule_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/rule"
)

func TestLeastMargin(t *testing.T) {
	x := series(columns{
		rule.WindGust: {10, 18.52}, rule.Temperature: {9, 7}, rule.Precip: {0, 0},
		rule.Snow: {1, 0.75}, rule.WindDirection: {350, 10}, rule.UVIndex: {math.NaN(), 2},
	})
	for rules, want := range map[string]string{
		"wind_gust_kt < 12; temperature_c > 5":                       "wind_gust_kt < 12: 10 is 2 from 12",
		"wind_gust_kt < 20; temperature_c in 5..10":                  "temperature_c in 5..10: 9 is 1 from 10",
		"precip_mm <= 0; local_time in 0..2; temperature_c > 0":      "temperature_c > 0: 7 is 7 from 0",
		"temperature_c > 6.5 or wind_gust_kmh < 30":                  "temperature_c > 6.5 or wind_gust_kmh < 30: 18.52 is 11.48 from 30",
		"sum snow_cm < 2; temperature_c > 5":                         "sum snow_cm < 2: 1.75 is 0.25 from 2",
		"wind_direction_deg in 300..15":                              "wind_direction_deg in 300..15: 10 is 5 from 15",
		"uv_index < 3 missing ok":                                    "uv_index < 3 missing ok: 2 is 1 from 3",
		"precip_mm <= 0; sun_elevation_deg < 0; weekday in MON..FRI": "",
	} {
		got := ""
		if m, ok := parse(t, strings.Split(rules, ";")...).LeastMargin(x, rule.Window{Start: at(0), End: at(2)}); ok {
			got = fmt.Sprintf("%s: %v is %v from %v", m.Rule, m.Worst, m.By, m.Limit)
		}
		if got != want {
			t.Errorf("%s: %q, want %q", rules, got, want)
		}
	}
}
