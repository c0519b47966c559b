// Package render prints wakes and previews for a terminal 80 columns wide. All
// text passes through [Field] or plain.Line, so none can act on the terminal.
package render

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	width        = 80
	longestField = 20_000 // above any value that is worth printing whole
)

// Field prints text after a heading, wrapped and indented to the heading's
// width. It prints nothing for empty text.
func Field(w io.Writer, heading, text string) {
	indent := strings.Repeat(" ", utf8.RuneCountInString(heading))
	line, empty := heading, true
	for word := range strings.FieldsSeq(textutil.Line(text, longestField)) {
		parts, space := []string{word}, " "
		if len(indent)+utf8.RuneCountInString(word) > width {
			parts = strings.SplitAfter(word, ",") // a rule's list has no spaces
		}
		for _, part := range parts {
			switch {
			case empty:
				line, empty = line+part, false
			case utf8.RuneCountInString(line+space+part) > width:
				fmt.Fprintln(w, line)
				line = indent + part
			default:
				line += space + part
			}
			space = ""
		}
	}
	if !empty {
		fmt.Fprintln(w, line)
	}
}

// row prints a field of a wake or a preview.
func row(w io.Writer, name, text string) { Field(w, fmt.Sprintf("%-12s", name), text) }

// Time returns t in the named zone, or "" for the zero time.
func Time(t time.Time, zone string) string {
	if t.IsZero() {
		return ""
	}
	return in(t, zone).Format("Mon 2 Jan 15:04 MST")
}

func in(t time.Time, zone string) time.Time {
	if loc, err := forecast.LoadZone(zone); err == nil {
		return t.In(loc)
	}
	return t.UTC()
}

func window(start, end, clearUntil time.Time, zone string) string {
	// A later time leaves out its date and zone only where they are the start's.
	later := func(t time.Time) string {
		const dayAndZone = "2006-01-02 MST"
		if in(t, zone).Format(dayAndZone) == in(start, zone).Format(dayAndZone) {
			return in(t, zone).Format("Mon 15:04")
		}
		return Time(t, zone)
	}
	return fmt.Sprintf("%s to %s, clear until %s", Time(start, zone), later(end), later(clearUntil))
}

func chance(c webhook.Condition, p *float64, basis string) string {
	switch {
	case p == nil:
		return ""
	case c.Hazard:
		return summary.Percent(*p) + " that it comes. " + basis
	}
	return summary.Percent(*p) + " that it holds. " + basis
}

// windowRow prints a wake's window, or a hazard's spell.
func windowRow(w io.Writer, c webhook.Condition, start, end, clearUntil time.Time, zone string) {
	if c.Hazard {
		row(w, "Spell", Time(start, zone)+" to "+Time(end, zone))
		return
	}
	row(w, "Window", window(start, end, clearUntil, zone))
}

func chanceOfAny(p *float64) string {
	if p == nil {
		return ""
	}
	return summary.Percent(*p) + " that some window comes."
}

func unmodelled(w io.Writer, rules []string) {
	if len(rules) > 0 {
		row(w, "Unmodelled", "No chance is stated, as there is no error model for: "+strings.Join(rules, "; "))
	}
}

func credit(source, attribution string) string {
	if attribution == "" {
		return source
	}
	return source + ". " + attribution
}

// likeliest tells of the best window, unless that is little better than the one shown.
func likeliest(best *webhook.Likeliest, chance *float64, zone string) string {
	if best == nil || chance != nil && !summary.ClearlyLikelier(best, chance) {
		return ""
	}
	return fmt.Sprintf("%s to %s, at %s", Time(best.Start, zone), Time(best.End, zone), summary.Percent(best.Confidence))
}
