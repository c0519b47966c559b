package rule_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/weatherwake/weatherwake/rule"
)

func TestEveryMetricIsDescribedAndParsesInEverySpelling(t *testing.T) {
	for m := range rule.AllMetrics.All() {
		info := m.Info()
		if got, err := rule.ParseMetric(" " + strings.ToUpper(info.Name)); err != nil || got != m {
			t.Errorf("ParseMetric(%q) = %v, %v", info.Name, got, err)
		}
		if info.Word == "" || info.Meaning == "" || info.Min >= info.Max || (info.Kind == rule.Category) != (info.Categories != nil) {
			t.Errorf("incomplete: %+v", info)
		}
		for _, name := range info.Spellings {
			parse(t, name+" < 1")
			if _, err := rule.ParseMetric(name); err == nil {
				t.Errorf("ParseMetric(%q) drops the unit", name)
			}
		}
	}
}

func TestAnHourKeepsJustWhatIsPlausible(t *testing.T) {
	for m := range rule.AllMetrics.All() {
		info := m.Info()
		for v, keep := range map[float64]bool{
			info.Min: true, info.Max: true, 0: info.Min <= 0,
			info.Min - 0.001: false, info.Max + 0.001: false, -999: false, -3276.8: false, math.Inf(1): false, math.NaN(): false,
		} {
			var h rule.Hour
			h.Set(m, 1)
			h.Set(m, v)
			if got, ok := h.Value(m); ok != (keep && !info.Computed) || (ok && got != v) || ok != h.Metrics().Has(m) {
				t.Errorf("%s set to %v is %v, %t", m, v, got, ok)
			}
		}
	}
}

func sampleHour() rule.Hour {
	h := rule.Hour{Start: tuesday.In(time.FixedZone("", 19800))}
	h.Set(rule.WindGust, math.Nextafter(18.52, 19))
	h.Set(rule.Temperature, -1e-12)
	h.Set(rule.Ceiling, 30480.3048)
	h.SetCategory(rule.Condition, "fog")
	h.SetCategory(rule.PrecipType, "PLAGUE_OF_FROGS")
	return h
}

func TestHourJSONIsFlatSortedAndFreeOfNoise(t *testing.T) {
	const want = `{"ceiling_m":30480.3048,"condition":"FOG","start":"2026-06-02T00:00:00Z","temperature_c":0,"wind_gust_kmh":18.52}`
	if got, err := json.Marshal(sampleHour()); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	for _, text := range []string{want, ` { "extra" : {"start": [1, {"a": "}\\\",:"}], "precip_mm": 9},
		"wind_gust_kt" : 1e1, "precip_mm": null, "wind_speed": 4, "wet_bulb_c": 3, "uv_index": -999, "":0,
		"c\u006fndition": "F\u004fG", "precip_type": "NEW", "ceiling_m": 30480.3048, "temperature_c": -0,
		"start": "2026-06-02T05:30:00+05:30" } `} {
		got := rule.Hour{}
		got.Set(rule.Snow, 1)
		if err := json.Unmarshal([]byte(text), &got); err != nil || !cmp.Equal(got, sampleHour()) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestHourJSONNamesTheBadField(t *testing.T) {
	for text, says := range map[string]string{
		`[]`: "object", `{}`: "start", `{"start":"noon"}`: "start", `{"start":5}`: "start",
		`{"precip_mm":"1"}`: "precip_mm", `{"precip_mm":[1]}`: "precip_mm", `{"condition":3}`: "condition",
	} {
		if err := json.Unmarshal([]byte(text), new(rule.Hour)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v, want an error about %s", text, err, says)
		}
	}
}

func TestPackedHoursRoundTripAndRefuseDamage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hours := make([]rule.Hour, rapid.IntRange(0, 5).Draw(t, "hours"))
		for i := range hours {
			hours[i].Start = tuesday.Add(time.Duration(rapid.IntRange(-999, 999).Draw(t, "minutes")) * time.Minute)
			for _, m := range []rule.Metric{rule.Temperature, rule.Ceiling, rule.EuropeanAQI} {
				hours[i].Set(m, float64(rapid.IntRange(-200, 200).Draw(t, "value"))/rapid.SampledFrom([]float64{1, 7, 10}).Draw(t, "unit"))
			}
		}
		data := rule.PackHours(nil, append(hours, sampleHour()))
		got, rest, err := rule.UnpackHours(append(data, "rest"...))
		if err != nil || string(rest) != "rest" || !slices.EqualFunc(got, append(hours, sampleHour()), rule.Hour.Equal) {
			t.Fatalf("got %v, %q, %v", got, rest, err)
		}
		if _, _, err := rule.UnpackHours(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]); err == nil {
			t.Error("accepted hours that were cut short")
		}
	})
}

// FuzzHourJSON holds the hour's own splitting of an object to encoding/json's.
func FuzzHourJSON(f *testing.F) {
	f.Add(`{"start":"2026-06-02T00:00:00Z","x":{"precip_mm":[2,"\"}"]},"precip_mm":1.5}`)
	f.Fuzz(func(t *testing.T, text string) {
		var got, want rule.Hour
		var fields map[string]json.RawMessage
		if got.UnmarshalJSON([]byte(text)) != nil || json.Unmarshal([]byte(text), &fields) != nil || fields == nil {
			return
		}
		plain, _ := json.Marshal(fields)
		if err := want.UnmarshalJSON(plain); err != nil || !got.Equal(want) {
			t.Errorf("got %v, but %s gives %v, %v", got, plain, want, err)
		}
	})
}
