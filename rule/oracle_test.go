package rule_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/astro"
	"github.com/weatherwake/weatherwake/rule"
)

// The oracle makes random rules together with their meaning, so that it shares
// neither parser nor evaluator with the package. It judges each window from
// scratch, hour by hour. Figures are multiples of a quarter, which add exactly.

type oracleTest struct {
	text   string
	metric rule.Metric
	custom bool
	passes func(float64) bool

	aggregate string  // empty for a test of each hour
	base      float64 // of degree days above it

	spans func(low, high float64) bool // for the sky: whether all between passes
}

type oracleRule struct {
	text      string
	tests     []oracleTest
	span      func(length int) (from, to int)
	since     *int // the slot at which a span from a date begins
	missingOK bool

	count      int
	most, days bool
	counted    bool
}

type world struct {
	rng    *rand.Rand
	first  time.Time
	slots  int
	hours  map[int]*rule.Hour
	place  rule.Place
	series *rule.Series
	rules  []oracleRule
	search rule.Search
}

func pick[T any](rng *rand.Rand, options ...T) T { return options[rng.IntN(len(options))] }

// scales gives the lowest value of a metric in these worlds, and a step. Values
// and thresholds come from the same few steps, so they are often equal.
var scales = map[rule.Metric][2]float64{
	rule.WindGust: {0, 5}, rule.Temperature: {-4, 2}, rule.DewPoint: {-8, 1}, rule.Humidity: {20, 10},
	rule.Precip: {0, 0.25}, rule.WindDirection: {0, 45}, rule.PrecipType: {0, 1},
	rule.DewSpread: {0, 2}, rule.SunElevation: {-40, 10}, rule.MoonElevation: {-40, 10}, rule.WetBulb: {-6, 2},
}

func (w *world) figure(m rule.Metric) float64 {
	return scales[m][0] + scales[m][1]*float64(w.rng.IntN(9))
}

func newWorld(seed uint64, zones []*time.Location) *world {
	rng := rand.New(rand.NewPCG(seed, 1))
	w := &world{rng: rng, hours: map[int]*rule.Hour{}, slots: 1 + rng.IntN(pick(rng, 12, 70, 200))}
	w.first = pick(rng, tuesday, time.Date(2026, 3, 7, 5, 30, 0, 0, time.UTC), time.Date(2026, 10, 30, 20, 0, 0, 0, time.UTC))
	w.place = rule.Place{Lat: 40, Lng: -74, Zone: pick(rng, zones...)}
	change, holes, gaps := pick(rng, 0.01, 0.1, 0.6), pick(rng, 0, 0, 0.01, 0.2), pick(rng, 0, 0, 0.03)
	var hours []rule.Hour
	current := map[rule.Metric]float64{}
	for i := range w.slots {
		h := rule.Hour{Start: w.start(i)}
		for _, m := range []rule.Metric{rule.WindGust, rule.Temperature, rule.DewPoint, rule.Humidity, rule.Precip, rule.WindDirection, rule.PrecipType} {
			if i == 0 || rng.Float64() < change {
				current[m] = w.figure(m)
			}
			if rng.Float64() >= holes {
				h.Set(m, current[m])
			}
		}
		if v, ok := h.Value(rule.Precip); ok {
			h.SetCustom(runoff, v)
		}
		if i == 0 || i == w.slots-1 || rng.Float64() >= gaps {
			w.hours[i], hours = &h, append(hours, h)
		}
	}
	w.series = rule.NewSeries(hours, w.place)
	for range 1 + rng.IntN(3) {
		w.rules = append(w.rules, w.newRule())
	}
	jitter := func() time.Duration { return pick(rng, 0, 0, time.Nanosecond, -time.Nanosecond, 20*time.Minute) }
	w.search = rule.Search{
		ForHours: 1 + rng.IntN(pick(rng, 1, 4, 4, 12, 80)),
		Earliest: w.start(rng.IntN(8) - 3).Add(jitter()),
		Deadline: w.start(w.slots + 4 - rng.IntN(pick(rng, 8, w.slots))).Add(jitter()),
	}
	return w
}

func (w *world) start(slot int) time.Time { return w.first.Add(time.Duration(slot) * time.Hour) }

