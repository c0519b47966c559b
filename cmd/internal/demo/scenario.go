package demo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"time"

	fixtures "github.com/weatherwake/weatherwake/fixtures/demo"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

// scenario is a file in fixtures/demo.
type scenario struct {
	Story       string     `json:"story"`
	Start       time.Time  `json:"start"`
	Zone        string     `json:"timezone"`
	StopAt      float64    `json:"stop_at"`       // an hour; 0 plays until nothing is left to do
	CallsPerDay int        `json:"calls_per_day"` // 0 is the default
	Replay      bool       `json:"replay"`        // send the last event again, intact and tampered with
	Phone       bool       `json:"phone"`         // tell only the messages, as a person would read them
	Station     *airport   `json:"station"`       // nil for none
	HandoverAt  float64    `json:"handover_at"`   // the hour from which a second worker does the work; 0 for never
	Wakes       []job      `json:"wakes"`
	Forecasts   []issuance `json:"forecasts"`
}

// job is a piece of work that waits on the weather.
type job struct {
	Register wake.Request `json:"register"`
	Outage   int          `json:"outage"` // how often the receiver fails to store its events
}

type issuance struct {
	Issued  int              `json:"issued"`
	Metrics map[string]curve `json:"metrics"`
}

// curve is [hour, value] points in order of time.
type curve [][2]*float64

func load(name string) (*scenario, error) {
	data, err := fixtures.Read(name)
	if err != nil {
		return nil, err
	}
	var s scenario
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	return &s, dec.Decode(&s)
}

func (s *scenario) at(hour float64) time.Time {
	return s.Start.Add(time.Duration(hour * float64(time.Hour)))
}

func (s *scenario) hour(t time.Time) int { return int(t.Sub(s.Start).Hours()) }

// issuances returns the forecasts, hour by hour.
func (s *scenario) issuances() ([]synthetic.Issuance, error) {
	var all []synthetic.Issuance
	curves := map[string]curve{}
	for _, f := range s.Forecasts {
		maps.Copy(curves, f.Metrics)
		var hours []rule.Hour
		for name, c := range curves {
			metric, err := rule.ParseMetric(name)
			if err != nil {
				return nil, fmt.Errorf("the forecast of hour %d: %w", f.Issued, err)
			}
			for h := range int(*c[len(c)-1][0]) + 1 {
				if h == len(hours) {
					hours = append(hours, rule.Hour{Start: s.at(float64(h))})
				}
				hours[h].Set(metric, math.Round(c.at(float64(h))*10)/10)
			}
		}
		all = append(all, synthetic.Issuance{IssuedAt: s.at(float64(f.Issued)), Hours: hours, Zone: s.Zone})
	}
	return all, nil
}

// at returns the value at an hour, or NaN where there is none.
func (c curve) at(hour float64) float64 {
	for i, to := range c {
		switch from := c[max(0, i-1)]; {
		case *to[0] < hour:
		case *to[0] == hour && to[1] != nil:
			return *to[1]
		case i == 0 || from[1] == nil || to[1] == nil:
			return math.NaN()
		default:
			return *from[1] + (*to[1]-*from[1])*(hour-*from[0])/(*to[0]-*from[0])
		}
	}
	return math.NaN()
}
