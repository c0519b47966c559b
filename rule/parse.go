package rule

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Parse reads one rule. Letter case and white space make no difference, and
// ≤ and ≥ may stand for <= and >=. Any error is a [*SyntaxError].
func Parse(text string) (Rule, error) {
	if len(text) > MaxRuleBytes {
		return Rule{}, tooLong(fmt.Sprintf("%d bytes", len(text)))
	}
	p := parser{lexer: lexer{text: text}}
	p.advance()
	r := p.rule()
	if p.err != nil {
		return Rule{}, p.err
	}
	if len(r.text) > MaxRuleBytes {
		return Rule{}, tooLong(fmt.Sprintf("%d bytes in canonical form", len(r.text)))
	}
	return r, nil
}

// parser keeps its first error, and from then on sees the end of the text.
type parser struct {
	lexer
	err *SyntaxError
}

func (p *parser) rule() Rule {
	tests := []test{p.test()}
	for p.take("or") {
		tests = append(tests, p.test())
	}
	next := `"or", "during", "missing" or the end of the rule`
	during, missingOK := wholeWindow, false
	if p.take("during") {
		during, next = p.span(), `"missing" or the end of the rule`
	}
	if p.take("missing") {
		next = "the end of the rule"
		if missingOK = p.take("ok"); !missingOK && !p.take("fail") {
			p.fail(p.token, `"ok" or "fail"`, "")
		}
	}
	if p.token.kind != endToken {
		p.fail(p.token, next, trailingHint(p.token))
	}
	if p.err != nil {
		return Rule{}
	}
	return newRule(tests, during, missingOK)
}

func (p *parser) test() test {
	t := test{sum: p.take("sum")}
	name := p.token
	t.metricUnit = p.metricUnit()
	if t.sum && t.kind() != Amount {
		p.fail(name, "an amount that can be added up: "+amounts().String(), "")
	}
	t.op = p.operator(&t)
	if t.op.compares() {
		t.limit = p.number()
		return t
	}
	for more := true; more; more = p.take(",") {
		switch t.kind() {
		case Category:
			if i := p.category(t.metric); !slices.Contains(t.names, i) {
				t.names = append(t.names, i)
			}
		case TimeOfDay:
			t.ranges = append(t.ranges, p.timeRange())
		default:
			t.ranges = append(t.ranges, p.numberRange(t.kind()))
		}
	}
	return t
}

func amounts() (set Metrics) {
	for m := range AllMetrics.All() {
		if metrics[m].kind == Amount {
			set |= MetricsOf(m)
		}
	}
	return set
}

func (p *parser) metricUnit() metricUnit {
	g, ok := metricUnits[p.token.text]
	switch {
	case ok:
		p.advance()
	case p.token.kind == wordToken:
		// Each metric's own unit comes first, and so wins a tie.
		names := slices.Concat(metricNames[:], slices.Sorted(maps.Keys(metricUnits)))
		slices.SortStableFunc(names[metricCount:], func(a, b string) int { return len(a) - len(b) })
		p.unknown(p.token.text, "a metric", names, AllMetrics.String())
	default:
		p.fail(p.token, "a metric, such as wind_gust_kmh", "")
	}
	return g
}

func (p *parser) category(m Metric) int {
	i := m.category(p.token.text)
	if i < 0 {
		p.unknown(strings.ToUpper(p.token.text), "a name for "+m.String(), m.categories(), strings.Join(m.categories(), ", "))
	}
	p.advance()
	return i
}

func (p *parser) operator(t *test) operator {
	at := p.token
	op := operator(at.text)
	if p.advance(); op == "not" && p.take("in") {
		op = notIn
	}
	comparison := op == below || op == atMost || op == above || op == atLeast
	switch kind := t.kind(); {
	case kind == Category && op.compares():
		p.fail(at, `"in" or "not_in"`, fmt.Sprintf("write, for example, %s in %s", t.metricUnit, t.metric.categories()[0]))
	case kind == TimeOfDay && op.compares():
		p.fail(at, `"in" or "not_in"`, "write, for example, local_time in 08:00..17:00")
	case t.sum && !comparison:
		p.fail(at, "<, <=, > or >=", "")
	case op.compares() && !comparison:
		p.fail(at, `<, <=, >, >=, "in" or "not_in"`, "")
	}
	return op
}

func (p *parser) numberRange(kind Kind) interval {
	first := p.token
	var r interval
	r.lo = p.number()
	p.expect("..", `".." and the end of a range, as in 3..8`)
	last := p.token
	r.hi = p.number()
	switch {
	case kind == Direction && (r.lo < 0 || r.lo > 360):
		p.fail(first, "a direction from 0 to 360", "a range may cross north, as in 315..45")
	case kind == Direction && (r.hi < 0 || r.hi > 360):
		p.fail(last, "a direction from 0 to 360", "a range may cross north, as in 315..45")
	case kind != Direction && r.lo > r.hi:
		p.fail(last, "a number of at least "+formatNumber(r.lo), "write the lower end first")
	}
	return r
}

func (p *parser) timeRange() interval {
	const day = 24 * 60
	from := p.clock(day - 1)
	p.expect("..", `".." and the end of a range, as in 08:00..17:00`)
	last := p.token
	to := p.clock(day)
	if from == to {
		p.fail(last, "an end that differs from the start", "the whole day is 00:00..24:00")
	}
	return interval{hoursOf(from), hoursOf(to)}
}

func (p *parser) span() span {
	var s span
	s.from = p.point()
	p.expect("..", `".." and the end of a span, as in start..end+6h`)
	last := p.token
	if s.to = p.point(); s.empty(1) && s.empty(MaxForHours) {
		p.fail(last, "a point later than "+s.from.String(), "a span leaves out its end, so the first hour alone is start..start+1h")
	}
	return s
}

func (p *parser) point() point {
	var pt point
	if pt.end = p.take("end"); !pt.end {
		p.expect("start", `"start" or "end"`)
	}
	if sign := p.sign(); sign != 0 {
		pt.hours = sign * p.hours()
	}
	return pt
}
