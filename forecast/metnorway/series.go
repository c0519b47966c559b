package metnorway

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	stepHours = 6
	longStep  = stepHours * time.Hour // the longest that the service takes; a longer one is a gap
	maxHours  = 16 * 24
)

// variables lists what we read. The unit is the documented one, for a reply that
// declares none. The service's UV index is left out, as it assumes a clear sky.
var variables = []struct {
	name, unit string
	metric     rule.Metric
}{
	{"air_temperature", "celsius", rule.Temperature},
	{"apparent_air_temperature", "celsius", rule.FeelsLike},
	{"dew_point_temperature", "celsius", rule.DewPoint},
	{"relative_humidity", "%", rule.Humidity},
	{"cloud_area_fraction", "%", rule.CloudCover},
	{"air_pressure_at_sea_level", "hPa", rule.Pressure},
	{"wind_speed", "m/s", rule.WindSpeed},
	{"wind_speed_of_gust", "m/s", rule.WindGust},
	{"wind_from_direction", "degrees", rule.WindDirection},
	{"precipitation_amount", "mm", rule.Precip},
	{"probability_of_precipitation", "%", rule.PrecipProbability},
	{"probability_of_thunder", "%", rule.ThunderProbability},
}

type series struct {
	Meta struct {
		UpdatedAt time.Time `json:"updated_at"`
		Units     map[string]string
		Error     string
	}
	Timeseries feed.List[item]
}

type item struct {
	Time time.Time
	Data struct {
		Instant block
		Next1   *block `json:"next_1_hours"`
		Next6   *block `json:"next_6_hours"`
	}
}

type block struct {
	Summary struct {
		SymbolCode string `json:"symbol_code"`
	}
	Details map[string]*float64
}

// step is an item in our units. Its periods look forward from the instant.
type step struct {
	instant, next1, next6 rule.Hour
	hasNext1              bool
	low, high             float64 // the extremes of temperature in the next six hours, or NaN
}

func (s series) hours() ([]rule.Hour, error) {
	steps := make([]step, 0, len(s.Timeseries))
	for _, it := range s.Timeseries {
		if it.Time.IsZero() || len(steps) > 0 && !it.Time.After(steps[len(steps)-1].instant.Start) {
			return nil, feed.Malformed("its times do not ascend")
		}
		instant, err0 := s.values(&it.Data.Instant)
		next1, err1 := s.values(it.Data.Next1)
		next6, err6 := s.values(it.Data.Next6)
		low, errLow := s.extreme(it.Data.Next6, "air_temperature_min")
		high, errHigh := s.extreme(it.Data.Next6, "air_temperature_max")
		if err := cmp.Or(err0, err1, err6, errLow, errHigh); err != nil {
			return nil, err
		}
		instant.Start = it.Time.UTC()
		steps = append(steps, step{instant, next1, next6, it.Data.Next1 != nil, low, high})
	}

	var hours []rule.Hour
	for i := 0; i < len(steps) && len(hours) < maxHours; i++ {
		var next rule.Hour
		length := time.Hour
		if i+1 < len(steps) {
			if gap := steps[i+1].instant.Start.Sub(steps[i].instant.Start); gap <= longStep {
				next, length = steps[i+1].instant, gap
			}
		}
		for elapsed := time.Duration(0); elapsed < length; elapsed += time.Hour {
			h := between(steps[i].instant, next, float64(elapsed)/float64(length))
			h.Start = steps[i].instant.Start.Add(elapsed)
			steps[i].addPeriod(&h, elapsed)
			hours = append(hours, h)
		}
		if length == longStep {
			reachExtremes(hours[len(hours)-stepHours:], value(next, rule.Temperature), steps[i].low, steps[i].high)
		}
	}
	return hours, nil
}

func (s series) values(b *block) (rule.Hour, error) {
	var h rule.Hour
	if b == nil {
		return h, nil
	}
	for _, v := range variables {
		if err := feed.Set(&h, v.metric, b.Details[v.name], cmp.Or(s.Meta.Units[v.name], v.unit)); err != nil {
			return h, err
		}
	}
	condition, precipType := describe(b.Summary.SymbolCode)
	h.SetCategory(rule.Condition, condition)
	h.SetCategory(rule.PrecipType, precipType)
	return h, nil
}

