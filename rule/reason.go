package rule

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Reason is what a forecast shows of one side of a rule, in hours for which that
// side holds. Its figures are in the unit that the rule states.
type Reason struct {
	Rule Rule
	Word string // such as "gusts" or "total snow"
	Unit string // such as "mph"; may be empty

	// Low and High are the extremes. They are the same for an aggregate.
	Low, High float64

	// Value is the one that lies furthest past the limit, and At is the start of
	// its hour, or of its span. For a category, Name is set in its place.
	Value float64
	Name  string
	At    time.Time

	// Depth is how far Value lies past the limit, in differences that people
	// notice, such as 3 °C or 10 km/h of gust. For a category it rises by 1
	// with each step of severity.
	Depth float64

	side  *test
	scope string // tells of its hours, if they are not just the window's
}

// String tells the range, such as "gusts 12 to 18 mph".
func (r Reason) String() string { return r.between(r.Low, r.High) + r.scope }

// Extreme tells the Value alone, such as "temperature -7 °C".
func (r Reason) Extreme() string {
	if r.side.aggregate != "" {
		return r.String()
	}
	return r.between(r.Value, r.Value)
}

func (r Reason) between(low, high float64) string {
	t, name := r.side, strings.ToLower(strings.ReplaceAll(r.Name, "_", " "))
	switch {
	case t.metric.id == Condition:
		return name
	case name != "":
		return r.Word + " " + name
	}
	text := strings.Replace(t.measure(t.shorten(high)), " %", "%", 1)
	if t.shorten(low) != t.shorten(high) {
		text = formatNumber(t.shorten(low)) + " to " + text
	}
	if t.aggregate.counts() || t.aggregate == degreeDays {
		return text + " " + r.Word
	}
	return r.Word + " " + text
}

// shorten keeps two significant digits, or as many more as it takes to keep a
// figure on its own side of every limit.
func (t *test) shorten(v float64) float64 {
	for decimals := int(bit(math.Abs(v) < 10) + bit(math.Abs(v) < 1)); decimals < shownDecimals; decimals++ {
		short := roundTo(v, decimals)
		if short == v || !slices.ContainsFunc(t.figures(), func(limit float64) bool { return (short-limit)*(v-limit) <= 0 }) {
			return short
		}
	}
	return v
}

// Reasons returns why a window holds: each side that holds in some of its hours,
// in the order of the rules. It leaves out the clock, the sky, the direction of
// the wind, and names that are only ruled out.
func (s *Set) Reasons(x *Series, w Window) (reasons []Reason) {
	start := x.slotAt(w.Start)
	for i := range s.rules {
		reasons = append(reasons, s.rules[i].reasons(x, start, start, x.slotAt(w.End)-start)...)
	}
	return reasons
}

// Spell is the weather behind a run of windows.
type Spell struct {
	// Start and End are the run's. For a total or a count they are those of the
	// hours that add to it, such as the first and last with snow.
	Start, End time.Time

	// Worst is the deepest reason of the first rule that has any. It is nil if the
	// rules give no reasons.
	Worst *Reason
}

// Spell describes the run of windows from w.Start to w.ClearUntil.
func (s *Set) Spell(x *Series, w Window) Spell {
	first := x.slotAt(w.Start)
	length := x.slotAt(w.End) - first
	last := max(first, x.slotAt(w.ClearUntil)-length)
	spell := Spell{Start: w.Start, End: x.start(last + length)}
	for i := range s.rules {
		r := &s.rules[i]
		reasons := r.reasons(x, first, last, length)
		if len(reasons) == 0 {
			continue
		}
		spell.Worst = new(slices.MaxFunc(reasons, compareReasons))
		from, _ := r.span.slots(x, first, length)
		_, to := r.span.slots(x, last, length)
		if t := spell.Worst.side; !r.hourly && from >= first && !t.op.upper() {
			if adding := r.adding(t, x, from, to); len(adding) > 0 {
				spell.Start, spell.End = x.start(adding[0]), x.start(adding[len(adding)-1]+1)
			}
		}
		break
	}
	return spell
}

// compareReasons prefers a metric that is not computed, since people know the
// temperature better than the wet bulb, and then the deeper reason.
func compareReasons(a, b Reason) int {
	plain := func(r Reason) uint64 { return bit(r.side.metric.id < sourceCount || r.side.metric.id == customID) }
	return cmp.Or(cmp.Compare(plain(a), plain(b)), cmp.Compare(a.Depth, b.Depth))
}

// adding returns the slots that add to a count or an amount, or that pass a limit
// on the highest value.
func (r *Rule) adding(t *test, x *Series, from, to int) (slots []int) {
	adds := func(slot int) bool {
		switch {
		case t.aggregate.counts():
			return r.passing(x, slot, 1) != 0
		case t.metric.kind == Amount:
			return x.value(t.metric, slot) > 0
		default:
			return t.aggregate == highest && t.accepts.contain(x.value(t.metric, slot)) != t.op.upper()
		}
	}
	for slot := max(from, 0); slot < min(to, x.slots); slot++ {
		if adds(slot) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// reasons covers the windows that start in the slots from first to last.
func (r *Rule) reasons(x *Series, first, last, length int) (reasons []Reason) {
	for i := range r.sides {
		t := &r.sides[i]
		if t.metric.inputs == 0 || t.kind() == Direction || (t.kind() == Category && t.accepts.contain(0)) {
			continue
		}
		reason, passed := Reason{Rule: *r, Word: t.word(), Unit: t.symbol(), side: t}, 0
		note := func(v float64, slot int) {
			if t.accepts.contain(v) {
				reason.include(v, x.start(slot), passed == 0)
				passed++
			}
		}
		from, to := r.span.slots(x, first, length)
		hours := to - from + last - first
		if t.aggregate == "" {
			for slot := from; slot < from+hours; slot++ {
				note(x.value(t.metric, slot), slot)
			}
		} else {
			for later := range last - first + 1 {
				note(r.aggregated(t, x, r.span.later(from, later), to+later), r.span.later(from, later))
			}
			reason.Low, reason.High = reason.Value, reason.Value
		}
		switch {
		case passed == 0:
			continue
		case t.aggregate == "" && passed < hours:
			reason.scope = fmt.Sprintf(" for %d of %d hours", passed, hours)
		case r.span.dated:
			reason.scope = " since " + r.span.begins(x.place.Zone).In(x.place.Zone).Format("2 Jan")
		case r.span != wholeWindow || (t.aggregate != "" && last > first):
			reason.scope = " over " + hoursText(to-from)
		}
		reasons = append(reasons, reason)
	}
	return reasons
}

// include takes in a passing value, in the metric's own unit.
func (r *Reason) include(v float64, at time.Time, first bool) {
	t := r.side
	var shown, depth float64
	var name string
	switch {
	case t.metric.id == Warning:
		name, depth = t.format(v), warningRank(v)
	case t.kind() == Category:
		name = t.format(v)
		depth = float64(SeverityOf(name)) + float64(bit(name == "HEAVY_THUNDERSTORM"))
	default:
		shown, depth = t.fromBase(v), t.cost(t.apart(v, t.nearestEdge(v)))
	}
	if first {
		r.Low, r.High = shown, shown
	}
	r.Low, r.High = min(r.Low, shown), max(r.High, shown)
	if first || depth > r.Depth {
		r.Value, r.Name, r.At, r.Depth = shown, name, at, depth
	}
}
