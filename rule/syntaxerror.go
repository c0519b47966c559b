package rule

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// SyntaxError tells why a text is not a rule.
type SyntaxError struct {
	Position int    // of the fault, in characters from 1; 0 if the text is too long
	Expected string // what would be accepted there
	Found    string // what stands there
	Nearest  string // the metric or category most like it, if one is close
	Hint     string // further advice, if there is any
}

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
	if p.err.Nearest = nearest(name, names); p.err.Nearest == "" {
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

// nearest returns the first of the names most like word, or "" if none is
// close. An abbreviation is as close as a slip of two letters.
func nearest(word string, names []string) string {
	const abbreviation = 2
	best, least := "", min(len(word), max(len(word)/2, abbreviation)+1)
	for _, name := range names {
		d := editDistance(word, name)
		if abbreviates(word, name) {
			d = min(d, abbreviation)
		}
		if d < least {
			best, least = name, d
		}
	}
	return best
}

// abbreviates reports whether each part of word begins a part of name, as with
// "gusts" for wind_gust_kmh and "temp_f" for temperature_f.
func abbreviates(word, name string) bool {
	for part := range strings.SplitSeq(strings.TrimSuffix(word, "s"), "_") {
		if !strings.Contains("_"+name, "_"+part) {
			return false
		}
	}
	return true
}

// editDistance counts the bytes to add, drop, change or swap with a neighbour.
func editDistance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(row[j]+1, old[j+1]+1, old[j]+int(bit(a[i] != b[j])))
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
