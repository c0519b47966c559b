package render

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// Windows lists the best windows, tells how each site stands, and draws the
// sites against the hours.
func Windows(w io.Writer, found wake.Windows, colour bool) {
	if len(found.Items) == 0 {
		fmt.Fprintln(w, "No window in sight.")
	}
	for i, item := range found.Items {
		text := item.Label + ": " + window(item.Start, item.End, item.ClearUntil, found.Sites[item.Site].Timezone) + "."
		if item.Confidence != nil {
			text += " " + summary.Percent(*item.Confidence) + " that it holds."
		}
		if item.LeastMargin != nil {
			text += fmt.Sprintf(" Least margin: %v on %s.", math.Round(*item.LeastMargin*100)/100, item.LeastMarginRule)
		}
		if len(item.Unchecked) > 0 {
			text += " Passed only for want of data: " + strings.Join(item.Unchecked, "; ")
		}
		sentences := []string{text}
		for n := 1; n < len(item.Steps); n++ {
			sentences = append(sentences, fmt.Sprintf("Then %s from %s.", summary.StepName(n, item.Steps[n].Label),
				Time(item.Steps[n].Start, found.Sites[item.Site].Timezone)))
		}
		Field(w, fmt.Sprintf("%2d ", i+1), strings.Join(sentences, " "))
	}
	fmt.Fprintln(w)
	for _, site := range found.Sites {
		Field(w, siteName(site), outlook(site))
	}
	drawSites(drawing{w: w, colour: colour}, found.Sites)
	unmodelled(w, found.Unmodelled)
	for _, warning := range found.Warnings {
		row(w, "Warning", warning)
	}
	row(w, "Source", found.Attribution)
	Field(w, "", found.Notice)
}

func siteName(site wake.SiteOutlook) string {
	return fmt.Sprintf("%-*.*s", gutter, gutter-1, textutil.Line(site.Label, longestField))
}

func outlook(site wake.SiteOutlook) string {
	if site.Error != "" {
		return "No forecast: " + site.Error
	}
	text := fmt.Sprintf("Clear runs: %d.", site.Windows)
	if site.ChanceOfAny != nil {
		text += " " + chanceOfAny(site.ChanceOfAny)
	}
	if len(site.Unreached) > 0 {
		text += " The forecast does not yet reach every hour."
	}
	if site.Closest != "" {
		text += " Closest: " + site.Closest
	}
	return text
}

// drawSites draws a block for each day in the first site's zone, with a row for
// each site, so that a column is one instant.
func drawSites(d drawing, sites []wake.SiteOutlook) {
	sites = slices.DeleteFunc(slices.Clone(sites), func(s wake.SiteOutlook) bool { return s.Error != "" })
	first, end := sites[0].From, sites[0].Until
	for _, site := range sites {
		if site.Until.After(end) {
			end = site.Until
		}
		for site.From.Before(first) {
			first = first.Add(-time.Hour)
		}
	}
	for _, site := range sites {
		trace := rule.Trace{Name: textutil.Line(site.Label, gutter)}
		for at := first; at.Before(end); at = at.Add(time.Hour) {
			trace.Points = append(trace.Points, rule.Point{Start: at, Verdict: verdictAt(site, at)})
		}
		d.traces = append(d.traces, trace)
	}
	d.zone = in(first, sites[0].Timezone).Location()
	d.unnumbered = true
	d.days()
	fmt.Fprintf(d.w, "\n%s in a clear run  %s not  %s not searched  Hours are in %s.\n\n", d.cell(rule.Holds),
		d.cell(rule.Fails), d.cell(rule.Missing), sites[0].Timezone)
}

func verdictAt(site wake.SiteOutlook, at time.Time) rule.Verdict {
	switch {
	case at.Before(site.From) || !at.Before(site.Until):
		return rule.Missing
	case slices.ContainsFunc(site.Runs, func(run webhook.Window) bool { return !at.Before(run.Start) && at.Before(run.ClearUntil) }):
		return rule.Holds
	default:
		return rule.Fails
	}
}
