package statuspage

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

// limit is a rule as a sentence with fields for its figures, so that nobody needs
// the grammar to change one.
type limit struct {
	Name   string // of its checkbox, and the start of its fields' names
	Rule   string // in canonical form, with the figures that it first had
	Used   bool
	Pieces []piece
	Error  string

	typed string // the rule with the figures that were typed
}

// piece is words, or a field for one figure.
type piece struct {
	Words       string
	Name, Value string
	Type        string // of the input
}

// plainWords has the words of the grammar that need translating.
var plainWords = map[string]string{
	"sum": "total", "min": "lowest", "max": "highest", "change": "change in", "degree_days": "degree days of",
	"<": "below", "<=": "at most", ">": "above", ">=": "at least", "in": "is", "not_in": "is not",
	"at_least": "for at least", "at_most": "for at most", "during": "", "missing": "", "ok": "(if known)", "fail": "",
}

var (
	figures = regexp.MustCompile(`^(-?[\d.]+?|\d\d:\d\d)(?:\.\.(-?[\d.]+|\d\d:\d\d))?$`)
	offset  = regexp.MustCompile(`^(start|end)([+-])(\d+)([hd])$`)
)

// limitOf words a rule. A figure that form has takes the place of the rule's own.
func limitOf(name, text string, form url.Values) limit {
	l := limit{Name: name, Rule: text, Used: form.Has(name)}
	words := strings.Fields(text)
	var unit string
	for i, word := range slices.Clone(words) {
		plain, isGrammar := plainWords[word]
		metric, metricUnit := metricNamed(word)
		switch bounds := figures.FindStringSubmatch(word); {
		case isGrammar:
			l.say(plain)
		case metric != "":
			l.say(metric)
			unit = metricUnit
		case bounds != nil:
			words[i] = l.ask(bounds[1], form)
			if bounds[2] != "" {
				l.say("to")
				words[i] += ".." + l.ask(bounds[2], form)
			}
			l.say(unit)
		case i > 0 && words[i-1] == "during":
			from, until, _ := strings.Cut(word, "..")
			l.say("from " + pointInWords(from) + " to " + pointInWords(until))
		default:
			l.say(strings.NewReplacer("_", " ", ",", ", ", "..", " to ").Replace(strings.ToLower(word)))
		}
	}
	l.typed = strings.Join(words, " ")
	return l
}

func (l *limit) say(words string) {
	if last := len(l.Pieces) - 1; last >= 0 && l.Pieces[last].Name == "" {
		l.Pieces[last].Words += " " + words
		return
	}
	l.Pieces = append(l.Pieces, piece{Words: words})
}

// ask adds a field for a figure, and returns the figure as a rule would have it.
func (l *limit) ask(first string, form url.Values) string {
	p := piece{Name: fmt.Sprintf("%s.%d", l.Name, len(l.Pieces)), Value: first, Type: "text"}
	if form.Has(p.Name) {
		p.Value = strings.TrimSpace(form.Get(p.Name))
	}
	if strings.Contains(first, ":") {
		if first != "24:00" { // which a browser's own field for a time cannot hold
			p.Type = "time"
		}
		l.Pieces = append(l.Pieces, p)
		return p.Value
	}
	l.Pieces = append(l.Pieces, p)
	number, err := textutil.ParseNumber[float64](withPoint(p.Value))
	if err != nil {
		l.Error = "type a number, such as 12 or 2.5"
		return first
	}
	return strconv.FormatFloat(*number, 'f', -1, 64)
}

var decimalComma = regexp.MustCompile(`,(\d\d?\s*%?\s*)$`)

// withPoint reads 2,5 as 2.5, and leaves 2,500, which has two readings.
func withPoint(typed string) string { return decimalComma.ReplaceAllString(typed, ".$1") }

// metricNamed returns the word for a metric and its unit, or nothing.
func metricNamed(name string) (word, unit string) {
	for m := range rule.AllMetrics.All() {
		info := m.Info()
		if info.Name == name {
			return info.Word, info.Unit
		}
		if slices.Contains(info.Spellings, name) {
			return info.Word, units.WithSuffix(name[strings.LastIndex(name, "_"):]).String()
		}
	}
	return "", ""
}

// pointInWords turns "end+12h" into "12 h after the end".
func pointInWords(point string) string {
	if point == "start" || point == "end" {
		return "the " + point
	}
	m := offset.FindStringSubmatch(point)
	if m == nil {
		return point // a date
	}
	side := map[string]string{"+": "after", "-": "before"}[m[2]]
	return fmt.Sprintf("%s %s %s the %s", m[3], m[4], side, m[1])
}

// sentence words a rule with no fields.
func sentence(text string) string {
	var words []string
	for _, p := range limitOf("", text, nil).Pieces {
		words = append(words, p.Words+p.Value)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
