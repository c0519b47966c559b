package openmeteo

import (
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// meaning is what a WMO weather code says. The zero meaning is unknown.
type meaning struct{ condition, precipType, words string }

var codes = map[float64]meaning{
	0:  {"CLEAR", "NONE", "Clear"},
	1:  {"MOSTLY_CLEAR", "NONE", "Mainly clear"},
	2:  {"PARTLY_CLOUDY", "NONE", "Partly cloudy"},
	3:  {"CLOUDY", "NONE", "Overcast"},
	45: {"FOG", "NONE", "Fog"},
	48: {"FOG", "NONE", "Rime fog"},
	51: {"LIGHT_RAIN", "RAIN", "Light drizzle"},
	53: {"LIGHT_RAIN", "RAIN", "Drizzle"},
	55: {"LIGHT_RAIN", "RAIN", "Dense drizzle"},
	56: {"FREEZING_RAIN", "FREEZING_RAIN", "Light freezing drizzle"},
	57: {"FREEZING_RAIN", "FREEZING_RAIN", "Dense freezing drizzle"},
	61: {"LIGHT_RAIN", "RAIN", "Light rain"},
	63: {"RAIN", "RAIN", "Rain"},
	65: {"HEAVY_RAIN", "RAIN", "Heavy rain"},
	66: {"FREEZING_RAIN", "FREEZING_RAIN", "Light freezing rain"},
	67: {"FREEZING_RAIN", "FREEZING_RAIN", "Heavy freezing rain"},
	71: {"LIGHT_SNOW", "SNOW", "Light snow"},
	73: {"SNOW", "SNOW", "Snow"},
	75: {"HEAVY_SNOW", "SNOW", "Heavy snow"},
	77: {"LIGHT_SNOW", "SNOW", "Snow grains"},
	80: {"LIGHT_RAIN_SHOWERS", "RAIN", "Light rain showers"},
	81: {"RAIN_SHOWERS", "RAIN", "Rain showers"},
	82: {"HEAVY_RAIN_SHOWERS", "RAIN", "Violent rain showers"},
	85: {"LIGHT_SNOW_SHOWERS", "SNOW", "Light snow showers"},
	86: {"HEAVY_SNOW_SHOWERS", "SNOW", "Heavy snow showers"},
	95: {"THUNDERSTORM", "RAIN", "Thunderstorm"},

	// The service gives these to any strong storm; see [reply.markHail].
	96: {"HEAVY_THUNDERSTORM", "RAIN", "Strong thunderstorm"},
	99: {"HEAVY_THUNDERSTORM", "RAIN", "Severe thunderstorm"},
}

func meaningOf(code *float64) meaning {
	if code == nil {
		return meaning{}
	}
	return codes[*code]
}

// setWeather names an hour, whose amount is already set, from the codes at its
// start and end. A wet code tells what fell in the hour before its stamp, and a
// dry code tells the sky at its stamp. So only the end can show that an hour is dry.
func setWeather(h *rule.Hour, startCode, endCode float64) {
	start, weather := codes[startCode], codes[endCode]
	if start.precipType == "NONE" && weather.precipType == "NONE" {
		weather = start
	}
	h.SetCategory(rule.Condition, weather.condition)
	h.SetCategory(rule.PrecipType, weather.precipType)
	feed.DropDryType(h)
}

var centralEurope = feed.Box{South: 43.2, North: 58.1, West: -3.9, East: 20.3}

// markHail reads the strong storms as hail where they mean it: from ICON, in Central Europe.
func (r *reply) markHail(model string, hours []rule.Hour) {
	if centreOf(model) != "DWD" || r.Latitude == nil || r.Longitude == nil {
		return
	}
	if !centralEurope.Contains(forecast.Site{Lat: *r.Latitude, Lng: *r.Longitude}) {
		return
	}
	for i := range hours {
		if name, _ := hours[i].Category(rule.Condition); name == "HEAVY_THUNDERSTORM" {
			hours[i].SetCategory(rule.PrecipType, "HAIL")
		}
	}
}
