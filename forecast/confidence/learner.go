package confidence

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	hourSeconds = 60 * 60
	daySeconds  = 24 * hourSeconds

	// Forecasts this close together are nearly alike, so one of them is enough.
	periodSeconds = 6 * hourSeconds

	// maxSnapshots holds 12 days of forecasts for observations that come late.
	maxSnapshots = 48
)

const (
	// Evidence halves in 86 days that teach, and for rain, which is rare, in 231.
	keptDaily       = 0.992
	precipKeptDaily = 0.997

	// What was learned of one model is a guide to a blend, but soon overruled.
	keptForBlend = 0.15
)

// Learner moves the built-in model toward one station and one source, by
// comparing the source's forecasts with what the station then measures. It does
// no I/O and reads no clock. The zero Learner knows nothing and is ready to use.
// It is not safe for concurrent use.
//
// It learns a whole UTC day at a time, so the result does not depend on how the
// observations are batched. A day in which a sensor is stuck, or far from any
// plausible error, teaches nothing about that sensor's metric.
type Learner struct {
	state learnerState

	// errors is what the evidence comes to, once that has been worked out.
	errors []errorModel

	// forFile is set if the model is to be fixed: it must then suit every season,
	// and will have no earlier runs.
	forFile bool
}

// learnerState is what is stored. The names of its fields are part of the format.
type learnerState struct {
	Period   int64 // of the last forecast taken, counted from 1970
	Days     int64 // how many have taught something
	Revision int64

	Day      measuredDay
	Evidence [learnedCount]evidence
	Gauge    gauge

	Snapshots []snapshot                 // the forecasts still waiting for observations, as they were taken
	Totals    [maxSnapshots / 4]dayTotal // by day, modulo their number
}

// Days returns the number of days that have taught the learner something.
func (l *Learner) Days() int { return int(l.state.Days) }

// Revision returns a number that grows whenever [Learner.Model] changes: with each
// day learned and, for a source with one model, with each forecast taken.
func (l *Learner) Revision() int64 { return l.state.Revision }

// Model returns what has been learned so far, with basis as its [Model.Basis].
func (l *Learner) Model(basis string) *Model {
	if l.errors == nil {
		l.errors = []errorModel{}
		for i := range l.state.Evidence {
			if v := &l.state.Evidence[i]; !v.empty() {
				l.errors = append(l.errors, v.errorModel(&profiles[i]))
			}
		}
	}
	m := &Model{file: calibration{Version: calibrationVersion, Basis: basis, Horizon: builtInHorizon, Errors: l.errors}}
	taken := l.earlierRuns()
	for _, s := range taken[max(0, len(taken)-len(runNames)-1):] {
		if len(s.Members) == 0 {
			m.runs = append(m.runs, s)
		}
	}
	return m
}

func (l *Learner) earlierRuns() []snapshot {
	if l.forFile {
		return nil
	}
	return l.state.Snapshots
}

// AddForecast keeps a forecast, as its source gave it, until its hours have been
// measured, and reports whether the learner changed. It takes only the first
// forecast fetched in each quarter of a UTC day.
//
// keep is the source's [forecast.Info.Keep]. If it is set, only sums over each day
// are kept, which teach the site's mean bias and nothing about precipitation.
func (l *Learner) AddForecast(f *forecast.Forecast, keep time.Duration) (changed bool) {
	state, period := &l.state, f.FetchedAt.Unix()/periodSeconds
	samePeriod := func(s snapshot) bool { return s.Period == period }
	if len(f.Hours) == 0 || period == state.Period || slices.ContainsFunc(state.Snapshots, samePeriod) {
		return false
	}
	state.Period = period
	taken := newSnapshot(f)
	if keep > 0 {
		l.addTotals(taken.grid(Default(), nil))
		return true
	}
	// A forecast from far ahead of this one came from a clock that had leapt.
	state.Snapshots = slices.DeleteFunc(state.Snapshots, func(s snapshot) bool { return s.Period > period+maxSnapshots })
	state.Snapshots = append(state.Snapshots[max(0, len(state.Snapshots)+1-maxSnapshots):], taken)
	if len(taken.Members) == 0 {
		state.Revision++
	}
	return true
}

