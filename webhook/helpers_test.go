package webhook_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func atNoon() time.Time { return noon }

func hour(n int) time.Time { return noon.Add(time.Duration(n) * time.Hour) }

func parse(tb testing.TB, text string) *webhook.Secrets {
	tb.Helper()
	secrets, err := webhook.ParseSecrets(text)
	if err != nil {
		tb.Fatal(err)
	}
	return secrets
}

func sign(tb testing.TB, secrets *webhook.Secrets, m webhook.Message, at time.Time) http.Header {
	tb.Helper()
	header := http.Header{}
	if err := secrets.Sign(header, m, at); err != nil {
		tb.Fatal(err)
	}
	return header
}

func encode(tb testing.TB, e webhook.Event) webhook.Message {
	tb.Helper()
	body, err := e.Encode()
	if err != nil {
		tb.Fatal(err)
	}
	return webhook.Message{ID: e.WebhookID, Body: body}
}

// metEvent is an event of the usual size.
func metEvent() webhook.Event {
	var hours []webhook.Hour
	for i := range 3 {
		hours = append(hours, webhook.Hour{
			Start:      hour(1 + i),
			Values:     map[string]float64{"wind_gust_kmh": 21.5, "precip_mm": 0},
			Categories: map[string]string{"condition": "CLEAR"},
		})
	}
	return webhook.Event{
		Type: webhook.Met, Timestamp: noon, WakeID: "w1", WebhookID: "msg_1", Sequence: 1,
		Label: "<b>lift</b> & 😀", Notice: webhook.Notice, Source: "nws", Attribution: "National Weather Service",
		Resume: json.RawMessage(`{"n":9007199254740993,"text":"<script>\u0000😀"}`),
		Stats:  webhook.Stats{Checks: 7, UpstreamCalls: 8},
		Window: &webhook.Window{Start: hour(1), End: hour(4), ClearUntil: hour(6), Hours: hours},
		Condition: webhook.Condition{
			Location: webhook.Location{Latitude: 35.7796, Longitude: -78.6382},
			Rules:    []string{"wind_gust_kmh < 30", "precip_mm <= 0"},
			ForHours: 3, LeadHours: 6, Confirmations: 1, ExpiresAt: hour(48), Source: "auto",
		},
	}
}

// fullEvent has every field set, as no real event does.
func fullEvent() webhook.Event {
	e := metEvent()
	e.Confidence, e.Basis, e.Reason = new(0.9), "fitted", webhook.NoWindow
	e.Unchecked, e.Unreached = []string{"uv_index < 3 missing ok"}, []string{"precip_mm <= 0"}
	e.Unmodelled = []string{"uv_index < 3 missing ok"}
	c := &e.Condition
	c.Confidence, c.MinNoticeHours, c.NotBefore, c.Timezone = 0.8, 1, hour(1), "America/New_York"
	c.Repeat, c.RequireConfidence, c.Watch, c.Station = true, true, true, "KRDU"
	c.Guard, c.NotifyBetween, c.Units = true, "07:00..20:00", "metric"
	e.IdempotencyKey, e.Owner, e.Revision, e.Tags = "lift-42", "al", 2, []string{"crane"}
	e.Summary, e.Timezone, c.Notify = "Lift: your conditions are forecast.", "America/New_York", []string{"phone"}
	e.Likeliest, e.Window.UncorrectedHours = &webhook.Likeliest{Start: hour(3), End: hour(6), Confidence: 0.97}, e.Window.Hours
	e.Gap = &webhook.Gap{Cause: "no worker checked the wake", From: hour(0), Until: hour(7), ExpectedStart: hour(2)}
	c.Hazard, e.Worst = true, &webhook.Worst{At: hour(3), Measured: true, Rule: "wind_gust_kmh > 30", Text: "gusts 34 km/h", Unit: "km/h", Value: new(34.0)}
	e.Closest = &webhook.Miss{
		Start: hour(2), End: hour(5), Summary: "gusts reach 34 km/h",
		Failures: []webhook.Failure{{
			Rule: "wind_gust_kmh < 30", Hours: []time.Time{hour(3)},
			Limit: new(30.0), Worst: new(34.0), By: new(4.0), Missing: true,
		}},
		Suggestion: &webhook.Suggestion{ForHours: 2, Replaces: "wind_gust_kmh < 30", Rule: "wind_gust_kmh < 35", Start: hour(2)},
		Step:       2,
	}
	c.Then = []webhook.Step{{
		Alongside: true, ForHours: 2, Label: "Pour", Location: &c.Location, MinWaitHours: 1, MaxWaitHours: 4,
		Rules: []string{"precip_mm <= 0"}, Timezone: "America/New_York",
	}}
	e.Steps = []webhook.StepWindow{{Label: "Lift", Start: hour(2), End: hour(5)}}
	return e
}
