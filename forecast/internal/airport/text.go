package airport

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

// Fields are a report's values as both services give them. Nil is missing.
type Fields struct {
	Station string // its ICAO id
	Time    time.Time

	TemperatureC, DewPointC    *float64
	WindKnots, GustKnots       *float64
	WindDirection              *float64
	VisibilityMiles            *float64
	PrecipInches               *float64
	PresentWeather, WholeMETAR string
}

var (
	peakWind = regexp.MustCompile(`\bPK WND \d{3}(\d{2,3})/(\d\d)?(\d\d)\b`)

	// A code that begins with VC is of the vicinity, and BL or DR of snow that fell earlier.
	falling = regexp.MustCompile(`(^|\s)[-+]?(TS|SH|FZ)*(DZ|RA|SN|SG|PL|GR|GS|UP)`)

	// The remarks tell when precipitation began or ended between reports, as in RAB05E30.
	fell = regexp.MustCompile(`\bRMK\b.*(DZ|RA|SN|SG|PL|GR|GS|UP)[BE]\d\d`)

	// COR stands before or after the station's id. Canada counts: CCA, CCB and so on.
	correction = regexp.MustCompile(`\b(?:COR|CC([A-Z]))\b`)

	// A visibility in miles may be "more than" (P) or "less than" (M).
	milesBound = regexp.MustCompile(`\b([PM])[\d/]+SM\b`)
)

// Report converts the fields, and reads from the whole text what they leave out.
func (f Fields) Report() Report {
	r := Report{Time: f.Time, Falling: falling.MatchString(f.PresentWeather) || fell.MatchString(f.WholeMETAR)}
	if m := correction.FindStringSubmatch(f.WholeMETAR); m != nil {
		r.Correction = int(cmp.Or(m[1], "A")[0]-'A') + 1
	}
	set := func(m rule.Metric, v *float64, from, to units.Unit) {
		if v != nil {
			r.Values.Set(m, math.Round(units.Convert(*v, from, to)*1000)/1000)
		}
	}
	set(rule.Temperature, f.TemperatureC, units.Celsius, units.Celsius)
	set(rule.DewPoint, f.DewPointC, units.Celsius, units.Celsius)
	set(rule.WindSpeed, f.WindKnots, units.Knots, units.KMH)
	set(rule.WindGust, f.GustKnots, units.Knots, units.KMH)
	set(rule.Visibility, f.VisibilityMiles, units.Miles, units.KM)
	f.boundVisibility(&r)
	// North is 360. A direction of 0 stands for calm, or for a variable wind.
	if f.WindDirection != nil && *f.WindDirection != 0 {
		set(rule.WindDirection, f.WindDirection, units.Degrees, units.Degrees)
	}

	const leastMeasuredInches = 0.01
	groups := strings.Fields(f.WholeMETAR)
	switch inches := f.PrecipInches; {
	case !inUnitedStates(f.Station) || slices.Contains(groups, "PNO"): // the gauge is out of order
	case inches != nil && *inches >= leastMeasuredInches:
		set(rule.Precip, inches, units.Inches, units.MM)
	case inches != nil && *inches > 0, slices.Contains(groups, "P0000"):
		r.Values.Set(rule.Precip, units.TraceMM)
	case inches != nil && !slices.Contains(groups, "AO1"): // an AO1 station may have no gauge
		set(rule.Precip, inches, units.Inches, units.MM)
	}

	if m := peakWind.FindStringSubmatch(f.WholeMETAR); m != nil {
		knots, _ := strconv.Atoi(m[1]) // the pattern takes only digits
		r.SetPeak(float64(knots), timeOfPeak(f.Time, m[2], m[3]))
	}
	return r
}

// boundVisibility marks a visibility at either end of what the station can report.
func (f Fields) boundVisibility(r *Report) {
	km, ok := r.Values.Value(rule.Visibility)
	if !ok {
		return
	}
	bound := milesBound.FindStringSubmatch(f.WholeMETAR)
	switch miles := *f.VisibilityMiles; {
	case bound != nil && bound[1] == "M":
		r.Values.Set(rule.Visibility, 0)
		r.VisibilityAtMost = km
	case bound != nil, inUnitedStates(f.Station) && miles >= 10, strings.HasPrefix(f.Station, "C") && miles >= 9:
		r.VisibilityAtMost = math.Inf(1)
	case !inUnitedStates(f.Station) && !strings.HasPrefix(f.Station, "C") && miles >= 6:
		// 9999 and CAVOK mean 10 km or more, which the services give as 6 or 6.21 miles.
		r.Values.Set(rule.Visibility, max(km, 10))
		r.VisibilityAtMost = math.Inf(1)
	}
}

// SetPeak notes the peak wind, unless its time cannot be that of this report's peak.
func (r *Report) SetPeak(knots float64, at time.Time) {
	if age := r.Time.Sub(at); age >= 0 && age <= 2*time.Hour {
		r.PeakKMH, r.PeakTime = math.Round(units.Convert(knots, units.Knots, units.KMH)*1000)/1000, at
	}
}

// timeOfPeak returns the last time, up to the report's, with the given minute
// and hour. The hour may be left out.
func timeOfPeak(report time.Time, hour, minute string) time.Time {
	period := 24 * time.Hour
	if hour == "" {
		period = time.Hour
	}
	h, _ := strconv.Atoi(hour)
	m, _ := strconv.Atoi(minute)
	at := report.Truncate(period).Add(time.Duration(h)*time.Hour + time.Duration(m)*time.Minute)
	if at.After(report) {
		return at.Add(-period)
	}
	return at
}

// inUnitedStates includes the territories. Only there can a report hold an hour's
// precipitation: elsewhere no amount, or one of zero, does not mean a dry hour.
func inUnitedStates(station string) bool {
	return slices.ContainsFunc([]string{"K", "PA", "PF", "PG", "PH", "PO", "PP", "TI", "TJ"},
		func(prefix string) bool { return strings.HasPrefix(station, prefix) })
}
