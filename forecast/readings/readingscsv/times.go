package readingscsv

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/table"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

var unixTime = regexp.MustCompile(`^\d{10}(\d{3}|\.\d+)?$`)

// moment is when a row may have been read. The two differ only for a local time
// that comes twice, as the clocks go back.
type moment struct{ first, second time.Time }

func (m moment) isTwice() bool { return !m.first.Equal(m.second) }

// readTimes returns the time of each row, or the zero time where that cannot be told.
func (c *columns) readTimes(t *table.Table, zone *time.Location) ([]time.Time, error) {
	texts := make([]string, len(t.Rows))
	for i, row := range t.Rows {
		texts[i] = c.timeText(row.Cells)
	}
	order := cmp.Or(c.order, textutil.DateOrderOf(texts...))
	moments := make([]moment, len(texts))
	for i, text := range texts {
		var err error
		if moments[i], err = parseTime(text, order, cmp.Or(c.times[0].zone, zone)); err != nil {
			if errors.Is(err, textutil.ErrAmbiguousDate) {
				best := c.times[0]
				flag := t.Header[best.index] + "=" + cmp.Or(map[string]string{"start": "start", "date": "date"}[best.name], "time")
				err = fmt.Errorf("%w; say which with --column %q or --column %q", err, flag+":day_first", flag+":month_first")
			}
			return nil, fmt.Errorf("line %d: the time %.40q %w", t.Rows[i].Line, text, err)
		}
	}
	return place(moments, t.Rows), nil
}

var clockAlone = regexp.MustCompile(`(?i)^\d\d?(:\d|\pZ*[ap]\.?m?\.?$)`)

// timeText returns a row's date and time of day, which may be in two columns.
func (c *columns) timeText(cells []string) string {
	text := cells[c.times[0].index]
	for _, other := range c.times[1:] {
		switch part := cells[other.index]; {
		case other.name == "date" && clockAlone.MatchString(text):
			day, _, _ := strings.Cut(part, " 00:00") // a spreadsheet's date may come with midnight
			return day + " " + text
		case c.times[0].name == "date" && !strings.Contains(text, ":") && clockAlone.MatchString(part):
			return text + " " + part
		}
	}
	return text
}

func parseTime(text string, order textutil.DateOrder, zone *time.Location) (moment, error) {
	once := func(t time.Time) moment { return moment{t.UTC(), t.UTC()} }
	if unixTime.MatchString(text) {
		seconds, err := strconv.ParseInt(text[:10], 10, 64)
		return once(time.Unix(seconds, 0)), err
	}
	stamp, err := textutil.ParseDate(text, order)
	switch {
	case errors.Is(err, textutil.ErrAmbiguousDate):
		return moment{}, err
	case err != nil || !stamp.HasClock:
		return moment{}, errors.New("must have a date and a time of day, such as 2026-03-01T14:00:00Z or 2026-03-01 14:00")
	case stamp.Offset != nil:
		return once(stamp.In(stamp.Offset)), nil
	case zone == nil:
		return moment{}, errors.New("has no offset; give the instrument's zone, as in --timezone Europe/Oslo or --timezone UTC")
	}
	return inZone(stamp.In(time.UTC), zone)
}

// inZone returns when a zone's clocks showed what UTC's show at wall.
func inZone(wall time.Time, zone *time.Location) (moment, error) {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(wall.AddDate(0, 0, -1)), offsetAt(wall.AddDate(0, 0, 1))
	m := moment{wall.Add(-before), wall.Add(-after)}
	switch firstWas, secondWas := offsetAt(m.first) == before, offsetAt(m.second) == after; {
	case firstWas && secondWas:
		return m, nil
	case firstWas:
		return moment{m.first, m.first}, nil
	case secondWas:
		return moment{m.second, m.second}, nil
	}
	fixed := "a zone with no summer time"
	if before%time.Hour == 0 {
		fixed = fmt.Sprintf("--timezone Etc/GMT%+d", -before/time.Hour) // these names have the opposite sign
	}
	return m, fmt.Errorf("was skipped when the clocks of %s went forward; if the instrument keeps standard time, give %s", zone, fixed)
}

// place settles the times that come twice by the order of the rows, which may run
// forward or backward. In a file that does neither, it leaves them zero.
func place(moments []moment, rows []table.Row) []time.Time {
	times, order := make([]time.Time, len(moments)), make([]int, len(moments))
	forward, backward := 0, 0
	for i, m := range moments {
		order[i] = i
		if !m.isTwice() {
			times[i] = m.first
		}
		switch {
		case i == 0 || m.isTwice() && moments[i-1].isTwice():
		case m.first.After(moments[i-1].first):
			forward++
		case m.first.Before(moments[i-1].first):
			backward++
		}
	}
	if backward > forward {
		slices.Reverse(order)
	}
	const strays = 10 // files that were joined end to end step back now and then
	if min(forward, backward)*strays > max(forward, backward) {
		return times
	}
	for from := 0; from < len(order); from++ {
		until := from
		for until < len(order) && moments[order[until]].isTwice() {
			until++
		}
		if until > from {
			turn := findTurn(moments, rows, order, from, until)
			for k := from; k < until && turn >= 0; k++ {
				times[order[k]] = moments[order[k]].first
				if k >= turn {
					times[order[k]] = moments[order[k]].second
				}
			}
		}
		from = until
	}
	return times
}

// findTurn returns the place in order, from from to until, of the first row after
// the clocks went back, or -1. That is where they advanced by far the least.
func findTurn(moments []moment, rows []table.Row, order []int, from, until int) int {
	type step struct {
		to     int
		length time.Duration
		copied bool
	}
	var steps []step
	for k := max(from, 1); k <= min(until, len(order)-1); k++ {
		earlier, later := moments[order[k-1]], moments[order[k]]
		length := later.first.Sub(earlier.first)
		if k == until {
			length = later.first.Sub(earlier.second)
		}
		steps = append(steps, step{k, length, slices.Equal(rows[order[k-1]].Cells, rows[order[k]].Cells)})
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(a.length, b.length) })
	// A row that is the same as the one before is a copy, unless no other can be the turn.
	distinct := slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.copied })
	for _, s := range [][]step{distinct, steps} {
		if len(s) == 1 && s[0].length <= 0 || len(s) > 1 && s[1].length >= 0 && s[1].length-s[0].length > time.Hour/2 {
			return s[0].to
		}
	}
	switch {
	case len(distinct) == 0 || distinct[0].length < 0:
	case until == len(order) && from > 0: // the file ends before the turn
		return until
	case from == 0 && until < len(order): // or begins after it
		return from
	}
	return -1
}
