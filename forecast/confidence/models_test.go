//go:build integration

package confidence_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
)

// coast is half a year of five real models, under a made-up truth whose right weights are known.
type coast struct {
	forecasts []*forecast.Forecast
	measured  []forecast.Observation
	truth     *rule.Series
}

var rightWeights = map[string]float64{"icon_seamless": 0.5, "ecmwf_ifs025": 0.3, "gem_global": 0.2}

// openCoast takes the size of the errors that no model foresees: 1 is 1 °C, and 6 points of humidity.
func openCoast(t *testing.T, unforeseen float64) coast {
	t.Helper()
	a, err := archive.Open(t.Context(), testenv.RecordedPath(t, "models"))
	if err != nil {
		t.Fatal(err)
	}
	var c coast
	var happened []rule.Hour
	random, noise := rand.New(rand.NewPCG(1, 1)), map[rule.Metric]float64{}
	issuances := slices.Collect(a.All())
	keepLastWords(issuances)
	for _, is := range issuances {
		f := &forecast.Forecast{Hours: is.Hours, Members: is.Members, Site: is.Site, FetchedAt: is.IssuedAt}
		c.forecasts = append(c.forecasts, f)
		for _, h := range rule.NewSeries(is.Hours, rule.Place{}).Hours(is.IssuedAt, is.IssuedAt.Add(6*time.Hour)) {
			measured := rule.Hour{Start: h.Start}
			for _, e := range []struct {
				metric       rule.Metric
				bias, spread float64
			}{{rule.Temperature, 1, 1}, {rule.Humidity, 5, 6}} {
				noise[e.metric] = 0.85*noise[e.metric] + 0.53*random.NormFloat64()
				measured.Set(e.metric, min(100, weighted(f, e.metric, h.Start)+e.bias+unforeseen*e.spread*noise[e.metric]))
			}
			c.measured, happened = append(c.measured, forecast.Observation{Hour: measured}), append(happened, measured)
		}
	}
	c.truth = rule.NewSeries(happened, rule.Place{})
	return c
}

// keepLastWords gives each model's hours the values that it last had for them, so
// that the same weights are right at every lead. Gaps and horizons stay as they were.
func keepLastWords(issuances []archive.Issuance) {
	type key struct {
		model string
		start int64
	}
	last := map[key]rule.Hour{}
	for _, is := range slices.Backward(issuances) {
		for _, m := range is.Members {
			for i, h := range m.Hours {
				k := key{m.Model, h.Start.Unix()}
				last[k] = cmp.Or(last[k], h)
				m.Hours[i] = last[k]
			}
		}
	}
}

// weighted returns NaN if a model that counts lacks the hour.
func weighted(f *forecast.Forecast, m rule.Metric, at time.Time) float64 {
	sum, total := 0.0, 0.0
	for _, member := range f.Members {
		if v, ok := rule.NewSeries(member.Hours, rule.Place{}).Value(m, at); ok {
			sum, total = sum+rightWeights[member.Model]*v, total+rightWeights[member.Model]
		}
	}
	if total < 0.99 {
		return math.NaN()
	}
	return sum
}

// score is the Brier score of some hours' chances, and how often the sure ones held.
type score struct{ squares, cases, sure, sureHeld float64 }

func (s score) brier() float64 { return s.squares / s.cases }

// learn returns the last model, and a score for each month and, as month 0, for all but the first.
func (c coast) learn(t *testing.T, change func(*forecast.Forecast) []forecast.Member) (*confidence.Model, map[time.Month]*score) {
	t.Helper()
	var sets []*rule.Set
	for _, text := range []string{
		"temperature_c > 8", "temperature_c > 12", "temperature_c > 16", "temperature_c > 20",
		"relative_humidity_pct < 55", "relative_humidity_pct < 70", "relative_humidity_pct < 85",
	} {
		sets = append(sets, parse(t, text))
	}
	var l confidence.Learner
	scores := map[time.Month]*score{0: {}}
	for i, given := range c.forecasts {
		f := *given
		f.Members = change(given)
		f.Hours = forecast.Blend(f.Members)
		l.AddObservations(c.measured[max(0, 6*i-48):min(len(c.measured), 6*i+6)], f.FetchedAt)
		l.AddForecast(&f, 0)
		month, p := f.FetchedAt.Month(), l.Model("learned").Predict(&f, nil)
		scores[month] = cmp.Or(scores[month], &score{})
		for _, set := range sets {
			for start, held := range p.HeldEach(set, rule.Search{Earliest: f.FetchedAt, Deadline: f.FetchedAt.Add(12 * time.Hour)}) {
				verdict := set.Judge(c.truth, start, 1)
				scores[month].add(confidence.Share(held), verdict)
				if month != time.September {
					scores[0].add(confidence.Share(held), verdict)
				}
			}
		}
	}
	return l.Model("learned"), scores
}