func (w *world) texts() (texts []string) {
	for _, r := range w.rules {
		texts = append(texts, r.text)
	}
	return texts
}

func (w *world) newRule() oracleRule {
	r := oracleRule{span: func(length int) (int, int) { return 0, length }}
	var sides []string
	for range pick(w.rng, 1, 1, 1, 2, 3) {
		t := w.newTest()
		r.tests, sides = append(r.tests, t), append(sides, t.text)
	}
	r.text = strings.Join(sides, " or ")
	hourly := func(t oracleTest) bool {
		return t.aggregate == "" && t.metric != rule.PrecipType && t.metric != rule.LocalTime && t.spans == nil
	}
	if w.rng.IntN(4) == 0 && !slices.ContainsFunc(r.tests, func(t oracleTest) bool { return !hourly(t) }) {
		r.counted, r.most, r.days, r.count = true, w.rng.IntN(2) == 0, w.rng.IntN(2) == 0, 1+w.rng.IntN(pick(w.rng, 2, 4, 9))
		r.text += fmt.Sprintf(" %s %d%s", map[bool]string{true: "at_most", false: "at_least"}[r.most], r.count, map[bool]string{true: "d", false: "h"}[r.days])
	}
	if w.rng.IntN(2) == 0 {
		points := [...]string{"start", "end"}
		a, b := pick(w.rng, 0, 0, 1), pick(w.rng, 0, 1, 1)
		from := 2 - w.rng.IntN(pick(w.rng, 5, 5, 90))
		to := from + 1 + a + w.rng.IntN(pick(w.rng, 6, 6, 90))
		r.text += fmt.Sprintf(" during %s%+dh..%s%+dh", points[a], from, points[b], to)
		r.span = func(length int) (int, int) { return a*length + from, b*length + to }
	}
	if _, _, spanned := strings.Cut(r.text, " during "); !spanned && w.rng.IntN(3) == 0 {
		w.addDatedSpan(&r)
	}
	suffix := pick(w.rng, "", " missing fail", " missing ok")
	r.text, r.missingOK = r.text+suffix, suffix == " missing ok"
	return r
}

func (w *world) addDatedSpan(r *oracleRule) {
	const wall = "2006-01-02T15:04"
	local := func(slot int) string { return w.start(slot).In(w.place.Zone).Format(wall) }
	since := local(w.rng.IntN(pick(w.rng, 6, 60)) - 3)
	written := since
	if w.rng.IntN(2) == 0 {
		since, written = since[:10]+"T00:00", since[:10]
	}
	slot := -48
	for local(slot) < since {
		slot++
	}
	end, days := w.rng.IntN(2), w.rng.IntN(4)/3
	r.text += fmt.Sprintf(" during %s..%s+%dd", written, [...]string{"start", "end"}[end], days)
	r.since, r.span = &slot, func(length int) (int, int) { return 0, end*length + 24*days }
}

func (w *world) newTest() oracleTest {
	switch w.rng.IntN(15) {
	case 12, 13:
		m := pick(w.rng, rule.WindGust, rule.Temperature, rule.Precip, rule.DewSpread)
		if aggregate := pick(w.rng, "mean ", "min ", "max ", "change "); aggregate != "change " {
			return w.comparison(aggregate, m, w.figure(m))
		}
		return w.comparison("change ", m, w.figure(m)-w.figure(m))
	case 14:
		t := w.comparison("degree_days ", rule.Temperature, pick(w.rng, 0, 0.25, 1, 5))
		t.base = w.figure(rule.Temperature)
		t.text = strings.Replace(t.text, "_c ", fmt.Sprintf("_c above %v ", t.base), 1)
		return t
	case 9:
		return w.membership(rule.Date)
	case 10:
		m := pick(w.rng, rule.Precip, rule.Temperature)
		figure, op := w.figure(m), pick(w.rng, "==", "!=")
		return oracleTest{text: fmt.Sprint(m, op, figure), metric: m, passes: func(v float64) bool { return (v == figure) == (op == "==") }}
	case 11: // the source's own metric has the values of precipitation
		t := w.comparison(pick(w.rng, "", "sum "), rule.Precip, w.figure(rule.Precip))
		t.text = strings.Replace(t.text, "precip_mm", runoff.Name, 1)
		t.custom = true
		return t
	case 0:
		return w.comparison("sum ", rule.Precip, w.figure(rule.Precip)*pick(w.rng, 1.0, 4, 30))
	case 1:
		return w.membership(pick(w.rng, rule.WindGust, rule.Temperature, rule.WindDirection))
	case 2, 3:
		return w.membership(pick(w.rng, rule.LocalTime, rule.Weekday, rule.PrecipType, rule.WindDirection))
	default:
		m := pick(w.rng, rule.WindGust, rule.WindGust, rule.Temperature, rule.Precip, rule.Precip, rule.DewSpread, rule.SunElevation, rule.MoonElevation, rule.WetBulb)
		return w.comparison("", m, w.figure(m))
	}
}

