package confidence_test

import (
	"math"
	"testing"

	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

func TestDerivedMetricsAreUncertainAroundTheirForecast(t *testing.T) {
	all := values{rule.DewPoint: 9, rule.FeelsLike: 16, rule.WBGT: 20, rule.WindDirection: 350, rule.WindSpeed80m: 22, rule.WindSpeed120m: 25}
	for _, c := range []struct {
		rules     string
		low, high float64
	}{
		{"dew_point_c < 9", 0.42, 0.58},
		{"dew_point_c in 7..11", 0.3, 0.75},
		{"dew_point_c < 18", 0.98, 0.999},
		{"dew_spread_c >= 0", 0.998, 0.999},
		{"feels_like_c < 16", 0.42, 0.58},
		{"feels_like_c in 12..20", 0.8, 0.98},
		{"wbgt_c < 20", 0.42, 0.58},
		{"wind_speed_80m_kmh < 22", 0.45, 0.55},
		{"wind_speed_120m_kmh < 40", 0.85, 0.97},
		{"wind_direction_deg in 350..170", 0.45, 0.55},
		{"wind_direction_deg in 305..35", 0.7, 0.9},

		// Each moves with what it follows from; if unrelated, these would be 0.25.
		{"feels_like_c > 16;temperature_c > 18", 0.32, 0.5},
		{"dew_point_c > 9;relative_humidity_pct > 55", 0.32, 0.5},
		{"wind_speed_80m_kmh < 22;wind_speed_kmh < 10", 0.32, 0.5},
	} {
		if got := (question{c.rules, 1, 12, all}).ask(t, confidence.Default()); got < c.low || got > c.high {
			t.Errorf("%s: got %.3f, want %v to %v", c.rules, got, c.low, c.high)
		}
	}
	ask := func(rules string, changes values) float64 {
		return question{rules, 1, 12, changes}.ask(t, confidence.Default())
	}
	if strong, light := ask("wind_direction_deg in 60..120", values{rule.WindDirection: 90, rule.WindSpeed: 35}),
		ask("wind_direction_deg in 60..120", values{rule.WindDirection: 90, rule.WindSpeed: 3}); strong < light+0.3 {
		t.Errorf("a strong wind keeps its direction with %.3f, and a light one with %.3f", strong, light)
	}
	if got := ask("dew_point_c < 15", values{rule.DewPoint: 9, rule.Humidity: math.NaN()}); got < 0.9 {
		t.Errorf("with no humidity: %.3f", got)
	}
	if got := ask("dew_point_c < 15", nil); got > 0.01 {
		t.Errorf("with no dew point: %.3f", got)
	}
}

func TestARuleOnAProbabilityIsExactAndOneWithNoModelIsLeftOut(t *testing.T) {
	m, cloudless := confidence.Default(), values{rule.CloudCover: 10}
	ask := func(rules string) float64 { return question{rules, 3, 6, cloudless}.ask(t, m) }
	if got := ask("precip_probability_pct < 6"); got != 1 {
		t.Errorf("a probability of 5 is below 6 with %.3f", got)
	}
	const mixed = "cloud_cover_pct < 11;wind_gust_kmh < 30;precip_probability_pct < 6;ceiling_m > 300 missing ok"
	if got, want := ask(mixed), ask("wind_gust_kmh < 30"); got != want {
		t.Errorf("got %.3f, want the %.3f of the modelled rule", got, want)
	}
	if got := m.Unmodelled(parse(t, mixed)); len(got) != 2 || got[0].String() != "cloud_cover_pct < 11" || got[1].String() != "ceiling_m > 300 missing ok" {
		t.Errorf("unmodelled: %q", got)
	}
}
