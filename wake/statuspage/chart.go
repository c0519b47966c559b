package statuspage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

const (
	longestChart = 20 * day // past the reach of any source
	longestPast  = 3 * day
)

// chartView is the plots of a wake's rules, or why there are none.
type chartView struct {
	Absent string

	Heading, Zone, Origin string
	Station               string // whose values are drawn over the forecast
	Marks                 marks
	Corrected, Blended    bool
	Later                 []chartView // of a job's later steps
	Says                  verdicts
	Plots                 []plot
	Notes                 []string
}

func (h *Handler) chart(ctx context.Context, w *wake.Wake, l local) chartView {
	rules, err := rule.ParseSetWith(w.Condition.Rules, h.engine.CustomMetrics())
	if err != nil {
		return chartView{Absent: "This version cannot read the wake's rules."}
	}
	wanted := hoursToShow(w, rules.Needs(w.Condition.ForHours), l.now)
	chart, err := h.engine.Chart(ctx, *w, wanted.from, wanted.until)
	var measured wake.Measured
	if w.Outcome != nil {
		measured, _ = h.engine.Measured(ctx, w.ID, wanted.from, wanted.until) // the plots can do without
	}
	if (err != nil || len(chart.Traces) == 0) && !hasPoints(measured.Traces) {
		return chartView{Absent: whyNoForecast(w, h.engine.Sources())}
	}
	return h.draw(w, chart, measured, wanted.until, l)
}

// draw plots a forecast, and what was measured, up to a time.
func (h *Handler) draw(w *wake.Wake, chart wake.Chart, measured wake.Measured, until time.Time, l local) chartView {
	view := chartView{Heading: "Forecast", Zone: l.zone.String(), Origin: "fetched " + l.relative(chart.FetchedAt)}
	switch station := stationName(measured.Station, measured.DistanceKM); {
	case hasPoints(chart.Traces) && hasPoints(measured.Traces):
		view.Station = station
	case hasPoints(chart.Traces):
	case hasPoints(measured.Traces):
		view.Heading, view.Origin = "Measured", "at "+station+". The forecast is no longer kept"
		chart, measured = wake.Chart{Traces: measured.Traces}, wake.Measured{}
	default:
		return chartView{Absent: "The forecast that is kept for this site does not cover this wake's hours."}
	}

	// A little of what lies beyond the forecast is shown, but not weeks of it.
	points := chart.Traces[0].Points
	end := points[len(points)-1].Start.Add(time.Hour)
	x := axis{points[0].Start, timeutil.Later(end, until)}
	if x.until.Sub(end) > end.Sub(x.from)/4 {
		x.until = end
	}
	view.Marks, view.Says = marksOf(w, x, l.now), verdictsFor(w)
	ticks := x.ticks(l.zone)
	for i, trace := range chart.Traces {
		text, first := w.Condition.Rules[i], len(view.Plots)
		for j, side := range sidesOf(trace) {
			more := besides{measured: pointsOf(measured.Traces, i, j), uncorrected: pointsOf(chart.Uncorrected, i, j)}
			for _, model := range chart.Models {
				more.models = append(more.models, pointsOf(model, i, j))
			}
			p := plotOf(text, side, more, x, l, view.Says)
			p.Ticks, p.Marks = ticks, view.Marks
			view.Plots = append(view.Plots, p)
			view.Corrected, view.Blended = view.Corrected || p.Uncorrected != "", view.Blended || p.Models != ""
		}
		view.Plots[first].Tally = tally(trace, w.Condition.ExpiresAt.Add(h.readsAfter(text, w)), view.Says)
		view.Plots[len(view.Plots)-1].Note = noteOn(text)
	}
	if w.Status.Live() && w.Condition.ExpiresAt.After(x.until) && !w.Condition.Hazard {
		view.Notes = append(view.Notes, fmt.Sprintf("The forecast ends %s before the deadline.", length(w.Condition.ExpiresAt.Sub(end))))
	}
	if chart.FetchedAt.Sub(w.CheckedAt) > time.Second {
		view.Notes = append(view.Notes, "This forecast is newer than the wake's last check, and may differ from what that saw.")
	}
	for i, step := range chart.Later {
		view.Later = append(view.Later, h.drawStep(*w, i, step, until, l))
	}
	return view
}

