package rule

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// item reads one item of the list after "in" or "not_in" into t.
func (p *parser) item(t *test) {
	switch kind := t.kind(); {
	case kind == Category:
		for _, name := range p.categories(t.metric) {
			if !slices.Contains(t.names, name) {
				t.names = append(t.names, name)
			}
		}
	case kind == TimeOfDay:
		t.ranges = append(t.ranges, p.timeRange())
	case kind == Day:
		t.ranges = append(t.ranges, p.dayRange())
	case kind == Direction && p.token.kind == wordToken:
		t.ranges = append(t.ranges, p.compassRange())
	default:
		t.ranges = append(t.ranges, p.numberRange(kind))
	}
}

// takeRangeSign moves past "..", or the dash that people write between values
// that cannot be negative.
func (p *parser) takeRangeSign() bool { return p.take("..") || p.take("-") }

// categories reads a name, or a range of weekdays, which may wrap.
func (p *parser) categories(d *definition) []string {
	named := []string{p.category(d)}
	if d.id != Weekday || !p.takeRangeSign() {
		return named
	}
	for day, last := d.category(named[0]), p.category(d); p.err == nil && weekdays[day] != last; {
		day = (day + 1) % len(weekdays)
		named = append(named, weekdays[day])
	}
	return named
}

// category reads the name of a category, or of a family of them.
func (p *parser) category(d *definition) string {
	name := strings.ToUpper(p.token.text)
	if name = cmp.Or(aliases[name], name); len(d.members(name)) == 0 {
		p.unknownCategory(d)
	}
	p.advance()
	return name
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
	first := p.token
	from := p.clock(dayMinutes - 1)
	bare := p.token.text == ".." || p.token.text == "-" // with no am or pm
	if !p.takeRangeSign() {
		p.fail(p.token, `".." and the end of a range, as in 08:00..17:00`, "")
	}
	last := p.token
	to := p.clock(dayMinutes)
	const noon = dayMinutes / 2
	halfDay := bare && from <= noon && !strings.Contains(first.text, ":") && !strings.HasPrefix(first.text, "0")
	inAfternoon := strings.Contains(strings.ToLower(p.text[last.from:p.token.from]), "pm")
	switch {
	case halfDay && (to < from || (inAfternoon && from+noon < to)):
		p.fail(first, "times that can be read in only one way", "use the 24-hour clock, as in 9..17, or 09:00..05:00 across midnight")
	case from == to:
		p.fail(last, "an end that differs from the start", "the whole day is 00:00..24:00")
	}
	return interval{hoursOf(from), hoursOf(to)}
}

// dayRange reads a date, or two that are both included.
func (p *parser) dayRange() interval {
	first := p.day()
	r := interval{first, first}
	if p.takeRangeSign() {
		last := p.token
		if r.hi = p.day(); r.hi < r.lo {
			p.fail(last, "a date that is not before the first", "write the earlier date first")
		}
	}
	return r
}

var (
	compass      = []string{"n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw"}
	compassWords = strings.NewReplacer("north", "n", "east", "e", "south", "s", "west", "w", "_", "")
)

// compassRange reads two points of the compass, with all that lies clockwise
// between them, or one as its sector: 45° for N, NE and the rest of the eight,
// and half that for those between.
func (p *parser) compassRange() interval {
	const step = 22.5
	first := p.compassPoint()
	if p.take("..") {
		if last := p.compassPoint(); last != first {
			return interval{float64(first) * step, float64(cmp.Or(last, len(compass))) * step}
		}
	}
	centre, half := float64(first)*step, step/float64(1+first%2)
	return interval{math.Mod(centre-half+360, 360), math.Mod(centre+half, 360)}
}

func (p *parser) compassPoint() int {
	i := slices.Index(compass, compassWords.Replace(p.token.text))
	if i < 0 {
		p.fail(p.token, "a point of the compass, such as N, NE or NNE, or a range of degrees", "")
	}
	p.advance()
	return max(i, 0)
}
