package confidence

import (
	"math"
	"slices"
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

// snapshotMetrics are those that a model reads to predict the learned ones. Their
// order is part of the learner's format.
var snapshotMetrics = [...]rule.Metric{
	rule.WindGust, rule.WindSpeed, rule.Temperature, rule.Humidity, rule.Precip, rule.PrecipProbability,
	rule.WindDirection, rule.WaveHeight,
}

// snapshot is as much of a forecast as a learner keeps.
type snapshot struct {
	Period   int64 // in which it was fetched, counted from 1970
	MadeAt   int64 // in Unix seconds
	Lat, Lng float32
	Forecast table
	Members  []table
}

// table holds the hours of a forecast or of one member.
type table struct {
	Name  string
	First int64                         // in Unix seconds
	Steps [len(snapshotMetrics)][]int16 // by hour, up to the last that has a value
}

func newSnapshot(f *forecast.Forecast) snapshot {
	first, _ := rule.NewSeries(f.Hours, rule.Place{}).Bounds()
	first = first.Add(max(0, f.FetchedAt.Sub(first).Truncate(time.Hour))) // past hours were not forecast
	s := snapshot{
		Period: f.FetchedAt.Unix() / periodSeconds, MadeAt: madeAt(f).Unix(),
		Lat: float32(f.Site.Lat), Lng: float32(f.Site.Lng), Forecast: newTable("", f.Hours, first),
	}
	for _, m := range f.Members[:min(len(f.Members), maxMembers)] {
		t := newTable(m.Model, m.Hours, first)
		t.Steps[slices.Index(snapshotMetrics[:], rule.WindDirection)] = nil // only the blend's is read
		s.Members = append(s.Members, t)
	}
	return s
}

func newTable(name string, hours []rule.Hour, first time.Time) table {
	t := table{Name: name, First: first.Unix()}
	for i := range hours {
		slot := int(hours[i].Start.Sub(first) / time.Hour)
		if hours[i].Start.Before(first) || slot >= learnedHours {
			continue
		}
		for k, m := range snapshotMetrics {
			v, ok := hours[i].Value(m)
			if !ok {
				continue
			}
			for len(t.Steps[k]) <= slot {
				t.Steps[k] = append(t.Steps[k], snapshotMissing)
			}
			t.Steps[k][slot] = int16(math.Round(v / snapshotStep))
		}
	}
	return t
}

func (t *table) column(m rule.Metric) []int16 {
	if k := slices.Index(snapshotMetrics[:], m); k >= 0 {
		return t.Steps[k]
	}
	return nil
}

// Value implements [hourly].
func (t *table) Value(m rule.Metric, at time.Time) (float64, bool) {
	since, column := at.Unix()-t.First, t.column(m)
	if since < 0 || since/hourSeconds >= int64(len(column)) {
		return 0, false
	}
	steps := column[since/hourSeconds]
	return plausible(m, float64(steps)*snapshotStep), steps != snapshotMissing
}

func (s *snapshot) end() int64 { return s.Forecast.First + learnedHours*hourSeconds }

// grid lays the snapshot out for a model, as [Model.Predict] would have.
func (s *snapshot) grid(m *Model, earlier []snapshot) *grid {
	g := &grid{
		model: m, forecast: &s.Forecast, lat: float64(s.Lat), lng: float64(s.Lng),
		first: time.Unix(s.Forecast.First, 0), slots: learnedHours, madeAt: time.Unix(s.MadeAt, 0),
	}
	for i := range s.Members {
		g.members = append(g.members, member{s.Members[i].Name, &s.Members[i]})
	}
	g.addEarlierRuns(earlier)
	return g
}

// runNames are the members of a source with one model.
var runNames = [...]string{"latest run", "run before", "run before that"}

// addEarlierRuns gives a forecast of one model the runs of about 6 and 12 hours
// before as members. They cost no call, and steady a model that changes its mind.
func (g *grid) addEarlierRuns(taken []snapshot) {
	const leastApart, oldest = 3 * hourSeconds, daySeconds
	if len(g.members) > 0 {
		return
	}
	runs, before := []member{{runNames[0], g.forecast}}, g.madeAt.Unix()
	for i := range slices.Backward(taken) {
		s := &taken[i]
		if len(runs) < len(runNames) && len(s.Members) == 0 && s.MadeAt <= before-leastApart && s.MadeAt >= g.madeAt.Unix()-oldest {
			runs, before = append(runs, member{runNames[len(runs)], &s.Forecast}), s.MadeAt
		}
	}
	if len(runs) > 1 {
		g.members, g.oneModel = runs, true
	}
}
