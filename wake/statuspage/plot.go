package statuspage

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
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

	Height, FullHeight            int
	Ticks                         []tick
	Marks                         marks
	Levels                        []level
	Line, Bars, Dots              string // SVG paths, 100 wide and Height high
	Fails, Missing                []band
	Measured, Uncorrected, Models string // paths too
	Hours                         []hourTip
	Days                          []dayValues
}

// verdicts tells which hours are the bad ones, and words both kinds. For work they
// are those in which a rule fails, and for a warning those in which it holds.
type verdicts struct {
	bad               rule.Verdict
	BadWord, goodWord string
}

func verdictsFor(w *wake.Wake) verdicts {
	if w.Condition.Hazard {
		return verdicts{rule.Holds, "met", "not met"}
	}
	return verdicts{rule.Fails, "fails", "holds"}
}

func undecided(point rule.Point) bool {
	return point.Verdict != rule.Holds && point.Verdict != rule.Fails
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

// besides is what else is known of one side of a rule. Any may be empty.
type besides struct {
	measured, uncorrected []rule.Point
	models                [][]rule.Point
}

// plotOf draws one side of a rule.
func plotOf(text string, trace rule.Trace, more besides, x axis, l local, says verdicts) plot {
	p := plot{Rule: text, Name: trace.Name, Unit: trace.Unit, Height: stripHeight, Days: valuesByDay(trace, more.measured, l, says)}
	p.shade(trace, x, l, says)
	isKnown := func(point rule.Point) bool { return point.Known }
	if hasLine(trace) && slices.ContainsFunc(slices.Concat(trace.Points, more.measured), isKnown) {
		p.Height = plotHeight
		if trace.Kind == rule.Direction {
			more.uncorrected, more.models = nil, nil // their lines would wrap
		}
		y := scaleOf(trace, slices.Concat(more.measured, more.uncorrected, slices.Concat(more.models...)))
		p.Levels = y.levels(trace.Limits)
		p.draw(trace, x, y)
		p.Measured, p.Uncorrected = dotsOf(more.measured, x, y), lineOf(more.uncorrected, x, y)
		for _, points := range more.models {
			p.Models += lineOf(points, x, y)
		}
	}
	p.FullHeight = p.Height + labelHeight + headroom
	return p
}

// noteOn tells where a plot shows less than its rule, which is in canonical form.
func noteOn(text string) string {
	var notes []string
	words := strings.Fields(text)
	if slices.Contains(words, "or") {
		notes = append(notes, "Each side of the rule has a plot. The hatching is for the whole rule.")
	}
	switch {
	case slices.Contains(words, "sum"):
		notes = append(notes, "Each hour shows the total for a window that starts then.")
	case slices.ContainsFunc(words, isOverSpan):
		notes = append(notes, "Each hour is judged for a window that starts then.")
	case slices.Contains(words, "during"):
		notes = append(notes, "Each hour is judged alone; a window needs all those in its span.")
	}
	return strings.Join(notes, " ")
}

func isOverSpan(word string) bool {
	return slices.Contains([]string{"mean", "min", "max", "change", "degree_days", "at_least", "at_most"}, word)
}

func hasLine(trace rule.Trace) bool {
	return trace.Kind != rule.Category && trace.Kind != rule.TimeOfDay
}

// tally counts the hours that fail or have no data, among those that end by until.
func tally(trace rule.Trace, until time.Time, says verdicts) string {
	var hours, fails, missing int
	for _, point := range trace.Points {
		if point.Start.Add(time.Hour).After(until) {
			break
		}
		hours++
		if point.Verdict == says.bad {
			fails++
		} else if undecided(point) || !point.Known {
			missing++
		}
	}
	switch text := fmt.Sprintf("%s in %d of %s", says.BadWord, fails, textutil.Count(hours, "hour")); {
	case hours == 0:
		return ""
	case missing > 0:
		return fmt.Sprintf("%s; no data in %d", text, missing)
	default:
		return text
	}
}

// shade marks the hours that fail or have no data, and describes every hour.
func (p *plot) shade(trace rule.Trace, x axis, l local, says verdicts) {
	end := x.from
	for _, point := range trace.Points {
		end = point.Start.Add(time.Hour)
		b := x.band(point.Start, end)
		if b == nil {
			continue
		}
		verdict := says.goodWord
		switch {
		case point.Verdict == says.bad:
			p.Fails, verdict = joined(p.Fails, *b), says.BadWord
		case undecided(point):
			p.Missing, verdict = joined(p.Missing, *b), "no data"
		case !point.Known:
			p.Missing, verdict = joined(p.Missing, *b), "no data, but "+says.goodWord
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

// draw makes bars of amounts, dots of directions, which wrap, and a line of the rest.
func (p *plot) draw(trace rule.Trace, x axis, y scale) {
	switch trace.Kind {
	case rule.Amount:
		p.Bars = barsOf(trace.Points, x, y)
	case rule.Direction:
		p.Dots = dotsOf(trace.Points, x, y)
	default:
		p.Line = lineOf(trace.Points, x, y)
	}
}

func barsOf(points []rule.Point, x axis, y scale) string {
	var path strings.Builder
	for _, point := range points {
		if b := x.band(point.Start, point.Start.Add(time.Hour)); point.Known && point.Value > 0 && b != nil {
			left, width, top := float64(b.X+0.15*b.Width), float64(0.7*b.Width), min(y.at(point.Value), plotHeight-1.5)
			fmt.Fprintf(&path, "M%.2f %dV%.1fh%.2fV%dz", left, plotHeight, top, width, plotHeight)
		}
	}
	return path.String()
}

// lineOf draws nothing across an hour that has no value.
func lineOf(points []rule.Point, x axis, y scale) string {
	var path strings.Builder
	connected := false
	for _, point := range points {
		middle := x.point(point.Start.Add(time.Hour / 2))
		known := point.Known && middle != nil
		if known && connected {
			fmt.Fprintf(&path, "L%.2f %.1f", float64(*middle), y.at(point.Value))
		} else if known {
			fmt.Fprintf(&path, "M%.2f %.1fh0", float64(*middle), y.at(point.Value)) // shows even if no line follows
		}
		connected = known
	}
	return path.String()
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
