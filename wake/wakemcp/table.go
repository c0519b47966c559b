package wakemcp

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
	"github.com/weatherwake/weatherwake/webhook"
)

// table is a preview's hours as its rules read them.
type table struct {
	zone    *time.Location
	traces  []rule.Trace // one for each rule, all over the same hours
	columns []column
}

// column has a value for each point of the traces: a number, NaN or a name.
type column struct {
	heading string
	numbers []float64
	names   []string
}

func newTable(engine *wake.Engine, p wake.Preview) table {
	t := table{zone: p.Chart.Zone, traces: p.Chart.Traces}
	rules, err := rule.ParseSetWith(p.Condition.Rules, engine.CustomMetrics())
	if err != nil || len(t.traces) == 0 {
		return table{}
	}
	hours := map[int64]webhook.Hour{}
	for _, h := range p.Hours {
		hours[h.Start.Unix()] = h
	}
	read, shown := rules.Reads(), map[string]bool{}
	for _, c := range operation.Columns(engine) {
		if slices.Contains(read, c.Name) {
			t.columns = append(t.columns, suppliedColumn(c, t.traces[0].Points, hours))
			shown[cmp.Or(c.Metric.Word, c.Name)] = true
		}
	}
	// Totals, and metrics that are computed, are in the traces alone.
	for i, trace := range t.traces {
		if !shown[trace.Name] && trace.Kind != rule.Category && trace.Kind != rule.TimeOfDay {
			t.columns = append(t.columns, tracedColumn(i+1, trace))
		}
	}
	return t
}

func suppliedColumn(c operation.Column, points []rule.Point, hours map[int64]webhook.Hour) column {
	out := column{heading: c.Name}
	for _, point := range points {
		h := hours[point.Start.Unix()]
		v, ok := c.Value(h)
		if !ok {
			v = math.NaN()
		}
		out.numbers, out.names = append(out.numbers, v), append(out.names, h.Categories[c.Name])
	}
	return out
}

func tracedColumn(number int, trace rule.Trace) column {
	out := column{
		heading: strings.TrimSpace(trace.Name+" "+trace.Unit) + " (rule " + strconv.Itoa(number) + ")",
		names:   make([]string, len(trace.Points)),
	}
	for _, point := range trace.Points {
		if !point.Known {
			point.Value = math.NaN()
		}
		out.numbers = append(out.numbers, point.Value)
	}
	return out
}

// within returns the finest rows that fit in a number of bytes. If none do, a
// long preview gets a row for each day, and a short one no table.
func (t table) within(bytes int) (rows []string) {
	if len(t.traces) == 0 {
		return nil
	}
	for _, step := range []int{1, 2, 3, 6, 12, 24} {
		if rows = t.rows(step); len(strings.Join(rows, `","`))+len(`,"table":[""]`) <= bytes {
			return rows
		}
	}
	if len(t.traces[0].Points) <= 3*24 {
		return nil
	}
	return rows
}

// rows returns a header, then a row for each step of local hours. A row is left
// out if it says the same as the one before it.
func (t table) rows(step int) []string {
	header := []string{"from local hour"}
	for _, c := range t.columns {
		header = append(header, c.heading)
	}
	rows, points := []string{strings.Join(header, "|") + "|rules that fail"}, t.traces[0].Points
	previousDay, previous := "", ""
	for from := 0; from < len(points); {
		start := points[from].Start.In(t.zone)
		to := from + 1
		for to < len(points) && points[to].Start.In(t.zone).Hour()%step != 0 {
			to++
		}
		when, cells := start.Format("15"), t.cells(from, to)
		if start.Minute() != 0 {
			when = start.Format("15:04")
		}
		day := start.Format("Mon 2 Jan ")
		if day != previousDay {
			when = day + when
		}
		if cells != previous {
			rows, previousDay = append(rows, when+cells), day
		}
		previous, from = cells, to
	}
	return rows
}

func (t table) cells(from, to int) string {
	var row strings.Builder
	for _, c := range t.columns {
		row.WriteString("|" + c.cell(from, to))
	}
	var failing []string
	for i, trace := range t.traces {
		if slices.ContainsFunc(trace.Points[from:to], func(p rule.Point) bool { return p.Verdict != rule.Holds }) {
			failing = append(failing, strconv.Itoa(i+1))
		}
	}
	return row.String() + "|" + strings.Join(failing, ",")
}

// cell returns the names, or the range of the numbers, over some hours.
func (c column) cell(from, to int) string {
	names := slices.Compact(slices.Sorted(slices.Values(c.names[from:to])))
	if names[len(names)-1] != "" {
		return strings.Trim(strings.Join(names, ","), ",")
	}
	known := slices.DeleteFunc(slices.Clone(c.numbers[from:to]), math.IsNaN)
	if len(known) == 0 {
		return "?"
	}
	low, high := rounded(slices.Min(known)), rounded(slices.Max(known))
	if low == high {
		return low
	}
	return low + ".." + high
}

// rounded keeps about two figures, and all that come before the point.
func rounded(v float64) string {
	decimals := 0
	for size := math.Abs(v); size > 0 && size < 10 && decimals < 3; size *= 10 {
		decimals++
	}
	scale := math.Pow10(decimals)
	return strconv.FormatFloat(math.Round(v*scale)/scale+0, 'f', -1, 64)
}
