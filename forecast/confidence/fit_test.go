package confidence_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

// archiveOf makes an archive with one steady forecast of 24 hours each day,
// taking the forecasts in turn. The truth is the forecast after stray has changed it.
func archiveOf(t *testing.T, days int, forecasts []values, stray func(*rule.Hour)) *archive.Archive {
	t.Helper()
	var issuances, truth bytes.Buffer
	for day := range days {
		hours := steady(day*24, day*24+24, forecasts[day%len(forecasts)])
		line, _ := json.Marshal(hours)
		issuances.WriteString(`{"issued_at":"` + hours[0].Start.Format(time.RFC3339) + `","lat":40,"lng":-74,"source":"test","hours":` + string(line) + "}\n")
		for _, h := range hours {
			stray(&h)
			line, _ := json.Marshal(h)
			truth.Write(append(line, '\n'))
		}
	}
	dir := t.TempDir()
	for name, text := range map[string][]byte{"a.jsonl": issuances.Bytes(), "a-truth.jsonl": truth.Bytes()} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	a, err := archive.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func fit(t *testing.T, cfg confidence.FitConfig) *confidence.Model {
	t.Helper()
	fitted, err := confidence.Fit(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	m, err := confidence.Load(strings.NewReader(written(t, fitted)))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestFitRecoversErrorsThatAreKnown(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	var warmth, damp float64
	forecast := values{rule.Temperature: 18, rule.Humidity: 55, rule.Precip: 0}
	a := archiveOf(t, 200, []values{forecast}, func(h *rule.Hour) {
		warmth = 0.8*warmth + 0.6*random.NormFloat64()
		damp = 0.8*damp + 0.6*random.NormFloat64()
		h.Set(rule.Temperature, 19+2*warmth)
		h.Set(rule.Humidity, 55-5*(0.6*warmth-0.8*damp))
	})
	o := predict(fit(t, confidence.FitConfig{Archive: a}), steady(0, 24, forecast))
	happened, _ := a.Truth(0)
	truth := rule.NewSeries(happened, rule.Place{})
	for rules, forHours := range map[string]int{
		"temperature_c > 19":                            1, // the bias
		"temperature_c < 21":                            1, // the spread
		"temperature_c > 17":                            8, // the persistence
		"temperature_c > 19;relative_humidity_pct < 55": 1, // the correlation
	} {
		set, held, stated := parse(t, rules), 0.0, 0.0
		for _, h := range happened {
			if set.Judge(truth, h.Start, forHours) == rule.Holds {
				held += 1 / float64(len(happened))
			}
		}
		for start := range 16 {
			stated += o.Chance(set, forHours, after(start)) / 16
		}
		if math.Abs(stated-held) > 0.06 {
			t.Errorf("%s: stated %.3f, but %.3f held", rules, stated, held)
		}
	}
}

func TestFitSeesNothingOfSkippedHours(t *testing.T) {
	skip := func(hour time.Time) bool { return hour.After(after(20 * 24)) }
	with := func(late float64) string {
		return written(t, fit(t, confidence.FitConfig{Skip: skip, Archive: archiveOf(t, 30, []values{{rule.Temperature: 18}}, func(h *rule.Hour) {
			if h.Set(rule.Temperature, 16+float64(h.Start.Unix()%7)); skip(h.Start) {
				h.Set(rule.Temperature, late)
			}
		})}))
	}
	if with(0) != with(40) {
		t.Error("the skipped hours changed the model")
	}
}

func TestFitTakesNoForecastForAMeasurementWhereThereAreInstruments(t *testing.T) {
	onlyTemperature := func(h *rule.Hour) {
		wobble(h)
		h.Set(rule.WaveHeight, math.NaN())
	}
	m := fit(t, confidence.FitConfig{Archive: archiveOf(t, 16, []values{{rule.WaveHeight: 2, rule.Temperature: 18}}, onlyTemperature)})
	if m.Fitted() != rule.MetricsOf(rule.Temperature) || !strings.HasSuffix(m.Basis(), "against its truth files.") {
		t.Errorf("fitted %s: %s", m.Fitted(), m.Basis())
	}
}

// wobble moves each value a little, as a sensor that works does.
func wobble(h *rule.Hour) {
	for m := range h.Metrics().All() {
		v, _ := h.Value(m)
		h.Set(m, v*(1+math.Sin(float64(h.Start.Unix()/3600))/8))
	}
}

func TestFitModelsOnlyWhatItHasEvidenceFor(t *testing.T) {
	m := fit(t, confidence.FitConfig{Archive: archiveOf(t, 15, []values{fair(values{rule.CloudCover: 10, rule.WaveHeight: 1})}, wobble)})
	if want := rule.MetricsOf(rule.WindGust, rule.WindSpeed, rule.Temperature, rule.Humidity, rule.WaveHeight); m.Fitted() != want {
		t.Errorf("got %s; want %s, as it never rained", m.Fitted(), want)
	}
	if dry := (question{"precip_mm <= 0", 6, 6, nil}); math.Abs(dry.ask(t, m)-dry.ask(t, confidence.Default())) > 0.02 || m.Supports(parse(t, dry.rules)) != nil {
		t.Errorf("a desert states %.3f for a dry window, not the built-in model's chance", dry.ask(t, m))
	}
	if want := "Errors of test forecasts at 40,-74 from 2025-06-01 to 2025-06-15, against its truth files."; m.Basis() != want {
		t.Errorf("got %q", m.Basis())
	}
	_, err := confidence.Fit(t.Context(), confidence.FitConfig{Archive: archiveOf(t, 13, []values{fair(nil)}, wobble)})
	if err == nil || !strings.Contains(err.Error(), "needs 14 days") {
		t.Errorf("13 days gave %v", err)
	}
}
