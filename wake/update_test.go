package wake_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

// told lists a world's events, such as "met at 4 for 10".
func told(w *waketest.World) string {
	var lines []string
	for _, e := range w.Events() {
		line := fmt.Sprintf("%s at %s", strings.TrimPrefix(string(e.Type), "wake."), since(e.Timestamp))
		if e.Window != nil {
			line += " for " + since(e.Window.Start)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

// Gusts are 20 km/h in hours 10 to 16 and 30 to 36, and 50 otherwise. Each wake
// is patched at hour 5, after a watching or repeating one has announced hour 10.
func TestUpdateTimelines(t *testing.T) {
	const announced = "met at 4 for 10"
	watch, repeat := wake.Spec{Watch: true}, wake.Spec{Repeat: true}
	for _, tc := range []struct {
		name, patch string
		spec        wake.Spec
		outage      bool // from the update on
		story       string
		status      wake.Status
	}{
		{name: "a moved date", spec: wake.Spec{LeadHours: 2}, patch: `{"not_before":"2027-03-02T00:00:00Z"}`, story: "met at 28 for 30", status: wake.Met},
		{name: "looser rules", spec: wake.Spec{LeadHours: 2}, patch: `{"rules":["wind_gust_kmh < 60"]}`, story: "met at 5 for 5", status: wake.Met},
		{name: "an earlier deadline", spec: wake.Spec{LeadHours: 2}, patch: `{"within_hours":6}`, story: "expired at 8", status: wake.Expired},
		{name: "a later deadline", spec: wake.Spec{WithinHours: 9}, patch: `{"within_hours":20}`, story: "met at 5 for 10", status: wake.Met},
		{name: "a cleared field", spec: wake.Spec{NotBefore: hour(24)}, patch: `{"not_before":null}`, story: "met at 5 for 10", status: wake.Met},
		{name: "the default lead follows the notice", spec: wake.Spec{NotBefore: hour(24)}, patch: `{"min_notice_hours":12}`, story: "met at 12 for 30", status: wake.Met},
		{name: "a label keeps confirmations", spec: wake.Spec{Confirmations: 7, LeadHours: 9}, patch: `{"label":"x"}`, story: "met at 6 for 10", status: wake.Met},
		{name: "new rules start confirmations again", spec: wake.Spec{Confirmations: 7, LeadHours: 9}, patch: `{"rules":["wind_gust_kmh < 25"]}`, story: "met at 11 for 11", status: wake.Met},

		{name: "a window that still fits stands", spec: watch, patch: `{"rules":["wind_gust_kmh < 25"],"for_hours":2}`, story: announced, status: wake.Met},
		{name: "and needs no new notice", spec: watch, patch: `{"expires_at":"2027-03-01T13:00:00Z","min_notice_hours":8}`, story: announced, status: wake.Met},
		{name: "one before the new date is revoked", spec: wake.Spec{Watch: true, Confidence: 0.05}, patch: `{"not_before":"2027-03-02T00:00:00Z"}`, story: announced + "; revoked at 5 for 10; met at 24 for 30", status: wake.Met},
		{name: "one after the new deadline", spec: watch, patch: `{"within_hours":7}`, story: announced + "; revoked at 5 for 10; expired at 9", status: wake.Expired},
		{name: "one too short", spec: watch, patch: `{"for_hours":5}`, story: announced + "; revoked at 5 for 10; met at 5 for 10", status: wake.Met},
		{name: "one that breaks a new rule", spec: watch, patch: `{"rules":["wind_gust_kmh < 15"]}`, story: announced + "; revoked at 5 for 10; expired at 45", status: wake.Expired},
		{name: "one for which a new rule has no data", spec: watch, patch: `{"rules":["wave_height_m < 1"]}`, story: announced + "; revoked at 5 for 10; expired at 45", status: wake.Expired},
		{name: "dates revoke in an outage", spec: watch, outage: true, patch: `{"within_hours":7}`, story: announced + "; revoked at 5 for 10; expired at 9", status: wake.Expired},
		{name: "rules that nobody could check revoke", spec: watch, outage: true, patch: `{"rules":["wind_gust_kmh < 25"]}`, story: announced + "; revoked at 10 for 10; expired at 45", status: wake.Expired},
		{name: "a later deadline in an outage does not", spec: watch, outage: true, patch: `{"within_hours":60}`, story: announced, status: wake.Met},
		{name: "no longer watching", spec: watch, patch: `{"watch":false}`, story: announced, status: wake.Met},
		{name: "from watching to repeating", spec: watch, patch: `{"watch":false,"repeat":true}`, story: announced + "; met at 24 for 30; expired at 45", status: wake.Expired},
		{name: "from watching to both", spec: watch, patch: `{"repeat":true}`, story: announced + "; met at 24 for 30; expired at 45", status: wake.Expired},
		{name: "from repeating to once", spec: repeat, patch: `{"repeat":false}`, story: announced, status: wake.Met},
		{name: "a standing wake revokes", spec: wake.Spec{Repeat: true, Watch: true}, patch: `{"not_before":"2027-03-02T00:00:00Z"}`, story: announced + "; revoked at 5 for 10; met at 24 for 30; expired at 45", status: wake.Expired},
		{name: "two windows are revoked in turn", spec: wake.Spec{Repeat: true, Watch: true, LeadHours: 40}, patch: `{"rules":["wind_gust_kmh < 15"]}`,
			story: "met at 0 for 10; met at 0.5 for 30; revoked at 5 for 10; revoked at 5 for 30; expired at 45", status: wake.Expired},
		{name: "a guard for a window that stands", spec: watch, patch: `{"guard":true}`, story: announced, status: wake.Met},
		{name: "a guard revokes an unproven window as it starts", spec: wake.Spec{Guard: true}, outage: true, patch: `{"rules":["wind_gust_kmh < 25"]}`, story: announced + "; no_forecast at 8 for 10; revoked at 10 for 10; expired at 45", status: wake.Expired},
		{name: "and so does a standing wake", spec: wake.Spec{Repeat: true, Watch: true}, outage: true, patch: `{"rules":["wind_gust_kmh < 25"]}`, story: announced + "; revoked at 10 for 10; expired at 45", status: wake.Expired},
		{name: "a wake that stops repeating keeps its soonest window", spec: wake.Spec{Repeat: true, Watch: true, LeadHours: 40}, patch: `{"repeat":false}`,
			story: "met at 0 for 10; met at 0.5 for 30; revoked at 5 for 30", status: wake.Met},
		{name: "a repeat does not announce a run twice", spec: repeat, patch: `{"rules":["wind_gust_kmh < 25"]}`, story: announced + "; met at 24 for 30; expired at 45", status: wake.Expired},
		{name: "a repeat revokes too", spec: repeat, patch: `{"not_before":"2027-03-02T00:00:00Z"}`, story: announced + "; revoked at 5 for 10; met at 24 for 30; expired at 45", status: wake.Expired},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := waketest.New(t, waketest.Config{Weather: func(issued time.Time, _ *rule.Hour) error {
				if tc.outage && issued.After(hour(4.5)) {
					return forecast.Errorf(forecast.Transient, "down")
				}
				return nil
			}})
			w.Set(rule.WaveHeight, math.NaN())
			w.Set(rule.WindGust, 50)
			w.SetDuring(10, 16, rule.WindGust, 20)
			w.SetDuring(30, 36, rule.WindGust, 20)
			id := w.MustRegister(lift(tc.spec)).ID
			w.Advance(5 * time.Hour)
			updated := must(w.Patch(t.Context(), id, json.RawMessage(tc.patch)))
			equal(t, "the id, revision and next check", fmt.Sprint(updated.ID, updated.Revision, updated.NextCheck), fmt.Sprint(id, 2, hour(5)))
			w.Advance(50 * time.Hour)
			equal(t, "the story", told(w), tc.story)
			equal(t, "the status", must(w.Get(t.Context(), id)).Status, tc.status)
		})
	}
}

// Gusts are 20 km/h in hours 10 to 16 and 30 to 36, and 50 otherwise. Each wake
// guards six hours, and is patched at hour 12.5, while they are under way.
func TestUpdatingAGuardInMidWindow(t *testing.T) {
	const announced, second = "met at 4 for 10", "; met at 24 for 30"
	const looser, tighter = `{"rules":["wind_gust_kmh < 25"]}`, `{"rules":["wind_gust_kmh < 15"]}`
	for _, tc := range []struct {
		name, patch, story string
		repeat             bool
		outage, gust       bool // from the update on; the gust is in hour 15
	}{
		{name: "rules that the hours left meet", patch: looser, story: announced},
		{name: "rules that they break", patch: tighter, story: announced + "; interrupted at 12.5 for 10"},
		{name: "new rules in an outage", patch: looser, outage: true, story: announced + "; no_forecast at 15.5 for 10"},
		{name: "it goes on guarding", patch: `{"within_hours":60}`, gust: true, story: announced + "; interrupted at 13 for 10"},
		{name: "after a new label too", patch: `{"label":"x"}`, gust: true, story: announced + "; interrupted at 13 for 10"},
		{name: "but not past a shorter window", patch: `{"for_hours":5}`, gust: true, story: announced},
		{name: "nor past one that is over", patch: `{"for_hours":2}`, gust: true, story: announced},
		{name: "nor without the guard", patch: `{"guard":false}`, gust: true, story: announced},
		{name: "a moved date", patch: `{"not_before":"2027-03-02T00:00:00Z"}`, story: announced + "; revoked at 12.5 for 10" + second},
		{name: "a standing wake goes on", repeat: true, patch: looser, story: announced + second + "; expired at 42"},
		{name: "and guards", repeat: true, patch: looser, gust: true, story: announced + "; interrupted at 13 for 10" + second + "; expired at 42"},
		{name: "and is interrupted once", repeat: true, patch: tighter, story: announced + "; interrupted at 12.5 for 10; expired at 42"},
		{name: "or ends with the window", repeat: true, patch: `{"repeat":false}`, story: announced},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := waketest.New(t, waketest.Config{Weather: func(issued time.Time, h *rule.Hour) error {
				if tc.gust && !issued.Before(hour(13)) && h.Start.Equal(hour(15)) {
					h.Set(rule.WindGust, 50)
				}
				if tc.outage && issued.After(hour(12.4)) {
					return forecast.Errorf(forecast.Transient, "down")
				}
				return nil
			}})
			w.Set(rule.WindGust, 50)
			w.SetDuring(10, 16, rule.WindGust, 20)
			w.SetDuring(30, 36, rule.WindGust, 20)
			id := w.MustRegister(lift(wake.Spec{Guard: true, Repeat: tc.repeat, ForHours: 6})).ID
			w.Advance(12*time.Hour + 30*time.Minute)
			must(w.Patch(t.Context(), id, json.RawMessage(tc.patch)))
			w.Advance(40 * time.Hour)
			equal(t, "the story", told(w), tc.story)
			last := must(w.Get(t.Context(), id))
			equal(t, "whether it has settled", last.SettledAt.IsZero(), false)
			equal(t, "whether it shows an interruption", !last.InterruptedAt.IsZero(), strings.Contains(tc.story, "interrupted"))
		})
	}
}

