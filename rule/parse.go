package rule

import (
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
)

// Parse reads one rule. Letter case and white space make no difference, and
// ≤ and ≥ may stand for <= and >=, as may the escapes of HTML and JSON, such as
// &lt;. Any error is a [*SyntaxError].
func Parse(text string) (Rule, error) { return parse(text, nil) }

// jsonEscapes undoes what JSON encoders write for the signs of a comparison,
// and a second round of HTML escaping.
var jsonEscapes = strings.NewReplacer(`\u003c`, "<", `\u003C`, "<", `\u003e`, ">", `\u003E`, ">", "&amp;", "&")

func parse(text string, custom []*definition) (Rule, error) {
	if len(text) > MaxRuleBytes {
		return Rule{}, tooLong(fmt.Sprintf("%d bytes", len(text)))
	}
	p := parser{lexer: lexer{text: html.UnescapeString(jsonEscapes.Replace(text))}, custom: custom}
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
	custom []*definition
	err    *SyntaxError
}

func (p *parser) rule() Rule {
	r, tests := Rule{span: wholeWindow}, []test{p.test()}
	for p.take("or") {
		tests = append(tests, p.test())
	}
	next := `"or", "at_least", "at_most", "during", "missing" or the end of the rule`
	if r.count = p.count(tests); r.counts() {
		next = `"during", "missing" or the end of the rule`
	}
	if p.take("during") {
		r.span, next = p.span(), `"missing" or the end of the rule`
	}
	if p.take("missing") {
		next = "the end of the rule"
		if r.missingOK = p.take("ok"); !r.missingOK && !p.take("fail") {
			p.fail(p.token, `"ok" or "fail"`, "")
		}
	}
	if p.token.kind != endToken {
		p.trailing(next, &tests[len(tests)-1])
	}
	if p.err != nil {
		return Rule{}
	}
	return r.with(tests)
}

func (p *parser) test() test {
	t := p.subject()
	at := p.token
	t.op = p.operator(&t)
	switch {
	case at.text == "=" || at.text == "==" || at.text == "!=":
		p.equality(&t, at)
	case t.op.compares() && t.kind() == Day:
		t.limit = p.day()
	case t.op.compares() && t.metric.id == Warning:
		t.limit = float64(t.metric.category(p.category(t.metric)))
	case t.op.compares():
		t.limit = p.number()
	default:
		for more := true; more; more = p.take(",") {
			p.item(&t)
		}
	}
	return t
}

// subject reads what a test is of.
func (p *parser) subject() (t test) {
	word := p.token.text
	if aggregateWords[aggregate(word)] != "" && !slices.ContainsFunc(p.custom, func(d *definition) bool { return d.name == word }) {
		t.aggregate = aggregate(word)
		p.advance()
	}
	name := p.token
	t.metricUnit = p.metricUnit()
	if !t.aggregate.suits(t.metric) {
		p.fail(name, fmt.Sprintf("a metric that %s can take: %s", t.aggregate, p.names(t.aggregate.suits)), "")
	}
	if t.aggregate != degreeDays {
		return t
	}
	t.baseSign = 1
	if p.take("below") {
		t.baseSign = -1
	} else {
		p.expect("above", `"above" or "below" and a base, as in degree_days temperature_c above 10 >= 250`)
	}
	t.base = p.number()
	t.baseSteps = t.metric.steps(t.metricUnit.toBase(t.base))
	return t
}

// count reads "at_least" or "at_most" and its length, if they come next.
func (p *parser) count(tests []test) (c count) {
	at := p.token
	switch spaced := p.take("at"); {
	case p.take("at_least") || (spaced && p.take("least")):
		c.op = atLeast
	case p.take("at_most") || (spaced && p.take("most")):
		c.op = atMost
	case spaced:
		p.fail(at, `"at_least" or "at_most"`, "")
	default:
		return c
	}
	if slices.ContainsFunc(tests, func(t test) bool { return t.aggregate != "" }) {
		p.fail(at, `"or", "during", "missing" or the end of the rule`, "only tests of single hours can be counted")
	}
	least := int(bit(c.op == atLeast))
	limit, err := strconv.Atoi(p.token.text)
	if err != nil || limit < least || limit > MaxDatedSpanHours {
		p.fail(p.token, fmt.Sprintf("a whole number from %d to %d, as in at_least 3h", least, MaxDatedSpanHours), "")
	}
	p.advance()
	c.limit, c.unit = limit, p.timeUnit("at_least 3h")
	return c
}

