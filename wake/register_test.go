package wake_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

func refused(t *testing.T, err error, field, words string) {
	t.Helper()
	if bad, ok := errors.AsType[*wake.FieldError](err); !ok || bad.Field != field || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error in %s about %q", err, field, words)
	}
}

func TestBadSpecsAreRefusedAndNotStored(t *testing.T) {
	nested := func(depth int) json.RawMessage {
		return json.RawMessage(strings.Repeat("[", depth) + strings.Repeat("]", depth))
	}
	r := newRig(t, calmDuring(), func(r *rig, _ *forecast.Config) { r.source.info.Zones = false })
	for _, tc := range []struct {
		field, words string
		spec         wake.Spec
	}{
		{"location", "-90 to 90", wake.Spec{Site: forecast.Site{Lat: 91}}},
		{"location", "-180 to 180", wake.Spec{Site: forecast.Site{Lng: math.NaN()}}},
		{"rules", "at least one", wake.Spec{Rules: []string{}}},
		{"rules", "512", wake.Spec{Rules: []string{strings.Repeat("x", 10<<20)}}},
		{"rules", "wind_gust_kmh", wake.Spec{Rules: []string{"wind_gusts_kmh < 30"}}},
		{"rules", "temperature_f < 50", wake.Spec{Rules: []string{"temperature_c > 30", "temperature_f < 50"}}},
		{"for_hours", "1 to 168", wake.Spec{ForHours: 169}},
		{"for_hours", "1 to 168", wake.Spec{ForHours: -1}},
		{"for_hours", "cannot fit", wake.Spec{WithinHours: 2}},
		{"for_hours", "min_notice_hours", wake.Spec{MinNoticeHours: 46}},
		{"for_hours", "not_before", wake.Spec{NotBefore: hour(46)}},
		{"within_hours", "2160", wake.Spec{WithinHours: 2161}},
		{"within_hours", "2160", wake.Spec{WithinHours: math.NaN()}},
		{"within_hours", "expires_at", wake.Spec{WithinHours: 5, ExpiresAt: hour(5)}},
		{"expires_at", "has passed", wake.Spec{ExpiresAt: hour(-1)}},
		{"expires_at", "90 days", wake.Spec{ExpiresAt: origin.AddDate(9000, 0, 0)}},
		{"not_before", "before the deadline", wake.Spec{NotBefore: hour(50)}},
		{"lead_hours", "1 to 384", wake.Spec{LeadHours: 385}},
		{"lead_hours", "at least 13", wake.Spec{LeadHours: 12, MinNoticeHours: 12}},
		{"min_notice_hours", "0 to 383", wake.Spec{MinNoticeHours: -1}},
		{"confirmations", "1 to 12", wake.Spec{Confirmations: 13}},
		{"confirmations", "at most 3", wake.Spec{Confirmations: 4, WithinHours: 5}},
		{"source", "there are test", wake.Spec{Source: "yr"}},
		{"source", "cannot judge", wake.Spec{Rules: []string{"wave_height_m < 1"}}},
		{"source", "set timezone", wake.Spec{Rules: []string{"weekday in MON"}}},
		{"source", "168 hours ahead", wake.Spec{ForHours: 100, MinNoticeHours: 100, WithinHours: 400}},
		{"resume", "must be JSON", wake.Spec{Resume: json.RawMessage(`run-42`)}},
		{"resume", "must be JSON", wake.Spec{Resume: json.RawMessage(`{} {}`)}},
		{"resume", "32 levels", wake.Spec{Resume: nested(33)}},
		{"resume", "32 levels", wake.Spec{Resume: nested(10_001)}},
		{"resume", "16384", wake.Spec{Resume: json.RawMessage(`"` + strings.Repeat("x", 16383) + `"`)}},
		{"label", "256", wake.Spec{Label: strings.Repeat("é", 129)}},
		{"label", "UTF-8", wake.Spec{Label: "\xff"}},
		{"idempotency_key", "256", wake.Spec{Key: strings.Repeat("k", 257)}},
		{"idempotency_key", "NUL", wake.Spec{Key: "a\x00"}},
		{"timezone", "Europe/Oslo", wake.Spec{Timezone: "Oslo"}},
		{"notify_between", "two local times", wake.Spec{NotifyBetween: "soon"}},
		{"confidence", "such as 0.9", wake.Spec{Confidence: 95}},
		{"confidence", "uv_index", wake.Spec{Confidence: 0.9, RequireConfidence: true, Rules: []string{"uv_index < 6"}}},
		{"require_confidence", "needs confidence", wake.Spec{RequireConfidence: true}},
	} {
		_, err := r.Register(t.Context(), lift(tc.spec))
		refused(t, err, tc.field, tc.words)
		_, err = r.Preview(t.Context(), lift(tc.spec))
		refused(t, err, tc.field, tc.words)
	}
	page, err := r.List(t.Context(), wake.Query{})
	r.ok(err)
	equal(t, "wakes stored", len(page.Items), 0)
	equal(t, "fetches", len(r.source.requests), 0)
}

