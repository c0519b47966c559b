package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// Wake prints one wake in full.
func Wake(w io.Writer, k wake.Wake) {
	c, zone := k.Condition, k.Timezone
	status := string(k.Status)
	if k.Reason != "" {
		status += " (" + string(k.Reason) + ")"
	}
	row(w, "Wake", k.ID)
	row(w, "Label", k.Label)
	row(w, "Owner", k.Owner)
	row(w, "Tags", strings.Join(k.Tags, ", "))
	if k.Revision > 1 {
		row(w, "Revision", strconv.Itoa(k.Revision))
	}
	row(w, "Status", status)
	row(w, "Waiting", k.Waiting)
	if k.Window != nil {
		windowRow(w, c, k.Window.Start, k.Window.End, k.Window.ClearUntil, zone)
	}
	steps(w, k.Steps, zone)
	row(w, "Interrupted", Time(k.InterruptedAt, zone))
	row(w, "Confidence", chance(c, k.Confidence, k.Basis))
	row(w, "Likeliest", likeliest(k.Likeliest, k.Confidence, zone))
	row(w, "Any window", chanceOfAny(k.ChanceOfAny))
	unmodelled(w, k.Unmodelled)
	outcome(w, k.Outcome, zone)
	if k.Closest != nil && !strings.Contains(k.Waiting, k.Closest.Summary) {
		row(w, "Closest", k.Closest.Summary)
	}
	unreached(w, k.Unreached)
	if gap := k.Gap; gap != nil {
		row(w, "No forecast", fmt.Sprintf("from %s to %s: %s", Time(gap.From, zone), Time(gap.Until, zone), gap.Cause))
	}
	if k.LastError != nil && !strings.Contains(k.Waiting, k.LastError.Message) {
		row(w, "Last error", k.LastError.Message)
	}
	for i, text := range c.Rules {
		if i == 0 {
			row(w, "Rules", text)
		} else {
			row(w, "", text)
		}
	}
	if len(c.Rules) > 0 {
		row(w, "Wanted", fmt.Sprintf("%d h at %v, %v, ending by %s", c.ForHours,
			c.Location.Latitude, c.Location.Longitude, Time(c.ExpiresAt, zone)))
	}
	for _, step := range c.Then {
		row(w, "Then", laterStep(step))
	}
	row(w, "Options", strings.Join(options(c, zone), "; "))
	row(w, "Notify", strings.Join(c.Notify, ", "))
	row(w, "Resume", string(k.Resume))
	row(w, "Next check", Time(k.NextCheck, zone))
	row(w, "Spent", fmt.Sprintf("checks %d, upstream calls %d", k.Stats.Checks, k.Stats.UpstreamCalls))
	row(w, "Source", credit(k.Source, k.Attribution))
	delivery(w, k.Delivery, zone)
	for _, warning := range k.Warnings {
		row(w, "Warning", warning)
	}
	Field(w, "", k.Notice)
}

// options lists the terms that a wake has beyond its rules, site and deadline.
func options(c webhook.Condition, zone string) (set []string) {
	add := func(isSet bool, format string, args ...any) {
		if isSet {
			set = append(set, fmt.Sprintf(format, args...))
		}
	}
	add(!c.NotBefore.IsZero(), "not before %s", Time(c.NotBefore, zone))
	add(c.LeadHours > 0, "lead %d h", c.LeadHours)
	add(c.MinNoticeHours > 0, "notice %d h", c.MinNoticeHours)
	add(c.Confirmations > 1, "%d confirmations", c.Confirmations)
	add(c.Confidence > 0 && !c.RequireConfidence, "confidence %v", c.Confidence)
	add(c.RequireConfidence, "confidence %v required", c.Confidence)
	add(c.Hazard, "hazard")
	add(c.Watch, "watch")
	add(c.Guard, "guard")
	add(c.Repeat, "repeat")
	add(c.NotifyBetween != "", "notify between %s", c.NotifyBetween)
	add(c.Station != "", "station %s", c.Station)
	add(c.Units != "", "%s units", c.Units)
	return set
}

func unreached(w io.Writer, rules []string) {
	if len(rules) > 0 {
		row(w, "Not reached", "The forecast does not yet reach all hours for: "+strings.Join(rules, "; "))
	}
}

func delivery(w io.Writer, d wake.Delivery, zone string) {
	if len(d.Events) == 0 {
		return
	}
	row(w, "Delivery", strings.TrimSuffix(string(d.Status)+". "+d.Waiting, ". "))
	for _, e := range d.Events {
		row(w, "", fmt.Sprintf("%s %s to %s: %s", e.Type, e.WebhookID, e.Target, e.Status))
		for _, a := range e.Attempts {
			Field(w, strings.Repeat(" ", 14), Time(a.At, zone)+": "+cmp.Or(a.Error, "accepted"))
		}
		if len(e.Attempts) > 0 && !e.NextAttempt.IsZero() {
			Field(w, strings.Repeat(" ", 14), Time(e.NextAttempt, zone)+": next attempt")
		}
	}
}

// Page prints wakes a line each.
func Page(w io.Writer, page wake.Page) {
	if len(page.Items) == 0 {
		fmt.Fprintln(w, "No wakes.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATUS\tWINDOW\tDELIVERY\tLABEL")
	for _, k := range page.Items {
		start := "-"
		if k.Window != nil {
			start = in(k.Window.Start, k.Timezone).Format("2 Jan 15:04 MST")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", k.ID, k.Status, start, k.Delivery.Status, textutil.Line(k.Label, 40))
	}
	_ = table.Flush() // like the other prints
	if page.NextCursor != "" {
		fmt.Fprintln(w, "For more, add --cursor", page.NextCursor)
	}
}

// steps prints the plan of a job.
func steps(w io.Writer, planned []webhook.StepWindow, zone string) {
	for i, step := range planned {
		row(w, fmt.Sprintf("Step %d", i+1), strings.TrimSpace(window(step.Start, step.End, step.End, zone)+"  "+step.Label))
	}
}

func laterStep(s webhook.Step) string {
	text := fmt.Sprintf("%d h of %s", s.ForHours, strings.Join(s.Rules, "; "))
	if l := s.Location; l != nil {
		text += fmt.Sprintf(", at %v, %v", l.Latitude, l.Longitude)
	}
	switch {
	case s.Alongside:
		text += ", alongside"
	case s.MaxWaitHours > 0:
		text += fmt.Sprintf(", after %d to %d h", s.MinWaitHours, s.MaxWaitHours)
	}
	return text
}
