package readingscsv

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast/readings"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

// Column says what a heading means, where that is not plain from the heading.
type Column struct {
	// Heading is as in the file, in any letter case, or the column's number from 1.
	Heading string

	// Means is one of these:
	//   - a metric with its unit, such as wind_gust_mph;
	//   - precip_mm or precip_in, followed by ":total" for a running total, ":last_hour"
	//     for the 60 minutes before each row, or ":each" for each row's own amount;
	//   - time, start or date, which ":day_first" or ":month_first" may follow;
	//   - ignore.
	Means string
}

// ParseColumn reads a column written as HEADING=MEANING.
func ParseColumn(text string) (Column, error) {
	i := strings.LastIndex(text, "=")
	if i < 0 {
		return Column{}, fmt.Errorf("%.80q must be a heading, = and its meaning, such as 'Luft=temperature_c'", text)
	}
	return Column{strings.Trim(text[:i], `" `), strings.TrimSpace(text[i+1:])}, nil
}

func (c Column) names(heading string, index int) bool {
	return strings.EqualFold(c.Heading, heading) || c.Heading == strconv.Itoa(index+1) ||
		squeeze(heading) != "" && squeeze(c.Heading) == squeeze(heading)
}

// chosen outranks every heading.
const chosen = -1000

// columns tells what each column of a table holds.
type columns struct {
	times        []timeColumn // the best first
	order        textutil.DateOrder
	gustReported int // -1 if there is none
	values       []valueColumn
	unread       []string
	unitless     []string // the unread headings that lack only a unit
}

type timeColumn struct {
	index, rank int
	name        string // one of timeNames
	zone        *time.Location
}

type valueColumn struct {
	index   int
	heading string
	meaning
	least, most float64 // that an instrument could read
}

func (c *columns) addValue(index int, heading string, m meaning) {
	m.unit = cmp.Or(m.unit, ownUnit(m.metric))
	c.values = append(c.values, valueColumn{index, heading, m, m.metric.Info().Min, m.metric.Info().Max})
}

// columnsOf reads a header. unitOf finds a column's unit outside its heading.
func columnsOf(header []string, given []Column, unitOf func(column int) units.Unit) (*columns, error) {
	c := &columns{gustReported: -1}
	for i, heading := range header {
		var err error
		if g := slices.IndexFunc(given, func(g Column) bool { return g.names(heading, i) }); g >= 0 {
			err = c.addGiven(i, heading, given[g].Means)
		} else {
			err = c.add(i, heading, unitOf(i))
		}
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(c.times, func(a, b timeColumn) int { return a.rank - b.rank })
	c.keepBest()
	return c, nil
}

func (c *columns) add(index int, heading string, unit units.Unit) error {
	if rank, zone := timeOf(heading); rank >= 0 {
		column := timeColumn{index, rank, timeNames[rank], zone}
		if zone != nil {
			column.rank -= len(timeNames) // it needs no zone from the user
		}
		c.times = append(c.times, column)
		return nil
	}
	m, known := meaningOf(heading)
	stated := known && unit != units.None && fits(m.metric, unit)
	switch {
	case squeeze(heading) == "gustreported":
		c.gustReported = index
	case !known && heading != "":
		c.unread = append(c.unread, heading)
	case !known:
	case stated && m.unit != units.None && m.unit != unit:
		return fmt.Errorf("column %q is named for %s, but its values are marked %s; say which is right with --column",
			heading, m.unit, unit)
	case !stated && m.unit == units.None && len(m.metric.Info().Spellings) > 0:
		c.unread, c.unitless = append(c.unread, heading), append(c.unitless, heading)
	default:
		if stated {
			m.unit = unit
		}
		c.addValue(index, heading, m)
	}
	return nil
}

func (c *columns) addGiven(index int, heading, means string) error {
	name, detail, _ := strings.Cut(strings.ToLower(means), ":")
	name, detail = strings.TrimSpace(name), squeeze(detail)
	order, isOrder := map[string]textutil.DateOrder{"": c.order, "dayfirst": textutil.DayFirst, "monthfirst": textutil.MonthFirst}[detail]
	counts, isCount := map[string]readings.Count{"each": 0, "total": readings.Total, "lasthour": readings.LastHour}[detail]
	m, known := meaningOf(name)
	switch {
	case name == "ignore":
	case isOrder && slices.Contains([]string{"start", "time", "date"}, name):
		_, zone := timeOf(heading)
		c.times, c.order = append(c.times, timeColumn{index, chosen + slices.Index(timeNames, name), name, zone}), order
	case known && (m.unit != units.None || len(m.metric.Info().Spellings) == 0) && (detail == "" || isCount && m.metric == rule.Precip):
		m.rank, m.counts, m.isOwnSum = chosen, cmp.Or(counts, m.counts), detail == "each"
		c.addValue(index, heading, m)
	default:
		return fmt.Errorf("column %q cannot mean %.40q; give a metric with its unit such as wind_gust_mph, precip_mm:total, "+
			"precip_mm:last_hour, precip_mm:each, time, time:day_first, time:month_first, start, date or ignore", heading, means)
	}
	return nil
}

// keepBest passes over each column whose subject a better one gives. Of the ways
// to give rain, the row's own amount is best, and then the total that is reset most rarely.
func (c *columns) keepBest() {
	better := func(a, b valueColumn) bool {
		if a.counts != b.counts && (a.rank == chosen) == (b.rank == chosen) {
			return a.counts == 0 || b.counts != 0 && a.counts > b.counts
		}
		return a.rank < b.rank
	}
	all := slices.Clone(c.values)
	c.values = slices.DeleteFunc(c.values, func(v valueColumn) bool {
		beaten := slices.ContainsFunc(all, func(o valueColumn) bool {
			return o.metric == v.metric &&
				o.extreme == v.extreme && better(o, v)
		})
		if beaten {
			c.unread = append(c.unread, v.heading)
		}
		return beaten
	})
}

// check refuses a table of which too little would be read.
func (c *columns) check(header []string, given []Column) error {
	for _, g := range given {
		named := false
		for i, heading := range header {
			named = named || g.names(heading, i)
		}
		if !named {
			return fmt.Errorf("it has no column %q; found %.300q", g.Heading, strings.Join(header, ", "))
		}
	}
	isTemperature := func(v valueColumn) bool { return v.subject == subject{metric: rule.Temperature} }
	mayBe := slices.IndexFunc(c.unread, func(h string) bool { return namesTemperature.MatchString(h) && !notOutdoorAir.MatchString(h) })
	switch {
	case len(c.times) == 0:
		return fmt.Errorf("it needs %s; found %.300q", wantTime, strings.Join(header, ", "))
	case mayBe >= 0 && !slices.ContainsFunc(c.values, isTemperature):
		return fmt.Errorf("column %q looks like a temperature, and would go unread; "+
			"say what it is with --column %q, or with =temperature_f or =ignore",
			c.unread[mayBe], c.unread[mayBe]+"=temperature_c")
	case len(c.values) == 0:
		return fmt.Errorf("it needs %s; found %.300q", wantValue, strings.Join(header, ", "))
	}
	return nil
}
