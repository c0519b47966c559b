package rule

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

// SyntaxError tells why a text is not a rule.
type SyntaxError struct {
	Position int    // of the fault, in characters from 1; 0 if the text is too long
	Expected string // what would be accepted there
	Found    string // what stands there
	Nearest  string // the metric or category most like it, if one is close
	Hint     string // further advice, if there is any
}

// Error tells where the fault is, and what would be accepted there.
func (e *SyntaxError) Error() string {
	text := fmt.Sprintf("expected %s, found %s", e.Expected, e.Found)
	if e.Position > 0 {
		text = fmt.Sprintf("position %d: %s", e.Position, text)
	}
	if e.Nearest != "" {
		text += "; did you mean " + e.Nearest + "?"
	}
	if e.Hint != "" {
		text += "; " + e.Hint
	}
	return text
}

func tooLong(found string) *SyntaxError {
	return &SyntaxError{Expected: fmt.Sprintf("at most %d bytes", MaxRuleBytes), Found: found}
}

// decimalComma matches a text that ends in digits with a comma between them.
var decimalComma = regexp.MustCompile(`\d,\d+\s*$`)

func (p *parser) fail(at token, expected, hint string) {
	if p.err != nil {
		return
	}
	found := "the end of the rule"
	if at.kind != endToken {
		found = strconv.Quote(p.text[at.from:at.to])
	}
	onComma := at.text == "," && decimalComma.MatchString(p.text[:min(at.to+1, len(p.text))])
	if onComma || (at.text != ".." && strings.HasPrefix(expected, `".."`) && decimalComma.MatchString(p.text[:at.from])) {
		hint = "write decimals with a point and thousands with no comma, as in 0.5 and 1500"
	}
	p.err = &SyntaxError{Position: p.position(at), Expected: expected, Found: found, Hint: hint}
	p.token = token{kind: endToken, from: len(p.text), to: len(p.text)}
}

func (p *parser) expect(text, expected string) {
	if !p.take(text) {
		p.fail(p.token, expected, "")
	}
}

// unknownCategory refuses the next token, offering the nearest name or else all.
func (p *parser) unknownCategory(d *definition) {
	if p.err != nil {
		return
	}
	name := strings.ToUpper(p.token.text)
	p.fail(p.token, "a name for "+d.name, "")
	choices := slices.Concat(d.categories, slices.Sorted(maps.Keys(families)))
	choices = slices.DeleteFunc(choices, func(c string) bool { return len(d.members(c)) == 0 })
	if p.err.Nearest = textutil.Nearest(name, choices); p.err.Nearest == "" {
		p.err.Hint = "the choices are " + strings.Join(choices, ", ")
	}
}

// trailing refuses what follows a complete rule, whose last test is given.
func (p *parser) trailing(expected string, last *test) {
	unit := p.writtenUnit()
	if unit == "" || !last.numeric() {
		p.fail(p.token, expected, trailingHint(p.token))
		return
	}
	p.fail(p.token, expected, "the unit is the end of the metric's name: "+last.metric.spelt())
	if name := last.metric.stem + "_" + unit; name != last.metricUnit.String() && slices.Contains(last.metric.spellings(), name) {
		p.err.Nearest = name
	}
}

// trailingHint guesses what was meant by a token after a complete rule.
func trailingHint(t token) string {
	switch t.text {
	case "and", "&", ",", ";":
		return "every rule must hold, so give each condition as a rule of its own"
	case "or", "during", "at_least", "at_most":
		return `the order is tests, then "at_least" or "at_most", then "during", then "missing"`
	case "..":
		return `ranges are for numbers, times, dates, weekdays and points of the compass, after "in" or "not_in"; list names with commas`
	default:
		return ""
	}
}
