package confidence

import (
	"math"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// learnedHours is how far ahead of its fetch a forecast is learned from.
	learnedHours = 72

	snapshotStep    = 0.02 // of a metric's unit: the finest at which a wind of 500 km/h fits 16 bits
	snapshotMissing = math.MinInt16
)

// snapshotMetrics are those that the built-in model reads to predict the learned ones.
var snapshotMetrics = [...]rule.Metric{
	rule.WindGust, rule.WindSpeed, rule.Temperature, rule.Humidity, rule.Precip, rule.PrecipProbability, rule.WindDirection,
}

// snapshot is as much of a forecast as a learner keeps. Its fields are exported
// for encoding/binary.
type snapshot struct {
	MadeAt, First int64 // in Unix seconds
	Lat, Lng      float32
	Steps         [learnedHours][len(snapshotMetrics)]int16
}

// MadeAt returns the time from which a forecast's leads count: when it was
// issued, or if the source does not say, when it was fetched.
func MadeAt(f *forecast.Forecast) time.Time {
	if f.IssuedAt.IsZero() || f.IssuedAt.After(f.FetchedAt) {
		return f.FetchedAt
	}
	return f.IssuedAt
}

func newSnapshot(f *forecast.Forecast) snapshot {
	series := rule.NewSeries(f.Hours, rule.Place{})
	first, _ := series.Bounds()
	first = first.Add(max(0, f.FetchedAt.Sub(first).Truncate(time.Hour))) // past hours were not forecast
	s := snapshot{MadeAt: MadeAt(f).Unix(), First: first.Unix(), Lat: float32(f.Site.Lat), Lng: float32(f.Site.Lng)}
	for slot := range s.Steps {
		for i, m := range snapshotMetrics {
			s.Steps[slot][i] = snapshotMissing
			if v, ok := series.Value(m, first.Add(time.Duration(slot)*time.Hour)); ok {
				s.Steps[slot][i] = int16(math.Round(v / snapshotStep))
			}
		}
	}
	return s
}

func (s *snapshot) end() int64 { return s.First + learnedHours*3600 }

// sheet lays the snapshot out for a model that has the built-in ranges.
func (s *snapshot) sheet(m *Model) *sheet {
	hours := make([]rule.Hour, learnedHours)
	for slot := range hours {
		hours[slot].Start = time.Unix(s.First+int64(slot)*3600, 0)
		for i, steps := range s.Steps[slot] {
			if steps != snapshotMissing {
				hours[slot].Set(snapshotMetrics[i], float64(steps)*snapshotStep)
			}
		}
	}
	return newSheet(rule.NewSeries(hours, rule.Place{Lat: float64(s.Lat), Lng: float64(s.Lng)}), time.Unix(s.MadeAt, 0), &m.file)
}

// slotOf returns the slot that begins in one hour of a day, or false if there is none.
func (s *sheet) slotOf(day int64, hour int) (int, bool) {
	slot := int(day*24 + int64(hour) - s.first.Unix()/3600)
	return slot, slot >= 0 && slot < s.slots
}
