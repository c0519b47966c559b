package rule

import "strings"

// Severity puts the names of conditions and precipitation types in one order.
type Severity uint8

// The severities, from the fairest weather to the worst.
const (
	SeverityDry Severity = iota
	SeverityFog
	SeverityLightRain
	SeverityRain
	SeverityHeavyRain
	SeveritySnow
	SeverityHeavySnow
	SeverityFreezingRain
	SeverityHail
	SeverityThunder
)

// SeverityOf returns the severity of a name of [Condition] or [PrecipType].
func SeverityOf(name string) Severity {
	has := func(word string) bool { return strings.Contains(name, word) }
	switch {
	case has("THUNDER"):
		return SeverityThunder
	case has("HAIL"):
		return SeverityHail
	case has("FREEZING"):
		return SeverityFreezingRain
	case has("SNOW") && (has("HEAVY") || has("STORM")):
		return SeverityHeavySnow
	case has("SNOW") || has("SLEET"):
		return SeveritySnow
	case has("HEAVY"):
		return SeverityHeavyRain
	case has("LIGHT_RAIN"):
		return SeverityLightRain
	case has("RAIN") || has("SHOWERS"):
		return SeverityRain
	case has("FOG"):
		return SeverityFog
	}
	return SeverityDry
}
