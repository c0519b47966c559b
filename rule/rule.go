package rule

import (
	"fmt"
	"slices"
	"strings"
)

// The limits on rules.
const (
	MaxRules     = 32  // in a Set
	MaxRuleBytes = 512 // both as typed and in canonical form
	MaxForHours  = 168 // the longest window
	MaxSpanHours = 384 // how far a point of a span may lie from start or end

	// MaxDatedSpanHours is how far before a window a span from a date may begin.
	// It is 92 days.
	MaxDatedSpanHours = 92 * 24
)

// Rule is one parsed condition. The zero Rule stands for none, and prints as
// the empty string.
type Rule struct {
	tests     []test // joined by "or"
	count     count
	span      span
	missingOK bool
	hazard    bool

	// The rest follows from those.
	text               string
	sides              []test // what is judged: the tests or, in their place, their count
	hourly, aggregates bool   // whether it has sides of each sort
}

// count is "at_least" or "at_most". It is zero in a rule for every hour of its span.
type count struct {
	op    operator
	limit int
	unit  aggregate
}

func (r *Rule) counts() bool { return r.count.unit != "" }

// with returns the rule with other tests, ready for use.
func (r Rule) with(tests []test) Rule {
	r.tests = slices.Clone(tests)
	texts := make([]string, len(tests))
	for i := range r.tests {
		t := &r.tests[i]
		t.adverse = r.hazard != (r.count.op == atMost)
		t.accepts, texts[i] = t.compile(), t.String()
	}
	r.setSides()
	r.text = strings.Join(texts, " or ")
	if r.counts() {
		r.text += fmt.Sprintf(" %s %d%s", countWords[r.count.op], r.count.limit, r.count.unit)
	}
	if r.span != wholeWindow {
		r.text += " during " + r.span.String()
	}
	if r.missingOK {
		r.text += " missing ok"
	}
	return r
}

var countWords = map[operator]string{atLeast: "at_least", atMost: "at_most"}

func (r *Rule) setSides() {
	r.sides = r.tests
	if r.counts() {
		r.sides = []test{r.counter()}
	}
	r.hourly = slices.ContainsFunc(r.sides, func(t test) bool { return t.aggregate == "" })
	r.aggregates = slices.ContainsFunc(r.sides, func(t test) bool { return t.aggregate != "" })
}

// counter returns the rule's count as a test of a metric of its own, so that it
// is ranked, loosened and drawn as any other.
func (r *Rule) counter() test {
	d := &definition{row: row{kind: Number, notable: 2, word: "hours with "}, id: customID, scale: 1}
	if r.count.unit == dayCount {
		d.notable, d.word = 1, "days with "
	}
	var counted []string
	for i := range r.tests {
		t := &r.tests[i]
		counted = append(counted, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", t.word(), t.op, t.operand(), t.symbol())))
		d.inputs |= t.metric.inputs
	}
	d.word += strings.Join(counted, " or ")
	t := test{metricUnit: metricUnit{metric: d}, aggregate: r.count.unit, op: r.count.op, limit: float64(r.count.limit)}
	t.accepts = t.compile()
	return t
}

// String returns the canonical form, which parses to the same rule.
func (r Rule) String() string { return r.text }

// Equal reports whether both have the same canonical form.
func (r Rule) Equal(other Rule) bool { return r.text == other.text }

// Subject names what the rule is about in a few words, such as "gusts" or
// "wet bulb or temperature".
func (r Rule) Subject() string {
	var words []string
	for i := range r.tests {
		words = append(words, r.tests[i].metric.word)
	}
	return strings.Join(slices.Compact(words), " or ")
}

// IsVeto reports whether the rule only rules out thunder, and perhaps other rare
// and dangerous conditions, by name. It stands in for a limit on the chance of
// thunder, which some sources lack.
func (r Rule) IsVeto() bool {
	if len(r.tests) != 1 || r.counts() || r.tests[0].metric.id != Condition || r.tests[0].op != notIn {
		return false
	}
	t := &r.tests[0]
	allows := func(name string) bool { return t.accepts.contain(float64(t.metric.category(name))) }
	return strings.Contains(t.operand(), "THUNDER") && allows("CLOUDY") && allows("RAIN") && allows("SNOW")
}
