package textutil

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The errors of [Parse]. Each reads on from the text that it is about.
var (
	ErrNotADate      = errors.New("is not a date")
	ErrAmbiguousDate = errors.New("could have the day or the month first")
)

var (
	dateAndRest    = regexp.MustCompile(`^(\d{8}|\d+[-/.]\d+[-/.]\d+|\d+[- ][A-Z]+[- ]\d+|[A-Z]+ \d+,? \d+)(?:,?[T ]+(.*))?$`)
	clockAndOffset = regexp.MustCompile(`^(\d[\d:.,]*(?:[AP]M?)?)?(Z|[-+][\d:]+)?$`)
	slashed        = regexp.MustCompile(`^(\d\d?)[-/](\d\d?)(-\d{4}|/\d{4}|/\d\d)\b`)

	dateLayouts = []string{"2006-1-2", "2006.1.2", "20060102", "2.1.2006", "2.1.06",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006"}
	clockLayouts  = []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM", "3PM"}
	offsetLayouts = []string{"Z07:00", "Z0700", "Z07"}
	tidyRest      = strings.NewReplacer(" ", "", "UTC", "Z", "GMT", "Z")
)

// DateOrder tells how to read a date such as 01/02/2026.
type DateOrder int

// The orders. Under Unknown, only a date that can be read one way is taken.
const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
)

// DateOrderOf returns the order of the first text that can be read only one way.
func DateOrderOf(texts ...string) DateOrder {
	for _, text := range texts {
		if m := slashed.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
			first, _ := strconv.Atoi(m[1])
			switch second, _ := strconv.Atoi(m[2]); {
			case first > 12:
				return DayFirst
			case second > 12:
				return MonthFirst
			}
		}
	}
	return UnknownOrder
}

// Stamp is a date, and the time of day and UTC offset if the text gave them.
type Stamp struct {
	HasClock bool
	Offset   *time.Location // nil if there was none

	date, clock time.Time
}

// In returns the time at which the clocks of a zone show the stamp.
func (s Stamp) In(zone *time.Location) time.Time {
	return time.Date(s.date.Year(), s.date.Month(), s.date.Day(), s.clock.Hour(),
		s.clock.Minute(), s.clock.Second(), s.clock.Nanosecond(), zone)
}

// ParseDate reads a date, which a time of day and a UTC offset may follow.
func ParseDate(text string, order DateOrder) (s Stamp, err error) {
	parts := dateAndRest.FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(text), " ")))
	if parts == nil {
		return Stamp{}, ErrNotADate
	}
	if s.date, err = parseDay(parts[1], order); err != nil {
		return Stamp{}, err
	}
	rest := clockAndOffset.FindStringSubmatch(tidyRest.Replace(parts[2]))
	if rest == nil {
		return Stamp{}, ErrNotADate
	}
	if s.HasClock = rest[1] != ""; s.HasClock {
		if strings.HasSuffix(rest[1], "A") || strings.HasSuffix(rest[1], "P") { // as Davis's loggers write
			rest[1] += "M"
		}
		s.clock, err = parseAny(clockLayouts, rest[1])
	}
	if rest[2] != "" && err == nil {
		var offset time.Time
		offset, err = parseAny(offsetLayouts, rest[2])
		_, seconds := offset.Zone()
		s.Offset = time.FixedZone("", seconds)
	}
	return s, err
}

func parseDay(text string, order DateOrder) (time.Time, error) {
	dashed := strings.ReplaceAll(text, "/", "-")
	if !slashed.MatchString(text) {
		return parseAny(dateLayouts, dashed)
	}
	dayFirst, dayErr := parseAny([]string{"2-1-2006", "2-1-06"}, dashed)
	monthFirst, monthErr := parseAny([]string{"1-2-2006", "1-2-06"}, dashed)
	switch {
	case order == DayFirst, order == UnknownOrder && monthErr != nil:
		return dayFirst, dayErr
	case order == MonthFirst, dayErr != nil, dayFirst.Equal(monthFirst):
		return monthFirst, monthErr
	}
	return time.Time{}, ErrAmbiguousDate
}

func parseAny(layouts []string, text string) (time.Time, error) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, ErrNotADate
}

// ParseInstant reads a time that has its UTC offset: in RFC 3339, or as data tools
// write it, such as "2025-03-01 06:00:00+0000". The result is in UTC.
func ParseInstant(text string) (_ time.Time, ok bool) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t.UTC(), true
	}
	s, err := ParseDate(text, UnknownOrder)
	if err != nil || !s.HasClock || s.Offset == nil {
		return time.Time{}, false
	}
	return s.In(s.Offset).UTC(), true
}
