package nws

import (
	"cmp"
	"strings"

	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// weather is one of the things expected in an interval.
type weather struct{ Coverage, Weather, Intensity string }

// categories names an interval's weather as package rule does. An empty name is
// unknown.
type categories struct {
	condition, precipType string
	skyOnly               bool // nothing is expected, so the cloud gives the condition
}

// phenomenon names one kind of weather.
type phenomenon struct {
	rank                          int // the highest names the hour
	light, plain, heavy, unlikely string
	precipType                    string
}

var phenomena = map[string]phenomenon{
	"thunderstorms":    {10, "THUNDERSTORM", "THUNDERSTORM", "HEAVY_THUNDERSTORM", "SCATTERED_THUNDERSTORMS", "RAIN"},
	"hail":             {9, "HAIL", "HAIL", "HAIL", "", "HAIL"},
	"freezing_rain":    {8, "FREEZING_RAIN", "FREEZING_RAIN", "FREEZING_RAIN", "", "FREEZING_RAIN"},
	"freezing_drizzle": {8, "FREEZING_RAIN", "FREEZING_RAIN", "FREEZING_RAIN", "", "FREEZING_RAIN"},
	"sleet":            {7, "SLEET", "SLEET", "SLEET", "", "SLEET"},
	"snow":             {6, "LIGHT_SNOW", "SNOW", "HEAVY_SNOW", "", "SNOW"},
	"snow_showers":     {6, "LIGHT_SNOW_SHOWERS", "SNOW_SHOWERS", "HEAVY_SNOW_SHOWERS", "CHANCE_OF_SNOW_SHOWERS", "SNOW"},
	"rain":             {5, "LIGHT_RAIN", "RAIN", "HEAVY_RAIN", "", "RAIN"},
	"rain_showers":     {5, "LIGHT_RAIN_SHOWERS", "RAIN_SHOWERS", "HEAVY_RAIN_SHOWERS", "CHANCE_OF_SHOWERS", "RAIN"},
	"drizzle":          {4, "LIGHT_RAIN", "LIGHT_RAIN", "LIGHT_RAIN", "", "RAIN"},
	"blowing_snow":     {3, "BLOWING_SNOW", "BLOWING_SNOW", "BLOWING_SNOW", "", "NONE"},
	"fog":              {2, "FOG", "FOG", "FOG", "", "NONE"},
	"freezing_fog":     {2, "FOG", "FOG", "FOG", "", "NONE"},
	"ice_fog":          {2, "FOG", "FOG", "FOG", "", "NONE"},

	// These have no condition of the same meaning, and the sky's would hide them.
	"haze": {rank: 1, precipType: "NONE"}, "smoke": {rank: 1, precipType: "NONE"},
	"blowing_dust": {rank: 1, precipType: "NONE"}, "blowing_sand": {rank: 1, precipType: "NONE"},
	"volcanic_ash": {rank: 1, precipType: "NONE"}, "water_spouts": {rank: 1, precipType: "NONE"},
	"freezing_spray": {rank: 1, precipType: "NONE"}, "ice_crystals": {rank: 1},
}

// categorize names an interval after the worst weather in it, however unlikely.
func categorize(items []weather) categories {
	var (
		worst, falling phenomenon
		condition      string
		rain, snow     bool
	)
	for _, w := range items {
		if w.Weather == "" || w.Weather == "frost" { // frost forms under any sky
			continue
		}
		p, known := phenomena[w.Weather]
		if !known {
			return categories{}
		}
		if p.rank > worst.rank {
			worst, condition = p, p.condition(w)
		}
		if w.Weather == "thunderstorms" {
			p.rank = phenomena["drizzle"].rank // thunder means rain only if nothing else is said to fall
		} else {
			rain, snow = rain || p.precipType == "RAIN", snow || p.precipType == "SNOW"
		}
		if p.rank > falling.rank {
			falling = p
		}
	}
	if worst.rank == 0 {
		return categories{precipType: "NONE", skyOnly: true}
	}
	c := categories{condition: condition, precipType: falling.precipType}
	if rain && snow && falling.precipType == "SNOW" {
		c.precipType = "RAIN_AND_SNOW"
		if worst.precipType == "SNOW" {
			c.condition = "RAIN_AND_SNOW"
		}
	}
	return c
}

func (p phenomenon) condition(w weather) string {
	switch w.Coverage {
	case "slight_chance", "chance", "isolated", "scattered", "few":
		if p.unlikely != "" {
			return p.unlikely
		}
	}
	switch w.Intensity {
	case "very_light", "light":
		return p.light
	case "heavy":
		return p.heavy
	default:
		return p.plain
	}
}

// fill names the weather of an hour whose numbers are already set. An hour may
// have a share of a six-hour amount though nothing is listed for it. The cloud
// cover must not then pass for its condition.
func (c categories) fill(h *rule.Hour) {
	h.SetCategory(rule.PrecipType, c.precipType)
	wet := feed.DropDryType(h)
	if cover, ok := h.Value(rule.CloudCover); ok && c.skyOnly && !wet {
		c.condition = sky(cover)
	}
	h.SetCategory(rule.Condition, c.condition)
}

// sky names a cloud cover by its nearest number of eighths.
func sky(percent float64) string {
	switch eighths := percent * 8 / 100; {
	case eighths < 0.5:
		return "CLEAR"
	case eighths < 2.5:
		return "MOSTLY_CLEAR"
	case eighths < 5.5:
		return "PARTLY_CLOUDY"
	case eighths < 7.5:
		return "MOSTLY_CLOUDY"
	default:
		return "CLOUDY"
	}
}

// descriptionTerms turns each term of a station's description into one word, which is the
// grid's name for it if there is one.
var descriptionTerms = strings.NewReplacer(
	"fog/mist", "fog", "ice pellets", "sleet", "thunderstorms", "thunderstorms", "thunderstorm", "thunderstorms",
	"fair", "clear", "a few clouds", "mostly_clear", "overcast", "cloudy",
	"freezing ", "freezing_", "blowing ", "blowing_", "mostly ", "mostly_", "partly ", "partly_", " showers", "_showers",
)

// conditionOf returns the condition that a station's description names, such as
// "Light Rain and Fog/Mist", or "" if any of its terms is unknown.
func conditionOf(text string) string {
	var (
		items                  []weather
		intensity, cloud, wind string
	)
	for word := range strings.FieldsSeq(descriptionTerms.Replace(strings.ToLower(text))) {
		switch word {
		case "and", "with", "breezy", "mist":
		case "windy":
			wind = word
		case "light", "heavy":
			intensity = word
		case "clear", "mostly_clear", "partly_cloudy", "mostly_cloudy", "cloudy":
			cloud = word
		default:
			items, intensity = append(items, weather{Weather: word, Intensity: intensity}), ""
		}
	}
	if c := categorize(items); !c.skyOnly {
		return c.condition
	}
	return strings.ToUpper(cmp.Or(cloud, wind))
}
