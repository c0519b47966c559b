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
// close. A name that contains the word, as wind_gust_kmh does gust, is as
// close as one that is a slip of two letters away.
func nearest(word string, names []string) string {
	const shortestPart, partDistance = 3, 2
	best, least := "", max(len(word)/2, partDistance)+1
	for _, name := range names {
		d := editDistance(word, name)
		if len(word) >= shortestPart && strings.Contains(name, strings.TrimSuffix(word, "s")) {
			d = min(d, partDistance)
		}
		if d < least && d < len(word) {
			best, least = name, d
		}
	}
	return best
}

// editDistance is the Levenshtein distance, in bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			diagonal, row[j+1] = row[j+1], min(row[j]+1, row[j+1]+1, diagonal+int(bit(a[i] != b[j])))
		}
	}
	return row[len(b)]
}