// Each field of a request needs a line here, so that no new option is lost by an
// update, or cannot be changed by one.
func TestEveryFieldCanBeUpdatedAlone(t *testing.T) {
	values := map[string]string{
		"location": `{"latitude":1,"longitude":2}`, "rules": `["precip_mm <= 0"]`, "for_hours": "2", "within_hours": "70",
		"expires_at": `"2027-03-05T00:00:00Z"`, "lead_hours": "9", "confirmations": "2", "source": `"scripted"`, "station": `"KRDU"`,
		"resume": `{"n":9007199254740993}`, "label": `"<b>"`, "tags": `["a","b"]`, "notify": `["ops"]`, "timezone": `"Europe/Oslo"`,
		"not_before": `"2027-03-01T05:00:00.5Z"`, "min_notice_hours": "1", "watch": "true", "repeat": "true", "hazard": "true", "units": `"imperial"`,
		"confidence": "0.6", "require_confidence": "true", "guard": "true", "notify_between": `"07:00..19:00"`,
		"then": `[{"for_hours":2,"rules":["precip_mm <= 0"]}]`,
	}
	shown := func(w wake.Wake) (fields map[string]json.RawMessage) {
		for _, part := range []any{w, w.Condition} {
			if err := json.Unmarshal(must(json.Marshal(part)), &fields); err != nil {
				t.Fatal(err)
			}
		}
		return fields
	}
	w := waketest.New(t, waketest.Config{Engine: wake.Config{Targets: map[string]wake.Notifier{"ops": wake.NotifierFunc(nil)}}})
	for field := range reflect.TypeFor[wake.Request]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "idempotency_key" || name == "recipe" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			id := w.MustRegister(lift(wake.Spec{Confidence: 0.5})).ID
			changed := must(w.Patch(t.Context(), id, fmt.Appendf(nil, `{%q:%s}`, name, values[name])))
			want := string(must(json.Marshal(json.RawMessage(values[name]))))
			if got := string(shown(changed)[name]); changed.Revision != 2 || name != "within_hours" && got != want {
				t.Errorf("revision %d has %s, want %s", changed.Revision, got, want)
			}
			equal(t, "after an edit of nothing", must(w.Update(t.Context(), id, func(*wake.Spec) {})), changed)
		})
	}
}

