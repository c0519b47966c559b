package rule_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// passing lists the names of a metric that a set lets through.
func passing(set *rule.Set, m rule.Metric) (names []string) {
	for i, name := range m.Info().Categories {
		if set.Judge(series(columns{m: {float64(i)}}), at(0), 1) == rule.Holds {
			names = append(names, name)
		}
	}
	return names
}

func TestNamesOfUnwantedWeatherTakeInTheirWorseForms(t *testing.T) {
	const thunder = "THUNDERSTORM THUNDERSHOWER LIGHT_THUNDERSTORM_RAIN SCATTERED_THUNDERSTORMS HEAVY_THUNDERSTORM SNOWSTORM HEAVY_SNOW_STORM"
	for _, c := range []struct {
		rule          string
		hazard        bool
		passes, fails string
	}{
		{rule: "condition not_in THUNDERSTORM", passes: "CLEAR RAIN HEAVY_RAIN SNOW", fails: thunder + " HAIL"},
		{rule: "condition != RAIN", passes: "CLOUDY LIGHT_RAIN FOG", fails: "RAIN_SHOWERS HEAVY_RAIN WIND_AND_RAIN FREEZING_RAIN " + thunder},
		{rule: "condition not_in SNOW", passes: "RAIN LIGHT_SNOW", fails: "HEAVY_SNOW BLOWING_SNOW SNOWSTORM SLEET"},
		{rule: "condition not_in ANY_PRECIP", passes: "CLOUDY WINDY FOG", fails: "CHANCE_OF_SHOWERS LIGHT_SNOW SLEET HAIL " + thunder},
		{rule: "condition not_in CLEAR", passes: "MOSTLY_CLEAR RAIN", fails: "CLEAR"},
		{rule: "condition in CLEAR,LIGHT_RAIN", passes: "CLEAR LIGHT_RAIN", fails: "RAIN HEAVY_RAIN LIGHT_RAIN_SHOWERS " + thunder},
		{rule: "condition in ANY_RAIN", passes: "LIGHT_RAIN HEAVY_RAIN_SHOWERS", fails: "FREEZING_RAIN SNOW_SHOWERS " + thunder},
		{rule: "condition in THUNDERSTORM at_most 0h", passes: "RAIN", fails: thunder},
		{rule: "condition in THUNDERSTORM", hazard: true, passes: thunder, fails: "HEAVY_RAIN"},
		{rule: "condition not_in CLEAR,CLOUDY", hazard: true, passes: "RAIN " + thunder, fails: "CLOUDY"},
		{rule: "precip_type not_in RAIN", passes: "NONE LIGHT_RAIN SNOW", fails: "HEAVY_RAIN FREEZING_RAIN HAIL"},
		{rule: "warning not_in SEVERE", passes: "NONE UNKNOWN MINOR MODERATE", fails: "SEVERE EXTREME"},
		{rule: "warning < SEVERE", passes: "NONE UNKNOWN MINOR MODERATE", fails: "SEVERE EXTREME"},
		{rule: "warning < MINOR", passes: "NONE", fails: "UNKNOWN MINOR"},
		{rule: "warning != NONE", passes: "UNKNOWN EXTREME", fails: "NONE"},
		{rule: "warning in SEVERE", hazard: true, passes: "SEVERE EXTREME", fails: "MODERATE"},
	} {
		set := parse(t, c.rule)
		m, _ := rule.ParseMetric(set.Reads()[0])
		if c.hazard {
			set = set.AsHazard()
		}
		got := passing(set, m)
		for name := range strings.FieldsSeq(c.passes + " " + c.fails) {
			if want := slices.Contains(strings.Fields(c.passes), name); slices.Contains(got, name) != want {
				t.Errorf("%s, as a hazard %t: %s passes is %t", c.rule, c.hazard, name, !want)
			}
		}
	}
}

func blankDays(first time.Time, place rule.Place) *rule.Series {
	return rule.NewSeries(hoursFrom(first, columns{rule.Precip: make([]float64, 48)}), place)
}

func TestALimitOnTheClockOrTheSkyHoldsForTheWholeHour(t *testing.T) {
	berlin := rule.Place{Lat: 52.52, Lng: 13.4, Zone: zone(t, "Europe/Berlin")}
	delhi := rule.Place{Lat: 28.6, Lng: 77.2, Zone: zone(t, "Asia/Kolkata")}
	newYear := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		rule           string
		place          rule.Place
		hazard, warned bool
		want           string
	}{
		{rule: "sun_elevation_deg > 0", place: berlin, want: "09:00-15:00"}, // the sun is up from 08:24 to 15:55
		{rule: "sun_elevation_deg > 0", place: berlin, hazard: true, want: "08:00-16:00"},
		{rule: "sun_elevation_deg not_in -2..-1", place: berlin, want: "01:00-08:00"},
		{rule: "sun_elevation_deg in 3..14.4", place: berlin, want: "09:00-11:00"}, // it is at 14.5° by noon
		{rule: "local_time in 07:00..16:30", place: berlin, want: "07:00-16:00"},
		{rule: "local_time not_in 12:15..13:00", place: berlin, want: "01:00-12:00"},
		{rule: "local_time in 07:00..17:00", place: delhi, want: "07:30-16:30"},
		{rule: "local_time in 22:00..00:15", place: delhi, want: "22:30-23:30"},
		{rule: "local_time in 07:00..08:00", place: delhi, want: "07:30-08:30", warned: true},
	} {
		set := parse(t, c.rule)
		if c.hazard {
			set = set.AsHazard()
		}
		w, _ := set.Find(blankDays(newYear, c.place), rule.Search{})
		got := w.Start.In(c.place.Zone).Format("15:04-") + w.ClearUntil.In(c.place.Zone).Format("15:04")
		if warnings := set.Overruns(newYear, c.place.Zone); got != c.want || (len(warnings) > 0) != c.warned {
			t.Errorf("%s in %s: %s with the warnings %q, want %s", c.rule, c.place.Zone, got, warnings, c.want)
		}
	}
}

