package confidence_test

import (
	"math"
	"slices"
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
		{"feels_like_c in 12..20", 0.65, 0.98},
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

func TestTheChanceIsOfTheWeatherThatARuleIsAbout(t *testing.T) {
	named := func(name string) float64 { return float64(slices.Index(rule.Condition.Info().Categories, name)) }
	drizzle := values{rule.PrecipProbability: 39, rule.Precip: 0.8}
	snowfall := values{rule.Snow: 1.4, rule.Precip: 2, rule.PrecipProbability: 95, rule.Temperature: -6, rule.Humidity: 90}
	for _, c := range []struct {
		rules     string
		changes   values
		low, high float64
	}{
		{"wave_height_m <= 1.5;wind_speed_kmh < 60", values{rule.WaveHeight: 1.49}, 0.4, 0.6},
		{"wave_height_m <= 1.5", values{rule.WaveHeight: 0.5}, 0.97, 1},
		{"cloud_cover_pct < 15", values{rule.CloudCover: 14}, 0.4, 0.6},
		{"visibility_km >= 5", values{rule.Visibility: 5.1}, 0.4, 0.6},
		{"visibility_km >= 1", values{rule.Visibility: 24}, 0.98, 1},
		{"snow_cm >= 1.39", snowfall, 0.25, 0.6},
		{"snow_cm <= 0", values{rule.Snow: 0}, 0.99, 1},
		{"snow_cm <= 0", values{rule.Snow: 0, rule.Temperature: -5, rule.PrecipProbability: 60}, 0.5, 0.95},
		{"precip_probability_pct < 40", drizzle, 0, 0.5},
		{"precip_probability_pct < 40", values{rule.PrecipProbability: 0}, 0.98, 1},
		{"precip_probability_pct < 40", values{rule.PrecipProbability: 39, rule.Precip: math.NaN()}, 0.6, 0.62},
		{"precip_probability_pct > 60", values{rule.PrecipProbability: 95, rule.Precip: 3}, 0.7, 0.98},
		{"thunderstorm_probability_pct < 40", values{rule.ThunderProbability: 39}, 0.6, 0.62},
		{"condition not_in THUNDERSTORM", values{rule.Condition: named("CLEAR")}, 0.99, 1},
		{"condition not_in THUNDERSTORM", values{rule.Condition: named("CLOUDY"), rule.ThunderProbability: 30}, 0.69, 0.71},
		{"condition in THUNDERSTORM", values{rule.Condition: named("THUNDERSTORM")}, 0.5, 0.7},
		{"condition in CLEAR", values{rule.Condition: named("CLEAR")}, 0.5, 0.8},
		{"condition in CLEAR,MOSTLY_CLEAR,PARTLY_CLOUDY,MOSTLY_CLOUDY,CLOUDY", values{rule.Condition: named("CLEAR")}, 0.97, 1},
		{"precip_type in NONE", values{rule.PrecipType: 0, rule.PrecipProbability: 70}, 0.6, 0.95},
	} {
		if got := (question{c.rules, 1, 6, c.changes}).ask(t, confidence.Default()); got < c.low || got > c.high {
			t.Errorf("%s with %v: got %.3f, want %v to %v", c.rules, c.changes, got, c.low, c.high)
		}
	}
}

func TestARuleWithNoModelIsListed(t *testing.T) {
	got := confidence.Default().Unmodelled(parse(t, "cloud_cover_pct < 11;uv_index < 6 missing ok;wind_gust_kmh < 30 or us_aqi < 50;"+
		"precip_probability_pct in 20..60;precip_probability_pct in 0..20;mean precip_probability_pct < 30 during start..end+6h"))
	if len(got) != 3 || got[0].String() != "uv_index < 6 missing ok" {
		t.Errorf("unmodelled: %q", got)
	}
}
