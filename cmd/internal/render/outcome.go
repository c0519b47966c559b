package render

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
)

func outcome(w io.Writer, o *wake.Outcome, zone string) {
	if o == nil {
		return
	}
	text := fmt.Sprintf("%s, for the window from %s", o.Result, Time(o.Start, zone))
	switch {
	case o.Reason != "":
		text += ": " + o.Reason
	case o.DistanceKM != nil:
		text += fmt.Sprintf(", as measured at %s, %v km away", o.Station, *o.DistanceKM)
	default:
		text += ", as measured by " + o.Station
	}
	row(w, "Outcome", text)
	for _, r := range o.Rules {
		if text := r.Rule + ": " + string(r.Result); r.Worst == nil {
			row(w, "", text)
		} else {
			row(w, "", fmt.Sprintf("%s; the worst was %.4g, %.3g from the limit", text, *r.Worst, *r.By))
		}
	}
}

// TrackRecord prints a line for all windows, for each site and for each tag.
func TrackRecord(w io.Writer, r wake.TrackRecord) {
	if r.All.Windows == 0 {
		Field(w, "", "No announced window has passed yet, among the wakes that have a station.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tWINDOWS\tHELD\tFAILED\tUNKNOWN\tSTATED\tHELD %")
	line := func(name string, t wake.Tally) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%s\t%s\n", textutil.Line(name, 30), t.Windows, t.Held,
			t.Failed, t.Unknown, percent(t.Stated), percent(t.HeldShare))
	}
	line("all", r.All)
	for _, t := range r.Sites {
		line(t.Site.String()+" "+t.Station, t)
	}
	for _, t := range r.Tags {
		line("tag "+t.Tag, t)
	}
	_ = table.Flush() // like the other prints
	fmt.Fprintln(w)
	Field(w, "", fmt.Sprintf("Stated is the mean chance that was announced. "+
		"It and the share that held are over the windows for which every rule was measured: %d of %d.",
		r.All.Scored, r.All.Windows))
}

func percent(share *float64) string {
	if share == nil {
		return "-"
	}
	return fmt.Sprintf("%.0f%%", *share*100)
}
