package rule

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/internal/spelling"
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

// unknown refuses a name, offering the nearest of names or else all.
func (p *parser) unknown(name, expected string, names []string, all string) {
	if p.err != nil {
		return
	}
	p.fail(p.token, expected, "")
	if p.err.Nearest = spelling.Nearest(name, names); p.err.Nearest == "" {
		p.err.Hint = "the choices are " + all
	}
}

// trailingHint guesses what was meant by a token after a complete rule.
func trailingHint(t token) string {
	switch t.text {
	case "and", "&", ",", ";":
		return "every rule must hold, so give each condition as a rule of its own"
	case "or", "during":
		return `the order is tests, then "during", then "missing"`
	case "..":
		return `only numbers and times have ranges, after "in" or "not_in"; list names with commas`
	case "kmh", "km", "kph", "mph", "kt", "knots", "m", "ms", "mm", "cm", "in", "ft", "mi", "c", "f", "°", "%":
		return "the unit is the end of the metric's name, as in wind_gust_mph <= 20"
	default:
		return ""
	}
}
