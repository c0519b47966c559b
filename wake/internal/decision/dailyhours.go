package decision

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
)

const (
	day = 24 * time.Hour

	// Shorter hours could open and close between a failed check and its retry.
	shortestDailySpan = 30 * time.Minute
)

var tidyRange = strings.NewReplacer(" ", "", "to", "..", "-", "..", "–", "..", "…", "..")

// DailyHours is the same stretch of local time on every day. It may wrap past
// midnight. The zero value is the whole day.
type DailyHours struct {
	// From is included and Until excluded. Both are minutes after midnight.
	From, Until int
}

// ParseDailyHours reads "07:00..20:00", and such spellings as "7-20" and
// "7am to 8pm". Blank text is the whole day.
func ParseDailyHours(text string) (DailyHours, error) {
	tidy := tidyRange.Replace(strings.ToLower(strings.TrimSpace(text)))
	if tidy == "" {
		return DailyHours{}, nil
	}
	first, second, _ := strings.Cut(tidy, "..")
	from, fromOK := parseTimeOfDay(first)
	until, untilOK := parseTimeOfDay(second)
	h := DailyHours{from, until}
	switch {
	case !fromOK || !untilOK:
		return DailyHours{}, fmt.Errorf("is %.40q; it must be two local times, such as 07:00..20:00", text)
	case mayMeanAfternoon(first, second, h):
		return DailyHours{}, fmt.Errorf("is %.40q, which can be read in two ways; "+
			"give am or pm with both times, as in 9am..5pm, or use the 24-hour clock, as in 09:00..17:00", text)
	case from == until:
		return DailyHours{}, errors.New("starts and ends at the same time of day; leave it out to allow every hour")
	case h.length() < shortestDailySpan:
		return DailyHours{}, fmt.Errorf("is %s; it must span at least %.0f minutes", h, shortestDailySpan.Minutes())
	}
	return h, nil
}

// parseTimeOfDay returns the minutes after midnight. 24:00 is midnight.
func parseTimeOfDay(text string) (minutes int, ok bool) {
	if text == "24" || text == "24:00" {
		return 0, true
	}
	for _, layout := range []string{"15:04", "15", "15.04", "1504", "3:04pm", "3pm"} {
		// time.Parse would take "7.5" as seven hours and a fraction of a second.
		if t, err := time.Parse(layout, text); err == nil && t.Nanosecond() == 0 {
			return t.Hour()*60 + t.Minute(), true
		}
	}
	return 0, false
}

// mayMeanAfternoon reports whether two times that were read as h may be meant on
// the 12-hour clock. Taken as written, "9-5" and "1-5pm" would both allow the night.
func mayMeanAfternoon(first, second string, h DailyHours) bool {
	const onePM = 13 * 60
	hasAMOrPM := func(text string) bool { return strings.HasSuffix(text, "m") }
	if bareHour.MatchString(second) {
		return hasAMOrPM(first) || h.From < onePM && h.Until <= h.From
	}
	return bareHour.MatchString(first) && hasAMOrPM(second)
}

// bareHour matches a time that both clocks write alike, such as "5" or "8:30".
var bareHour = regexp.MustCompile(`^([1-9]([:.]\d\d)?|1[0-2])$`)

// String returns the canonical form, or "" for the whole day.
func (h DailyHours) String() string {
	if h.always() {
		return ""
	}
	return fmt.Sprintf("%02d:%02d..%02d:%02d", h.From/60, h.From%60, h.Until/60, h.Until%60)
}

// always reports whether the hours are the whole day.
func (h DailyHours) always() bool { return h.From == h.Until }

// length returns how long the hours last on a day with no change of clocks.
func (h DailyHours) length() time.Duration {
	if h.always() {
		return day
	}
	return (time.Duration(h.Until-h.From)*time.Minute + day) % day
}

// untilClockShows returns how long it is from a local time until a clock that is
// not changed meanwhile shows that many minutes after midnight.
func untilClockShows(local time.Time, minutes int) time.Duration {
	hour, minute, second := local.Clock()
	shown := time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(local.Nanosecond())
	return (time.Duration(minutes)*time.Minute - shown + day) % day
}

// Includes reports whether t is within the hours.
func (h DailyHours) Includes(t time.Time, zone *time.Location) bool {
	return h.always() || (day-untilClockShows(t.In(zone), h.From))%day < h.length()
}

// NextChange returns the first instant after t at which the hours open or close.
// A change of clocks can itself open or close them. The hours must not be the
// whole day.
func (h DailyHours) NextChange(t time.Time, zone *time.Location) time.Time {
	open, boundary := h.Includes(t, zone), h.From
	if open {
		boundary = h.Until
	}
	for t = t.In(zone); h.Includes(t, zone) == open; {
		_, clocksChange := t.ZoneBounds()
		t = t.Add(untilClockShows(t, boundary))
		if !clocksChange.IsZero() {
			t = timeutil.Earlier(t, clocksChange)
		}
	}
	return t.UTC()
}