func TestARevocationBlamesTheUpdateOrTheWeather(t *testing.T) {
	for patch, want := range map[string]string{
		`{"not_before":"2027-03-02T00:00:00Z"}`: "After a change to your conditions",
		`{"for_hours":5}`:                       "After a change to your conditions",
		`{"rules":["wind_gust_kmh < 5"]}`:       "now fails only on gusts",
	} {
		w := waketest.New(t, waketest.Config{})
		id := w.MustRegister(lift(wake.Spec{Watch: true, NotBefore: hour(5)})).ID
		w.Advance(time.Hour)
		contains(t, "the reason for waiting", must(w.Patch(t.Context(), id, json.RawMessage(patch))).Waiting, "Updated")
		w.Advance(0)
		contains(t, "the summary", w.Events()[1].Summary, want)
	}
}

func TestUpdateRefusals(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	before := w.MustRegister(lift(wake.Spec{Key: "k", NotBefore: hour(30)}))
	for patch, want := range map[string]string{
		`{}`:                                "changes: must give at least one field",
		`[1]`:                               "changes: must give",
		`{"owner":"x"}`:                     "owner: is not a field",
		`{"for_hours":"x"}`:                 "for_hours: is a JSON string",
		`{"for_hours":0}`:                   "for_hours: is 0",
		`{"for_hours":30}`:                  "for_hours: a window of 30 h cannot fit",
		`{"rules":null}`:                    "rules: ",
		`{"location":null}`:                 "location: ",
		`{"idempotency_key":"other"}`:       "idempotency_key: cannot be changed",
		`{"require_confidence":true}`:       "require_confidence: needs",
		`{"notify":["nobody"]}`:             "notify: ",
		`{"expires_at":"2020-01-01 0:00Z"}`: "has passed",
		`{"within_hours":40,"expires_at":"2027-03-09T00:00:00Z"}`: "within_hours: cannot be combined",
	} {
		_, err := w.Patch(t.Context(), before.ID, json.RawMessage(patch))
		if _, ok := errors.AsType[*wake.FieldError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", patch, err, want)
		}
	}
	after := must(w.Cancel(t.Context(), before.ID))
	equal(t, "the condition", after.Condition, before.Condition)
	equal(t, "the revision", after.Revision, 1)

	_, updateErr := w.Update(t.Context(), before.ID, func(s *wake.Spec) { s.Label = "late" })
	_, checkErr := w.CheckNow(t.Context(), before.ID)
	for _, err := range []error{updateErr, checkErr} {
		if settled, ok := errors.AsType[*wake.SettledError](err); !ok || settled.Status != wake.Cancelled {
			t.Errorf("a cancelled wake gave %v", err)
		}
	}
}

