package rule_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

// forWorlds tries a property on seeded worlds. The property reports whether the
// world put it to the test, and enough of them must.
func forWorlds(t *testing.T, count, enough int, property func(*world, *rule.Set) (tested bool)) {
	t.Helper()
	zones := []*time.Location{time.UTC, zone(t, "America/New_York"), zone(t, "Asia/Kolkata")}
	for seed := range count {
		w := newWorld(uint64(seed), zones)
		if property(w, parse(t, w.texts()...)) {
			enough--
		}
		if t.Failed() {
			t.Fatalf("seed %d: %q, %+v", seed, w.texts(), w.search)
		}
	}
	if enough > 0 {
		t.Errorf("%d worlds too few put the property to the test", enough)
	}
}

func TestFindAndRunsAgreeWithTheOracle(t *testing.T) {
	forWorlds(t, 2000, 400, func(w *world, set *rule.Set) bool {
		want := w.runs()
		if got := slices.Collect(set.Runs(w.series, w.search)); !slices.Equal(got, want) {
			t.Errorf("Runs = %v, want %v", got, want)
		}
		if got, ok := set.Find(w.series, w.search); ok != (len(want) > 0) || (ok && got != want[0]) {
			t.Errorf("Find = %v, %t, want the first of %v", got, ok, want)
		}
		return len(want) > 0
	})
}

func TestJudgeAgreesWithTheOracle(t *testing.T) {
	forWorlds(t, 1200, 100, func(w *world, set *rule.Set) bool {
		seen := map[rule.Verdict]bool{}
		for start := -2; start < w.slots+2; start++ {
			holds, certain := w.judge(start, w.search.ForHours)
			got := set.Judge(w.series, w.start(start), w.search.ForHours)
			if seen[got] = true; (got == rule.Holds) != holds || (got == rule.Fails) != certain {
				t.Errorf("start %d: %v, but holds is %t and certain failure is %t", start, got, holds, certain)
			}
		}
		return len(seen) == 4
	})
}

func TestTheClosestMissFailsTheFewestRulesAndBlamesThem(t *testing.T) {
	forWorlds(t, 1000, 250, func(w *world, set *rule.Set) bool {
		miss, ok := set.Explain(w.series, w.search)
		if !ok {
			return false
		}
		failing := func(start int) (names []string, reached bool) {
			reached = w.present(start, w.search.ForHours)
			for i, r := range w.rules {
				if holds, _ := w.judgeRule(r, start, w.search.ForHours); !holds {
					names = append(names, set.Rules()[i].String())
				}
				_, to := r.span(w.search.ForHours)
				reached = reached && start+to <= w.slots && (r.since == nil || *r.since < start+to)
			}
			return names, reached && w.wanted(start)
		}
		var blamed []string
		for _, f := range miss.Failures {
			if blamed = append(blamed, f.Rule.String()); len(f.Hours) == 0 || math.IsNaN(f.By) || f.By < 0 {
				t.Errorf("failure %+v", f)
			}
		}
		if want, reached := failing(int(miss.Start.Sub(w.first).Hours())); !reached || !slices.Equal(blamed, want) {
			t.Errorf("blamed %q, want %q; a candidate: %t", blamed, want, reached)
		}
		for start := range w.slots {
			if others, reached := failing(start); reached && len(others) < len(blamed) {
				t.Errorf("blamed %q, but start %d fails only %q", blamed, start, others)
			}
		}
		return true
	})
}

func TestASuggestionOpensAWindow(t *testing.T) {
	forWorlds(t, 1700, 200, func(w *world, set *rule.Set) bool {
		miss, _ := set.Explain(w.series, w.search)
		s := miss.Suggestion
		if s == nil {
			return false
		}
		rules, q := texts(set.Rules()), w.search
		if s.ForHours > 0 {
			q.ForHours = s.ForHours
		} else {
			rules[slices.Index(rules, s.Replaces.String())] = s.Rule.String()
		}
		if got, ok := parse(t, rules...).Find(w.series, q); !ok || !got.Start.Equal(s.Start) {
			t.Errorf("%s: found %v, %t", miss.Summary, got, ok)
		}
		return true
	})
}

func TestASuggestedLimitIsTheSmallestThatWorks(t *testing.T) {
	forWorlds(t, 400, 20, func(w *world, _ *rule.Set) bool {
		limited := func(limit float64) *rule.Set {
			return parse(t, fmt.Sprintf("wind_gust_kmh <= %v during start..end+2h", limit), "precip_type not_in SNOW")
		}
		miss, _ := limited(1).Explain(w.series, w.search)
		if miss.Suggestion == nil || miss.Suggestion.ForHours > 0 {
			return false
		}
		limit := miss.Suggestion.Rule.Trace(w.series, w.first, w.first, 1).Limits[0]
		if _, ok := limited(limit-0.1).Find(w.series, w.search); ok {
			t.Errorf("suggested %s, but less would do", miss.Suggestion.Rule)
		}
		return true
	})
}

