package confidence

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	learnerVersion = 1

	// Forecasts this close together are nearly alike, so one of them is enough.
	periodSeconds = 6 * 60 * 60
	daySeconds    = 24 * 60 * 60

	// maxSnapshots holds 12 days of forecasts for observations that come late.
	maxSnapshots = 48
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
	state     learnerState
	snapshots []snapshot // the forecasts still waiting for observations, oldest first
}

// learnerState is the part of a learner that has a fixed size. Its fields are
// exported for encoding/binary, and their order is part of learnerVersion.
type learnerState struct {
	Period   int64 // of the latest forecast taken, counted from 1970
	Days     int64 // how many have taught something
	Day      measuredDay
	Evidence evidence
	Gauge    gauge
	Totals   [maxSnapshots / 4]dayTotal // by day, modulo their number
}

// Days returns the number of days that have taught the learner something.
func (l *Learner) Days() int { return int(l.state.Days) }

// Model returns what has been learned so far, with basis as its [Model.Basis].
// It changes only when [Learner.Days] does.
func (l *Learner) Model(basis string) *Model { return l.state.Evidence.model(basis) }

// AddForecast keeps a fetched forecast until its hours have been measured, and
// reports whether the learner changed. It takes only the first forecast fetched
// in each quarter of a UTC day.
//
// keep is the source's [forecast.Info.Keep]. If it is set, only sums over each day
// are kept, which teach the site's mean bias and nothing about precipitation.
func (l *Learner) AddForecast(f *forecast.Forecast, keep time.Duration) (changed bool) {
	if len(f.Hours) == 0 || f.FetchedAt.Unix()/periodSeconds <= l.state.Period {
		return false
	}
	l.state.Period = f.FetchedAt.Unix() / periodSeconds
	taken := newSnapshot(f)
	if keep > 0 {
		l.addTotals(taken.sheet(Default()))
		return true
	}
	l.snapshots = append(l.snapshots[max(0, len(l.snapshots)+1-maxSnapshots):], taken)
	return true
}

// AddObservations takes measured hours in any order, and reports whether the
// learner changed. A day is learned once its last hour, or a later one, has come.
// Hours of a day already learned, and hours that have not ended by now, are
// ignored, so a batch may repeat or overlap another.
func (l *Learner) AddObservations(observations []forecast.Observation, now time.Time) (changed bool) {
	day := &l.state.Day
	before := *day
	byStart := func(a, b forecast.Observation) int { return a.Hour.Start.Compare(b.Hour.Start) }
	for _, o := range slices.SortedStableFunc(slices.Values(observations), byStart) {
		start := o.Hour.Start.Unix()
		if start < day.Number*daySeconds || o.Hour.Start.Add(time.Hour).After(now) {
			continue
		}
		if number := start / daySeconds; number > day.Number {
			l.finishDay(number)
		}
		hour := int(start % daySeconds / 3600)
		if day.set(hour, withGust(o)); hour == 23 {
			l.finishDay(day.Number + 1)
		}
	}
	return *day != before
}

// finishDay learns the day that was being gathered, and begins a later one.
func (l *Learner) finishDay(next int64) {
	if l.learnDay() {
		l.state.Days++
	}
	l.state.Day = measuredDay{Number: next}
	l.snapshots = slices.DeleteFunc(l.snapshots, func(s snapshot) bool { return s.end() <= next*daySeconds })
}

// MarshalBinary returns the learner in a versioned form of under 128 KiB.
func (l *Learner) MarshalBinary() ([]byte, error) {
	data, err := binary.Append([]byte{learnerVersion}, binary.LittleEndian, &l.state)
	if err != nil {
		return nil, err
	}
	return binary.Append(data, binary.LittleEndian, l.snapshots)
}

var errDamagedLearner = errors.New("what was learned of the site is damaged")

// UnmarshalBinary reads what MarshalBinary wrote. After an error the learner is
// as it was.
func (l *Learner) UnmarshalBinary(data []byte) error {
	if len(data) > 0 && data[0] > learnerVersion {
		return fmt.Errorf("what was learned of the site is of version %d, and this program reads up to version %d; upgrade it", data[0], learnerVersion)
	}
	var read Learner
	rest, each := len(data)-1-binary.Size(&read.state), binary.Size(snapshot{})
	if rest < 0 || rest%each != 0 || rest/each > maxSnapshots || data[0] != learnerVersion {
		return errDamagedLearner
	}
	read.snapshots = make([]snapshot, rest/each)
	r := bytes.NewReader(data[1:])
	if errors.Join(binary.Read(r, binary.LittleEndian, &read.state), binary.Read(r, binary.LittleEndian, read.snapshots)) != nil ||
		read.Model(builtInBasis).file.check() != nil {
		return errDamagedLearner
	}
	*l = read
	return nil
}

// withGust returns the observed hour with a likely gust, even from a station that
// reports none at all: a site that is windier than forecast is gustier too.
func withGust(o forecast.Observation) rule.Hour {
	if wind, ok := o.Hour.Value(rule.WindSpeed); ok && !o.Hour.Metrics().Has(rule.WindGust) {
		o.Hour.Set(rule.WindGust, wind)
		o.GustIsLowerBound = true
	}
	return o.Estimated()
}