func TestAnUpdateReadsATimeInTheSitesZone(t *testing.T) {
	w := waketest.New(t, waketest.Config{Timezone: "Asia/Tokyo"})
	w.Set(rule.WindGust, gale)
	id := w.MustRegister(lift(wake.Spec{})).ID
	const friday = `"expires_at":"2027-03-05 18:00"`
	_, err := w.Patch(t.Context(), id, json.RawMessage(`{`+friday+`}`))
	refused(t, err, "expires_at", "no UTC offset") // no forecast has told the zone yet
	w.Advance(time.Minute)
	_, err = w.Patch(t.Context(), id, json.RawMessage(`{`+friday+`,"location":{"latitude":1,"longitude":2}}`))
	refused(t, err, "expires_at", "no UTC offset")
	moved := must(w.Patch(t.Context(), id, json.RawMessage(`{`+friday+`}`)))
	equal(t, "the deadline", moved.Condition.ExpiresAt, hour(4*24+9))
}

func TestTheFirstRequestStillFindsAnUpdatedWake(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	first := lift(wake.Spec{Key: "k", Label: "first", WithinHours: 40, NotBefore: hour(20)})
	registered := w.MustRegister(first)
	w.Advance(time.Hour)
	must(w.Update(t.Context(), registered.ID, func(s *wake.Spec) { s.WithinHours = 90 }))
	must(w.Update(t.Context(), registered.ID, func(s *wake.Spec) { s.Label = "third" }))

	current, other := first, first
	current.Label, current.WithinHours, other.Label = "third", 90, "never"
	for _, spec := range []wake.Spec{first, current} {
		got := w.MustRegister(spec)
		equal(t, "the wake", fmt.Sprint(got.ID, got.Revision, got.Created, got.Condition.ExpiresAt), fmt.Sprint(registered.ID, 3, false, hour(91)))
	}
	_, err := w.Register(t.Context(), other)
	if _, conflict := errors.AsType[*wake.ConflictError](err); !conflict || !registered.Created {
		t.Errorf("another request gave %v, and the first was created: %v", err, registered.Created)
	}
}

