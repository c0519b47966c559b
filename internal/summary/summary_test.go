package summary_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func hour(n int) time.Time { return noon.Add(time.Duration(n) * time.Hour) }

func window(start, end, until int) *webhook.Window {
	return &webhook.Window{Start: hour(start), End: hour(end), ClearUntil: hour(until)}
}

func TestSummaries(t *testing.T) {
	const newYork, site = "America/New_York", " at 35.78, -78.64"
	gusts := &webhook.Miss{Start: hour(1), End: hour(4), Summary: "Mon 08:00-11:00 fails only on gusts: 24 mph at 10:00, limit 20. With wind_gust_mph < 25, a window opens Mon 08:00"}
	for _, tc := range []struct {
		event webhook.Event
		zone  string
		want  string
	}{
		{
			webhook.Event{Type: webhook.Met, Label: "Roof", Window: window(1, 4, 9), Confidence: new(0.879)}, newYork,
			"Roof: your conditions are forecast for Mon 2 Mar 08:00-11:00 EST" + site + ". The chance that they hold is 87%; the forecast shows them until 16:00.",
		},
		{
			webhook.Event{Type: webhook.Met, Label: " Frost\r\n", Window: window(16, 18, 18), Confidence: new(0.9999)}, newYork,
			"Frost: your conditions are forecast for Mon 2 Mar 23:00 to Tue 3 Mar 01:00 EST" + site + ". The chance that they hold is 99%.",
		},
		{
			webhook.Event{Type: webhook.Met, Window: window(138, 141, 141), Unchecked: []string{"uv_index < 3 missing ok"}}, newYork,
			"Your conditions are forecast for Sun 8 Mar 01:00 EST to Sun 8 Mar 05:00 EDT" + site + ". There was no data for UV index.",
		},
		{
			webhook.Event{Type: webhook.Met, Window: window(1, 2, 30), Confidence: new(0.57)}, "Asia/Kathmandu",
			"Your conditions are forecast for Mon 2 Mar 18:45-19:45 UTC+0545" + site + ". The chance that they hold is 57%; the forecast shows them until Tue 3 Mar 23:45 UTC+0545.",
		},
		{
			webhook.Event{Type: webhook.Revoked, Label: "Roof", Window: window(1, 4, 4), Closest: gusts}, newYork,
			"Roof: your conditions are no longer forecast for Mon 2 Mar 08:00-11:00 EST" + site + ". That window now fails only on gusts: 24 mph at 10:00, limit 20.",
		},
		{
			webhook.Event{Type: webhook.Interrupted, Label: "Roof", Window: window(1, 4, 4), Closest: gusts}, newYork,
			"Roof: your conditions are no longer forecast for the rest of Mon 2 Mar 08:00-11:00 EST" + site + ". The hours left fail only on gusts: 24 mph at 10:00, limit 20.",
		},
		{
			webhook.Event{Type: webhook.Expired, Reason: webhook.NoWindow, Closest: gusts}, newYork,
			"Your conditions were not forecast" + site + " by Wed 4 Mar 07:00 EST. The closest hours, Mon 2 Mar 08:00-11:00 EST, failed only on gusts: 24 mph at 10:00, limit 20.",
		},
		{
			webhook.Event{Type: webhook.Expired, Reason: webhook.NoForecast}, "UTC",
			"No window was announced" + site + " by Wed 4 Mar 12:00 UTC, because no forecast could be checked when it mattered. The weather may have met your conditions.",
		},
		{
			webhook.Event{Type: webhook.Expired, Reason: webhook.LowConfidence}, "UTC",
			"No window was announced" + site + " by Wed 4 Mar 12:00 UTC. The forecast showed one, but with less than the 90% chance that you require.",
		},
		{
			webhook.Event{Type: webhook.Expired, Reason: webhook.Unconfirmed}, "UTC",
			"No window was announced" + site + " by Wed 4 Mar 12:00 UTC. The forecast showed one, but on too few checks.",
		},
		{
			webhook.Event{Type: webhook.Expired, Reason: webhook.Completed}, "UTC",
			"The wake has run its course, and announces no further forecast window" + site + " by Wed 4 Mar 12:00 UTC.",
		},
		{
			webhook.Event{Type: webhook.Met, Window: window(1, 4, 4), Unmodelled: []string{"uv_index < 3 missing ok"}}, "UTC",
			"Your conditions are forecast for Mon 2 Mar 13:00-16:00 UTC" + site + ". No chance can be given for UV index.",
		},
		{webhook.Event{Type: "wake.new"}, "UTC", "There is news of the forecast" + site + " (wake.new)."},
	} {
		zone, err := time.LoadLocation(tc.zone)
		if err != nil {
			t.Fatal(err)
		}
		tc.event.Condition = webhook.Condition{Location: webhook.Location{Latitude: 35.7796, Longitude: -78.6382}, ExpiresAt: hour(48)}
		if tc.event.Type == webhook.Expired {
			tc.event.Condition.Confidence = 0.9
		}
		uv, err := rule.Parse("uv_index < 3 missing ok")
		if err != nil {
			t.Fatal(err)
		}
		if got := summary.Of(&tc.event, zone, summary.Details{Rules: []rule.Rule{uv}}); got != tc.want {
			t.Errorf(" got %s\nwant %s", got, tc.want)
		}
	}
}

