package rule

import (
	"slices"
	"strings"
)

// worseForms lists the names that are as bad as each other, and then a name from
// each group that is one step worse. A source gives one name for an hour, so a
// name must also count as the milder weather that it may hide.
var worseForms = []struct{ alike, worse string }{
	{"PARTLY_CLOUDY", "MOSTLY_CLOUDY"},
	{"MOSTLY_CLOUDY", "CLOUDY"},
	{"CLOUDY", "FOG LIGHT_RAIN LIGHT_SNOW"},
	{"WINDY", "WIND_AND_RAIN BLOWING_SNOW"},
	{"WIND_AND_RAIN", "THUNDERSTORM"},
	{"BLOWING_SNOW", "SNOWSTORM"},
	{"LIGHT_RAIN LIGHT_RAIN_SHOWERS CHANCE_OF_SHOWERS", "RAIN"},
	{"RAIN RAIN_SHOWERS SCATTERED_SHOWERS LIGHT_TO_MODERATE_RAIN", "HEAVY_RAIN WIND_AND_RAIN RAIN_AND_SNOW"},
	{"HEAVY_RAIN HEAVY_RAIN_SHOWERS MODERATE_TO_HEAVY_RAIN RAIN_PERIODICALLY_HEAVY", "THUNDERSTORM FREEZING_RAIN HAIL"},
	{"LIGHT_SNOW LIGHT_SNOW_SHOWERS CHANCE_OF_SNOW_SHOWERS", "SNOW"},
	{"SNOW SNOW_SHOWERS SCATTERED_SNOW_SHOWERS LIGHT_TO_MODERATE_SNOW", "HEAVY_SNOW BLOWING_SNOW RAIN_AND_SNOW"},
	{"HEAVY_SNOW HEAVY_SNOW_SHOWERS MODERATE_TO_HEAVY_SNOW SNOW_PERIODICALLY_HEAVY", "SNOWSTORM"},
	{"SNOWSTORM", "HEAVY_SNOW_STORM"},
	{"RAIN_AND_SNOW", "SLEET"},
	{"SLEET", "FREEZING_RAIN"},
	{"THUNDERSTORM THUNDERSHOWER LIGHT_THUNDERSTORM_RAIN SCATTERED_THUNDERSTORMS", "HAIL SNOWSTORM"},
	{"HAIL HAIL_SHOWERS", "HEAVY_THUNDERSTORM"},
	{"MINOR", "UNKNOWN MODERATE"},
	{"MODERATE", "SEVERE"},
	{"SEVERE", "EXTREME"},
}

// families are names for several conditions or precipitation types at once.
var families = map[string]func(name string) bool{
	"ANY_RAIN":    func(name string) bool { return SeverityOf(name).within(SeverityLightRain, SeverityHeavyRain) },
	"ANY_SNOW":    func(name string) bool { return strings.Contains(name, "SNOW") },
	"ANY_ICE":     func(name string) bool { return name == "SLEET" || name == "FREEZING_RAIN" },
	"ANY_THUNDER": func(name string) bool { return strings.Contains(name, "STORM") || name == "THUNDERSHOWER" },
	"ANY_PRECIP":  func(name string) bool { return SeverityOf(name) >= SeverityLightRain },
}

func (s Severity) within(least, most Severity) bool { return least <= s && s <= most }

// members returns the categories that a name in upper case stands for.
func (d *definition) members(name string) []string {
	inFamily := families[name]
	return slices.DeleteFunc(slices.Clone(d.categories), func(c string) bool { return c != name && (inFamily == nil || !inFamily(c)) })
}

// addWorseForms adds a name, and all that are as bad or worse.
func addWorseForms(names map[string]bool, name string) {
	if names[name] {
		return
	}
	names[name] = true
	for _, group := range worseForms {
		if slices.Contains(strings.Fields(group.alike), name) {
			for other := range strings.FieldsSeq(group.alike + " " + group.worse) {
				addWorseForms(names, other)
			}
		}
	}
}

// compileNames returns the categories that pass a list. Names of weather that is
// not wanted take in their worse forms. Names of weather that is wanted never do.
func (t *test) compileNames() (set intervals) {
	listed := map[string]bool{}
	for _, name := range t.names {
		for _, member := range t.metric.members(name) {
			if (t.op == in) == t.adverse {
				addWorseForms(listed, member)
			}
			listed[member] = true
		}
	}
	for i, name := range t.metric.categories {
		if listed[name] == (t.op == in) {
			set = append(set, interval{float64(i), float64(i)})
		}
	}
	return set.merged(1)
}

// compileWarnings returns the severities that pass a comparison.
func (t *test) compileWarnings() (set intervals) {
	ranks := t.comparison(warningRank(t.limit))
	for i := range warnings {
		if v := float64(i); ranks.contain(warningRank(v)) {
			set = append(set, interval{v, v})
		}
	}
	return set.merged(1)
}

// warningRank counts an alert of unknown severity as a minor one.
func warningRank(v float64) float64 {
	if warnings[int(v)] == "UNKNOWN" {
		return v + 1
	}
	return v
}
