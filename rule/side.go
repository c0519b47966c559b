package rule

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/units"
)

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

func (o operator) upper() bool { return o == below || o == atMost }

// test is one side of a rule. Its figures are as written, in the metricUnit's unit.
type test struct {
	metricUnit
	aggregate aggregate
	op        operator
	limit     float64    // of a comparison
	ranges    []interval // of in and not_in; hi is below lo in one that wraps
	names     []string   // of in and not_in on a category

	base, baseSign float64 // of degree days; the sign is 1 for "above" and -1 for "below"
	baseSteps      float64

	adverse bool      // whether it describes weather that is not wanted
	accepts intervals // the values that pass, in the metric's own unit
}

// kind is that of the value which is tested.
func (t *test) kind() Kind {
	if t.aggregate != "" && t.aggregate != total {
		return Number
	}
	return t.metric.kind
}

func (t *test) numeric() bool {
	return t.kind() != Category && t.kind() != TimeOfDay && t.kind() != Day
}

// period returns where the metric's values wrap, or 0 if they do not.
func (t *test) period() float64 {
	if k := t.kind(); !t.op.compares() && (k == Direction || k == TimeOfDay) {
		return t.metric.max
	}
	return 0
}

// units returns the unit of the test's figures, and the metric's own.
func (t *test) units() (stated, own units.Unit) {
	if t.aggregate == change || t.aggregate == degreeDays {
		return t.unit.Difference(), t.metric.unit.Difference()
	}
	return t.unit, t.metric.unit
}

// toBase restates a figure in the metric's own unit.
func (t *test) toBase(v float64) float64 {
	stated, own := t.units()
	return t.metric.round(units.Convert(v, stated, own))
}

// fromBase restates v in the unit that the rule states, for showing.
func (t *test) fromBase(v float64) float64 {
	stated, own := t.units()
	return roundTo(units.Convert(v, own, stated), shownDecimals)
}

// compile reduces every form of test to the values that pass it.
func (t *test) compile() intervals {
	switch {
	case t.kind() == Category && t.op.compares():
		return t.compileWarnings()
	case t.kind() == Category:
		return t.compileNames()
	case t.op.compares() && (t.aggregate == total || t.aggregate == degreeDays):
		return t.comparison(roundTotal(t.toBase(t.limit)))
	case t.op.compares():
		return t.comparison(t.toBase(t.limit))
	case t.kind() == TimeOfDay && !t.adverse:
		return wholeHours(t.compileRanges())
	default:
		return t.compileRanges()
	}
}

func (t *test) comparison(limit float64) intervals {
	switch inf := math.Inf(1); t.op {
	case below:
		return intervals{{-inf, t.metric.before(limit)}}
	case atMost:
		return intervals{{-inf, limit}}
	case above:
		return intervals{{t.metric.after(limit), inf}}
	default:
		return intervals{{limit, inf}}
	}
}

func (t *test) compileRanges() (set intervals) {
	m, domain := t.metric, anyValue[0]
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
	touching := 0.0
	if t.kind() == TimeOfDay {
		touching = 1.5 / m.scale // a range ends one step before the next may begin
	}
	set = set.merged(touching)
	if t.op == notIn {
		return set.complement(m, domain)
	}
	return set
}

// figures returns every threshold that the test states.
func (t *test) figures() []float64 {
	if t.op.compares() && t.kind() != Category {
		return []float64{t.limit}
	}
	var ends []float64
	for _, r := range t.ranges {
		ends = append(ends, r.lo, r.hi)
	}
	return ends
}

func (t *test) String() string { return fmt.Sprintf("%s %s %s", t.subject(), t.op, t.operand()) }

// subject returns what precedes the operator.
func (t *test) subject() string {
	if t.aggregate == "" {
		return t.metricUnit.String()
	}
	return fmt.Sprintf("%s %s%s", t.aggregate, t.metricUnit, t.baseText())
}

func (t *test) baseText() string {
	switch {
	case t.baseSign > 0:
		return " above " + formatNumber(t.base)
	case t.baseSign < 0:
		return " below " + formatNumber(t.base)
	default:
		return ""
	}
}

// operand returns what follows the operator.
func (t *test) operand() string {
	if t.op.compares() {
		return t.format(t.limit)
	}
	items := slices.Clone(t.names)
	for _, r := range t.ranges {
		if t.kind() == Day && r.lo == r.hi {
			items = append(items, t.format(r.lo))
		} else {
			items = append(items, t.format(r.lo)+".."+t.format(r.hi))
		}
	}
	return strings.Join(items, ",")
}

// word names the value that is tested, in a sentence.
func (t *test) word() string {
	if t.aggregate == degreeDays {
		return aggregateWords[degreeDays] + t.metric.word + t.baseText() + " " + t.unit.String()
	}
	return aggregateWords[t.aggregate] + t.metric.word
}

func (t *test) symbol() string {
	switch {
	case t.aggregate == degreeDays:
		return ""
	case t.unit == t.metric.unit:
		return t.metric.symbol
	default:
		return t.unit.String()
	}
}

// measure writes a figure with its unit.
func (t *test) measure(v float64) string {
	if t.symbol() == "" || t.unit == units.Degrees {
		return formatNumber(v) + t.symbol()
	}
	return formatNumber(v) + " " + t.symbol()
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
