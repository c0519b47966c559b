package confidence_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

// weights returns what a model has learned of its members for a metric.
func weights(t *testing.T, m *confidence.Model, metric rule.Metric) map[string]float64 {
	t.Helper()
	var file struct {
		Errors []struct {
			Metric  string
			Members []struct {
				Name   string
				Weight float64
			}
		}
	}
	if err := json.Unmarshal([]byte(written(t, m)), &file); err != nil {
		t.Fatal(err)
	}
	all := map[string]float64{}
	for _, e := range file.Errors {
		for _, member := range e.Members {
			if e.Metric == metric.String() {
				all[member.Name] = member.Weight
			}
		}
	}
	return all
}

// blendOf returns a forecast whose members each have one value of a metric all day.
func blendOf(m rule.Metric, each ...float64) *forecast.Forecast {
	f := forecastOf(nil)
	for i, v := range each {
		hours := steady(0, 24, fair(values{m: v, rule.PrecipProbability: math.NaN()}))
		f.Members = append(f.Members, forecast.Member{Model: strconv.Itoa(i), Hours: hours})
	}
	f.Hours = forecast.Blend(f.Members)
	return f
}

func TestModelsThatAgreeAreSurerThanOneAndThoseThatDisagreeLess(t *testing.T) {
	for _, c := range []struct {
		rules                 string
		metric                rule.Metric
		agreeing, disagreeing []float64
	}{
		{"temperature_c > 16", rule.Temperature, []float64{18, 18, 18, 18}, []float64{13, 16, 20, 23}},
		{"precip_mm <= 0", rule.Precip, []float64{0, 0, 0, 0}, []float64{0, 0, 0, 0.3}},
	} {
		chance := func(each ...float64) float64 {
			return confidence.Default().Predict(blendOf(c.metric, each...), nil).Chance(parse(t, c.rules), 3, after(2))
		}
		if agreed, one, disputed := chance(c.agreeing...), chance(c.agreeing[0]), chance(c.disagreeing...); agreed <= one || one <= disputed {
			t.Errorf("%s: %.3f where four agree, %.3f from one, and %.3f where four disagree", c.rules, agreed, one, disputed)
		}
	}
}

func TestTheBetterMemberEarnsTheWeight(t *testing.T) {
	s, random := newSite(30, 0, 1, 0.7), rand.New(rand.NewPCG(3, 4))
	var l confidence.Learner
	var f *forecast.Forecast
	for day := range 30 {
		l.AddObservations(s.measured, dayOf(day))
		f = s.forecastAt(day * 24)
		poor, off := slices.Clone(f.Hours), 4+3*random.NormFloat64()
		for i := range poor {
			v, _ := poor[i].Value(rule.Temperature)
			poor[i].Set(rule.Temperature, v+off)
		}
		f.Members = []forecast.Member{{Model: "poor", Hours: poor}, {Model: "good", Hours: f.Hours}}
		f.Hours = forecast.Blend(f.Members)
		l.AddForecast(f, 0)
	}
	learned := l.Model("learned")
	if got := weights(t, learned, rule.Temperature); got["good"] < 0.85 {
		t.Errorf("the weights are %v", got)
	}

	// Where the good one ends, the other's usual offset is still taken off.
	f.Members[0].Hours = slices.Clone(f.Members[1].Hours)
	for i := range f.Members[0].Hours {
		f.Members[0].Hours[i].Set(rule.Temperature, 19)
		f.Members[1].Hours = slices.Clone(f.Members[1].Hours)
		f.Members[1].Hours[i].Set(rule.Temperature, 15)
	}
	f.Members[1].Hours = f.Members[1].Hours[:24]
	f.Hours = forecast.Blend(f.Members)
	expected := learned.Predict(f, nil).Expected()
	with, _ := expected[6].Value(rule.Temperature)
	without, _ := expected[30].Value(rule.Temperature)
	if math.Abs(with-15) > 1 || math.Abs(without-15) > 1.5 {
		t.Errorf("it expects %v °C with both members, and %v with the poor one alone", with, without)
	}
}

func TestEarlierRunsSteadyTheLatestButDoNotOverruleIt(t *testing.T) {
	s := newSite(11, 0, 1, 0.7)
	learned, f := s.teach(10, 24, 0).Model("learned"), s.forecastAt(10*24+6)
	before, _ := f.Hours[12].Value(rule.Temperature)
	f.Hours = slices.Clone(f.Hours)
	for i := range f.Hours {
		v, _ := f.Hours[i].Value(rule.Temperature)
		f.Hours[i].Set(rule.Temperature, v+6)
	}
	if got, _ := learned.Predict(f, nil).Expected()[12].Value(rule.Temperature); got < before+3.5 || got > before+5.3 {
		t.Errorf("after runs of %.1f °C, one of %.1f gives %.1f", before, before+6, got)
	}
}
