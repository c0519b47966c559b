// Package airport turns an airport's weather reports (METAR) into measured
// hours. Every observer of airports uses it, so that a gust or a trace of rain
// is read the same way whichever service carried the report.
package airport

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// TraceInches marks a trace in [Fields], as does any amount under 0.01.
	TraceInches = 0.005

	// Margin is how far before its first hour, and after its last, [Hours] reads reports.
	Margin = time.Hour

	// maxOffset is how far from an hour's start a report may be and still give its
	// temperature and wind. Nearly every station has a routine report that close.
	maxOffset = 20 * time.Minute

	// A rain gauge is read and emptied by the last routine report of the hour, if
	// that report comes after this.
	gaugeClosesAfter = 45 * time.Minute
)

// Metrics are those that [Hours] may fill in.
var Metrics = rule.MetricsOf(rule.WindGust, rule.WindSpeed, rule.WindDirection, rule.Precip,
	rule.Temperature, rule.DewPoint, rule.Humidity, rule.Visibility)

// Report is one report of one station.
type Report struct {
	Time    time.Time
	Special bool // made for a change in the weather, between the routine reports

	// Values holds what was reported. Its gust is of the last minutes. Its amount
	// counts from the gauge's last hourly reading, and is missing if there is no gauge.
	Values rule.Hour

	// PeakKMH is the strongest gust since the last routine report, at PeakTime. It
	// is zero if none was reported.
	PeakKMH  float64
	PeakTime time.Time

	Falling bool // rain or snow fell at the station

	// VisibilityAtMost is the top of the visibility's range, in km, where the
	// report says only "more than" or "less than". Values has the bottom.
	VisibilityAtMost float64

	// Of two reports for one time, the one with the higher Correction counts, and
	// then the one that was Received later.
	Correction int
	Received   time.Time
}

// Hours returns the hours that the reports tell of, in ascending order. The
// last of them may not have ended.
func Hours(reports []Report) []forecast.Observation {
	reports = slices.Clone(reports)
	slices.SortStableFunc(reports, func(a, b Report) int {
		return cmp.Or(a.Time.Compare(b.Time), b.Correction-a.Correction, b.Received.Compare(a.Received))
	})
	reports = slices.CompactFunc(reports, func(a, b Report) bool { return a.Time.Equal(b.Time) })

	byHour := map[time.Time]*hourReports{}
	at := func(start time.Time) *hourReports {
		if start = start.UTC(); byHour[start] == nil {
			byHour[start] = &hourReports{start: start}
		}
		return byHour[start]
	}
	for i := range reports {
		r := &reports[i]
		at(r.Time.Round(time.Hour)).offerAtStart(r)
		during := at(hourOf(r.Time))
		during.reports = append(during.reports, r)
		if r.PeakKMH > 0 {
			peaked := at(hourOf(r.PeakTime))
			peaked.peakKMH = max(peaked.peakKMH, r.PeakKMH)
		}
	}

	var hours []forecast.Observation
	for _, h := range byHour {
		if o := h.observation(); o.Hour.Metrics() != 0 {
			hours = append(hours, o)
		}
	}
	slices.SortFunc(hours, func(a, b forecast.Observation) int { return a.Hour.Start.Compare(b.Hour.Start) })
	return hours
}

// hourOf returns the start of the hour that a report at t tells of. A report
// looks back, so one made on the hour belongs to the hour before.
func hourOf(t time.Time) time.Time { return t.Add(-time.Nanosecond).Truncate(time.Hour) }

// hourReports is what was reported about one hour.
type hourReports struct {
	start   time.Time
	atStart *Report   // the report that stands for the hour's first moment
	reports []*Report // those made during the hour, in order
	peakKMH float64
}

// offerAtStart keeps the report nearest to the hour's start. A routine report
// comes before a special one, since specials are made when the weather is unusual.
func (h *hourReports) offerAtStart(r *Report) {
	offset := r.Time.Sub(h.start).Abs()
	switch old := h.atStart; {
	case offset > maxOffset:
	case old == nil, old.Special && !r.Special:
		h.atStart = r
	case old.Special == r.Special && offset <= old.Time.Sub(h.start).Abs():
		h.atStart = r
	}
}

func (h *hourReports) observation() forecast.Observation {
	var o forecast.Observation
	if h.atStart != nil {
		o.Hour = h.atStart.Values
		o.Hour.Set(rule.Humidity, humidity(&o.Hour))
		if km, ok := o.Hour.Value(rule.Visibility); ok {
			o.SetRange(rule.Visibility, km, h.atStart.VisibilityAtMost)
		}
	}
	o.Hour.Start = h.start
	least, most := h.amount()
	o.SetRange(rule.Precip, least, most)

	gust, sustained := math.Inf(-1), math.Inf(-1) // Set takes infinity as missing
	if h.peakKMH > 0 {
		gust = h.peakKMH
	}
	for _, r := range h.reports {
		if v, ok := r.Values.Value(rule.WindGust); ok {
			gust = max(gust, v)
		}
		if v, ok := r.Values.Value(rule.WindSpeed); ok {
			sustained = max(sustained, v)
		}
	}
	o.Hour.Set(rule.WindGust, max(gust, sustained))
	o.GustIsLowerBound = gust < 0 && sustained >= 0
	if !o.GustIsLowerBound {
		o.RaiseGustToWind()
	}
	return o
}

// amount returns the range of the hour's precipitation, or NaN. The amounts of an
// hour's reports overlap, so only the report that closes the hour is read.
func (h *hourReports) amount() (least, most float64) {
	for i, r := range slices.Backward(h.reports) {
		if r.Special || r.Time.Sub(h.start) < gaugeClosesAfter {
			continue
		}
		mm, ok := r.Values.Value(rule.Precip)
		if !ok {
			break
		}
		// A working gauge states even a trace. If it states nothing of what fell, any amount may have.
		if mm == 0 && slices.ContainsFunc(h.reports[:i+1], func(r *Report) bool { return r.Falling }) {
			return units.TraceMM, math.Inf(1)
		}
		return mm, mm
	}
	return math.NaN(), math.NaN()
}

// humidity returns the relative humidity by the Magnus formula, or NaN.
func humidity(h *rule.Hour) float64 {
	const b, c = 17.62, 243.12
	t, hasTemperature := h.Value(rule.Temperature)
	dew, hasDewPoint := h.Value(rule.DewPoint)
	if !hasTemperature || !hasDewPoint {
		return math.NaN()
	}
	return math.Round(min(100, 100*math.Exp(b*dew/(c+dew)-b*t/(c+t)))*10) / 10
}
