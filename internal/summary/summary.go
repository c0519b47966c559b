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
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

// Limits in characters. They keep a summary under 1,000, which every chat
// service takes even after escaping.
const (
	maxSummary = 999
	maxLabel   = 256
	maxList    = 140 // of readings or rules; a summary has up to three
	maxDetail  = 240

	maxReasons = 3
)

// Details are what a summary tells beyond the event's own fields.
type Details struct {
	Rules       []rule.Rule   // all of the wake's, for naming what they read
	Reasons     []rule.Reason // why an announced window holds
	Reading     *rule.Reason  // what the station has measured of a hazard
	Uncorrected string        // from [Uncorrected], if the hours are corrected to a station
	Doubt       string        // what is wrong with the wake's station, in sentences
	Resumed     bool          // forecasts have come again since the event's gap
	Lacking     string        // what the last forecast of an expired wake lacked

	MovedFrom *webhook.Location // the site of a window that is withdrawn because the wake has moved
}

// Of returns the summary of an event, with its times in zone. It starts with
// the event's [Label], if there is one.
func Of(e *webhook.Event, zone *time.Location, details Details) string {
	s := sentences{e, cmp.Or(zone, time.UTC), details}
	var text string
	switch {
	case e.Type == webhook.Test:
		text = "this is a test of the target, and is about no wake."
	case e.Type == webhook.ForecastMissing && e.Gap != nil:
		text = s.noForecast()
	case e.Condition.Hazard && (e.Window != nil || e.Type == webhook.Expired):
		text = s.hazard()
	case e.Type == webhook.Expired:
		text = s.expired()
	case e.Type == webhook.Met && e.Window != nil:
		text = s.met() + s.laterSteps()
	case e.Type == webhook.Revoked && e.Window != nil && details.MovedFrom != nil:
		text = "the window " + s.span(e.Window.Start, e.Window.End) + " " + at(*details.MovedFrom) +
			" is withdrawn, as the job has moved. It is now " + s.site() + "."
	case e.Type == webhook.Revoked && e.Window != nil && e.Revision > 1 && e.Closest == nil: // the weather is not the cause
		text = "after a change to your conditions, the window " + s.window() + " is withdrawn."
	case len(e.Condition.Then) > 0 && e.Window != nil && (e.Type == webhook.Revoked || e.Type == webhook.Interrupted):
		text = s.jobLost()
	case e.Type == webhook.Revoked && e.Window != nil:
		text = "your conditions are no longer forecast for " + s.window() + "." + s.failure("That window now fails ")
	case e.Type == webhook.Interrupted && e.Window != nil && !e.Timestamp.Before(e.Window.End):
		text = "your conditions are no longer forecast for the hours after " + s.window() + "." + s.failure("Those hours fail ")
	case e.Type == webhook.Interrupted && e.Window != nil:
		text = "your conditions are no longer forecast for the rest of " + s.window() + "." + s.failure("The hours left fail ")
	default:
		text = fmt.Sprintf("there is news of the forecast %s (%s).", s.site(), textutil.Line(string(e.Type), 40))
	}
	if label := Label(e.Label); label != "" {
		return textutil.Line(label+": "+text, maxSummary)
	}
	return textutil.Line(capitalized(text), maxSummary)
}

// Label returns a wake's label as a summary shows it: on one line.
func Label(label string) string { return textutil.Line(label, maxLabel) }

// Headline names an event in a few words.
func Headline(e *webhook.Event) string {
	headlines := map[webhook.EventType]string{
		webhook.Met:             "Conditions forecast",
		webhook.Revoked:         "Window withdrawn",
		webhook.Interrupted:     "Window interrupted",
		webhook.Expired:         "Wake expired",
		webhook.Worsened:        "Weather warning: now worse",
		webhook.ForecastMissing: "No forecast",
		webhook.Digest:          "The coming days",
		webhook.Test:            "Test",
	}
	if e.Condition.Hazard {
		headlines[webhook.Met] = "Weather warning"
		headlines[webhook.Revoked] = "Warning withdrawn"
		headlines[webhook.Expired] = "Warnings have ended"
	} else if words := shortfall(e); words != "" {
		headlines[webhook.Met] = capitalized(words) + ", below the chance you asked for"
	}
	return cmp.Or(headlines[e.Type], "Forecast news")
}

