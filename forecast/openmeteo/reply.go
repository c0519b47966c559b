package openmeteo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// reply is the body of every product but places.
type reply struct {
	Offset    int      `json:"utc_offset_seconds"`
	Timezone  string   `json:"timezone"`
	Latitude  *float64 `json:"latitude"` // of the grid cell
	Longitude *float64 `json:"longitude"`
	Elevation *float64 `json:"elevation"`

	Hourly       named[json.RawMessage] `json:"hourly"`
	HourlyUnits  named[string]          `json:"hourly_units"`
	Daily        named[json.RawMessage] `json:"daily"`
	DailyUnits   named[string]          `json:"daily_units"`
	Current      named[json.RawMessage] `json:"current"`
	CurrentUnits named[string]          `json:"current_units"`
}

// offset is the one offset that serves the whole reply. It is the zone's when the
// reply was made, so labels past a clock change are not the zone's local times.
func (r *reply) offset() time.Duration { return time.Duration(r.Offset) * time.Second }

// named holds something for each variable.
type named[T any] map[string]T

// get finds a variable by its present name or an older one, which differ only in
// underscores, with or without the default model's suffix.
func (n named[T]) get(name string) T {
	found, ok := n[name]
	if !ok {
		bare := strings.ReplaceAll(name, "_", "")
		for key, v := range n {
			if strings.ReplaceAll(strings.TrimSuffix(key, "_best_match"), "_", "") == bare {
				return v
			}
		}
	}
	return found
}

// field decodes one variable of a section. An absent one is the zero T.
func field[T any](section named[json.RawMessage], name string) (T, error) {
	var v T
	if raw := section.get(name); raw != nil {
		if err := json.Unmarshal(raw, &v); err != nil {
			return v, feed.Malformed("in %s: %v", name, err)
		}
	}
	return v, nil
}

// numbers reads the n values of a list that is valid JSON, with NaN for null. Five
// models give 30,000 numbers, which encoding/json takes several times as long over.
func numbers(section named[json.RawMessage], name string, n int) ([]float64, error) {
	values := slices.Repeat([]float64{math.NaN()}, n)
	list := strings.Trim(string(section.get(name)), "[] \t\r\n")
	if count := strings.Count(list, ",") + 1; count > n {
		return nil, feed.Malformed("%s has %d values for %d times", name, count, n)
	}
	for i := 0; list != ""; i++ {
		var item string
		item, list, _ = strings.Cut(list, ",")
		if item = strings.TrimSpace(item); item == "null" {
			continue
		}
		v, err := strconv.ParseFloat(item, 64)
		if err != nil {
			return nil, feed.Malformed("in %s: %.20s is not a number", name, item)
		}
		values[i] = v
	}
	return values, nil
}

// stamp is a time in either of the service's formats. The zero stamp is null.
type stamp struct {
	time  time.Time
	label bool // it is a local label, not an instant
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *stamp) UnmarshalJSON(data []byte) error {
	text := string(data)
	if text == "null" {
		return nil
	}
	if seconds, err := strconv.ParseInt(text, 10, 40); err == nil {
		s.time = time.Unix(seconds, 0).UTC()
		return nil
	}
	for _, layout := range []string{`"2006-01-02T15:04"`, `"2006-01-02"`} {
		if t, err := time.Parse(layout, text); err == nil {
			*s = stamp{t, true}
			return nil
		}
	}
	return fmt.Errorf("%.40s is not a time", text)
}

func (s stamp) instant(offset time.Duration) time.Time {
	if s.label {
		return s.time.Add(-offset)
	}
	return s.time
}

// times decodes the times of a section, of which there must be some, ascending.
func (r *reply) times(section named[json.RawMessage]) ([]time.Time, error) {
	stamps, err := field[feed.List[stamp]](section, "time")
	if err != nil {
		return nil, err
	}
	if len(stamps) == 0 {
		return nil, feed.Malformed("it has no times")
	}
	times := make([]time.Time, len(stamps))
	for i, s := range stamps {
		times[i] = s.instant(r.offset())
		if s.time.IsZero() || i > 0 && !times[i].After(times[i-1]) {
			return nil, feed.Malformed("its times do not ascend")
		}
	}
	return times, nil
}

// now returns the time of the current section, or zero if there is none.
func (r *reply) now() (time.Time, error) {
	s, err := field[stamp](r.Current, "time")
	return s.instant(r.offset()), err
}

// variable is something that the service can be asked for.
type variable struct {
	name   string
	metric rule.Metric
	unit   string // the service's default, for a reply that declares none

	// looksBack is set for a sum, mean, maximum or chance over the hour before its stamp.
	looksBack bool
}

func names(variables []variable) string {
	list := make([]string, len(variables))
	for i, v := range variables {
		list[i] = v.name
	}
	return strings.Join(list, ",")
}

func metricsOf(variables []variable) rule.Metrics {
	var metrics rule.Metrics
	for _, v := range variables {
		metrics |= rule.MetricsOf(v.metric)
	}
	if metrics.Has(rule.Condition) {
		metrics |= rule.MetricsOf(rule.PrecipType) // a weather code tells both
	}
	return metrics
}

// values returns the variable's n values in a section, converted from the unit that
// the reply declares. A single number is a list of one.
func (v variable) values(section named[json.RawMessage], units named[string], n int) ([]float64, error) {
	values, err := numbers(section, v.name, n)
	if err != nil {
		return nil, err
	}
	return values, feed.ConvertAll(v.metric, values, cmp.Or(units.get(v.name), v.unit))
}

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
