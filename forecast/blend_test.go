package forecast_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

func membersWith(m rule.Metric, columns [][]float64) []forecast.Member {
	members := make([]forecast.Member, len(columns))
	for k, column := range columns {
		for i, v := range column {
			h := rule.Hour{Start: time.Date(2027, 3, 1, i, 0, 0, 0, time.UTC)}
			h.Set(m, v)
			if !math.IsNaN(v) {
				members[k].Hours = append(members[k].Hours, h)
			}
		}
	}
	return members
}

func TestBlendOfNumbers(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct {
		metric  rule.Metric
		members [][]float64
		want    []float64
	}{
		"the mean of those that have the hour": {rule.Temperature, [][]float64{{nan, 10, 11}, {4, 14}, {nan, 12, 13, 9}}, []float64{4, 12, 12, 9}},
		"directions meet across north":         {rule.WindDirection, [][]float64{{350, 90}, {20, 110}}, []float64{5, 100}},
		"the highest chance of thunder":        {rule.ThunderProbability, [][]float64{{0}, {60}, {0}}, []float64{60}},
		"only a minority's trace is dropped":   {rule.Precip, [][]float64{{0.1, 0.1, 0.9}, {0, 0.1, 0}, {0, 0, 0}}, []float64{0, 0.07, 0.3}},
		"a breeze is a plain mean":             {rule.WindGust, [][]float64{{10, 30, 10}, {30, 10, 10}}, []float64{20, 20, 10}},
		"a steady gale is a plain mean":        {rule.WindGust, [][]float64{{60, 60, 60}, {80, 80, 80}}, []float64{70, 70, 70}},
		"a squall placed hours apart": {
			rule.WindGust, [][]float64{{20, 90, 20, 20, 20}, {20, 20, 90, 20, 20}, {20, 20, 20, 90, 20}}, []float64{20, 90, 90, 90, 20},
		},
		"a downpour placed hours apart": {
			rule.Precip, [][]float64{{0, 12, 0, 0, 0}, {0, 0, 12, 0, 0}, {0, 0, 0, 12, 0}}, []float64{0, 12, 1, 1, 0},
		},
	} {
		var got []float64
		for _, h := range forecast.Blend(membersWith(c.metric, c.members)) {
			v, _ := h.Value(c.metric)
			got = append(got, v)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestBlendOfConditions(t *testing.T) {
	for _, c := range []struct {
		names []string
		mm    float64
		want  string
	}{
		{[]string{"CLEAR", "CLOUDY", "PARTLY_CLOUDY"}, 0, "PARTLY_CLOUDY"},
		{[]string{"CLEAR", "CLEAR", "THUNDERSTORM", "CLEAR"}, 0, "THUNDERSTORM"},
		{[]string{"HAIL", "RAIN", "RAIN"}, 1, "HAIL"},
		{[]string{"SNOW", "FREEZING_RAIN", "SNOW"}, 1, "FREEZING_RAIN"},
		{[]string{"CLOUDY", "LIGHT_RAIN", "CLOUDY"}, 0, "CLOUDY"},
		{[]string{"CLOUDY", "RAIN", "CLOUDY"}, 1, "RAIN"},
	} {
		members := membersWith(rule.Precip, slices.Repeat([][]float64{{c.mm}}, len(c.names)))
		for k, name := range c.names {
			members[k].Hours[0].SetCategory(rule.Condition, name)
		}
		if got, _ := forecast.Blend(members)[0].Category(rule.Condition); got != c.want {
			t.Errorf("%v with %v mm: got %s, want %s", c.names, c.mm, got, c.want)
		}
	}
}