// shortfall names a window that has less than the chance that its wake aimed for.
func shortfall(e *webhook.Event) string {
	switch {
	case e.Confidence == nil || *e.Confidence >= e.Condition.Confidence:
		return ""
	case *e.Confidence < 0.5:
		return "a long shot"
	}
	return "the best window"
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

type sentences struct {
	event *webhook.Event
	zone  *time.Location
	Details
}

func (s sentences) met() string {
	e := s.event
	text := "your conditions are forecast for " + s.window()
	var notes []string
	if words := shortfall(e); words != "" {
		text = fmt.Sprintf("%s, with only a %s chance, less than the %s that you asked for. It is %s",
			words, Percent(*e.Confidence), Percent(e.Condition.Confidence), s.window())
	} else if e.Confidence != nil {
		notes = append(notes, "the chance that they hold is "+Percent(*e.Confidence))
	}
	if best := e.Likeliest; ClearlyLikelier(best, e.Confidence) {
		notes = append(notes, s.span(best.Start, best.End)+" is likelier, at "+Percent(best.Confidence))
	}
	var reasons []string
	for _, r := range s.Reasons {
		if len(reasons) < maxReasons && !slices.Contains(reasons, r.String()) {
			reasons = append(reasons, r.String())
		}
	}
	if len(reasons) > 0 {
		text += ", with " + list(reasons)
	}
	if w := e.Window; w.ClearUntil.After(w.End) {
		notes = append(notes, "the forecast shows them until "+s.after(w.ClearUntil, w.End))
	}
	return text + "." + s.withNotes(notes)
}

// withNotes returns a sentence of notes, with what could not be known of the rules.
func (s sentences) withNotes(notes []string) string {
	if e := s.event; e.Confidence == nil && len(e.Unmodelled) > 0 {
		notes = append(notes, "no chance can be given for "+s.subjects(e.Unmodelled))
	}
	if len(s.event.Unchecked) > 0 {
		notes = append(notes, "there was no data for "+s.subjects(s.event.Unchecked))
	}
	if s.Uncorrected != "" {
		notes = append(notes, "before correcting to your station, the forecast has "+s.Uncorrected)
	}
	if s.Doubt != "" {
		notes = append(notes, "your station "+strings.TrimSuffix(s.Doubt, "."))
	}
	if len(notes) == 0 {
		return ""
	}
	return " " + capitalized(strings.Join(notes, "; ")) + "."
}

// subjects names what the rules with some texts read. A rule's own text is not for
// a lock screen.
func (s sentences) subjects(texts []string) string {
	var names []string
	for _, r := range s.Rules {
		if slices.Contains(texts, r.String()) && !slices.Contains(names, r.Subject()) {
			names = append(names, r.Subject())
		}
	}
	if len(names) == 0 {
		return "some rules"
	}
	return list(names)
}

func (s sentences) expired() string {
	e := s.event
	deadline := s.site() + " by " + s.moment(e.Condition.ExpiresAt)
	none := "no window was announced " + deadline
	showed := none + ". The forecast showed one, but "
	switch e.Reason {
	case webhook.Completed:
		return "the wake has run its course, and announces no further forecast window " + deadline + "."
	case webhook.NoForecast:
		cause := cmp.Or(textutil.Line(s.Lacking, maxDetail), "no forecast could be checked when it mattered")
		if gap := e.Gap; gap != nil {
			cause = "no forecast could be checked " + s.span(gap.From, gap.Until) + " (" + textutil.Line(gap.Cause, maxDetail) + ")"
		}
		return none + ", because " + cause + ". The weather may have met your conditions."
	case webhook.Unconfirmed:
		return showed + "on too few checks."
	case webhook.OutsideNotifyHours:
		return showed + "only outside " + e.Condition.NotifyBetween + ", when you asked not to be told."
	case webhook.LowConfidence:
		return showed + "with less than the " + Percent(e.Condition.Confidence) + " chance that you require."
	}
	text := "your conditions were not forecast " + deadline + "."
	if e.Closest == nil {
		return text
	}
	hours := "The closest hours"
	if e.Closest.Step > 0 {
		hours += " for " + s.blocker()
	}
	return text + s.failure(hours+", "+s.span(e.Closest.Start, e.Closest.End)+", failed ")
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

// ClearlyLikelier reports whether the likeliest window is worth telling of, beside
// one with some chance: it must gain five points, and fail a quarter less often.
func ClearlyLikelier(best *webhook.Likeliest, chance *float64) bool {
	return best != nil && chance != nil && best.Confidence >= *chance+0.05 && 1-best.Confidence <= 0.75*(1-*chance)
}

// Uncorrected tells the forecast's own values wherever correcting them to a station
// has changed them, such as "temperature 4 to 7 °C". The traces are of the same rules.
func Uncorrected(corrected, own []rule.Trace) string {
	var changed []string
	for i := range own {
		there := append([]rule.Trace{corrected[i]}, corrected[i].Or...)
		for side, t := range append([]rule.Trace{own[i]}, own[i].Or...) {
			if text := extent(t); text != extent(there[side]) && !slices.Contains(changed, text) {
				changed = append(changed, text)
			}
		}
	}
	return strings.Join(changed, ", ")
}

func extent(t rule.Trace) string {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range t.Points {
		if p.Known {
			low, high = min(low, p.Value), max(high, p.Value)
		}
	}
	figures := slices.Compact([]string{fmt.Sprintf("%.1f", low), fmt.Sprintf("%.1f", high)})
	return t.Name + " " + strings.Join(figures, " to ") + " " + t.Unit
}
