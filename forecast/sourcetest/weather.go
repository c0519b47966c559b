package sourcetest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/rule"
)

const scriptedHours = 96

// hazard is one hour of bad weather, and how to tell that a source kept it.
type hazard struct {
	name      string
	needs     rule.Metric
	condition string
	values    map[rule.Metric]float64

	// lost says what is wrong with the hours that the source gave, or returns "".
	lost func(hours []rule.Hour, at time.Time) string
}

var mild = map[rule.Metric]float64{rule.Temperature: 8, rule.DewPoint: -2, rule.Precip: 0, rule.ThunderProbability: 0, rule.CloudCover: 0}

var hazards = []hazard{
	{"a downpour", rule.Precip, "RAIN", map[rule.Metric]float64{rule.Precip: 6}, lostRain},
	{"a thunderstorm", rule.Condition, "THUNDERSTORM", map[rule.Metric]float64{rule.Precip: 6, rule.ThunderProbability: 80}, lostThunder},
	{"a frost", rule.Temperature, "CLEAR", map[rule.Metric]float64{rule.Temperature: -1}, lostExtreme(-1)},
	{"a hot spell", rule.Temperature, "CLEAR", map[rule.Metric]float64{rule.Temperature: 20}, lostExtreme(20)},
}

// testWeather puts one bad hour into mild days, once near and once far ahead,
// where a service may step several hours at a time.
func (cfg Config) testWeather(t *testing.T) {
	info := cfg.rig(t, cfg.Service, 0).Source.Info()
	for _, bad := range hazards {
		for _, ahead := range []int{9, 63} {
			if !info.Metrics.Has(bad.needs) || time.Duration(ahead)*time.Hour >= info.Horizon {
				continue
			}
			t.Run(fmt.Sprintf("%s in %d hours", bad.name, ahead), func(t *testing.T) {
				hours := bad.among(cfg.Now.Truncate(time.Hour), ahead)
				r := cfg.rig(t, cfg.Forecasting(cfg.Now, hours), 0)
				f, err := r.Fetch(r.Next(cfg.Site, scriptedHours, bad.needs))
				rig.OrFatal(t, err)
				rig.CheckForecast(t, info, f, cfg.Now)
				if fault := bad.lost(f.Hours, hours[ahead].Start); fault != "" {
					t.Error(fault)
				}
			})
		}
	}
}

func (bad hazard) among(first time.Time, at int) []rule.Hour {
	hours := make([]rule.Hour, scriptedHours)
	for i := range hours {
		h := &hours[i]
		h.Start = first.Add(time.Duration(i) * time.Hour)
		for m, v := range mild {
			h.Set(m, v)
		}
		h.SetCategory(rule.Condition, "CLEAR")
	}
	for m, v := range bad.values {
		hours[at].Set(m, v)
	}
	hours[at].SetCategory(rule.Condition, bad.condition)
	return hours
}

// lostRain allows an amount to be spread over several hours, but not to be moved
// out of its own, or to lie under a dry condition.
func lostRain(hours []rule.Hour, at time.Time) string {
	total := 0.0
	for _, h := range hours {
		amount, _ := h.Value(rule.Precip)
		total += amount
		if condition, named := h.Category(rule.Condition); amount > 0 && named && rule.SeverityOf(condition) <= rule.SeverityFog {
			return fmt.Sprintf("the hour from %s has %v mm, and is called %s", h.Start, amount, rig.Words(h))
		}
	}
	wet := rig.HourAt(hours, at)
	if amount, _ := wet.Value(rule.Precip); amount == 0 || math.Abs(total-6) > 0.1 {
		return fmt.Sprintf("of the 6 mm in the hour from %s, that hour has %v and all the hours have %v", at, amount, total)
	}
	return ""
}

func lostThunder(hours []rule.Hour, at time.Time) string {
	h := rig.HourAt(hours, at)
	condition, _ := h.Category(rule.Condition)
	if falls, named := h.Category(rule.PrecipType); !strings.Contains(condition, "THUNDER") || named && !strings.Contains(falls, "RAIN") {
		return fmt.Sprintf("the thunderstorm with rain in the hour from %s is called %s", at, rig.Words(h))
	}
	return ""
}

// lostExtreme allows the extreme in any hour near its own, since a service may
// state it for six hours as a whole.
func lostExtreme(celsius float64) func([]rule.Hour, time.Time) string {
	return func(hours []rule.Hour, at time.Time) string {
		near := rig.Column(hours, rule.Temperature, at.Add(-5*time.Hour), 11)
		if !slices.ContainsFunc(near, func(v float64) bool { return math.Abs(v-celsius) < 0.5 }) {
			return fmt.Sprintf("no hour near %s reaches %v °C: they are %v", at, celsius, near)
		}
		return ""
	}
}

// testPast holds a source to what it says of its past hours, on which a wake's
// warnings rest.
func (cfg Config) testPast(t *testing.T) {
	r := cfg.rig(t, cfg.Service, 0)
	req := cfg.request(r)
	req.From = req.From.Add(-3 * time.Hour)
	f, err := r.Fetch(req)
	rig.OrFatal(t, err)
	has := !f.Hours[0].Start.After(cfg.Now.Add(-2 * time.Hour))
	switch past := r.Source.Info().Past; {
	case past < 0 && has:
		t.Errorf("Info.Past says that there are no past hours, and the first is from %s", f.Hours[0].Start)
	case past >= 3*time.Hour && !has:
		t.Errorf("Info.Past is %s, and when asked for 3 past hours the first is from %s", past, f.Hours[0].Start)
	}
}
