package metnorway

import "strings"

var skies = map[string]string{
	"clearsky": "CLEAR", "fair": "MOSTLY_CLEAR", "partlycloudy": "PARTLY_CLOUDY", "cloudy": "CLOUDY", "fog": "FOG",
}

// describe returns the condition and the type of precipitation for a symbol such
// as "heavyrainshowersandthunder_day". Both are empty for one that we do not know.
func describe(symbol string) (condition, precipType string) {
	symbol, _, _ = strings.Cut(symbol, "_")
	if sky, ok := skies[symbol]; ok {
		return sky, "NONE"
	}
	symbol = strings.Replace(symbol, "lightss", "lights", 1) // two symbols are misspelt so, for good
	symbol, thunder := strings.CutSuffix(symbol, "andthunder")
	symbol, showers := strings.CutSuffix(symbol, "showers")
	strength := ""
	for _, word := range []string{"light", "heavy"} {
		if rest, ok := strings.CutPrefix(symbol, word); ok {
			symbol, strength = rest, strings.ToUpper(word)+"_"
		}
	}

	switch symbol {
	case "rain", "snow":
		precipType = strings.ToUpper(symbol)
		condition = strength + precipType
		if showers {
			condition += "_SHOWERS"
		}
	case "sleet": // in the British sense, not ice pellets
		condition, precipType = "RAIN_AND_SNOW", "RAIN_AND_SNOW"
	default:
		return "", ""
	}
	if thunder {
		condition = "THUNDERSTORM"
	}
	return condition, precipType
}
