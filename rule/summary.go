package rule

import (
	"fmt"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/units"
)

// timeWriter writes times as people at the site would say them.
type timeWriter struct{ zone *time.Location }

func (c timeWriter) summary(m Miss, faults []fault) string {
	// A window that ends at midnight, or early the next day, needs no second day.
	end := c.relative(m.End, m.Start)
	if m.End.Sub(m.Start) <= 12*time.Hour {
		end = m.End.In(c.zone).Format("15:04")
	}
	start := c.moment(m.Start)
	if c.suffix(m.Start) != c.suffix(m.End) { // the clocks change in between
		start += c.suffix(m.Start)
	}
	clauses := make([]string, len(faults))
	for i, f := range faults {
		clauses[i] = f.side.word() + ": " + c.detail(f, m.Start)
	}
	only := ""
	if len(faults) == 1 {
		only = "only "
	}
	text := fmt.Sprintf("%s-%s%s fails %son %s", start, end, c.suffix(m.End), only, strings.Join(clauses, "; and on "))

	if s := m.Suggestion; s != nil {
		change := s.Rule.String()
		if s.ForHours > 0 {
			change = fmt.Sprintf("for_hours %d", s.ForHours)
		}
		text += fmt.Sprintf(". With %s, a window opens %s%s", change, c.moment(s.Start), c.suffix(s.Start))
	}
	return text
}

func (c timeWriter) detail(f fault, start time.Time) string {
	t := f.side
	switch {
	case f.Missing && len(f.Hours) == 1:
		return "no data at " + c.relative(f.Hours[0], start)
	case f.Missing:
		return fmt.Sprintf("no data for %s, the first at %s", hoursText(len(f.Hours)), c.relative(f.Hours[0], start))
	case t.kind() == TimeOfDay:
		return fmt.Sprintf("the hour from %s, %s", c.relative(f.at, start), t.wanted())
	case t.kind() == Day && t.op.compares():
		return fmt.Sprintf("%s, wanted %s %s", t.format(f.value), t.op, t.operand())
	case !f.Measured:
		return fmt.Sprintf("%s at %s, %s", t.format(f.value), c.relative(f.at, start), t.wanted())
	}
	// Show no more digits than it takes to tell the value from the limit.
	worst := f.Worst
	for decimals := shownDecimals; decimals > 0; decimals-- {
		short := roundTo(f.Worst, decimals)
		if (short-f.Limit)*(f.Worst-f.Limit) <= 0 || (t.unit == units.Inches && decimals < 3) {
			break
		}
		worst = short
	}
	text := f.bound + t.measure(worst)
	if t.aggregate == "" {
		text += " at " + c.relative(f.at, start)
	}
	if t.op.compares() && f.By == 0 {
		return fmt.Sprintf("%s, wanted %s %s", text, t.op, t.operand())
	}
	return text + ", " + t.wanted()
}

func (t *test) wanted() string {
	switch {
	case t.op == in:
		return "wanted " + t.operand()
	case t.op == notIn && t.kind() == Category && t.metric.id != Weekday && !t.adverse:
		return "which is ruled out"
	case t.op == notIn:
		return "wanted outside " + t.operand()
	case t.kind() == Category || t.aggregate.counts():
		return fmt.Sprintf("wanted %s %s", t.op, t.operand())
	default:
		return "limit " + t.operand()
	}
}

// moment always gives the date, since a summary may be stored and read days later.
func (c timeWriter) moment(t time.Time) string { return t.In(c.zone).Format("Mon 2 Jan 15:04") }

// relative leaves out the day if it is that of a time already named.
func (c timeWriter) relative(t, named time.Time) string {
	if t = t.In(c.zone); t.Format(time.DateOnly) == named.In(c.zone).Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return c.moment(t)
}

func (c timeWriter) suffix(t time.Time) string { return t.In(c.zone).Format(" MST") }

func hoursText(n int) string {
	if n == 1 {
		return "1 hour"
	}
	return fmt.Sprintf("%d hours", n)
}