func TestTheLongestSummaryFitsEveryService(t *testing.T) {
	var texts []string
	hours := make([]rule.Hour, 4)
	for m := range rule.AllMetrics.All() {
		if info := m.Info(); info.Kind == rule.Number && !info.Computed && len(texts) < rule.MaxRules {
			texts = append(texts, fmt.Sprintf("%s >= %v missing ok", m, info.Min))
			for i := range hours {
				hours[i].Start = hour(i)
				hours[i].Set(m, info.Max-float64(i)/7)
			}
		}
	}
	set, err := rule.ParseSet(texts)
	if err != nil {
		t.Fatal(err)
	}
	long := strings.Repeat("x", 2000)
	details := summary.Details{Rules: set.Rules(), Reasons: set.Reasons(rule.NewSeries(hours, rule.Place{}), rule.Window{Start: hour(0), End: hour(4)})}
	details.Uncorrected = long
	for _, kind := range []webhook.EventType{webhook.Met, webhook.Worsened, webhook.Revoked, webhook.ForecastMissing} {
		for _, hazard := range []bool{false, true} {
			e := webhook.Event{
				Type: kind, Label: long, Window: window(100, 268, 300), Unchecked: texts, Unmodelled: texts, Condition: webhook.Condition{Hazard: hazard},
				Gap: &webhook.Gap{Cause: long}, Closest: &webhook.Miss{Summary: " fails on " + long},
			}
			if n := utf8.RuneCountInString(summary.Of(&e, nil, details)); n >= 1000 {
				t.Errorf("%s has %d characters", kind, n)
			}
		}
	}
}

func TestReasonsAreInTheUnitsOfTheRules(t *testing.T) {
	hours := make([]rule.Hour, 4)
	for i := range hours {
		hours[i].Start = hour(i)
		hours[i].Set(rule.WindGust, []float64{20, 32.1, 25, 90}[i])
		hours[i].Set(rule.Precip, 0.5)
		hours[i].Set(rule.Temperature, -0.001)
		hours[i].Set(rule.Humidity, 60)
	}
	series := rule.NewSeries(hours, rule.Place{})
	for rules, want := range map[string]string{
		"wind_gust_mph < 25":                       "gusts 12 to 20 mph",
		"wind_gust_mph < 20":                       "gusts 12 to 19.9 mph", // not up to the limit that it is under
		"sum precip_in < 1; precip_mm < 1":         "total precipitation 0.06 in and precipitation 0.5 mm",
		"temperature_f < 40; temperature_c > -5":   "temperature 32 °F and temperature 0 °C",
		"temperature_c < 3; sun_elevation_deg > 0": "temperature 0 °C",
		"weekday in MON; uv_index < 3 missing ok; precip_mm < 1 during start-2h..start":    "",
		"relative_humidity_pct < 80; precip_mm < 1; temperature_c < 3; wind_gust_kmh < 40": "humidity 60%, precipitation 0.5 mm and temperature 0 °C",
	} {
		set, err := rule.ParseSet(strings.Split(rules, "; "))
		if err != nil {
			t.Fatal(err)
		}
		e := webhook.Event{Type: webhook.Met, Window: window(0, 3, 3)}
		got := summary.Of(&e, nil, summary.Details{Reasons: set.Reasons(series, rule.Window{Start: hour(0), End: hour(3)})})
		if _, reasons, _ := strings.Cut(strings.TrimSuffix(got, "."), ", with "); reasons != want {
			t.Errorf("%s: got %q, want %q", rules, reasons, want)
		}
	}
}