func (s *score) add(chance float64, verdict rule.Verdict) {
	happened := 0.0
	switch verdict {
	case rule.Holds:
		happened = 1
	case rule.Missing, rule.Unreached:
		return
	}
	s.squares, s.cases = s.squares+(chance-happened)*(chance-happened), s.cases+1
	if chance >= 0.95 {
		s.sure, s.sureHeld = s.sure+1, s.sureHeld+happened
	}
}

func asTheyAre(f *forecast.Forecast) []forecast.Member { return f.Members }

func TestTheRightWeightsOfFiveRealModelsAreFound(t *testing.T) {
	model, _ := openCoast(t, 0.4).learn(t, asTheyAre)
	for _, m := range []rule.Metric{rule.Temperature, rule.Humidity} {
		got := weights(t, model, m)
		t.Logf("%s: %v", m, got)
		for _, name := range []string{"arpege_europe", "ecmwf_ifs025", "gem_global", "gfs_seamless", "icon_seamless"} {
			if weight, ok := got[name]; !ok || math.Abs(weight-rightWeights[name]) > 0.07 {
				t.Errorf("%s: %s weighs %.2f, want %.2f", m, name, weight, rightWeights[name])
			}
		}
	}
}

func TestAPoorOrMissingMemberCostsLittle(t *testing.T) {
	c := openCoast(t, 1)
	_, plain := c.learn(t, asTheyAre)
	member := func(f *forecast.Forecast, name string) (hours []rule.Hour) {
		if i := slices.IndexFunc(f.Members, func(m forecast.Member) bool { return m.Model == name }); i >= 0 {
			return slices.Clone(f.Members[i].Hours)
		}
		return nil
	}
	for name, extra := range map[string]func(*forecast.Forecast) []rule.Hour{
		"a duplicate": func(f *forecast.Forecast) []rule.Hour { return member(f, "gfs_seamless") },
		"a useless member, with the weather of nine days before": func(f *forecast.Forecast) []rule.Hour {
			other := c.forecasts[(slices.Index(c.forecasts, f)+len(c.forecasts)-36)%len(c.forecasts)]
			hours := member(other, "gfs_seamless")
			for i := range hours {
				hours[i].Start = hours[i].Start.Add(f.FetchedAt.Sub(other.FetchedAt))
			}
			return hours
		},
	} {
		_, got := c.learn(t, func(f *forecast.Forecast) []forecast.Member {
			return append(slices.Clone(f.Members), forecast.Member{Model: "extra", Hours: extra(f)})
		})
		cost := got[0].brier()/plain[0].brier() - 1
		if t.Logf("%s costs %.2f%% of %.4f", name, 100*cost, plain[0].brier()); cost > 0.01 {
			t.Errorf("%s costs over 1%%", name)
		}
	}

	_, got := c.learn(t, func(f *forecast.Forecast) []forecast.Member {
		return slices.DeleteFunc(slices.Clone(f.Members), func(m forecast.Member) bool {
			return m.Model == "icon_seamless" && f.FetchedAt.Month() == time.December
		})
	})
	gone, back := got[time.December], got[time.January]
	during, after := gone.brier()/plain[time.December].brier()-1, back.brier()/plain[time.January].brier()-1
	t.Logf("without the best model for a month, that month costs %.1f%% and the next %.1f%%; %.3f of sure hours held",
		100*during, 100*after, gone.sureHeld/gone.sure)
	if after > 0.03 || gone.sureHeld < 0.97*gone.sure {
		t.Error("a model that vanished did lasting harm, or left the chances too sure")
	}
}
