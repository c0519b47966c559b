package wakemcp_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/internal/mcptool/tooltest"
	"github.com/weatherwake/weatherwake/store/memory"
)

func TestAWakeFromRegisteringToItsEvent(t *testing.T) {
	w := newWorld(t, memory.New())
	const resume = `{"n":9007199254740993,"s":"<script>🌧\u0000"}`
	r := w.OK(t, "register_wake", `{`+calm+`,"for_hours":3,"resume":`+resume+`}`)
	r.Has(t, want{"status": `"pending"`, "delivery.status": `"none"`, "resume.n": "9007199254740993"})
	r.Says(t, `"wind_gust_kmh < 30"`, "not a safety authority")
	w.OK(t, "wake_status", id(r)).Says(t, "Not checked yet", "worker")
	if got := w.upstreamCalls(t); got != [2]int{} {
		t.Errorf("registering and reading made %v upstream calls", got)
	}

	if err := w.engine.Tick(t.Context()); err != nil {
		t.Fatal(err)
	}
	w.OK(t, "wake_status", id(r)).Has(t, want{"status": `"met"`, "window.start": `"2026-05-01T03:00:00Z"`, "delivery.status": `"delivered"`})
	if event := string((<-w.events).Body); !strings.Contains(event, resume) {
		t.Errorf("the event lacks %s: %s", resume, event)
	}
	w.Fail(t, "cancel_wake", id(r), "already met", "it made stands", "code: already_settled")
}

func TestEncodingsOfOneRequestAreOneWake(t *testing.T) {
	w := newWorld(t, memory.New())
	first := w.OK(t, "register_wake", `{`+calm+`,"for_hours":3,"watch":true,"idempotency_key":"42"}`)
	w.OK(t, "register_wake", `{"location":"{\"latitude\":\"35.78\",\"longitude\":-78.64}","rules":"[\"WIND_GUST_KMH<30\"]",
		"for_hours":"3","watch":"true","idempotency_key":42,"source":"Auto","label":null,"confidence":null}`).Has(t, want{"wake_id": first.At("wake_id")})
	w.Fail(t, "register_wake", `{`+calm+`,"for_hours":4,"watch":true,"idempotency_key":"42"}`, "for_hours is 3, not 4", "Nothing was stored")
}

func TestBadInputStoresAndFetchesNothing(t *testing.T) {
	w := newWorld(t, memory.New())
	for arguments, want := range map[string]string{
		site:                                     "rules: expected at least one rule",
		`"rules":["precip_mm <= 0"]`:             "location: is required",
		`"location":{},"rules":["uv_index < 1"]`: "location:",
		site + `,"rules":[]`:                     "rules:",
		site + `,"rules":["wind_gusts < 30"]`:    "list_wake_metrics",
		calm + `,"for_hour":3`:                   "the nearest is for_hours",
		calm + `,"webhook_url":"http://a.test"`:  "webhook_url: is not a field",
		calm + `,"for_hours":0`:                  "for_hours: is 0",
		calm + `,"for_hours":"x"`:                "for_hours:",
		calm + `,"for_hours":169`:                "168",
		calm + `,"lead_hours":385`:               "384",
		calm + `,"confirmations":13`:             "12",
		calm + `,"within_hours":2161`:            "2160",
		calm + `,"confidence":90`:                "confidence:",
		calm + `,"expires_at":"tomorrow"`:        "expires_at:",
		calm + `,"source":"bbc"`:                 "source:",

		site + `,"rules":["` + strings.Repeat("x", 100_000) + `"]`:                "512",
		calm + `,"resume":"` + strings.Repeat("x", 20_000) + `"`:                  "16 KiB",
		calm + `,"resume":` + strings.Repeat("[", 999) + strings.Repeat("]", 999): "32 levels",
	} {
		w.Fail(t, "register_wake", "{"+arguments+"}", want)
		w.Fail(t, "preview_wake", "{"+arguments+"}", want)
	}
	w.OK(t, "list_wakes", `{}`).Has(t, want{"items": "[]", "next_cursor": `""`})
	if got := w.upstreamCalls(t); got != [2]int{} {
		t.Errorf("made %v upstream calls", got)
	}
}

func TestPreviewSpendsLookupsAndStoresNothing(t *testing.T) {
	w := newWorld(t, memory.New())
	w.OK(t, "preview_wake", `{`+calm+`,"for_hours":2,"fields":["all"]}`).Has(t, want{"window.start": `"2026-05-01T03:00:00Z"`, "hours.0.wind_gust_kmh": "40"})

	r := w.OK(t, "preview_wake", `{`+site+`,"rules":["wind_gust_kmh < 15","weekday in FRI","local_time in 06:00..18:00"],"within_hours":24}`)
	r.Has(t, want{"window": "null", "closest.failures.0.worst": "20"})

	w.OK(t, "list_wakes", `{}`).Has(t, want{"items": "[]"})
	if got := w.upstreamCalls(t); got[0] != 0 || got[1] == 0 {
		t.Errorf("spent %v on checks and lookups", got)
	}
}