// extreme returns a temperature that a block states, or NaN.
func (s series) extreme(b *block, name string) (float64, error) {
	if b == nil {
		return math.NaN(), nil
	}
	var h rule.Hour // which knows what is plausible
	err := feed.Set(&h, rule.Temperature, b.Details[name], cmp.Or(s.Meta.Units[name], s.Meta.Units["air_temperature"], "celsius"))
	return value(h, rule.Temperature), err
}

// between returns the values at the given part of the way from one instant to the next.
func between(from, to rule.Hour, part float64) rule.Hour {
	var h rule.Hour
	for m := range from.Metrics().All() {
		a, b := value(from, m), value(to, m)
		switch {
		case m == rule.WindGust:
			// A gust is the highest over a period that the service does not name,
			// so either end may speak for this hour, and both must be known.
			h.Set(m, max(a, b))
		case part == 0:
			h.Set(m, a)
		case m == rule.WindDirection:
			h.Set(m, math.Mod(a+math.Remainder(b-a, 360)*part+360, 360)) // the short way round
		default:
			h.Set(m, a+(b-a)*part)
		}
	}
	return h
}

// addPeriod sets what falls in the hour that starts elapsed after the step.
func (s step) addPeriod(h *rule.Hour, elapsed time.Duration) {
	period, total := s.next6, value(s.next6, rule.Precip)
	switch {
	case !s.hasNext1:
		period.Set(rule.Precip, total/6)
	case elapsed == 0:
		period = s.next1
	default: // the first of the six hours has had its own amount
		period.Set(rule.Precip, max(total-value(s.next1, rule.Precip), 0)/5)
	}
	for m := range period.Metrics().All() {
		h.Set(m, value(period, m))
	}
	feed.DropDryType(h)
}

// value returns NaN for a missing value, which then spreads through any arithmetic.
func value(h rule.Hour, m rule.Metric) float64 {
	if v, ok := h.Value(m); ok {
		return v
	}
	return math.NaN()
}

// reachExtremes bends the interpolated temperatures of a six-hour step so that
// they reach the low and the high stated for it. A straight line between two
// instants would miss a dawn frost. end is the temperature as the step ends.
// A NaN is unknown.
func reachExtremes(hours []rule.Hour, end, low, high float64) {
	start := value(hours[0], rule.Temperature)
	if math.IsNaN(start) || math.IsNaN(end) || low > high {
		return
	}
	for i, temperature := range curve(start, end, low, high) {
		h := &hours[i]
		h.Set(rule.FeelsLike, value(*h, rule.FeelsLike)+temperature-value(*h, rule.Temperature))
		h.Set(rule.Temperature, temperature)
		if i > 0 {
			h.Set(rule.DewPoint, min(value(*h, rule.DewPoint), temperature))
		}
	}
}

// curve returns the temperature at each hour of a step. The service does not say
// when the extremes come, so the curve takes the shortest way through them, at as
// even a rate as whole hours allow.
func curve(start, end, low, high float64) (temperatures [stepHours]float64) {
	var stops []float64
	if low < start {
		stops = append(stops, low)
	}
	if high > start {
		stops = append(stops, high)
	}
	if len(stops) == 2 && end < start {
		stops[0], stops[1] = high, low
	}
	stops = append(stops, end)

	remaining, from := 0.0, start
	for _, to := range stops {
		remaining, from = remaining+math.Abs(to-from), to
	}
	hour, from := 0, start
	for i, to := range stops {
		length := stepHours - hour
		if later := len(stops) - 1 - i; later > 0 { // each later stop needs an hour of its own
			length = min(max(int(math.Round(float64(length)*math.Abs(to-from)/remaining)), 1), length-later)
		}
		for j := range length {
			temperatures[hour+j] = from + (to-from)*float64(j)/float64(length)
		}
		hour, remaining, from = hour+length, remaining-math.Abs(to-from), to
	}
	return temperatures
}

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