func (w *world) comparison(prefix string, m rule.Metric, limit float64) oracleTest {
	op := pick(w.rng, "<", "<=", ">", ">=")
	t := oracleTest{
		text: fmt.Sprintf("%s%s %s %v", prefix, m, op, limit), metric: m, aggregate: strings.TrimSpace(prefix),
		passes: func(v float64) bool {
			return (op[0] == '<' && v < limit) || (op[0] == '>' && v > limit) || (len(op) == 2 && v == limit)
		},
	}
	if m == rule.SunElevation || m == rule.MoonElevation {
		t.spans = func(low, high float64) bool { return t.passes(low) && t.passes(high) }
	}
	return t
}

// worseTypes gives the precipitation types that are ruled out with each.
var worseTypes = map[string]string{
	"SNOW": "RAIN_AND_SNOW SLEET FREEZING_RAIN", "RAIN_AND_SNOW": "SLEET FREEZING_RAIN", "SLEET": "FREEZING_RAIN",
	"LIGHT_RAIN": "RAIN HEAVY_RAIN RAIN_AND_SNOW SLEET FREEZING_RAIN HAIL",
	"RAIN":       "HEAVY_RAIN RAIN_AND_SNOW SLEET FREEZING_RAIN HAIL", "HEAVY_RAIN": "FREEZING_RAIN HAIL",
}

func (w *world) membership(m rule.Metric) oracleTest {
	var items []string
	var members []func(float64) bool
	op := pick(w.rng, "in", "not_in")
	for range 1 + w.rng.IntN(3) {
		text, member := w.item(m)
		items, members = append(items, text), append(members, member)
		if m == rule.PrecipType && op == "not_in" {
			members = append(members, func(v float64) bool {
				return slices.Contains(strings.Fields(worseTypes[text]), m.Info().Categories[int(v)])
			})
		}
	}
	listed := func(v float64) bool {
		return slices.ContainsFunc(members, func(member func(float64) bool) bool { return member(v) }) == (op == "in")
	}
	t := oracleTest{text: fmt.Sprintf("%s %s %s", m, op, strings.Join(items, ",")), metric: m, passes: listed}
	if m == rule.LocalTime { // both halves of the hour pass, or no hour before it started in the range
		half := func(v, by float64) bool { return listed(math.Mod(v+by+24, 24)) }
		t.passes = func(v float64) bool { return half(v, 0) && (half(v, 0.5) || !half(v, -0.5) || !half(v, -1)) }
	}
	return t
}

