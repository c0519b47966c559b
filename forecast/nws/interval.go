package nws

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast/internal/feed"
)

// interval is an ISO 8601 time interval, with its end excluded. The service
// writes start/duration; its schema also allows start/end and duration/end.
type interval struct{ start, end time.Time }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (i *interval) UnmarshalText(text []byte) error {
	first, second, _ := strings.Cut(string(text), "/")
	start, hasStart := parseTime(first)
	end, hasEnd := parseTime(second)
	switch {
	case hasStart && !hasEnd:
		length, ok := parseDuration(second)
		end, hasEnd = start.Add(length), ok
	case hasEnd && !hasStart:
		length, ok := parseDuration(first)
		start, hasStart = end.Add(-length), ok
	}
	if !hasStart || !hasEnd || end.Before(start) {
		return fmt.Errorf("%.60q is not a time interval", text)
	}
	*i = interval{start, end}
	return nil
}

func parseTime(text string) (time.Time, bool) {
	t, err := time.Parse(time.RFC3339, text)
	return t.UTC(), err == nil
}

// The limits on digits keep the sum inside a time.Duration. Years and months
// have no fixed length, so they pass only as zero.
var (
	durationPattern = regexp.MustCompile(
		`^P(?:0Y)?(?:0M)?(?:(\d{1,3})W)?(?:(\d{1,4})D)?(?:T(?:(\d{1,5})H)?(?:(\d{1,6})M)?(?:(\d{1,8})S)?)?$`)
	durationUnits = [...]time.Duration{7 * feed.Day, feed.Day, time.Hour, time.Minute, time.Second}
)

func parseDuration(text string) (length time.Duration, ok bool) {
	parts := durationPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	for i, unit := range durationUnits {
		if n, err := strconv.Atoi(parts[i+1]); err == nil {
			length, ok = length+time.Duration(n)*unit, true
		}
	}
	return length, ok
}