func TestAnUpdateDuringACheckWins(t *testing.T) {
	var meddle func()
	w := waketest.New(t, waketest.Config{Weather: func(time.Time, *rule.Hour) error {
		meddle()
		return nil
	}})
	id := w.MustRegister(lift(wake.Spec{})).ID
	meddle = func() {
		meddle = func() {}
		must(w.Update(t.Context(), id, func(s *wake.Spec) { s.NotBefore = hour(24) }))
	}
	w.Advance(30 * time.Hour)
	equal(t, "the story", told(w), "met at 18 for 24")
}

func TestAMovedDateSleepsUntilItsLead(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	id := w.MustRegister(lift(wake.Spec{NotBefore: hour(20)})).ID
	must(w.Update(t.Context(), id, func(s *wake.Spec) { s.NotBefore, s.WithinHours = hour(1000), 1100 }))
	w.Advance(10 * time.Hour)
	got := must(w.Get(t.Context(), id))
	equal(t, "the checks and the next", fmt.Sprint(got.Stats.Checks, got.NextCheck), fmt.Sprint(1, hour(994)))
}

func TestCheckNow(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.WindGust, 50)
	id := w.MustRegister(lift(wake.Spec{})).ID
	for range 3 {
		must(w.CheckNow(t.Context(), id))
		w.Advance(time.Minute)
	}
	stats := must(w.Get(t.Context(), id)).Stats
	equal(t, "checks and calls", [2]int{stats.Checks, stats.UpstreamCalls}, [2]int{3, 1})

	w.Advance(57 * time.Minute)
	w.Set(rule.WindGust, 10)
	must(w.CheckNow(t.Context(), id))
	w.Advance(0)
	equal(t, "the story", told(w), "met at 1 for 1")
}