func TestContradictionRaisesNoFalseAlarm(t *testing.T) {
	forWorlds(t, 2000, 100, func(w *world, set *rule.Set) bool {
		err := set.Contradiction(w.search.ForHours)
		if got, ok := set.Find(w.series, rule.Search{ForHours: w.search.ForHours}); ok && err != nil {
			t.Errorf("%v, but found %v", err, got)
		}
		within := set.ContradictionWithin(w.search, rule.Place{Lat: w.place.Lat, Lng: w.place.Lng, Zone: pick(w.rng, nil, w.place.Zone)})
		if got, ok := set.Find(w.series, w.search); ok && within != nil && w.first.Minute() == 0 {
			t.Errorf("%v, but found %v", within, got)
		}
		return err != nil
	})
}

func TestTheCanonicalFormIsTheSameRule(t *testing.T) {
	forWorlds(t, 500, 100, func(w *world, set *rule.Set) bool {
		again := parse(t, texts(set.Rules())...)
		loose := w.texts()
		for i, text := range loose {
			loose[i] = strings.NewReplacer(" <= ", "≤", " >= ", " ≥", "..", " .. ", ",", " , ", " ", "\t ").Replace(strings.ToUpper(text)) + "\r\n"
		}
		for _, other := range []*rule.Set{again, parse(t, loose...)} {
			if diff := cmp.Diff(set.Rules(), other.Rules()); diff != "" {
				t.Error(diff)
			}
		}
		want := slices.Collect(set.Runs(w.series, w.search))
		if got := slices.Collect(again.Runs(w.series, w.search)); !slices.Equal(got, want) {
			t.Errorf("Runs = %v, want %v", got, want)
		}
		return len(want) > 0
	})
}

func TestARuleMeansTheSameInAnyUnit(t *testing.T) {
	for _, c := range []struct {
		name       string
		metric     rule.Metric
		unit, base units.Unit
		step       float64
	}{
		{"wind_gust_mph", rule.WindGust, units.MPH, units.KMH, 0.1},
		{"wind_speed_kt", rule.WindSpeed, units.Knots, units.KMH, 0.1},
		{"wind_speed_80m_ms", rule.WindSpeed80m, units.MS, units.KMH, 0.1},
		{"temperature_f", rule.Temperature, units.Fahrenheit, units.Celsius, 0.1},
		{"precip_in", rule.Precip, units.Inches, units.MM, 0.001},
		{"sum precip_in", rule.Precip, units.Inches, units.MM, 0.001},
		{"sum snow_in", rule.Snow, units.Inches, units.CM, 0.001},
		{"visibility_mi", rule.Visibility, units.Miles, units.KM, 0.25},
		{"ceiling_ft", rule.Ceiling, units.Feet, units.Metres, 25},
	} {
		for i := 1; i < 1000; i += 7 {
			limit := math.Round(float64(i)*c.step*1000) / 1000
			base := func(v float64) float64 { return units.Convert(v, c.unit, c.base) }
			x := series(columns{c.metric: {base(limit - c.step), base(limit), base(limit + c.step)}})
			own := strings.TrimSuffix(c.name, c.unit.Suffix()) + c.base.Suffix()
			for op, want := range map[string][3]bool{"<": {true}, "<=": {true, true}, ">": {2: true}, ">=": {1: true, 2: true}} {
				for _, text := range []string{fmt.Sprint(c.name, op, limit), fmt.Sprint(own, op, base(limit))} {
					set := parse(t, text)
					for hour, holds := range want {
						if got := set.Judge(x, at(hour), 1); (got == rule.Holds) != holds {
							t.Fatalf("%s, %+d steps from the limit: %v", text, hour-1, got)
						}
					}
				}
			}
		}
	}
}

// A figure that is given as a reason passes one of the rule's tests, and one that
// is given for a failure fails one, as the oracle works them out.
func TestReasonsSatisfyTheirRulesAndFailuresBreakThem(t *testing.T) {
	forWorlds(t, 700, 150, func(w *world, set *rule.Set) (tested bool) {
		shows := func(r rule.Rule, start time.Time, figure float64, passes bool) bool {
			o := w.rules[slices.IndexFunc(set.Rules(), r.Equal)]
			tested = true
			from, to := o.span(w.search.ForHours)
			slot := int(start.Sub(w.first).Hours())
			if from, to = from+slot, to+slot; o.since != nil {
				from = *o.since
			}
			if o.counted {
				return passes == (o.most == (figure <= float64(o.count)) || figure == float64(o.count))
			}
			return slices.ContainsFunc(o.tests, func(test oracleTest) bool {
				for slot := from; slot < to; slot++ {
					v, known := w.read(test, slot)
					if test.aggregate != "" {
						v, _ = w.aggregate(test, from, to, math.NaN())
						known = true
					}
					if known && (test.spans != nil || math.Abs(v-figure) < 1e-3) && test.passes(figure) == passes {
						return true
					}
				}
				return false
			})
		}
		if window, ok := set.Find(w.series, w.search); ok {
			for _, r := range set.Reasons(w.series, window) {
				if r.Name == "" && (!shows(r.Rule, window.Start, r.Low, true) || !shows(r.Rule, window.Start, r.High, true)) {
					t.Errorf("%q does not satisfy %s", r, r.Rule)
				}
			}
		}
		miss, _ := set.Explain(w.series, w.search)
		for _, f := range miss.Failures {
			if f.Measured && !shows(f.Rule, miss.Start, f.Worst, false) {
				t.Errorf("%v does not break %s", f.Worst, f.Rule)
			}
		}
		return tested
	})
}