func TestReasonsTellTheSidesThatHeld(t *testing.T) {
	for _, c := range []struct {
		rule   string
		units  rule.Units
		values columns
		want   string
	}{
		{"precip_probability_pct > 40 or wind_gust_mph > 30", "", columns{rule.PrecipProbability: {5, 5}, rule.WindGust: {80, 95}}, "gusts 50 to 59 mph"},
		{"wind_gust_mph > 30", rule.MetricUnits, columns{rule.WindGust: {80, 95}}, "gusts 80 to 95 km/h"},
		{"change temperature_c <= -10", rule.ImperialUnits, columns{rule.Temperature: {15, 0}}, "change in temperature -27 °F"},
		{"uv_index < 3 or cloud_cover_pct > 90", "", columns{rule.UVIndex: {2.96, 8}, rule.CloudCover: {0, 95}},
			"UV index 2.96 for 1 of 2 hours; cloud 95% for 1 of 2 hours"},
		{"sum snow_cm >= 5 during start..end+1h", "", columns{rule.Snow: {2, 3, 3}}, "total snow 8 cm over 3 hours"},
		{"temperature_c > 30 at_least 1h", "", columns{rule.Temperature: {31, 32}}, "2 hours with temperature > 30 °C"},
		{"degree_days temperature_f above 50 > 1", "", columns{rule.Temperature: {30, 30}}, "3 degree days of temperature above 50 °F"},
		{"warning >= MODERATE", "", columns{rule.Warning: {3, 5}}, "official warning extreme"},
		{"condition not_in RAIN or local_time in 0..6", "", columns{rule.Condition: {0, 0}}, ""},
	} {
		var got []string
		for _, reason := range parse(t, c.rule).In(c.units).Reasons(series(c.values), rule.Window{Start: at(0), End: at(2)}) {
			got = append(got, reason.String())
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: %q, want %q", c.rule, got, c.want)
		}
	}
}

func TestASpellHasItsHoursAndItsWorstValue(t *testing.T) {
	for _, c := range []struct {
		rule              string
		forHours          int
		values            columns
		start, end, worst int
		want              string
	}{
		{"wet_bulb_c <= 0 or temperature_c <= 2", 1, columns{rule.Temperature: {5, 1, -7, -2, 4}, rule.Humidity: {100, 100, 100, 100, 100}},
			1, 4, 2, "temperature -7 °C"},
		{"sum snow_cm >= 5", 8, columns{rule.Snow: {0, 0, 0, 0, 0, 0, 2, 2, 2, 2, 0, 0, 0, 0, 0, 0, 0}}, 6, 10, 2, "total snow 8 cm over 8 hours"},
		{"condition in THUNDERSTORM", 1, columns{rule.Condition: {0, 35, 39, 0}}, 1, 3, 2, "heavy thunderstorm"},
	} {
		set, x := parse(t, "local_time in 0..24", c.rule).AsHazard(), series(c.values)
		w, _ := set.Find(x, rule.Search{ForHours: c.forHours})
		got := set.Spell(x, w)
		if got.Start != at(c.start) || got.End != at(c.end) || got.Worst.At != at(c.worst) || got.Worst.Extreme() != c.want {
			t.Errorf("%s: %v to %v, with %s at %v", c.rule, got.Start, got.End, got.Worst.Extreme(), got.Worst.At)
		}
	}
}

func TestOverride(t *testing.T) {
	for _, c := range []struct{ base, others, want string }{
		{"wind_gust_mph < 23; wind_speed_mph < 17", "wind_gust_kmh < 50", "wind_gust_kmh < 50; wind_speed_mph < 17"},
		{"temperature_f >= 40 during start..end+48h; temperature_f < 90", "temperature_c > 2", "temperature_c > 2 during start..end+48h; temperature_f < 90"},
		{"wind_speed_mph in 3..8", "wind_speed_kmh < 20", "wind_speed_mph >= 3; wind_speed_kmh < 20"},
		{"wind_speed_mph in 3..8", "wind_speed_kt > 1; wind_speed_kt < 9", "wind_speed_kt > 1; wind_speed_kt < 9"},
		{"temperature_c > 4", "temperature_c < 30; change temperature_c > 0", "temperature_c > 4; temperature_c < 30; change temperature_c > 0"},
		{"wet_bulb_c <= 0 or temperature_c <= 2", "temperature_f <= 39", "wet_bulb_c <= 0 or temperature_f <= 39"},
		{"uv_index < 3 or local_time in 0..6; local_time in 7..18", "local_time in 6..20", "uv_index < 3 or local_time in 00:00..06:00; local_time in 06:00..20:00"},
		{"condition not_in ANY_THUNDER", "condition not_in FOG", "condition not_in ANY_THUNDER; condition not_in FOG"},
	} {
		base := parse(t, strings.Split(c.base, ";")...)
		rules, replaced := base.Override(parse(t, strings.Split(c.others, ";")...).Rules())
		if got := strings.Join(texts(rules), "; "); got != c.want || (len(replaced) == 0) != strings.HasPrefix(got, c.base) {
			t.Errorf("%s with %s: %s, replacing %v", c.base, c.others, got, replaced)
		}
	}
}