func (w *world) item(m rule.Metric) (string, func(float64) bool) {
	switch sugar := w.rng.IntN(3) == 0; {
	case m == rule.Date:
		from := w.first.Truncate(24*time.Hour).AddDate(0, 0, w.rng.IntN(6)-1)
		to := from.AddDate(0, 0, w.rng.IntN(3))
		return from.Format(time.DateOnly) + ".." + to.Format(time.DateOnly),
			func(v float64) bool { return from.Unix() <= int64(v)*86400 && int64(v)*86400 <= to.Unix() }
	case sugar && m == rule.Weekday:
		from, more, names := w.rng.IntN(7), w.rng.IntN(7), m.Info().Categories
		return names[from] + ".." + names[(from+more)%7], func(v float64) bool { return (int(v)-from+7)%7 <= more }
	case sugar && m == rule.LocalTime:
		from := w.rng.IntN(23)
		to := from + 1 + w.rng.IntN(24-from)
		return fmt.Sprintf("%d..%d", from, to), func(v float64) bool { return float64(from) <= v && v < float64(to) }
	case sugar && m == rule.WindDirection:
		from, more, names := w.rng.IntN(8), w.rng.IntN(8), strings.Fields("N NE E SE S SW W NW")
		return names[from] + ".." + names[(from+more)%8], func(v float64) bool { return (int(v/45)-from+8)%8 <= more }
	}
	if names := m.Info().Categories; names != nil {
		i := w.rng.IntN(len(names))
		return names[i], func(v float64) bool { return int(v) == i }
	}
	if m == rule.LocalTime {
		from, halves := w.rng.IntN(48), 1+w.rng.IntN(47)
		to := (from + halves) % 48
		return fmt.Sprintf("%02d:%02d..%02d:%02d", from/2, from%2*30, to/2, to%2*30),
			func(v float64) bool { return (int(v*2)-from+48)%48 < halves }
	}
	lo, hi := w.figure(m), w.figure(m)
	if m == rule.WindDirection {
		arc := hi - lo
		if arc < 0 {
			arc += 360
		}
		return fmt.Sprintf("%v..%v", lo, hi), func(v float64) bool { return math.Mod(v-lo+360, 360) <= arc }
	}
	lo, hi = min(lo, hi), max(lo, hi)
	return fmt.Sprintf("%v..%v", lo, hi), func(v float64) bool { return lo <= v && v <= hi }
}

func (w *world) value(m rule.Metric, slot int) (float64, bool) {
	h := w.hours[slot]
	if h == nil {
		return 0, false
	}
	switch local := h.Start.In(w.place.Zone); m {
	case rule.LocalTime:
		return float64(local.Hour()) + float64(local.Minute())/60, true
	case rule.Weekday:
		return float64(slices.Index(m.Info().Categories, strings.ToUpper(local.Format("Mon")))), true
	case rule.Date:
		day, _ := time.Parse(time.DateOnly, local.Format(time.DateOnly))
		return float64(day.Unix() / 86400), true
	case rule.DewSpread:
		air, hasAir := h.Value(rule.Temperature)
		dew, hasDew := h.Value(rule.DewPoint)
		return air - dew, hasAir && hasDew
	case rule.SunElevation, rule.MoonElevation, rule.WetBulb:
		return w.series.Value(m, h.Start) // their formulas have tests of their own
	default:
		return h.Value(m)
	}
}

func (w *world) read(t oracleTest, slot int) (float64, bool) {
	if h := w.hours[slot]; h != nil && t.custom {
		v, ok := maps.Collect(h.Custom())[runoff.Name]
		return v, ok
	}
	return w.value(t.metric, slot)
}

// hour reports whether one of the rule's hourly tests passes, and whether one has no value.
func (w *world) hour(r oracleRule, slot int) (passes, missing bool) {
	for _, t := range r.tests {
		v, ok := w.read(t, slot)
		switch {
		case t.aggregate != "":
		case !ok:
			missing = true
		case t.spans != nil:
			elevation := map[rule.Metric]func(time.Time, float64, float64) float64{rule.SunElevation: astro.SunElevation, rule.MoonElevation: astro.MoonElevation}
			low, _, high := astro.Sweep(elevation[t.metric], w.start(slot), w.place.Lat, w.place.Lng)
			passes = passes || t.spans(math.Round(low*100)/100, math.Round(high*100)/100)
		default:
			passes = passes || t.passes(v)
		}
	}
	return passes, missing
}

// aggregate works out a test's value with each missing hour filled in, or left out if fill is NaN.
func (w *world) aggregate(t oracleTest, from, to int, fill float64) (value float64, whole bool) {
	var values []float64
	total, whole := 0.0, true
	for slot := from; slot < to; slot++ {
		v, ok := w.read(t, slot)
		if t.aggregate == "change" && slot != from && slot != to-1 {
			continue
		}
		if !ok {
			v, whole = fill, false
		}
		if t.aggregate == "degree_days" {
			v = max(0, v-t.base)
		}
		if !math.IsNaN(v) {
			values, total = append(values, v), total+v
		}
	}
	switch {
	case t.aggregate == "sum":
		return total, whole
	case t.aggregate == "degree_days":
		return total / 24, whole
	case len(values) == 0 || (t.aggregate == "change" && !whole):
		return math.NaN(), whole
	}
	return map[string]float64{
		"mean": total / float64(len(values)), "min": slices.Min(values), "max": slices.Max(values), "change": values[len(values)-1] - values[0],
	}[t.aggregate], whole
}