// drawStep plots the later step i of a job as if it were a wake of its own.
func (h *Handler) drawStep(w wake.Wake, i int, chart wake.Chart, until time.Time, l local) chartView {
	step := w.Condition.Then[i]
	w.Condition.Rules, w.Condition.ForHours, w.Window, w.Closest, w.Likeliest = step.Rules, step.ForHours, nil, nil, nil
	if i+1 < len(w.Steps) {
		w.Window = &wake.Window{Start: w.Steps[i+1].Start, End: w.Steps[i+1].End}
	}
	view := h.draw(&w, chart, wake.Measured{}, until, l)
	view.Heading, view.Notes = strings.TrimSuffix(fmt.Sprintf("Step %d: %s", i+2, step.Label), ": "), nil
	return view
}

// pointsOf returns side j of rule i, or nothing if there are no traces.
func pointsOf(traces []rule.Trace, i, j int) []rule.Point {
	if len(traces) == 0 {
		return nil
	}
	return sidesOf(traces[i])[j].Points
}

func hasPoints(traces []rule.Trace) bool { return len(traces) > 0 && len(traces[0].Points) > 0 }

func sidesOf(trace rule.Trace) []rule.Trace { return append([]rule.Trace{trace}, trace.Or...) }

// readsAfter returns how far past a window's end one of a wake's rules reads.
func (h *Handler) readsAfter(text string, w *wake.Wake) time.Duration {
	one, err := rule.ParseSetWith([]string{text}, h.engine.CustomMetrics())
	if err != nil {
		return 0
	}
	return time.Duration(one.Needs(w.Condition.ForHours).After) * time.Hour
}

// hoursToShow returns the hours that matter: from now, or from when the wake was
// decided, to a little past the deadline, and those that the rules' spans add.
func hoursToShow(w *wake.Wake, needs rule.Needs, now time.Time) axis {
	from, deadline := now, w.Condition.ExpiresAt
	switch {
	case w.Status == wake.Expired || !now.Before(deadline) && w.Window == nil:
		from = timeutil.Later(w.CreatedAt, deadline.Add(-longestPast))
	case !w.Status.Live():
		from = w.SettledAt
	}
	if o := w.Outcome; o != nil && !w.Status.Live() {
		const margin = 6 * time.Hour // the window is what matters now
		from, deadline = timeutil.Earlier(from, o.Start.Add(-margin)), timeutil.Earlier(deadline, o.End.Add(2*margin))
	}
	first := from
	if w.Window != nil {
		first = w.Window.Start
	}
	from = timeutil.Earlier(from, first.Add(-time.Duration(needs.Before)*time.Hour)).Add(1 - time.Hour)
	past := max(time.Duration(needs.After)*time.Hour, deadline.Sub(from)/25, time.Hour)
	return axis{from, timeutil.Earlier(deadline.Add(past), from.Add(longestChart))}
}

func whyNoForecast(w *wake.Wake, sources []forecast.Info) string {
	if w.Source == "" {
		return "There is nothing to plot, because this wake has not had a forecast."
	}
	why := "The last forecast for this site is no longer kept."
	if i := slices.IndexFunc(sources, func(s forecast.Info) bool { return s.Name == w.Source }); i >= 0 && sources[i].Keep > 0 {
		why = fmt.Sprintf("The terms of %s let a forecast be kept for %s at most, so there is none to plot.",
			w.Source, length(sources[i].Keep))
	}
	why += " Viewing this page spends no upstream call"
	if w.Status.Live() {
		return why + "; the plots return with the next check."
	}
	return why + "."
}