func TestSpecsAtTheLimitsAreAccepted(t *testing.T) {
	r := newRig(t, calmDuring())
	r.clock.Advance(1234567 * time.Microsecond)
	for _, spec := range []wake.Spec{
		{WithinHours: 3},
		{WithinHours: 2160, LeadHours: 384, Confirmations: 12, ForHours: 168},
		{WithinHours: 5, Confirmations: 3},
		{Resume: json.RawMessage(strings.Repeat("[", 32) + `"[[\"["` + strings.Repeat("]", 32))},
		{Resume: json.RawMessage(`"` + strings.Repeat("<", 16382) + `"`)},
		{Label: strings.Repeat("é", 128), Key: strings.Repeat("k", 256), Source: " TEST "},
	} {
		r.register(spec)
	}
	equal(t, "fetches", len(r.source.requests), 0)
}

func TestTheEventHandsBackWhatWasRegistered(t *testing.T) {
	r := newRig(t, calmDuring(1, 5))
	id := r.register(wake.Spec{
		Rules: []string{" WIND_GUST_KMH≤29.5"}, ForHours: 2, Label: "a\n|\"<b>", Timezone: "europe/oslo",
		Resume: json.RawMessage(`{"z": [9007199254740993, 1e999, 0.10], "a": "🌦<script>\u0000"}`),
	})
	r.runTo(0)
	got := r.events[0]
	values := map[string]float64{"wind_gust_kmh": calm, "cloud_cover_pct": 20}
	equal(t, "the event", got, webhook.Event{
		Timezone: "Europe/Oslo", Summary: `a |"<b>: your conditions are forecast for Mon 1 Mar 02:00-04:00 CET at 35.78, -78.64, with gusts 6 km/h. ` +
			"The chance that they hold is " + summary.Percent(*got.Confidence) + "; the forecast shows them until 06:00.",
		Type: webhook.Met, Timestamp: origin, WakeID: id, WebhookID: r.get(id).Delivery.Events[0].WebhookID, Sequence: 1, Label: "a\n|\"<b>",
		Likeliest: &webhook.Likeliest{Start: hour(1), End: hour(3), Confidence: *got.Confidence},
		Resume:    json.RawMessage(`{"a":"🌦<script>\u0000","z":[9007199254740993,1e999,0.10]}`),
		Condition: webhook.Condition{
			Location: webhook.Location{Latitude: site.Lat, Longitude: site.Lng}, Rules: []string{"wind_gust_kmh <= 29.5"},
			ForHours: 2, ExpiresAt: hour(48), LeadHours: 6, Confirmations: 1, Source: "auto", Timezone: "Europe/Oslo",
		},
		Window: &webhook.Window{Start: hour(1), End: hour(3), ClearUntil: hour(5), Hours: []webhook.Hour{
			{Start: hour(1), Values: values}, {Start: hour(2), Values: values},
		}},
		Source: "test", Attribution: "Made up", Stats: webhook.Stats{Checks: 1, UpstreamCalls: 1}, Notice: webhook.Notice,
		Confidence: r.get(id).Confidence, Basis: r.get(id).Basis,
	})
}

func TestAKeyMakesRegisteringIdempotent(t *testing.T) {
	r := newRig(t, calmDuring(), func(r *rig, _ *forecast.Config) { r.cfg.MaxLive = 2 })
	relative := wake.Spec{Key: "a", Resume: json.RawMessage(`{"x":1,"y":2}`)}
	absolute := wake.Spec{Key: "b", ExpiresAt: hour(10)}
	first, second := r.register(relative), r.register(absolute)

	retyped := wake.Spec{Key: "a", Resume: json.RawMessage(`{"y":2, "x":1}`), Rules: []string{"Wind_Gust_Kmh<30"}, WithinHours: 48, Source: "auto"}
	equal(t, "the same request, retyped, with the store full", r.register(retyped), first)
	r.runTo(20)
	equal(t, "the same request, later", r.register(relative), first)
	equal(t, "the same request, after its deadline", r.register(absolute), second)

	for field, change := range map[string]func(*wake.Spec){
		"location":       func(s *wake.Spec) { s.Site.Lat = 1 },
		"rules":          func(s *wake.Spec) { s.Rules = []string{"wind_gust_kmh < 31"} },
		"for_hours":      func(s *wake.Spec) { s.ForHours = 4 },
		"within_hours":   func(s *wake.Spec) { s.ExpiresAt = hour(48) },
		"resume":         func(s *wake.Spec) { s.Resume = nil },
		"label":          func(s *wake.Spec) { s.Label = "x" },
		"watch":          func(s *wake.Spec) { s.Watch = true },
		"notify_between": func(s *wake.Spec) { s.NotifyBetween = "7..20" },
	} {
		spec := lift(relative)
		change(&spec)
		_, err := r.Register(t.Context(), spec)
		if conflict, ok := errors.AsType[*wake.ConflictError](err); !ok || conflict.Field != field || conflict.WakeID != first {
			t.Errorf("with another %s: %v", field, err)
		}
	}
}

