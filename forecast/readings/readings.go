// Package readings turns what an instrument read, at any minute, into measured
// hours. [ParseUpload] reads what a weather station's console sends, and package
// readingscsv the files that loggers and their programs save.
package readings

import (
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// Reading is what an instrument read at one time.
type Reading struct {
	// Values has the reading's time as its Start. Its gust, sunshine and amounts are
	// for the reading's own period, and its other values for that moment.
	Values rule.Hour

	// GustIsLowerBound is set if the gust is only the highest sustained wind.
	GustIsLowerBound bool

	// Coldest and Warmest are the period's extremes of temperature in °C, if known.
	Coldest, Warmest *float64

	// Gauge is the state of a rain gauge that does not give each period's own amount.
	Gauge Gauge
}

// Time returns when the reading was made.
func (r *Reading) Time() time.Time { return r.Values.Start }

// Gauge is a rain gauge's count. The zero Gauge stands for none.
type Gauge struct {
	Counts Count
	MM     float64
}

// Count tells what a gauge has counted. All but LastHour are running totals,
// which start again from zero now and then. The later in the list, the more
// rarely, and so the better. The numbers are stored, and must not change.
type Count uint8

// The counts.
const (
	LastHour Count = iota + 1 // the 60 minutes before the reading
	EventTotal
	DayTotal
	WeekTotal
	MonthTotal
	YearTotal
	Total
)

// Timing tells which period a reading's gust and amounts are for. Its length is
// the time between readings, up to an hour.
type Timing int

// The timings.
const (
	Ending   Timing = iota // a row of a log, written when its period ends
	Starting               // a row that is named for the start of its period
	Live                   // like Ending, but a reading that stands alone tells only of its last minutes
)

// LooksLikeFahrenheit reports whether a figure that is given in °C is hotter than any
// air, but would be a warm day in °F.
func LooksLikeFahrenheit(celsius float64) bool { return celsius > 65 && celsius < 130 }
