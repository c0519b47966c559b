package google

import (
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/rule"
)

// setCondition stores the service's condition, which is one of ours except in
// Japan and South Korea.
func setCondition(h *rule.Hour, name string) {
	if h.SetCategory(rule.Condition, name); !h.Metrics().Has(rule.Condition) {
		h.SetCategory(rule.Condition, compoundCondition(name))
	}
}

// compoundWords are the words of the ninety or so compound names, such as
// CLEAR_WITH_BRIEF_RAIN_LATER. Any other word might name something worse.
var compoundWords = strings.Fields(`
	CLEAR CLOUDS CLOUDY FOG LIGHTNING RAIN RAINSNOW RAINSTORM RAINY SLEET SNOW SNOWING SNOWRAIN
	THUNDER THUNDERSTORM THUNDERSTORMS WINDSTORM
	ABOUT ACCOMPANIED AFTER AFTERNOON ALONG AND AROUND AS AT BECOMING BRIEF BUT BY CONSTITUENT EVENING FROM HEAVY
	IN LATER MAIN MIDNIGHT MIX MORNING MOUNTAINS NIGHT NOON OCEAN ON PERIODIC PERIODICALLY SEASHORE STOPS
	TEMPORARILY THAT THE TO TURNING WITH`)

// compoundCondition returns the worst weather that a compound name mentions,
// however brief, or "" if the name is not understood.
func compoundCondition(name string) string {
	if name == "VERY_HOT" {
		return "CLEAR" // we have no name for heat, and nothing falls
	}
	for word := range strings.SplitSeq(name, "_") {
		if !slices.Contains(compoundWords, word) {
			return ""
		}
	}
	has := func(part string) bool { return strings.Contains(name, part) }
	switch {
	case has("THUNDER") || has("LIGHTNING"):
		return "THUNDERSTORM"
	case has("SLEET"):
		return "SLEET"
	case has("RAIN") && has("SNOW"):
		return "RAIN_AND_SNOW"
	case has("SNOW"):
		return "SNOW"
	case has("WINDSTORM"):
		return "WIND_AND_RAIN"
	case has("RAIN") && has("HEAVY") || has("RAINSTORM"):
		return "HEAVY_RAIN"
	case has("RAIN"):
		return "RAIN"
	case has("FOG"):
		return "FOG"
	case has("CLOUD") && strings.HasPrefix(name, "CLEAR"):
		return "PARTLY_CLOUDY"
	case has("CLOUD") && has("CLEAR"):
		return "MOSTLY_CLOUDY"
	default:
		return ""
	}
}
