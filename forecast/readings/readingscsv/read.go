// Package readingscsv reads the files that weather stations and their programs
// save: CSV, workbooks and JSON lines, under the headings of Ecowitt, Ambient
// Weather, Davis, Campbell, HOBO, Weather Underground and Home Assistant, or
// under any others with a [Column] for each.
package readingscsv

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/readings"
	"github.com/weatherwake/weatherwake/internal/table"
	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	maxRows = 600_000 // a year, at one a minute

	wantTime  = `a column of times, named "start" if a row begins then or "time" if it was read then`
	wantValue = "a column named for a metric and its unit, such as wind_speed_kmh, " +
		"temperature_f or precip_mm (--column says what another heading means)"
)

// Options tell what a file does not.
type Options struct {
	Zone    *time.Location // of times that have no offset; without it they are refused
	Columns []Column
}

// File is what a file of readings holds.
type File struct {
	Hours []forecast.Observation `json:"-"`

	IgnoredColumns []string `json:"ignored_columns,omitempty"` // those that mean nothing here, or that a better one stands in for
	WithoutUnit    []string `json:"without_unit,omitempty"`    // those of them that name a metric, but no unit
	OutOfRange     int      `json:"out_of_range,omitempty"`    // values that were left out, such as -999
	PartialHours   int      `json:"partial_hours,omitempty"`   // whose rows cover too little of them to give a gust or an amount
	UnplacedRows   int      `json:"unplaced_rows,omitempty"`   // left out, as they could be on either side of a change of the clocks
}

// Read reads a file. What could be read in two ways is an error that names the line.
func Read(r io.Reader, options Options) (File, error) {
	t, err := table.Read(r, table.Layout{Score: options.score, MaxRows: maxRows})
	if errors.Is(err, table.ErrNoHeader) {
		return File{}, fmt.Errorf("%w; expected %s, and %s", err, wantTime, wantValue)
	}
	history := err == nil && isHistory(t.Header)
	if history {
		err = spreadHistory(t)
	}
	if err != nil {
		return File{}, err
	}
	c, err := columnsOf(headingsInUse(t), options.Columns, func(column int) units.Unit { return unitBelow(t, column) })
	if err != nil {
		return File{}, err
	}
	if err := c.check(t.Header, options.Columns); err != nil {
		return File{}, err
	}
	isAmount := func(v valueColumn) bool { return v.metric.Info().Kind == rule.Amount && v.counts == 0 }
	if i := slices.IndexFunc(c.values, isAmount); history && i >= 0 {
		return File{}, fmt.Errorf("a sensor's state is no amount to add up; give %q the meaning precip_mm:total or precip_mm:last_hour",
			c.values[i].heading)
	}
	t.Rows = slices.DeleteFunc(t.Rows, c.isRemark)
	if len(t.Rows) == 0 {
		return File{}, errors.New("it holds no readings")
	}
	return c.read(t, options.Zone)
}

// score counts the columns that would be read under a header.
func (o Options) score(cells []string) int {
	if isHistory(cells) {
		return len(cells)
	}
	// A column's number says nothing of whether it is the header.
	named := slices.DeleteFunc(slices.Clone(o.Columns), func(c Column) bool { return strings.Trim(c.Heading, digits) == "" })
	c, err := columnsOf(cells, named, func(int) units.Unit { return units.None })
	switch {
	case err != nil:
		return len(cells) // so that Read reports it
	case len(c.times) == 0 && len(named) < len(o.Columns) && len(c.unread) > 1 && !strings.ContainsAny(cells[0], digits):
		return 1 // the time may be a column that is named by its number
	case len(c.times) == 0:
		return 0
	}
	return 1 + len(c.values) + len(c.unitless)
}

// headingsInUse returns the header without the columns of sensors that are not
// fitted, which must not stand in for one that is.
func headingsInUse(t *table.Table) []string {
	header := slices.Clone(t.Header)
	for i := range header {
		if len(t.Rows) > 1 && !slices.ContainsFunc(t.Rows, func(r table.Row) bool { return !isBlank(r.Cells[i]) }) {
			header[i] = ""
		}
	}
	return header
}

const digits = "0123456789"

// unitBelow returns the unit in a row of units, or else after a column's first figure.
func unitBelow(t *table.Table, column int) units.Unit {
	for _, row := range t.Rows {
		cell := row.Cells[column]
		figure, unit := splitUnit(cell)
		if !strings.ContainsAny(row.Cells[0], digits) && words().units[squeeze(cell)] != units.None && !isBlank(cell) {
			return words().units[squeeze(cell)]
		}
		if figure != "" {
			return unit
		}
	}
	return units.None
}

var figureAndUnit = regexp.MustCompile(`^(.*?[\d.,])\pZ*([^\d.,\pZ-]\D*[²2]?)$`)

// splitUnit reads a cell such as "41.2 °F". The figure is empty if the cell has no digit.
func splitUnit(cell string) (figure string, unit units.Unit) {
	if !strings.ContainsAny(cell, digits) {
		return "", units.None
	}
	if strings.Trim(cell, digits+"+-.,") == "" {
		return cell, units.None
	}
	m := figureAndUnit.FindStringSubmatch(cell)
	if m != nil && (m[2] == "°" || words().units[squeeze(m[2])] != units.None) {
		return m[1], words().units[squeeze(m[2])]
	}
	return cell, units.None
}

