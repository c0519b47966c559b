//go:build integration

package backtest_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/astro"
	"github.com/weatherwake/weatherwake/rule"
)

// readTruth reads a gzipped file of measured hours.
func readTruth(path string) (truth []forecast.Observation, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for lines := json.NewDecoder(text); lines.More(); {
		var o forecast.Observation
		if err := lines.Decode(&o); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		truth = append(truth, o)
	}
	return truth, nil
}

// bias is added to a station's readings, to stand for another site.
type bias struct{ wind, windFactor, humidity, temperature, night float64 }

// parseBias reads a list such as "humidity=10,night=-5".
func parseBias(text string) (bias, error) {
	b := bias{windFactor: 1}
	fields := map[string]*float64{
		"wind": &b.wind, "wind-factor": &b.windFactor, "humidity": &b.humidity, "temperature": &b.temperature, "night": &b.night,
	}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, figure, _ := strings.Cut(item, "=")
		v, err := strconv.ParseFloat(figure, 64)
		if err != nil || fields[name] == nil {
			return b, fmt.Errorf("bias %q is not NAME=NUMBER, with a name from %s", item, slices.Sorted(maps.Keys(fields)))
		}
		*fields[name] = v
	}
	return b, nil
}

func (b bias) apply(truth []forecast.Observation, site forecast.Site) []forecast.Observation {
	truth = slices.Clone(truth)
	for i := range truth {
		h := &truth[i].Hour
		change := func(m rule.Metric, factor, shift float64) {
			if v, ok := h.Value(m); ok {
				h.Set(m, max(m.Info().Min, min(factor*v+shift, m.Info().Max)))
			}
		}
		change(rule.WindSpeed, b.windFactor, b.wind)
		change(rule.WindGust, b.windFactor, b.wind)
		change(rule.Humidity, 1, b.humidity)
		change(rule.Temperature, 1, b.temperature)
		if astro.SunElevation(h.Start, site.Lat, site.Lng) < 0 {
			change(rule.Temperature, 1, b.night)
		}
	}
	return truth
}
