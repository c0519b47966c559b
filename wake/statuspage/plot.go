package statuspage

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// Heights, in pixels.
const (
	plotHeight  = 104
	stripHeight = 26 // for a rule that has no line
	labelHeight = 13
	headroom    = 8
)

// plot is one rule by the hour.
type plot struct {
	Rule, Name, Unit string
	Tally, Note      string

	Height, FullHeight int
	Ticks              []tick
	Marks              marks
	Levels             []level
	Line, Bars, Dots   string // SVG paths, 100 wide and Height high
	Fails, Missing     []band
	Hours              []hourTip
}

// level is a labelled height.
type level struct {
	Y     float64
	Label string // empty where there is no room for one
	Limit bool
}

type hourTip struct {
	band
	Text string
}

func plotOf(text string, trace rule.Trace, x axis, l local) plot {
	p := plot{Rule: text, Name: trace.Name, Unit: trace.Unit, Height: stripHeight, Note: noteOn(text, trace)}
	fails, missing := p.judge(trace, x, l)
	p.Tally = fmt.Sprintf("fails in %d of %s", fails, count(len(trace.Points), "hour"))
	if missing > 0 {
		p.Tally += fmt.Sprintf("; no data in %d", missing)
	}
	if trace.Kind != rule.Category && trace.Kind != rule.TimeOfDay {
		p.Height = plotHeight
		y := scaleOf(trace)
		p.Levels = y.levels(trace.Limits)
		p.draw(trace, x, y)
	}
	p.FullHeight = p.Height + labelHeight + headroom
	return p
}

// noteOn tells where a plot shows less than its rule, which is in canonical form.
func noteOn(text string, trace rule.Trace) string {
	var notes []string
	words := strings.Fields(text)
	if slices.Contains(words, "or") {
		notes = append(notes, "Only "+trace.Name+" is drawn; the hatching is for the whole rule.")
	}
	if slices.Contains(words, "sum") {
		notes = append(notes, "Each hour shows the total for a window that starts then.")
	} else if slices.Contains(words, "during") {
		notes = append(notes, "Each hour is judged alone; a window needs all those in its span.")
	}
	return strings.Join(notes, " ")
}

// judge shades the hours that do not hold, and counts them.
func (p *plot) judge(trace rule.Trace, x axis, l local) (fails, missing int) {
	end := x.from
	for _, point := range trace.Points {
		end = point.Start.Add(time.Hour)
		b := x.band(point.Start, end)
		if b == nil {
			continue
		}
		verdict := "holds"
		switch {
		case point.Verdict == rule.Fails:
			p.Fails, verdict, fails = joined(p.Fails, *b), "fails", fails+1
		case point.Verdict != rule.Holds:
			p.Missing, verdict, missing = joined(p.Missing, *b), "no data", missing+1
		case !point.Known:
			p.Missing, verdict, missing = joined(p.Missing, *b), "no data, but holds", missing+1
		}
		if point.Known && trace.Kind != rule.Category && trace.Kind != rule.TimeOfDay {
			verdict = strings.TrimSpace(figure(point.Value)+" "+trace.Unit) + ", " + verdict
		}
		p.Hours = append(p.Hours, hourTip{*b, l.moment(point.Start) + ": " + verdict})
	}
	if beyond := x.band(end, x.until); beyond != nil {
		p.Missing = joined(p.Missing, *beyond)
	}
	return fails, missing
}

// joined adds b to the last band if they touch, and otherwise after it.
func joined(bands []band, b band) []band {
	const touching = 1e-6
	if n := len(bands); n > 0 && b.X-bands[n-1].X-bands[n-1].Width < touching {
		bands[n-1].Width += b.Width
		return bands
	}
	return append(bands, b)
}

// draw makes bars of amounts, dots of directions, which wrap, and a line of the
// rest. Nothing is drawn across an hour that has no value.
func (p *plot) draw(trace rule.Trace, x axis, y scale) {
	var path strings.Builder
	connected := false
	for _, point := range trace.Points {
		left, right := float64(x.at(point.Start)), float64(x.at(point.Start.Add(time.Hour)))
		middle, width, top := (left+right)/2, 0.7*(right-left), y.at(point.Value)
		switch {
		case !point.Known:
		case trace.Kind == rule.Amount && point.Value > 0:
			fmt.Fprintf(&path, "M%.2f %dV%.1fh%.2fV%dz", middle-width/2, plotHeight, min(top, plotHeight-1.5), width, plotHeight)
		case trace.Kind == rule.Amount:
		case connected && trace.Kind != rule.Direction:
			fmt.Fprintf(&path, "L%.2f %.1f", middle, top)
		default:
			fmt.Fprintf(&path, "M%.2f %.1fh0", middle, top) // shows even if no line follows
		}
		connected = point.Known
	}
	switch trace.Kind {
	case rule.Amount:
		p.Bars = path.String()
	case rule.Direction:
		p.Dots = path.String()
	default:
		p.Line = path.String()
	}
}

// scale lays values out from the bottom up, between multiples of step.
type scale struct{ low, high, step float64 }

func scaleOf(trace rule.Trace) scale {
	if trace.Kind == rule.Direction {
		return scale{0, 360, 180}
	}
	values := slices.Clone(trace.Limits)
	for _, point := range trace.Points {
		if point.Known {
			values = append(values, point.Value)
		}
	}
	if trace.Kind == rule.Amount || len(values) == 0 {
		values = append(values, 0)
	}
	low, high := slices.Min(values), slices.Max(values)
	if high == low {
		high++
	}
	step := roundStep((high - low) / 4)
	return scale{math.Floor(low/step) * step, math.Ceil(high/step) * step, step}
}

// roundStep returns the first of 1, 2, 5, 10 and so on that is at least v, from
// a thousandth up.
func roundStep(v float64) float64 {
	for power := 0.001; ; power *= 10 {
		for _, n := range []float64{1, 2, 5} {
			if n*power >= v {
				return n * power
			}
		}
	}
}

func (y scale) at(v float64) float64 {
	return math.Round(10*(plotHeight-(plotHeight-headroom)*(v-y.low)/(y.high-y.low))) / 10
}

// levels returns the limits, and then the round values that do not crowd them.
func (y scale) levels(limits []float64) []level {
	var levels []level
	crowded := func(v float64) bool {
		return slices.ContainsFunc(levels, func(l level) bool { return l.Label != "" && math.Abs(l.Y-y.at(v)) < labelHeight })
	}
	for _, limit := range limits {
		l := level{Y: y.at(limit), Limit: true}
		if !crowded(limit) {
			l.Label = axisLabel(limit)
		}
		levels = append(levels, l)
	}
	for i := range int(math.Round((y.high-y.low)/y.step)) + 1 {
		if v := y.low + float64(i)*y.step; !crowded(v) {
			levels = append(levels, level{Y: y.at(v), Label: axisLabel(v)})
		}
	}
	return levels
}

// axisLabel returns "" for a value that does not fit beside a plot, rather than
// round it: a limit stands in full in its rule.
func axisLabel(v float64) string {
	const room = 4 // digits
	label := figure(v)
	if math.Abs(v) >= 10_000 {
		label = figure(v/1000) + "k"
	}
	if len(strings.Replace(label, ".", "", 1)) > room {
		return ""
	}
	return label
}
