package rule

import (
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

// unitWords gives the ending of a metric's name for each way to write a unit,
// units that no metric has among them.
var unitWords = func() map[string]string {
	words := map[string]string{}
	for _, group := range []string{
		"kmh km/h kph kmph khm", "mph mhp", "kt kts kn knot knots", "ms m/s mps", "bft beaufort",
		"c °c degc celsius", "f °f degf fahrenheit", "k kelvin",
		"mm", "cm", "in inch inches", "m metres meters", "km", "mi miles", "ft feet",
		"pct % percent", "deg ° degrees", "s sec seconds", "hpa mb mbar", "inhg", "wm2", "ugm3",
	} {
		ending, _, _ := strings.Cut(group, " ")
		for word := range strings.FieldsSeq(group) {
			words[word] = ending
		}
	}
	return words
}()

// synonyms gives our word for a part of a name. An empty one adds nothing.
var synonyms = map[string]string{
	"precipitation": "precip", "rain": "precip", "rainfall": "precip", "snowfall": "snow",
	"chance": "probability", "apparent": "feels_like", "windspeed": "wind_speed", "rh": "humidity",
	"air": "", "2m": "", "10m": "",
}

// writtenUnit returns the ending for the unit that the next tokens spell, if any.
func (l lexer) writtenUnit() (ending string) {
	const longest = 3 // tokens, as in km/h
	var text strings.Builder
	for range longest {
		text.WriteString(l.token.text)
		if found, ok := unitWords[text.String()]; ok {
			ending = found
		}
		l.advance()
	}
	return ending
}

// unitAfterNumber returns the ending for a unit that follows the figures of the
// test that begins at the next token, as in "wind_gust < 20 mph".
func (l lexer) unitAfterNumber() string {
	for l.token.kind != endToken && l.token.text != "or" && l.token.text != "during" {
		number := l.token.kind == numberToken
		l.advance()
		if number && l.writtenUnit() != "" {
			return l.writtenUnit()
		}
	}
	return ""
}

// unknownMetric refuses the next token. It offers a metric only if that is the
// same quantity, and then in the unit that was written.
func (p *parser) unknownMetric() {
	parts, unit := strings.Split(p.token.text, "_"), p.unitAfterNumber()
	if ending, ok := unitWords[parts[len(parts)-1]]; ok && len(parts) > 1 {
		parts, unit = parts[:len(parts)-1], ending
	}
	p.fail(p.token, "a metric", "")

	matches := closestMetrics(parts, p.known())
	inUnit := func(d *definition) string {
		for _, name := range d.spellings() {
			if unit == "" || strings.HasSuffix(name, "_"+unit) {
				return name
			}
		}
		return ""
	}
	fitting := slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return inUnit(m.metric) == "" })
	switch {
	case len(fitting) == 1 || (len(fitting) > 1 && fitting[0].unnamed < fitting[1].unnamed):
		d := fitting[0].metric
		p.err.Nearest = inUnit(d)
		if unit == "" && len(d.spellings()) > 1 {
			p.err.Hint = "the name states the unit: " + d.spelt()
		}
	case len(fitting) == 0 && len(matches) > 0 && matches[0].unnamed == 0:
		p.err.Hint = "that unit is not offered; convert the figure for one of " + matches[0].metric.spelt()
	default:
		p.err.Hint = "the choices are " + p.names(func(*definition) bool { return true })
	}
}

// match is a metric whose name accounts for every part of an unknown name.
type match struct {
	metric  *definition
	unnamed int // parts of the metric's name that the unknown name leaves out
}

// closestMetrics returns the matches for the parts of a name, the fullest first.
func closestMetrics(parts []string, known []*definition) (matches []match) {
	var words []string
	for _, part := range parts {
		if ours, ok := synonyms[part]; ok {
			part = ours
		}
		words = append(words, strings.FieldsFunc(part, func(r rune) bool { return r == '_' })...)
	}
	for _, d := range known {
		own := strings.Split(d.stem, "_")
		if d.id == customID && len(own) > 1 && unitWords[own[len(own)-1]] != "" {
			own = own[:len(own)-1]
		}
		foreign := func(word string) bool {
			return !slices.ContainsFunc(own, func(part string) bool { return textutil.Resembles(word, part) })
		}
		switch {
		case strings.Join(words, "") == strings.Join(own, ""):
			matches = append(matches, match{d, 0})
		case len(words) > 0 && !slices.ContainsFunc(words, foreign):
			matches = append(matches, match{d, max(0, len(own)-len(words))})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return a.unnamed - b.unnamed })
	return matches
}