// judgeAggregate tries the missing hours at both extremes.
func (w *world) judgeAggregate(t oracleTest, from, to int, missingOK bool) (holds, certain bool) {
	known, whole := w.aggregate(t, from, to, math.NaN())
	least, _ := w.aggregate(t, from, to, map[bool]float64{true: 0, false: -1e12}[t.aggregate == "sum"])
	most, _ := w.aggregate(t, from, to, 1e12)
	if math.IsNaN(least) {
		return missingOK, false
	}
	sure := t.passes(least) && t.passes(most) && (whole || t.aggregate != "sum")
	return sure || (missingOK && (math.IsNaN(known) || t.passes(known))), !t.passes(least) && !t.passes(most)
}

func (w *world) judgeCount(r oracleRule, from, to int) (holds, certain bool) {
	sure, possible := map[string]bool{}, map[string]bool{}
	for slot := from; slot < to; slot++ {
		unit := fmt.Sprint(slot)
		if r.days {
			unit = w.start(slot).In(w.place.Zone).Format(time.DateOnly)
		}
		passes, missing := w.hour(r, slot)
		if passes {
			sure[unit] = true
		}
		if passes || missing {
			possible[unit] = true
		}
	}
	atBest, atWorst := len(possible) >= r.count, len(sure) >= r.count
	if r.most {
		atBest, atWorst = len(sure) <= r.count, len(possible) <= r.count
	}
	return to <= w.slots && (atWorst || (atBest && r.missingOK)), !atBest
}

// judgeRule reports whether the rule holds and, if not, whether that is certain.
func (w *world) judgeRule(r oracleRule, start, length int) (holds, certain bool) {
	from, to := r.span(length)
	from, to = start+from, start+to
	if r.since != nil {
		from = *r.since
	}
	if from >= to {
		return false, r.since != nil
	}
	if r.counted {
		return w.judgeCount(r, from, to)
	}
	reached, aggregatesCertain, hourly := to <= w.slots, true, false
	for _, t := range r.tests {
		if hourly = hourly || t.aggregate == ""; t.aggregate == "" {
			continue
		}
		holds, certain := w.judgeAggregate(t, from, to, r.missingOK)
		if reached && holds {
			return true, false
		}
		aggregatesCertain = aggregatesCertain && certain
	}
	holds, certain = hourly && reached, !hourly
	for slot := from; hourly && slot < min(to, w.slots); slot++ {
		passes, missing := w.hour(r, slot)
		holds = holds && (passes || (missing && r.missingOK))
		certain = certain || (!passes && !missing)
	}
	return holds, certain && aggregatesCertain
}

func (w *world) present(start, length int) bool {
	for slot := start; slot < start+length; slot++ {
		if w.hours[slot] == nil {
			return false
		}
	}
	return true
}

func (w *world) judge(start, length int) (holds, certain bool) {
	holds = w.present(start, length)
	for _, r := range w.rules {
		h, c := w.judgeRule(r, start, length)
		holds, certain = holds && h, certain || c
	}
	return holds, certain
}

func (w *world) wanted(start int) bool {
	return !w.start(start).Before(w.search.Earliest) && !w.start(start+w.search.ForHours).After(w.search.Deadline)
}

func (w *world) runs() (runs []rule.Window) {
	length := w.search.ForHours
	valid := func(start int) bool { holds, _ := w.judge(start, length); return holds }
	for start := 0; start < w.slots; start++ {
		if w.wanted(start) && valid(start) {
			first := start
			for valid(start + 1) {
				start++
			}
			runs = append(runs, rule.Window{Start: w.start(first), End: w.start(first + length), ClearUntil: w.start(start + length)})
		}
	}
	return runs
}