// AddObservations takes measured hours in any order, and reports whether the
// learner changed. A day is learned once its last hour, or a later one, has come.
// Hours of a day already learned, and hours that have not ended by now, are
// ignored, so a batch may repeat or overlap another.
func (l *Learner) AddObservations(observations []forecast.Observation, now time.Time) (changed bool) {
	day := &l.state.Day
	before := *day
	if today := now.Unix() / daySeconds; day.Number > today+2 { // the clock had leapt, and has been set back
		*day = measuredDay{Number: today}
	}
	byStart := func(a, b forecast.Observation) int { return a.Hour.Start.Compare(b.Hour.Start) }
	for _, o := range slices.SortedStableFunc(slices.Values(observations), byStart) {
		start := o.Hour.Start.Unix()
		if start < day.Number*daySeconds || o.Hour.Start.Add(time.Hour).After(now) {
			continue
		}
		if number := start / daySeconds; number > day.Number {
			l.finishDay(number)
		}
		hour := int(start % daySeconds / hourSeconds)
		day.set(hour, o)
		if hour == 23 {
			l.finishDay(day.Number + 1)
		}
	}
	return *day != before
}

// finishDay learns the day that was being gathered, and begins a later one.
func (l *Learner) finishDay(next int64) {
	if l.learnDay() {
		l.state.Days++
		l.state.Revision++
		l.errors = nil
	}
	l.state.Day = measuredDay{Number: next}
	l.state.Snapshots = slices.DeleteFunc(l.state.Snapshots, func(s snapshot) bool { return s.end() <= next*daySeconds })
}

// learnDay adds the gathered day to the evidence, and reports whether it taught anything.
func (l *Learner) learnDay() (taught bool) {
	day := &l.state.Day
	if day.Known == ([learnedCount]hourSet{}) {
		return false
	}
	var grids []*grid
	for i := range l.state.Snapshots {
		if s := &l.state.Snapshots[i]; s.Forecast.First < (day.Number+1)*daySeconds && s.end() > day.Number*daySeconds {
			grids = append(grids, s.grid(nil, l.earlierRuns()))
		}
	}

	// The day is tried on a copy, so that one which teaches nothing leaves no trace.
	known, model, trial := l.Model(""), &Model{}, l.state.Evidence
	for i := range trial {
		e := *known.errorsOf(profiles[i].metric)
		trial[i] = trial[i].withMembers(profiles[i].metric, grids)
		if len(trial[i].Members) > len(e.Members) {
			e = trial[i].errorModel(&profiles[i])
		}
		model.file.Errors = append(model.file.Errors, e)
	}
	for _, g := range grids {
		g.model = model
	}
	for i := range trial {
		if day.usable(i) && l.learnMetric(i, &trial[i], &model.file.Errors[i], grids) {
			l.state.Evidence[i], taught = trial[i], true
		}
	}
	return taught
}

func (l *Learner) learnMetric(index int, v *evidence, e *errorModel, grids []*grid) bool {
	kept := keptDaily
	switch {
	case l.forFile:
		kept = 1
	case !l.state.Evidence[index].hasModels() && v.hasModels():
		kept = keptForBlend
	case index == precipIndex:
		kept = precipKeptDaily
	}
	compared := l.state.Day.compare(index, e, grids)
	switch {
	case len(compared) == 0:
		return l.learnTotal(index, v)
	case index == precipIndex:
		return v.learnRain(&l.state.Gauge, e.Site, compared, kept)
	}
	return v.learn(&profiles[index], e, compared, kept)
}

// withMembers returns the evidence with a place for each member that has the metric.
func (v evidence) withMembers(m rule.Metric, grids []*grid) evidence {
	v.Members = slices.Clone(v.Members)
	for _, g := range grids {
		for _, given := range g.members {
			known := slices.ContainsFunc(v.Members, func(e memberEvidence) bool { return e.Name == given.name })
			if !known && len(v.Members) < maxMembers && len(given.values.(*table).column(m)) > 0 {
				v.Members = append(v.Members, memberEvidence{Name: given.name})
			}
		}
	}
	return v
}

// hasModels reports whether the evidence is of several models, and not of one model's runs.
func (v *evidence) hasModels() bool {
	return slices.ContainsFunc(v.Members, func(m memberEvidence) bool { return !slices.Contains(runNames[:], m.Name) })
}
