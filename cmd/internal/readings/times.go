package readings

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/cmd/internal/sheet"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

var unixTime = regexp.MustCompile(`^\d{10}(\d{3})?$`)

// times returns the time of each row.
func (c columns) times(table *sheet.Sheet, zone *time.Location) ([]time.Time, error) {
	texts := make([]string, len(table.Rows))
	for i, row := range table.Rows {
		texts[i] = strings.TrimSpace(row.Cells[c.time])
		if _, err := textutil.ParseDate(texts[i], textutil.UnknownOrder); c.date >= 0 && errors.Is(err, textutil.ErrNotADate) && !unixTime.MatchString(texts[i]) {
			texts[i] = row.Cells[c.date] + " " + texts[i]
		}
	}
	p := timeParser{zone: zone, order: textutil.DateOrderOf(texts...), seen: map[int64]bool{}}
	times := make([]time.Time, len(texts))
	for i, text := range texts {
		var err error
		if times[i], err = p.parse(text); err != nil {
			return nil, fmt.Errorf("line %d: the time %.40q %w", table.Rows[i].Line, text, err)
		}
	}
	return times, nil
}

type timeParser struct {
	zone  *time.Location // nil if the user gave none
	order textutil.DateOrder
	seen  map[int64]bool // the local times read so far that a clock change repeats
}

var errTimeForm = errors.New("must have a date and a time of day, such as 2026-03-01T14:00:00Z or 2026-03-01 14:00")

func (p *timeParser) parse(text string) (time.Time, error) {
	if unixTime.MatchString(text) {
		seconds, err := strconv.ParseInt(text[:10], 10, 64)
		return time.Unix(seconds, 0).UTC(), err
	}
	stamp, err := textutil.ParseDate(text, p.order)
	switch {
	case errors.Is(err, textutil.ErrAmbiguousDate):
		return time.Time{}, fmt.Errorf("%w; write dates as 2026-03-01", err)
	case err != nil || !stamp.HasClock:
		return time.Time{}, errTimeForm
	case stamp.Offset != nil:
		return stamp.In(stamp.Offset).UTC(), nil
	case p.zone == nil:
		return time.Time{}, errors.New("has no offset; give the instrument's zone, as in --timezone Europe/Oslo or --timezone UTC")
	}
	local := stamp.In(p.zone)
	if local.Hour() != stamp.In(time.UTC).Hour() {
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
