package rule

import (
	"fmt"
	"time"
)

// span is the hours that a rule covers: from one point, or from a local date
// and time, up to another point.
type span struct {
	from, to point
	dated    bool
	since    int // if dated, in place of from: minutes since 1970 on the local clock
}

var wholeWindow = span{to: point{end: true}}

// slots returns the span of the window of that length from a slot. A span from
// a date is empty, with from at or after to, until the date has come.
func (s *span) slots(x *Series, start, length int) (from, to int) {
	to = start + s.to.offset(length)
	if !s.dated {
		return start + s.from.offset(length), to
	}
	// Every hour before the series is missing, so a longer reach changes no verdict.
	return max(x.slotFrom(s.begins(x.place.Zone)), -MaxDatedSpanHours), to
}

// later returns where the span begins for a window that starts some hours later.
func (s *span) later(from, hours int) int {
	if s.dated {
		return from
	}
	return from + hours
}

// begins returns when a span from a date begins. A time that a clock change
// skips counts as the moment of the change, and one that it repeats as the first.
func (s *span) begins(zone *time.Location) time.Time {
	clock := time.Unix(int64(s.since)*60, 0)
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	const clearOfChange = 24 * time.Hour
	before := offsetAt(clock.Add(-clearOfChange))
	first := clock.Add(-before)
	if after := offsetAt(first); after != before {
		change, _ := first.In(zone).ZoneBounds()
		if first = clock.Add(-after); first.Before(change) {
			return change
		}
	}
	return first
}

// certain returns the hours that the span covers wherever the window starts,
// counted from that start. For a span from a date, that is its last hour.
func (s *span) certain(length int) (from, to int) {
	to = s.to.offset(length)
	if s.dated {
		return to - 1, to
	}
	return s.from.offset(length), to
}

// longest returns a bound on the hours in the span.
func (s *span) longest(length int) int {
	if s.dated {
		return MaxDatedSpanHours + MaxSeriesHours
	}
	return s.to.offset(length) - s.from.offset(length)
}

func (s *span) empty(length int) bool { return s.longest(length) <= 0 }

func (s *span) String() string {
	from := s.from.String()
	if s.dated {
		layout := time.DateOnly
		if s.since%dayMinutes != 0 {
			layout += "T15:04"
		}
		from = time.Unix(int64(s.since)*60, 0).UTC().Format(layout)
	}
	return from + ".." + s.to.String()
}

// point is some hours from the window's start, or from its end.
type point struct {
	end   bool
	hours int
}

func (p point) offset(length int) int {
	if p.end {
		return length + p.hours
	}
	return p.hours
}

func (p point) String() string {
	text := "start"
	if p.end {
		text = "end"
	}
	if p.hours != 0 {
		text += fmt.Sprintf("%+dh", p.hours)
	}
	return text
}
