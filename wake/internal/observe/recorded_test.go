//go:build integration

package observe

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
)

// year is 2024 in New York: two airports' hours, and the forecast that a worker would
// have kept for each hour.
type year struct {
	airports map[string][]forecast.Observation
	expected map[int64]rule.Hour
}

func recordedYear(t *testing.T) year {
	y := year{map[string][]forecast.Observation{}, map[int64]rule.Hour{}}
	for _, id := range []string{"lga", "jfk"} {
		dir := t.TempDir()
		names := []string{"instruments/" + id + "-2024-truth.jsonl.gz", "issuances/nyc-2024-q1.jsonl.gz"}
		if id == "lga" {
			names = append(names, "issuances/nyc-2024-q2.jsonl.gz", "issuances/nyc-2024-q3.jsonl.gz", "issuances/nyc-2024-q4.jsonl.gz")
		}
		for _, name := range names {
			if err := os.WriteFile(filepath.Join(dir, filepath.Base(name)), testenv.Recorded(t, name), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		past, err := archive.Open(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		y.airports[id] = past.Observations()
		for i := 0; id == "lga" && i < past.Len(); i += 6 {
			for _, h := range past.At(i).Hours {
				y.expected[h.Start.Unix()] = h
			}
		}
	}
	return y
}

// review reviews every six hours an instrument that begins with its first hour, and
// returns how long it took to doubt it, or 0.
func (y year) review(hours, airport []forecast.Observation, f *findings) time.Duration {
	c := newComparison(hours, y.expected, airport, "the airport")
	for n := 6; n <= len(hours); n += 6 {
		c.hours = hours[:n]
		if f.update(c.last(reviewSpan)); len(f.Doubts) > 0 {
			return c.end().Sub(c.start())
		}
	}
	return 0
}

func TestAYearAtTwoAirports(t *testing.T) {
	y := recordedYear(t)
	for id, other := range map[string]string{"lga": "jfk", "jfk": "lga"} {
		hours := y.airports[id]
		for _, against := range []string{other, id, "none"} {
			var f findings
			if y.review(hours, y.airports[against], &f) > 0 {
				t.Errorf("%s against %s: a false alarm: %+v", id, against, f.Doubts)
			}
			line := fmt.Appendf(nil, "%s against %s:", id, against)
			for _, c := range []struct {
				name          string
				metric        rule.Metric
				factor, shift float64
				least         float64 // a floor under the share measured to be told in time, where there is an airport
			}{
				{"mph", rule.WindSpeed, 1 / 1.609344, 0, 0.4}, {"knots", rule.WindSpeed, 1 / 1.852, 0, 0.9}, {"m/s", rule.WindSpeed, 1 / 3.6, 0, 1},
				{"°F", rule.Temperature, 1.8, 32, 1}, {"inches", rule.Precip, 1 / 25.4, 0, 0.9},
			} {
				var starts, inTime, inAWeek float64
				for first := 0; first < len(hours)-40*24; first += 10 * 24 {
					wrong, kept := slices.Clone(hours[first:][:7*24]), 0
					if c.metric == rule.Precip {
						wrong = slices.Clone(hours[first:][:min(len(hours)-first, 90*24)])
					}
					for i := range wrong {
						if v, ok := wrong[i].Hour.Value(c.metric); ok {
							wrong[i].Hour.Set(c.metric, v*c.factor+c.shift)
						}
						if i < 72 && wrong[i].Hour.Metrics().Has(c.metric) {
							kept++
						}
					}
					if kept < 36 { // most values are out of range, and so are refused at once
						continue
					}
					var f findings
					took, due := y.review(wrong, y.airports[against], &f), recentSpan
					if c.metric == rule.Precip {
						due = y.twoRains(hours[first:])
					}
					if starts++; took > 0 && took <= due {
						inTime++
					}
					if took > 0 {
						inAWeek++
					}
				}
				line = fmt.Appendf(line, " %s %.0f%% (at all %.0f%%) of %.0f;", c.name, 100*inTime/starts, 100*inAWeek/starts, starts)
				if against != "none" && inTime < c.least*starts {
					t.Errorf("%s against %s: %s was told in time from %.0f of %.0f starts", id, against, c.name, inTime, starts)
				}
			}
			t.Log(string(line))
		}
	}
}

// twoRains returns how long it takes until the end of the second UTC day with 10 mm.
func (year) twoRains(hours []forecast.Observation) time.Duration {
	totals, wet := map[time.Time]float64{}, 0
	for _, o := range hours {
		midnight := o.Hour.Start.Truncate(day)
		mm, _ := o.Hour.Value(rule.Precip)
		if totals[midnight] < 10 && totals[midnight]+mm >= 10 {
			wet++
		}
		if totals[midnight] += mm; wet == 2 {
			return midnight.Add(day + 6*time.Hour).Sub(hours[0].Hour.Start)
		}
	}
	return math.MaxInt64
}