func TestRequestTimes(t *testing.T) {
	const nine = "2027-03-01T09:00:00Z"
	for _, tc := range []struct{ text, zone, want string }{
		{nine, "", nine},
		{" 2027-03-01t09:00:00.000z\r\n", "", nine},
		{"2027-03-01 10:00 +01:00", "", nine},
		{"2027/3/1 4:00-0500", "Asia/Tokyo", nine},
		{"2027-03-01 09:00 UTC", "", nine},
		{"2027-03-01T10:00", "Europe/Oslo", nine},
		{"2027-03-01T10:00", "", "no UTC offset"},
		{"2027-03-01", "UTC", "start or the end"},
		{"1 mar 2027 10am", "Europe/Oslo", nine},
		{"March 1, 2027, 4:00 AM -05", "", nine},
		{"1.3.2027 09:00", "UTC", nine},
		{"28/02/2027 23:00 -10:00", "", nine},
		{"2/28/27 11:00 PM", "Pacific/Honolulu", nine},
		{"2027-03-01 -09:00", "", nine},
		{"01/03/2027 09:00Z", "", "the day or the month first"},
		{"13/13/2027 09:00Z", "", "year first"},
		{"2027-02-30T09:00Z", "", "year first"},
		{"0001-01-01T00:00:00Z", "", "year first"},
		{"tomorrow", "", "year first"},
	} {
		spec, err := wake.Request{Location: forecast.Location{ID: "1,2"}, ExpiresAt: tc.text, Timezone: tc.zone}.Spec()
		if tc.want != nine {
			refused(t, err, "expires_at", tc.want)
		} else if got := spec.ExpiresAt.UTC().Format(time.RFC3339); err != nil || got != nine {
			t.Errorf("%q: got %s, %v", tc.text, got, err)
		}
	}
	spec, err := wake.Request{Location: forecast.Location{ID: "1,2,Asia/Tokyo"}, NotBefore: "2027-03-02"}.Spec()
	if err != nil || !spec.NotBefore.Equal(hour(15)) {
		t.Errorf("a date in the place's zone: got %v, %v", spec.NotBefore, err)
	}
}

func TestAnExplicitZeroIsNotTheDefault(t *testing.T) {
	for _, field := range []string{"for_hours", "within_hours", "lead_hours", "confirmations", "confidence"} {
		var req wake.Request
		if err := json.Unmarshal([]byte(`{"location":{"latitude":0,"longitude":0},"`+field+`":0}`), &req); err != nil {
			t.Fatal(err)
		}
		_, err := req.Spec()
		refused(t, err, field, "is 0")
	}
}

func TestNewNamesTheBadField(t *testing.T) {
	good := wake.Config{Store: memory.New()}
	good.Forecast = must(forecast.New(forecast.Config{Sources: []forecast.Source{synthetic.New()}, Store: good.Store}))
	for field, spoil := range map[string]func(*wake.Config){
		"Store":     func(c *wake.Config) { c.Store = nil },
		"Forecast":  func(c *wake.Config) { c.Forecast = nil },
		"MaxLive":   func(c *wake.Config) { c.MaxLive = -1 },
		"Retention": func(c *wake.Config) { c.Retention = -1 },
	} {
		cfg := good
		spoil(&cfg)
		if _, err := wake.New(cfg); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestAConflictShowsADifferenceFarIntoAValue(t *testing.T) {
	r := newRig(t, calmDuring())
	long := strings.Repeat("é", 120)
	r.register(wake.Spec{Key: "k", Label: long + "east"})
	_, err := r.Register(t.Context(), lift(wake.Spec{Key: "k", Label: long + "west"}))
	contains(t, "the conflict", fmt.Sprint(err), `éeast"`, `éwest"`)
}

func TestValidateRefusesWhatRegisterWould(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.MustRegister(lift(wake.Spec{Key: "k"}))
	for _, spec := range []wake.Spec{{Notify: []string{"nobody"}}, {Source: "none"}, {WithinHours: 1}, {Key: "k", Label: "other"}} {
		_, want := w.Register(t.Context(), lift(spec))
		equal(t, "the error", fmt.Sprint(w.Validate(t.Context(), lift(spec))), want.Error())
	}
}