func isBlank(cell string) bool {
	return slices.Contains(blanks, strings.ToLower(strings.Trim(cell, "-–—. ")))
}

// isRemark reports whether a row is one of units, or a note. A reading has digits in its time.
func (c *columns) isRemark(row table.Row) bool {
	hasFigure := func(v valueColumn) bool {
		return strings.ContainsAny(row.Cells[v.index], digits) && words().units[squeeze(row.Cells[v.index])] == units.None
	}
	return !slices.ContainsFunc(c.values, hasFigure) && !startsLikeTime.MatchString(row.Cells[c.times[0].index])
}

var startsLikeTime = regexp.MustCompile(`^(\pL{3,9} )?\d`)

func (c *columns) read(t *table.Table, zone *time.Location) (File, error) {
	file := File{IgnoredColumns: c.unread, WithoutUnit: c.unitless}
	times, err := c.readTimes(t, zone)
	if err != nil {
		return File{}, err
	}
	rows := make([]row, 0, len(t.Rows))
	for i, cells := range t.Rows {
		r := row{line: cells.Line}
		if err := r.read(t, c, cells.Cells, &file.OutOfRange); err != nil {
			return File{}, fmt.Errorf("line %d: %w", r.line, err)
		}
		r.Values.Start = times[i]
		if times[i].IsZero() {
			file.UnplacedRows++
		} else {
			rows = append(rows, r)
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return a.Time().Compare(b.Time()) })
	timing := readings.Ending
	if c.times[0].name == "start" {
		timing = readings.Starting
	}
	if err := cmp.Or(checkRepeats(rows), checkFahrenheit(rows), checkStep(rows, timing), c.checkRain(rows)); err != nil {
		return File{}, err
	}
	all := make([]readings.Reading, len(rows))
	for i := range rows {
		all[i] = rows[i].Reading
	}
	file.Hours, file.PartialHours = readings.Hours(all, timing)
	return file, nil
}

// row is a reading, and where it stands in the file.
type row struct {
	readings.Reading
	line   int
	tooHot bool // its temperature was left out, and may be in °F
}

// read takes a row's values, and counts those that no instrument could read.
func (r *row) read(t *table.Table, c *columns, cells []string, outOfRange *int) error {
	for _, column := range c.values {
		if isBlank(cells[column.index]) {
			continue
		}
		v, err := column.value(t, cells[column.index])
		if err != nil {
			return fmt.Errorf("%s: %w", column.heading, err)
		}
		before, repeated := r.Values.Value(column.metric)
		switch {
		case !(v >= column.least && (v <= column.most || column.counts > readings.LastHour)):
			*outOfRange++
			r.tooHot = r.tooHot || column.subject == subject{metric: rule.Temperature} && readings.LooksLikeFahrenheit(v)
		case column.counts != 0:
			r.Gauge = readings.Gauge{Counts: column.counts, MM: v}
		case column.extreme == lowest:
			r.Coldest = &v
		case column.extreme == highest:
			r.Warmest = &v
		case !repeated:
			r.Values.Set(column.metric, v)
		case math.Abs(v-before) > 0.3+0.02*math.Abs(v): // more than the rounding of one value in two units
			return fmt.Errorf("two columns give %s; leave one out, as with --column '%d=ignore'", column.metric, column.index+1)
		}
	}
	if c.gustReported < 0 {
		return nil
	}
	switch cell := strings.ToLower(cells[c.gustReported]); {
	case slices.Contains([]string{"false", "no", "n", "f", "0"}, cell):
		r.GustIsLowerBound = true
	case !slices.Contains([]string{"true", "yes", "y", "t", "1"}, cell) && !isBlank(cell):
		return fmt.Errorf("gust_reported is %.40q; it must be true or false", cell)
	}
	return nil
}

var spelledPoints = strings.NewReplacer("north", "n", "east", "e", "south", "s", "west", "w", "-", "", " ", "")

// value returns a cell's value in the metric's own unit, or NaN for a sensor's fault.
func (c *valueColumn) value(t *table.Table, cell string) (float64, error) {
	figure, unit := splitUnit(cell)
	if figure == "" {
		word := strings.ToLower(strings.TrimLeft(cell, "+-"))
		switch point := slices.Index(compass, spelledPoints.Replace(word)); {
		case c.metric == rule.WindDirection && point >= 0:
			return float64(point) * 360 / float64(len(compass)), nil
		case c.metric == rule.Precip && (word == "t" || word == "trace"):
			return units.TraceMM, nil
		}
	}
	if slices.Contains(faults, strings.ToLower(strings.TrimLeft(cell, "+-"))) {
		return math.NaN(), nil
	}
	if unit == units.None || !fits(c.metric, unit) {
		unit = c.unit
	}
	v, err := t.Number(c.index, cmp.Or(figure, cell))
	return units.Convert(v, unit, ownUnit(c.metric)), err
}
