package rule

import (
	"fmt"
	"html"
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
		p.trailing(next, &tests[len(tests)-1])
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
		p.fail(name, "an amount that can be added up: "+p.names(func(d *definition) bool { return d.kind == Amount }), "")
	}
	at := p.token
	switch t.op = p.operator(&t); {
	case at.text == "=" || at.text == "==" || at.text == "!=":
		p.equality(&t, at)
	case t.op.compares() && t.kind() == Day:
		t.limit = p.day()
	case t.op.compares():
		t.limit = p.number()
	default:
		for more := true; more; more = p.take(",") {
			p.item(&t)
		}
	}
	return t
}

// equality reads what follows == or !=, and restates the test in the other
// operators: t.op is already "in" or "not_in".
func (p *parser) equality(t *test, operator token) {
	if t.kind() == Category || t.kind() == Day || (t.kind() == Direction && p.token.kind == wordToken) {
		p.item(t)
		return
	}
	switch v := p.number(); {
	case v == 0 && t.metric.min == 0 && t.kind() != Direction && t.op == in:
		t.op = atMost
	case v == 0 && t.metric.min == 0 && t.kind() != Direction:
		t.op = above
	case t.sum:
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
	switch p.advance(); {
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
	case kind == Category && op.compares():
		p.fail(at, `"in" or "not_in"`, fmt.Sprintf("write, for example, %s in %s", t.metricUnit, t.metric.categories[0]))
	case kind == TimeOfDay && op.compares():
		p.fail(at, `"in" or "not_in"`, "write, for example, local_time in 08:00..17:00")
	case t.sum && !comparison:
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
