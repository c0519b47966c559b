package render

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

const (
	gutter    = 24 // columns for a row's name
	hourWidth = 2
)

// Preview prints the verdict, and draws the hours with a row for each rule.
// Colour only repeats what the symbols say.
func Preview(w io.Writer, p wake.Preview, colour bool) {
	d := drawing{w: w, traces: p.Chart.Traces, zone: p.Chart.Zone, colour: colour}
	switch {
	case p.Window != nil:
		windowRow(w, p.Condition, p.Window.Start, p.Window.End, p.Window.ClearUntil, p.Timezone)
		if p.Worst != nil {
			row(w, "Worst", p.Worst.Text+", at "+Time(p.Worst.At, p.Timezone))
		}
		d.mark, d.symbol, d.from, d.until = "window", '=', p.Window.Start, p.Window.End
		steps(w, p.Steps, p.Timezone)
	default:
		row(w, "No window", fmt.Sprintf("of %d h by %s", p.Condition.ForHours, Time(p.Condition.ExpiresAt, p.Timezone)))
		if p.Closest != nil {
			row(w, "Closest", p.Closest.Summary)
			d.mark, d.symbol, d.from, d.until = "closest miss", '~', p.Closest.Start, p.Closest.End
		}
	}
	row(w, "Confidence", chance(p.Condition, p.Confidence, p.Basis))
	row(w, "Likeliest", likeliest(p.Likeliest, p.Confidence, p.Timezone))
	row(w, "Uncorrected", summary.Uncorrected(p.Chart.Traces, p.Chart.Uncorrected))
	row(w, "Any window", chanceOfAny(p.ChanceOfAny))
	unmodelled(w, p.Unmodelled)
	if len(p.Unchecked) > 0 {
		row(w, "Unchecked", "Passed only for want of data: "+strings.Join(p.Unchecked, "; "))
	}
	unreached(w, p.Unreached)
	for _, warning := range p.Warnings {
		row(w, "Warning", warning)
	}

	d.days()
	fmt.Fprintf(w, "\n%s holds  %s fails  %s no data  Times are in %s.\n", d.cell(rule.Holds),
		d.cell(rule.Fails), d.cell(rule.Missing), p.Timezone)
	for i, text := range p.Condition.Rules {
		Field(w, fmt.Sprintf("%2d ", i+1), text)
	}
	fmt.Fprintln(w)
	row(w, "Source", credit(p.Source, p.Attribution))
	Field(w, "", p.Notice)
}

type drawing struct {
	w          io.Writer
	traces     []rule.Trace
	zone       *time.Location
	colour     bool
	unnumbered bool // the rows are not rules, so no legend needs their numbers

	mark        string // what the marked hours are
	symbol      rune
	from, until time.Time
}

// days draws a block for each local day, which may have 23 or 25 hours.
func (d drawing) days() {
	if len(d.traces) == 0 {
		return
	}
	points := d.traces[0].Points
	for first := 0; first < len(points); {
		end := first
		for end < len(points) && points[end].Start.In(d.zone).Day() == points[first].Start.In(d.zone).Day() {
			end++
		}
		d.day(first, end)
		first = end
	}
}

func (d drawing) day(first, end int) {
	points := d.traces[0].Points[first:end]
	start := points[0].Start.In(d.zone)
	title, skipped := start.Format("Mon 2 Jan"), ""
	if start.Minute() != 0 {
		title += start.Format(", from :04")
	}
	if first == 0 {
		skipped = strings.Repeat(" ", hourWidth*start.Hour()) // so that the days line up
	}
	line := func(name, cells string) {
		fmt.Fprintln(d.w, strings.TrimRight(fmt.Sprintf("%-*.*s%s%s", gutter, gutter-1, name, skipped, cells), " "))
	}

	var hours, marks strings.Builder
	for i, p := range points {
		label, mark := "", ""
		if hour := p.Start.In(d.zone).Hour(); hour%3 == 0 || i == 0 && hour%3 == 1 {
			label = fmt.Sprintf("%02d", hour)
		}
		if !p.Start.Before(d.from) && p.Start.Before(d.until) {
			mark = strings.Repeat(string(d.symbol), hourWidth)
		}
		fmt.Fprintf(&hours, "%-*s", hourWidth, label)
		fmt.Fprintf(&marks, "%-*s", hourWidth, mark)
	}
	fmt.Fprintln(d.w)
	line(title, hours.String())
	for i, trace := range d.traces {
		var cells strings.Builder
		for _, p := range trace.Points[first:end] {
			cells.WriteString(d.cell(p.Verdict) + " ")
		}
		name := trace.Name
		if !d.unnumbered {
			name = fmt.Sprintf("%2d %s", i+1, name)
		}
		line(name, cells.String())
	}
	if strings.TrimSpace(marks.String()) != "" {
		line("   "+d.mark, marks.String())
	}
}

func (d drawing) cell(v rule.Verdict) string {
	symbol, code := "?", 33
	switch v {
	case rule.Holds:
		symbol, code = ".", 32
	case rule.Fails:
		symbol, code = "x", 31
	}
	if d.colour {
		return fmt.Sprintf("\x1b[1;%dm%s\x1b[0m", code, symbol)
	}
	return symbol
}
