package readings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/cmd/internal/sheet"
)

var (
	// stampParts splits a time into its date, its time of day and its offset.
	stampParts = regexp.MustCompile(`^(.+?),?[T ] *(\d?\d:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[AP]M)?) ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$`)
	unixTime   = regexp.MustCompile(`^\d{10}(\d{3})?$`)
	slashed    = regexp.MustCompile(`^(\d\d?)[-/](\d\d?)[-/](\d{4}|\d\d)\b`)

	dateLayouts = []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "2.1.06",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006"}
	dayFirst     = []string{"2/1/2006", "2/1/06", "2-1-2006"}
	monthFirst   = []string{"1/2/2006", "1/2/06", "1-2-2006"}
	clockLayouts = []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM"}
	zoneLayouts  = []string{"Z07:00", "Z0700", "Z07"}
	utcAsZ       = strings.NewReplacer("UTC", "Z", "GMT", "Z")
)

// times returns the time of each row.
func (c columns) times(table *sheet.Sheet, zone *time.Location) ([]time.Time, error) {
	texts := make([]string, len(table.Rows))
	for i, row := range table.Rows {
		texts[i] = strings.ToUpper(strings.Join(strings.Fields(row.Cells[c.time]), " "))
		if c.date >= 0 && !stampParts.MatchString(texts[i]) && !unixTime.MatchString(texts[i]) {
			texts[i] = strings.ToUpper(row.Cells[c.date]) + " " + texts[i]
		}
	}
	p := timeParser{zone: zone, dates: slices.Concat(dateLayouts, slashedLayouts(texts)), seen: map[int64]bool{}}
	times := make([]time.Time, len(texts))
	for i, text := range texts {
		var err error
		if times[i], err = p.parse(text); err != nil {
			return nil, fmt.Errorf("line %d: the time %.40q %w", table.Rows[i].Line, text, err)
		}
	}
	return times, nil
}

// slashedLayouts tells whether 01/02/2026 has the day or the month first, from
// any date in the file that can be read only one way. If none can, it returns nil.
func slashedLayouts(texts []string) []string {
	for _, text := range texts {
		if m := slashed.FindStringSubmatch(text); m != nil {
			if first, _ := strconv.Atoi(m[1]); first > 12 {
				return dayFirst
			}
			if second, _ := strconv.Atoi(m[2]); second > 12 {
				return monthFirst
			}
		}
	}
	return nil
}

type timeParser struct {
	zone  *time.Location // nil if the user gave none
	dates []string
	seen  map[int64]bool // the local times read so far that a clock change repeats
}

var errTimeForm = errors.New("must have a date and a time of day, such as 2026-03-01T14:00:00Z or 2026-03-01 14:00")

func (p *timeParser) parse(text string) (time.Time, error) {
	if unixTime.MatchString(text) {
		seconds, err := strconv.ParseInt(text[:10], 10, 64)
		return time.Unix(seconds, 0).UTC(), err
	}
	parts := stampParts.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, errTimeForm
	}
	date, hasDate := parseAny(p.dates, parts[1])
	clock, hasClock := parseAny(clockLayouts, strings.ReplaceAll(parts[2], " ", ""))
	switch {
	case !hasDate && slashed.MatchString(parts[1]) && len(p.dates) == len(dateLayouts):
		return time.Time{}, errors.New("could have the day or the month first; write dates as 2026-03-01")
	case !hasDate || !hasClock:
		return time.Time{}, errTimeForm
	}
	in := func(zone *time.Location) time.Time {
		return time.Date(date.Year(), date.Month(), date.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, zone)
	}
	if parts[3] != "" {
		offset, ok := parseAny(zoneLayouts, utcAsZ.Replace(parts[3]))
		if !ok {
			return time.Time{}, errTimeForm
		}
		_, seconds := offset.Zone()
		return in(time.FixedZone("", seconds)).UTC(), nil
	}
	if p.zone == nil {
		return time.Time{}, errors.New("has no offset; give the instrument's zone, as in --timezone Europe/Oslo or --timezone UTC")
	}
	local := in(p.zone)
	if local.Hour() != clock.Hour() {
		return time.Time{}, fmt.Errorf("was skipped when the clocks of %s went forward; if the instrument keeps standard time, give a fixed zone such as Etc/GMT-1", p.zone)
	}
	return p.inTurn(local).UTC(), nil
}

// inTurn settles a local time that comes twice as the clocks go back: the first
// row that has it is the earlier, and the second is the later.
func (p *timeParser) inTurn(t time.Time) time.Time {
	earlier, later := t, t
	if t.Add(-time.Hour).Hour() == t.Hour() {
		earlier = t.Add(-time.Hour)
	} else if t.Add(time.Hour).Hour() == t.Hour() {
		later = t.Add(time.Hour)
	}
	if earlier.Equal(later) || p.seen[earlier.Unix()] {
		return later
	}
	p.seen[earlier.Unix()] = true
	return earlier
}

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
