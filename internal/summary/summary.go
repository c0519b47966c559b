// Package summary puts an event into one or two plain sentences, for a person
// who reads it on a lock screen.
//
// A wake may wait for frost as well as for calm, so the words never call the
// weather good or clear.
package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/webhook"
)

// Limits in characters. They keep a summary under 1,000, which every chat
// service takes even after escaping.
const (
	maxLabel  = 256
	maxList   = 170 // of readings or rules; a summary has up to three
	maxDetail = 240
)

// Details are what a summary tells beyond the event's own fields.
type Details struct {
	Readings []string // of an announced window, from [Readings]
	Lacking  string   // what the last forecast of an expired wake lacked

	MovedFrom *webhook.Location // the site of a window that is withdrawn because the wake has moved
}

// Of returns the summary of an event, with its times in zone. It starts with
// the event's [Label], if there is one.
func Of(e *webhook.Event, zone *time.Location, details Details) string {
	s := sentences{e, cmp.Or(zone, time.UTC)}
	var text string
	switch {
	case e.Type == webhook.Test:
		text = "this is a test of the target, and is about no wake."
	case e.Type == webhook.Expired:
		text = s.expired(details.Lacking)
	case e.Type == webhook.Met && e.Window != nil:
		text = s.met(details.Readings)
	case e.Type == webhook.Revoked && e.Window != nil && details.MovedFrom != nil:
		text = "the window " + s.span(e.Window.Start, e.Window.End) + " " + at(*details.MovedFrom) +
			" is withdrawn, as the job has moved. It is now " + s.site() + "."
	case e.Type == webhook.Revoked && e.Window != nil && e.Revision > 1 && e.Closest == nil: // the weather is not the cause
		text = "after a change to your conditions, the window " + s.window() + " is withdrawn."
	case e.Type == webhook.Revoked && e.Window != nil:
		text = "your conditions are no longer forecast for " + s.window() + "." + s.failure("That window now fails ")
	case e.Type == webhook.Interrupted && e.Window != nil:
		text = "your conditions are no longer forecast for the rest of " + s.window() + "." + s.failure("The hours left fail ")
	default:
		text = fmt.Sprintf("there is news of the forecast %s (%s).", s.site(), textutil.Line(string(e.Type), 40))
	}
	if label := Label(e.Label); label != "" {
		return label + ": " + text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// Label returns a wake's label as a summary shows it: on one line.
func Label(label string) string { return textutil.Line(label, maxLabel) }

// Headline names a type of event in a few words.
func Headline(t webhook.EventType) string {
	switch t {
	case webhook.Met:
		return "Conditions forecast"
	case webhook.Revoked:
		return "Window withdrawn"
	case webhook.Interrupted:
		return "Window interrupted"
	case webhook.Expired:
		return "Wake expired"
	case webhook.Test:
		return "Test"
	}
	return "Forecast news"
}

type sentences struct {
	event *webhook.Event
	zone  *time.Location
}

func (s sentences) met(readings []string) string {
	e := s.event
	text := "your conditions are forecast for " + s.window()
	if len(readings) > 0 {
		text += ", with " + list(readings)
	}
	var notes []string
	if e.Confidence != nil {
		note := "the chance that they hold is " + Percent(*e.Confidence)
		if len(e.Unmodelled) > 0 {
			note += ", leaving aside " + list(metricsOf(e.Unmodelled))
		}
		notes = append(notes, note)
	}
	if w := e.Window; w.ClearUntil.After(w.End) {
		notes = append(notes, "the forecast shows them until "+s.after(w.ClearUntil, w.End))
	}
	if len(e.Unchecked) > 0 {
		notes = append(notes, "there was no data for "+list(e.Unchecked))
	}
	if len(notes) == 0 {
		return text + "."
	}
	second := strings.Join(notes, "; ")
	return text + ". " + strings.ToUpper(second[:1]) + second[1:] + "."
}

// metricsOf names what some canonical rules read. A rule itself can list a
// screenful of conditions.
func metricsOf(rules []string) (names []string) {
	for _, text := range rules {
		for side := range strings.SplitSeq(text, " or ") {
			name, _, _ := strings.Cut(strings.TrimPrefix(side, "sum "), " ")
			if name = `"` + name + `"`; !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (s sentences) expired(lacking string) string {
	e := s.event
	deadline := s.site() + " by " + s.moment(e.Condition.ExpiresAt)
	switch e.Reason {
	case webhook.Completed:
		return "the wake has run its course, and announces no further forecast window " + deadline + "."
	case webhook.NoForecast:
		if gap := e.Gap; gap != nil {
			return "no window was announced " + deadline + ", because no forecast could be checked " + s.span(gap.From, gap.Until) +
				" (" + textutil.Line(gap.Cause, maxDetail) + "). The weather may have met your conditions."
		}
		if lacking != "" {
			return "no window was announced " + deadline + ", because " + textutil.Line(lacking, maxDetail) + ". The weather may have met your conditions."
		}
		return "no window was announced " + deadline + ", because no forecast could be checked when it mattered. The weather may have met your conditions."
	case webhook.Unconfirmed:
		return "no window was announced " + deadline + ". The forecast showed one, but on too few checks."
	case webhook.OutsideNotifyHours:
		return "no window was announced " + deadline + ". The forecast showed one, but only outside " + e.Condition.NotifyBetween + ", when you asked not to be told."
	case webhook.LowConfidence:
		return "no window was announced " + deadline + ". The forecast showed one, but with less than the " + Percent(e.Condition.Confidence) + " chance that you require."
	}
	text := "your conditions were not forecast " + deadline + "."
	if e.Closest == nil {
		return text
	}
	return text + s.failure("The closest hours, "+s.span(e.Closest.Start, e.Closest.End)+", failed ")
}

// failure returns a sentence on what fails in the event's closest miss, or
// nothing. The miss's own hours and its suggestion of a looser limit are left out.
func (s sentences) failure(opening string) string {
	if s.event.Closest == nil {
		return ""
	}
	_, cause, found := strings.Cut(s.event.Closest.Summary, " fails ")
	if !found {
		return ""
	}
	cause, _, _ = strings.Cut(cause, ". With ")
	return " " + opening + textutil.Line(cause, maxDetail) + "."
}

// Percent writes a chance. It rounds down, and never claims certainty.
func Percent(chance float64) string {
	const roundingError = 1e-9 // 0.57*100 is just under 57
	if chance+roundingError < 0.01 {
		return "under 1%"
	}
	return fmt.Sprintf("%.0f%%", min(math.Floor(chance*100+roundingError), 99))
}

func (s sentences) site() string { return at(s.event.Condition.Location) }

func at(l webhook.Location) string { return fmt.Sprintf("at %.2f, %.2f", l.Latitude, l.Longitude) }

func (s sentences) window() string {
	return s.span(s.event.Window.Start, s.event.Window.End) + " " + s.site()
}

const (
	dayAndTime = "Mon 2 Jan 15:04"
	timeOnly   = "15:04"
)

func (s sentences) moment(t time.Time) string {
	return t.In(s.zone).Format(dayAndTime) + " " + s.zoneName(t)
}

func (s sentences) span(start, end time.Time) string {
	from, to := start.In(s.zone), end.In(s.zone)
	switch {
	case s.zoneName(from) != s.zoneName(to): // the clocks change
		return s.moment(from) + " to " + s.moment(to)
	case sameDay(from, to):
		return from.Format(dayAndTime) + "-" + to.Format(timeOnly) + " " + s.zoneName(to)
	}
	return from.Format(dayAndTime) + " to " + s.moment(to)
}

// after writes a time, without the day and zone if they are those of a time
// already named.
func (s sentences) after(t, named time.Time) string {
	if t = t.In(s.zone); sameDay(t, named.In(s.zone)) && s.zoneName(t) == s.zoneName(named) {
		return t.Format(timeOnly)
	}
	return s.moment(t)
}

// zoneName is an abbreviation such as EST or, for a zone with none, UTC+03.
func (s sentences) zoneName(t time.Time) string {
	name := t.In(s.zone).Format("MST")
	if name[0] == '+' || name[0] == '-' {
		return "UTC" + name
	}
	return name
}

func sameDay(a, b time.Time) bool { return a.Year() == b.Year() && a.YearDay() == b.YearDay() }

func list(items []string) string {
	last := len(items) - 1
	text := items[last]
	if last > 0 {
		text = strings.Join(items[:last], ", ") + " and " + text
	}
	return textutil.Line(text, maxList)
}
