package readings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/cmd/internal/sheet"
	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	wantTime  = `a column of times, named "start" if a row begins then or "time" if it was read then`
	wantValue = "a column named for a metric and its unit, such as wind_speed_kmh, wind_gust_mph, temperature_c or precip_mm"
)

// timeColumns are the names of the column of times, the preferred first. The
// first is the start of the period that a row covers, and the others are its end.
var timeColumns = []string{"start", "timestamp", "datetime", "date_time", "time", "date"}

// blanks are the ways to write that a value is missing.
var blanks = []string{"", "null", "none", "nan", "na", "n/a", "#n/a", "m", "-", "--", "---", "–", "—"}

// faults are what loggers and spreadsheets write where a sensor or a formula failed.
var faults = []string{"inf", "-inf", "infinity", "-infinity", "#div/0!", "#value!", "#num!", "#ref!"}

var unitSymbols = strings.NewReplacer("km/h", "kmh", "kph", "kmh", "m/s", "ms", "knots", "kt", "%", " pct", "(°)", " deg")

// columnName returns a column's name as a rule would spell it, so that "Wind
// speed (km/h)" is wind_speed_kmh.
func columnName(header string) string {
	return sheet.Name(unitSymbols.Replace(strings.ToLower(header)))
}

// quantity is a metric in the unit that a column gives it in.
type quantity struct {
	metric    rule.Metric
	unit, own units.Unit
}

// quantities holds each name that a column of values may have.
var quantities = func() map[string]quantity {
	byName := map[string]quantity{}
	for m := range rule.AllMetrics.All() {
		if info := m.Info(); !info.Computed && info.Kind != rule.Category {
			for _, name := range append(info.Spellings, info.Name) {
				byName[name] = quantity{m, unitOf(name), unitOf(info.Name)}
			}
		}
	}
	return byName
}()

func unitOf(name string) units.Unit {
	for u := units.KMH; u <= units.Degrees; u++ {
		if strings.HasSuffix(name, u.Suffix()) {
			return u
		}
	}
	return units.None
}

// columns tells what each column of a table holds. An index is -1 if there is no such column.
type columns struct {
	date, time   int // a time may be split over two columns
	timeIsStart  bool
	gustReported int
	values       []valueColumn
	ignored      []string
}

type valueColumn struct {
	index int
	quantity
}

func columnsOf(header []string) (columns, error) {
	names := make([]string, len(header))
	for i := range header {
		names[i] = columnName(header[i])
	}
	c := columns{date: -1, gustReported: slices.Index(names, "gust_reported")}
	preferred := slices.IndexFunc(timeColumns, func(name string) bool { return slices.Contains(names, name) })
	if preferred < 0 {
		return c, fmt.Errorf("it needs %s", wantTime)
	}
	c.time, c.timeIsStart = slices.Index(names, timeColumns[preferred]), preferred == 0
	if names[c.time] != "date" {
		c.date = slices.Index(names, "date")
	}
	for i, name := range names {
		q, isValue := quantities[name]
		switch {
		case isValue:
			c.values = append(c.values, valueColumn{i, q})
		case name != "" && i != c.time && i != c.date && i != c.gustReported:
			c.ignored = append(c.ignored, header[i])
		}
	}
	if len(c.values) == 0 {
		return c, fmt.Errorf("it needs %s; found %.200q", wantValue, strings.Join(header, ", "))
	}
	return c, nil
}

// read returns a row's values, and counts those that no instrument could read.
func (c columns) read(table *sheet.Sheet, row sheet.Row, outOfRange *int) (reading, error) {
	r := reading{line: row.Line}
	for _, column := range c.values {
		cell, m := row.Cells[column.index], column.metric
		switch {
		case slices.Contains(blanks, strings.ToLower(cell)):
			continue
		case slices.Contains(faults, strings.ToLower(cell)):
			*outOfRange++
			continue
		case r.Hour.Metrics().Has(m):
			return r, fmt.Errorf("two columns give %s; keep one", m)
		case m == rule.Precip && strings.EqualFold(cell, "T"):
			r.Hour.Set(m, units.TraceMM)
			continue
		}
		v, err := table.Number(cell)
		if err != nil {
			return r, fmt.Errorf("%s: %w", table.Header[column.index], err)
		}
		if r.Hour.Set(m, units.Convert(v, column.unit, column.own)); !r.Hour.Metrics().Has(m) {
			*outOfRange++
		}
	}
	if c.gustReported < 0 {
		return r, nil
	}
	switch cell := strings.ToLower(row.Cells[c.gustReported]); {
	case slices.Contains([]string{"false", "no", "n", "f", "0"}, cell):
		r.GustIsLowerBound = true
	case !slices.Contains([]string{"true", "yes", "y", "t", "1"}, cell) && !slices.Contains(blanks, cell):
		return r, fmt.Errorf("gust_reported is %.40q; it must be true or false", cell)
	}
	return r, nil
}
