package statuspage

import (
	"fmt"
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
	Measured           string // an SVG path of what a station measured
	Hours              []hourTip
	Days               []dayValues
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

// plotOf draws one side of a rule. measured is what a station gave for the same
// side, and may be empty.
func plotOf(text string, trace rule.Trace, measured []rule.Point, x axis, l local) plot {
	p := plot{Rule: text, Name: trace.Name, Unit: trace.Unit, Height: stripHeight, Days: valuesByDay(trace, measured, l)}
	p.shade(trace, x, l)
	if hasLine(trace) {
		p.Height = plotHeight
		y := scaleOf(trace, measured)
		p.Levels = y.levels(trace.Limits)
		p.draw(trace, x, y)
		p.Measured = dotsOf(measured, x, y)
	}
	p.FullHeight = p.Height + labelHeight + headroom
	return p
}

// noteOn tells where a plot shows less than its rule, which is in canonical form.
func noteOn(text string) string {
	var notes []string
	words := strings.Fields(text)
	if slices.Contains(words, "or") {
		notes = append(notes, "Each side of the rule has a plot. An hour is hatched where every side fails.")
	}
	if slices.Contains(words, "sum") {
		notes = append(notes, "Each hour shows the total for a window that starts then.")
	} else if slices.Contains(words, "during") {
		notes = append(notes, "Each hour is judged alone; a window needs all those in its span.")
	}
	return strings.Join(notes, " ")
}

func hasLine(trace rule.Trace) bool {
	return trace.Kind != rule.Category && trace.Kind != rule.TimeOfDay
}

// tally counts the hours that fail or have no data, among those that end by until.
func tally(trace rule.Trace, until time.Time) string {
	var hours, fails, missing int
	for _, point := range trace.Points {
		if point.Start.Add(time.Hour).After(until) {
			break
		}
		if hours++; point.Verdict == rule.Fails {
			fails++
		} else if point.Verdict != rule.Holds || !point.Known {
			missing++
		}
	}
	switch text := fmt.Sprintf("fails in %d of %s", fails, count(hours, "hour")); {
	case hours == 0:
		return ""
	case missing > 0:
		return fmt.Sprintf("%s; no data in %d", text, missing)
	default:
		return text
	}
}

// shade marks the hours that fail or have no data, and describes every hour.
func (p *plot) shade(trace rule.Trace, x axis, l local) {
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
			p.Fails, verdict = joined(p.Fails, *b), "fails"
		case point.Verdict != rule.Holds:
			p.Missing, verdict = joined(p.Missing, *b), "no data"
		case !point.Known:
			p.Missing, verdict = joined(p.Missing, *b), "no data, but holds"
		}
		if point.Known && hasLine(trace) {
			verdict = strings.TrimSpace(figure(point.Value)+" "+trace.Unit) + ", " + verdict
		}
		p.Hours = append(p.Hours, hourTip{*b, l.moment(point.Start) + ": " + verdict})
	}
	if beyond := x.band(end, x.until); beyond != nil {
		p.Missing = joined(p.Missing, *beyond)
	}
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

// dotsOf returns a path with a dot for each known value.
func dotsOf(points []rule.Point, x axis, y scale) string {
	var path strings.Builder
	for _, point := range points {
		if middle := x.point(point.Start.Add(time.Hour / 2)); point.Known && middle != nil {
			fmt.Fprintf(&path, "M%.2f %.1fh0", float64(*middle), y.at(point.Value))
		}
	}
	return path.String()
}