func TestALongPreviewKeepsItsWindowInTheText(t *testing.T) {
	r := newWorld(t, memory.New()).OK(t, "preview_wake", `{`+calm+`,"for_hours":168,"within_hours":384,"fields":["all"]}`)
	r.Has(t, want{"hours.383.start": `"2026-05-16T23:00:00Z"`})
	tooltest.Result{JSON: json.RawMessage(r.Text)}.Has(t, want{"window.end": `"2026-05-08T03:00:00Z"`})
}

// Some clients show a model only the text, and others only the structured content.
func TestEachPartOfAReplyIsShortAndHasTheAnswer(t *testing.T) {
	w, c := inSpring(t)
	ask := func(tool, arguments string) tooltest.Result {
		t.Helper()
		r := c.OK(t, tool, arguments)
		if !strings.HasPrefix(r.Text, `{"answer":"`) || r.At("answer") == "" || max(len(r.Text), len(r.JSON)) > 4000 {
			t.Errorf("%s %s gave %d bytes of text and %d of content: %s", tool, arguments, len(r.Text), len(r.JSON), r.Text)
		}
		return r
	}
	for _, terms := range []string{
		`"rules":["wind_gust_kmh < 30"],"for_hours":3,"repeat":true,"guard":true`,
		`"rules":["temperature_c > -30"],"for_hours":168`,
		`"rules":["wind_gust_kmh < 5","temperature_c > 20","precip_mm > 3","dew_spread_c > 30","condition in FOG"],"for_hours":48`,
	} {
		terms += `,"within_hours":384`
		ask("preview_wake", `{"location":`+yard+`,`+terms+`}`)
		ask("find_windows", `{"locations":[`+yard+`],`+terms+`}`)
		r := ask("register_wake", `{"location":`+yard+`,`+terms+`}`)
		ask("update_wake", `{"wake_id":`+r.At("wake_id")+`,"label":"Lift"}`)
		for range 2 {
			w.Advance(8*24*time.Hour + time.Hour)
			ask("wake_status", id(r))
			ask("wait_for_wake", id(r))
		}
	}
	ask("cancel_wake", id(ask("register_wake", `{"location":`+yard+`,"rules":["precip_mm <= 0"]}`)))
	ask("list_wakes", `{"limit":1}`)
	ask("wake_track_record", `{}`)
}

func TestMadeUpWeatherSaysSo(t *testing.T) {
	w := newWorld(t, memory.New())
	r := w.OK(t, "register_wake", `{`+calm+`}`)
	if err := w.engine.Tick(t.Context()); err != nil {
		t.Fatal(err)
	}
	for tool, arguments := range map[string]string{
		"preview_wake": `{` + calm + `}`, "wake_status": id(r), "wait_for_wake": id(r),
		"find_windows": `{"locations":[` + yard + `],"rules":["precip_mm < 2"]}`,
	} {
		if answer := w.OK(t, tool, arguments).At("answer"); !strings.Contains(answer, "made up") {
			t.Errorf("%s answers %s", tool, answer)
		}
	}
}

func TestCancel(t *testing.T) {
	w := newWorld(t, memory.New())
	r := w.OK(t, "register_wake", `{`+calm+`}`)
	for range 2 {
		w.OK(t, "cancel_wake", id(r)).Has(t, want{"status": `"cancelled"`})
	}
	w.OK(t, "list_wakes", `{"status":" Cancelled"}`).Has(t, want{"items.0.wake_id": r.At("wake_id")})
	w.OK(t, "list_wakes", `{"status":"pending"}`).Has(t, want{"items": "[]"})
	w.Fail(t, "cancel_wake", `{"wake_id":"wk_0"}`, "list_wakes shows")
	w.Fail(t, "wake_status", `{"id":"wk_0"}`, "the nearest is wake_id")
}

func TestPagesCutToFitSkipNoWake(t *testing.T) {
	w := newWorld(t, memory.New())
	var registered, listed []string
	for i := range 12 {
		r := w.OK(t, "register_wake", fmt.Sprintf(`{%s,"resume":%q}`, calm, strings.Repeat("x", i*1400)))
		registered = append(registered, r.At("wake_id"))
	}
	for cursor := "null"; cursor != `""`; {
		r := w.OK(t, "list_wakes", `{"limit":50,"cursor":`+cursor+`}`)
		if !cmp.Equal(tooltest.Decode[any](t, r), tooltest.Decode[any](t, tooltest.Result{JSON: []byte(r.Text)})) {
			t.Fatal("the text and the structured content differ")
		}
		for i := 0; r.At(fmt.Sprint("items.", i)) != ""; i++ {
			listed = append(listed, r.At(fmt.Sprint("items.", i, ".wake_id")))
		}
		cursor = r.At("next_cursor")
	}
	slices.Reverse(listed)
	if diff := cmp.Diff(registered, listed); diff != "" {
		t.Errorf("wakes (-registered +listed):\n%s", diff)
	}
}
