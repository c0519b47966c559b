package google

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// measure is a number with its unit. Each kind has its own name for the number.
type measure struct {
	Degrees, Value, Quantity, Distance *float64
	Unit                               string
}

func (m measure) number() *float64 { return cmp.Or(m.Degrees, m.Value, m.Quantity, m.Distance) }

// conditions is what an hour, half a day and the present have in common. An absent
// field is unknown: the service spells out its zeros.
type conditions struct {
	WeatherCondition struct {
		Type        string
		Description struct{ Text string }
	}
	Temperature, FeelsLikeTemperature, DewPoint, Visibility measure

	Wind struct {
		Speed, Gust measure
		Direction   struct{ Degrees *float64 }
	}
	AirPressure   struct{ MeanSeaLevelMillibars *float64 }
	Precipitation struct {
		QPF, SnowQPF measure
		Probability  struct {
			Percent *float64
			Type    string
		}
	}
	ThunderstormProbability, CloudCover, RelativeHumidity, UVIndex *float64
}

type reading struct {
	metric rule.Metric
	value  *float64
	unit   string
}

func (m measure) as(metric rule.Metric) reading { return reading{metric, m.number(), m.Unit} }

func (c *conditions) readings() []reading {
	return []reading{
		c.Temperature.as(rule.Temperature),
		c.FeelsLikeTemperature.as(rule.FeelsLike),
		c.DewPoint.as(rule.DewPoint),
		c.Visibility.as(rule.Visibility),
		c.Wind.Speed.as(rule.WindSpeed),
		c.Wind.Gust.as(rule.WindGust),
		c.water().as(rule.Precip),
		{rule.WindDirection, c.Wind.Direction.Degrees, "°"},
		{rule.PrecipProbability, c.Precipitation.Probability.Percent, "%"},
		{rule.ThunderProbability, c.ThunderstormProbability, "%"},
		{rule.CloudCover, c.CloudCover, "%"},
		{rule.Humidity, c.RelativeHumidity, "%"},
		{rule.Pressure, c.AirPressure.MeanSeaLevelMillibars, "hPa"},
		{rule.UVIndex, c.UVIndex, ""},
	}
}

// water returns what falls. QPF includes snow in practice, while SnowQPF is water
// in some hours and depth in others. So they are never added, and SnowQPF serves
// only to keep an hour of snow from counting as dry.
func (c *conditions) water() measure {
	p := c.Precipitation
	if all, snow := p.QPF.number(), p.SnowQPF.number(); all != nil && *all == 0 && snow != nil && *snow > 0 {
		return p.SnowQPF
	}
	return p.QPF
}

func (c *conditions) values() (rule.Hour, error) {
	var h rule.Hour
	for _, r := range c.readings() {
		if err := feed.Set(&h, r.metric, r.value, r.unit); err != nil {
			return h, err
		}
	}
	setCondition(&h, c.WeatherCondition.Type)
	h.SetCategory(rule.PrecipType, c.precipType(&h))
	feed.DropDryType(&h)
	return h, nil
}

// precipType corrects the service's type, which says RAIN or SNOW under a clear sky.
func (c *conditions) precipType(h *rule.Hour) string {
	if amount, measured := h.Value(rule.Precip); measured && amount == 0 {
		if condition, named := h.Category(rule.Condition); named && rule.SeverityOf(condition) <= rule.SeverityFog {
			return "NONE"
		}
	}
	return c.Precipitation.Probability.Type
}

// setCondition stores the service's condition, which is one of ours except in
// Japan and South Korea.
func setCondition(h *rule.Hour, name string) {
	h.SetCategory(rule.Condition, name)
	if !h.Metrics().Has(rule.Condition) {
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
