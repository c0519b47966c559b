package statuspage

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/webhook"
)

const day = 24 * time.Hour

// local puts times into words, as seen from a site now.
type local struct {
	now  time.Time
	zone *time.Location
}

func localTo(zoneName string, now time.Time) local {
	zone, err := forecast.LoadZone(zoneName)
	if err != nil {
		zone = time.UTC
	}
	return local{now, zone}
}

func (l local) moment(t time.Time) string { return t.In(l.zone).Format("Mon 2 Jan, 15:04 MST") }

// brief is a moment for a narrow column.
func (l local) brief(t time.Time) string { return t.In(l.zone).Format("Mon 2, 15:04 MST") }

// stretch names the second day, and the first zone, only where they differ.
func (l local) stretch(start, end time.Time) string {
	start, end = start.In(l.zone), end.In(l.zone)
	switch {
	case start.Format("MST") != end.Format("MST"):
		return l.moment(start) + " to " + l.moment(end)
	case start.YearDay() != end.Add(-time.Second).YearDay():
		return start.Format("Mon 2 Jan, 15:04") + " to " + l.moment(end)
	}
	return start.Format("Mon 2 Jan, 15:04–") + end.Format("15:04 MST")
}

func (l local) relative(t time.Time) string {
	switch d := t.Sub(l.now); {
	case d.Abs() < time.Minute:
		return "just now"
	case d < 0:
		return length(-d) + " ago"
	default:
		return "in " + length(d)
	}
}

// due is relative, for something that should happen at t.
func (l local) due(t time.Time) string {
	switch late := l.now.Sub(t); {
	case late > 2*time.Minute:
		return length(late) + " overdue"
	case late > -time.Minute:
		return "due now"
	}
	return l.relative(t)
}

// progress is relative, for a stretch of time.
func (l local) progress(start, end time.Time) string {
	switch {
	case !l.now.Before(end):
		return "ended " + l.relative(end)
	case !l.now.Before(start):
		return "under way"
	}
	return "starts in " + length(max(start.Sub(l.now), time.Minute))
}

func length(d time.Duration) string {
	d = d.Round(time.Minute)
	switch hours, minutes := int(d.Hours()), int(d.Minutes())%60; {
	case d >= 3*day:
		return fmt.Sprintf("%.0f days", d.Hours()/24)
	case hours == 0:
		return fmt.Sprintf("%d min", minutes)
	case minutes == 0 || hours >= 10:
		return fmt.Sprintf("%.0f h", math.Round(d.Hours()))
	default:
		return fmt.Sprintf("%d h %d min", hours, minutes)
	}
}

// percent words a chance as an event's summary does.
func percent(chance *float64) string {
	if chance == nil {
		return ""
	}
	return summary.Percent(*chance)
}

// figure writes a value to three decimals or, if it is small, to the six that a
// rule's limit can have.
func figure(v float64) string {
	steps := 1e3
	if math.Abs(v) < 0.1 {
		steps = 1e6
	}
	return strconv.FormatFloat(math.Round(v*steps)/steps+0, 'f', -1, 64) // adding zero drops the sign of -0
}

// visible reports whether text has a character that leaves a mark on the screen.
func visible(text string) bool {
	const blankBraille = '\u2800'
	return strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) &&
			!unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) && r != blankBraille
	})
}

func whyExpired(reason webhook.Reason) string {
	switch reason {
	case webhook.NoWindow:
		return "No window came"
	case webhook.Unconfirmed:
		return "A window showed, but on too few checks"
	case webhook.LowConfidence:
		return "No window was likely enough"
	case webhook.NoForecast:
		return "There was no forecast when it mattered"
	case webhook.OutsideNotifyHours:
		return "A window showed, but outside the hours for notifying"
	case webhook.Completed:
		return "Ran its course"
	}
	return string(reason)
}
