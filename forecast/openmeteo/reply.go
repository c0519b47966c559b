package openmeteo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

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

// column decodes the n values of a variable. Those of an absent one are all zero.
func column[T any](section named[json.RawMessage], name string, n int) ([]T, error) {
	values, err := field[feed.List[T]](section, name)
	switch {
	case err != nil:
		return nil, err
	case values == nil:
		return make([]T, n), nil
	case len(values) > n:
		return nil, feed.Malformed("%s has %d values for %d times", name, len(values), n)
	default:
		return append(values, make([]T, n-len(values))...), nil
	}
}

// numbers fills values from a list that is valid JSON, with NaN for null. Five
// models give 30,000 numbers, which encoding/json takes several times as long over.
func numbers(values []float64, section named[json.RawMessage], name string) error {
	for i := range values {
		values[i] = math.NaN()
	}
	list := strings.Trim(string(section.get(name)), "[] \t\r\n")
	if count := strings.Count(list, ",") + 1; count > len(values) {
		return feed.Malformed("%s has %d values for %d times", name, count, len(values))
	}
	for i := 0; list != ""; i++ {
		var item string
		item, list, _ = strings.Cut(list, ",")
		if item = strings.TrimSpace(item); item == "null" {
			continue
		}
		v, err := strconv.ParseFloat(item, 64)
		if err != nil {
			return feed.Malformed("in %s: %.20s is not a number", name, item)
		}
		values[i] = v
	}
	return nil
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

// in returns the variable with the unit that a reply declares for it.
func (v variable) in(declared named[string]) variable {
	v.unit = cmp.Or(declared.get(v.name), v.unit)
	return v
}

// set stores a value of the variable in h.
func (v variable) set(h *rule.Hour, value *float64) error {
	if v.metric == rule.Condition {
		h.SetCategory(rule.Condition, meaningOf(value).condition)
		return nil
	}
	return feed.Set(h, v.metric, value, v.unit)
}
