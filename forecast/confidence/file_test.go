package confidence_test

import (
	"bytes"
	"math"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weatherwake/weatherwake/forecast/confidence"
)

func version1(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func written(t *testing.T, m *confidence.Model) string {
	t.Helper()
	var text strings.Builder
	if _, err := m.WriteTo(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestVersion1OpensWholeHoweverItWasSaved(t *testing.T) {
	v1 := version1(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(v1)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"plain": v1, "Notepad": "\ufeff" + strings.ReplaceAll(v1, "\n", "\r\n"), "PowerShell": utf16} {
		m, err := confidence.Load(strings.NewReader(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if written(t, m) != v1 {
			t.Errorf("%s: something was lost", name)
		}
	}
}

// A change to the terms or their order would misread every file already written.
func TestVersion1KeepsItsMeaning(t *testing.T) {
	m, err := confidence.Load(strings.NewReader(version1(t)))
	if err != nil {
		t.Fatal(err)
	}
	q := question{rules: "wind_gust_kmh < 30;precip_mm <= 0;temperature_c > 17;relative_humidity_pct < 60", forHours: 3, start: 6}
	if got, want := q.ask(t, m), 0.565; math.Abs(got-want) > 0.04 {
		t.Errorf("got %.3f, want %.3f", got, want)
	}
}

func TestLoadRefuses(t *testing.T) {
	v1 := version1(t)
	edit := func(old, to string) string { return strings.Replace(v1, old, to, 1) }
	for want, text := range map[string]string{
		"is of version 4":           `{"version":4,"errors":"of another shape"}`,
		"names no version":          `{}`,
		"not the JSON":              v1[:len(v1)/2],
		"over the limit":            v1 + strings.Repeat(" ", 1<<20),
		"basis must be one line":    edit(`"basis":"`, `"basis":"\n`),
		"horizon_hours":             edit(`"horizon_hours"`, `"horizon"`),
		"cannot have an error":      edit(`"metric":"wind_gust_kmh"`, `"metric":"condition"`),
		"is repeated":               edit(`"metric":"wind_speed_kmh"`, `"metric":"wind_gust_kmh"`),
		"coefficients in each list": edit(`"centre":[`, `"centre":[1,`),
		"shape must be":             edit(`"shape":[-`, `"shape":[`),
		"must ascend":               edit(`"level":`, `"level":9`),
		"persistence must be":       edit(`"persistence":[`, `"persistence":[2,`),
		"correlation must be":       edit(`"correlation":[]`, `"correlation":[1]`),
		"ranges must give":          edit(`"precip_mm":[0,`, `"precip_mm":[-1,`),
		"must need no other metric": edit(`"with":[]`, `"with":["precip_mm"]`),
	} {
		if _, err := confidence.Load(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The sample was learned in ten days at a site 2 °C warmer than forecast.
func TestVersion2OpensWholeAndKeepsItsMeaning(t *testing.T) {
	text, err := os.ReadFile("testdata/v2.json")
	if err != nil {
		t.Fatal(err)
	}
	m, err := confidence.Load(bytes.NewReader(text))
	if err != nil || written(t, m) != string(text) {
		t.Fatalf("it was not read whole: %v", err)
	}
	for want, q := range map[float64]question{
		0.425: {"temperature_c > 20", 1, 6, nil},
		0.455: {"wind_speed_kmh < 18;temperature_c > 18;precip_mm <= 0", 4, 6, nil},
	} {
		if got := q.ask(t, m); math.Abs(got-want) > 0.04 {
			t.Errorf("%s: got %.3f, want %.3f", q.rules, got, want)
		}
	}
}