// equality reads what follows == or !=, and restates the test in the other
// operators: t.op is already "in" or "not_in".
func (p *parser) equality(t *test, operator token) {
	if t.kind() == Category || t.kind() == Day || (t.kind() == Direction && p.token.kind == wordToken) {
		p.item(t)
		return
	}
	v := p.number()
	switch least := v == 0 && t.metric.min == 0 && t.kind() != Direction && t.aggregate != change; {
	case least && t.op == in:
		t.op = atMost
	case least:
		t.op = above
	case t.aggregate == total:
		p.fail(operator, "<, <=, > or >=", "")
	case t.kind() == Direction && (v < 0 || v > 360):
		p.fail(operator, "a direction from 0 to 360", "")
	default:
		t.ranges = []interval{{v, v}}
	}
}

func (p *parser) metricUnit() metricUnit {
	u, ok := metricUnits[p.token.text]
	for _, d := range p.custom {
		if d.name == p.token.text {
			u, ok = metricUnit{metric: d}, true
		}
	}
	switch {
	case ok:
		p.advance()
		return u
	case p.token.kind == wordToken:
		p.unknownMetric()
	default:
		p.fail(p.token, "a metric, such as wind_gust_kmh", "")
	}
	return metricUnit{metric: &metrics[0]}
}

// known returns every metric that the rule may read.
func (p *parser) known() []*definition {
	all := make([]*definition, len(metrics))
	for i := range metrics {
		all[i] = &metrics[i]
	}
	return append(all, p.custom...)
}

// names lists the known metrics that keep accepts.
func (p *parser) names(keep func(*definition) bool) string {
	var names []string
	for _, d := range p.known() {
		if keep(d) {
			names = append(names, d.name)
		}
	}
	return strings.Join(names, ", ")
}

func (p *parser) operator(t *test) operator {
	at := p.token
	op := operator(at.text)
	p.advance()
	switch {
	case op == "not" && p.take("in"):
		op = notIn
	case t.kind() == TimeOfDay:
	case op == "=" || op == "==":
		return in
	case op == "!=":
		return notIn
	}
	comparison := op == below || op == atMost || op == above || op == atLeast
	switch kind := t.kind(); {
	case kind == Category && op.compares() && t.metric.id != Warning:
		p.fail(at, `"in" or "not_in"`, fmt.Sprintf("write, for example, %s in %s", t.metricUnit, t.metric.categories[0]))
	case kind == TimeOfDay && op.compares():
		p.fail(at, `"in" or "not_in"`, "write, for example, local_time in 08:00..17:00")
	case t.aggregate == total && !comparison:
		p.fail(at, "<, <=, > or >=", "")
	case op.compares() && !comparison:
		p.fail(at, `<, <=, >, >=, "in" or "not_in"`, "")
	}
	return op
}

func (p *parser) span() span {
	var s span
	if p.token.kind == dateToken {
		s.dated, s.since = true, p.moment()
	} else {
		s.from = p.point(`"start" or "end", or a date as YYYY-MM-DD`, "")
	}
	p.expect("..", `".." and the end of a span, as in start..end+6h`)
	last := p.token
	s.to = p.point(`"start" or "end"`, "only the beginning of a span can be a date")
	if s.empty(1) && s.empty(MaxForHours) {
		p.fail(last, "a point later than "+s.from.String(), "a span leaves out its end, so the first hour alone is start..start+1h")
	}
	return s
}

func (p *parser) point(expected, dateHint string) point {
	var pt point
	if pt.end = p.take("end"); !pt.end && !p.take("start") {
		if p.token.kind != dateToken {
			dateHint = ""
		}
		p.fail(p.token, expected, dateHint)
	}
	if sign := p.sign(); sign != 0 {
		pt.hours = sign * p.hours()
	}
	return pt
}
