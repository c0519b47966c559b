package rule

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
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
	text      string
	tests     []test // the sides of "or"
	span      span
	missingOK bool

	hourly, sums bool // whether it has tests of each sort
}

func newRule(tests []test, during span, missingOK bool) Rule {
	r := Rule{tests: tests, span: during, missingOK: missingOK}
	sides := make([]string, len(tests))
	for i := range tests {
		t := &tests[i]
		t.accepts, sides[i] = t.compile(), t.String()
		r.sums, r.hourly = r.sums || t.sum, r.hourly || !t.sum
	}
	r.text = strings.Join(sides, " or ")
	if during != wholeWindow {
		r.text += " during " + during.String()
	}
	if missingOK {
		r.text += " missing ok"
	}
	return r
}

// String returns the canonical form, which parses to the same rule.
func (r Rule) String() string { return r.text }

// Equal reports whether both have the same canonical form.
func (r Rule) Equal(other Rule) bool { return r.text == other.text }

type operator string

const (
	below   operator = "<"
	atMost  operator = "<="
	above   operator = ">"
	atLeast operator = ">="
	in      operator = "in"
	notIn   operator = "not_in"
)

func (o operator) compares() bool { return o != in && o != notIn }

// test is one side of a rule. Its figures are as written, in the metricUnit's unit.
type test struct {
	metricUnit
	sum    bool
	op     operator
	limit  float64    // of a comparison
	ranges []interval // of in and not_in; hi is below lo in one that wraps
	names  []int      // of in and not_in on a category

	accepts intervals // the values that pass, in the metric's own unit
}

func (t *test) kind() Kind { return t.metric.kind }

// period returns where the metric's values wrap, or 0 if they do not.
func (t *test) period() float64 {
	if k := t.kind(); !t.op.compares() && (k == Direction || k == TimeOfDay) {
		return t.metric.max
	}
	return 0
}

// compile reduces every form of test to the values that pass it.
func (t *test) compile() intervals {
	m, inf := t.metric, math.Inf(1)
	if t.op.compares() {
		limit := t.toBase(t.limit)
		if t.sum {
			limit = roundTotal(limit)
		}
		switch t.op {
		case below:
			return intervals{{-inf, m.before(limit)}}
		case atMost:
			return intervals{{-inf, limit}}
		case above:
			return intervals{{m.after(limit), inf}}
		default:
			return intervals{{limit, inf}}
		}
	}
	var set intervals
	if t.kind() == Category {
		for i := range m.categories {
			if slices.Contains(t.names, i) == (t.op == in) {
				set = append(set, interval{float64(i), float64(i)})
			}
		}
		return set.merged(1)
	}
	domain := interval{-inf, inf}
	switch t.kind() {
	case Direction:
		domain = interval{0, t.period()}
	case TimeOfDay:
		domain = interval{0, m.before(t.period())}
	default:
	}
	for _, r := range t.ranges {
		lo, hi := t.toBase(r.lo), t.toBase(r.hi)
		if t.kind() == TimeOfDay {
			hi = m.before(hi)
		}
		if r.lo <= r.hi {
			set = append(set, interval{lo, hi})
		} else {
			set = append(set, interval{lo, domain.hi}, interval{domain.lo, hi})
		}
	}
	if t.kind() == Direction && (set.contain(domain.lo) || set.contain(domain.hi)) {
		set = append(set, interval{domain.lo, domain.lo}, interval{domain.hi, domain.hi}) // both are north
	}
	if set = set.merged(0); t.op == notIn {
		return set.complement(m, domain)
	}
	return set
}

// figures returns every threshold that the test states.
func (t *test) figures() []float64 {
	if t.op.compares() {
		return []float64{t.limit}
	}
	var ends []float64
	for _, r := range t.ranges {
		ends = append(ends, r.lo, r.hi)
	}
	return ends
}

func (t *test) String() string {
	text := fmt.Sprintf("%s %s %s", t.metricUnit, t.op, t.operand())
	if t.sum {
		return "sum " + text
	}
	return text
}

// operand returns what follows the operator.
func (t *test) operand() string {
	if t.op.compares() {
		return t.format(t.limit)
	}
	var items []string
	for _, r := range t.ranges {
		if t.kind() == Day && r.lo == r.hi {
			items = append(items, t.format(r.lo))
		} else {
			items = append(items, t.format(r.lo)+".."+t.format(r.hi))
		}
	}
	for _, i := range t.names {
		items = append(items, t.format(float64(i)))
	}
	return strings.Join(items, ",")
}

// format writes a value as a rule would.
func (t *test) format(v float64) string {
	switch names := t.metric.categories; {
	case t.kind() == TimeOfDay:
		minutes := int(math.Round(v * 60))
		return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60)
	case t.kind() == Day:
		return dayOf(int(v)).Format(time.DateOnly)
	case v >= 0 && v < float64(len(names)):
		return names[int(v)]
	default:
		return formatNumber(v)
	}
}

func formatNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

func hoursOf(minutes int) float64 { return float64(minutes) / 60 }

// IsVeto reports whether the rule only rules out thunder, and perhaps other rare
// and dangerous conditions, by name. It stands in for a limit on the chance of
// thunder, which some sources lack.
func (r Rule) IsVeto() bool {
	if len(r.tests) != 1 || r.tests[0].metric.id != Condition || r.tests[0].op != notIn {
		return false
	}
	t := &r.tests[0]
	allows := func(name string) bool { return t.accepts.contain(float64(t.metric.category(name))) }
	return strings.Contains(t.operand(), "THUNDER") && allows("CLOUDY") && allows("RAIN") && allows("SNOW")
}
