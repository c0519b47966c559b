// Package calendar writes windows as iCalendar (RFC 5545), for the feed and for
// e-mail.
package calendar

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/webhook"
)

// Status is how an entry stands.
type Status = ics.ObjectStatus

// The ways in which an entry can stand.
const (
	Expected  = ics.ObjectStatusTentative
	Announced = ics.ObjectStatusConfirmed
	Withdrawn = ics.ObjectStatusCancelled
)

// Entry is one window.
type Entry struct {
	UID        string
	Revision   int // higher after each change
	ChangedAt  time.Time
	Status     Status
	Start, End time.Time
	Label      string
	Hazard     bool
	Location   webhook.Location
	Summary    string
	Steps      []webhook.StepWindow // of a job; each after the first becomes an entry of its own
	Credit     string               // the source's attribution
}

// UID names the entry for a wake's window. A wake has one entry, which moves with
// its window. A repeating wake has one for each start.
func UID(wakeID string, repeats bool, start time.Time) string {
	if !repeats {
		return wakeID + "@weatherwake"
	}
	return wakeID + "-" + start.UTC().Format("20060102T1504") + "@weatherwake"
}

// StatusAfter tells how an event leaves its window's entry, if it bears on that.
func StatusAfter(t webhook.EventType) (_ Status, changes bool) {
	switch t {
	case webhook.Met, webhook.Worsened:
		return Announced, true
	case webhook.Revoked, webhook.Interrupted:
		return Withdrawn, true
	}
	return "", false
}

// Encode returns a calendar of the entries.
func Encode(entries ...Entry) string {
	cal := ics.NewCalendar()
	cal.SetProductId("-//WeatherWake//EN")
	cal.SetName("WeatherWake")
	// A calendar must have a component even when it has no entry. It has no METHOD,
	// which would call for an organiser.
	utc := cal.AddTimezone("Etc/UTC").AddStandard()
	utc.SetProperty(ics.ComponentPropertyDtStart, "19700101T000000")
	utc.SetProperty(ics.ComponentProperty(ics.PropertyTzoffsetfrom), "+0000")
	utc.SetProperty(ics.ComponentProperty(ics.PropertyTzoffsetto), "+0000")
	for _, e := range withSteps(entries) {
		event := cal.AddEvent(e.UID)
		event.SetSequence(e.Revision)
		event.SetDtStampTime(e.ChangedAt)
		event.SetStatus(e.Status)
		event.SetStartAt(e.Start)
		event.SetEndAt(e.End)
		event.SetSummary(title(e))
		event.SetDescription(e.Summary + "\n\n" + e.Credit + "\n" + webhook.Notice)
		event.SetGeo(fmt.Sprintf("%.6f", e.Location.Latitude), fmt.Sprintf("%.6f", e.Location.Longitude))
		event.SetTimeTransparency(ics.TransparencyTransparent) // a forecast books nobody's time
	}
	return cal.Serialize(ics.WithNewLineWindows)
}

// title repeats the status, which some calendars do not show.
func title(e Entry) string {
	label := cmp.Or(summary.Label(e.Label), "Weather window")
	if e.Hazard {
		label = strings.TrimSuffix("Warning: "+summary.Label(e.Label), ": ")
	}
	switch e.Status {
	case Expected:
		return label + " (expected)"
	case Withdrawn:
		return label + " (withdrawn)"
	}
	return label + " (forecast)"
}

func withSteps(entries []Entry) (all []Entry) {
	for _, job := range entries {
		all = append(all, job)
		for i := 1; i < len(job.Steps); i++ {
			e, step := job, job.Steps[i]
			e.UID, e.Start, e.End = fmt.Sprintf("step%d-%s", i+1, job.UID), step.Start, step.End
			e.Label = strings.TrimSpace(job.Label + " " + summary.StepName(i, step.Label))
			all = append(all, e)
		}
	}
	return all
}
