package target_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/target"
)

// withSites returns an engine whose wakes each have a window on every day, and go
// nowhere. The targets are for its digest.
func withSites(t *testing.T, sites int, targets map[string]wake.Notifier) *waketest.World {
	targets["default"] = wake.NotifierFunc(func(context.Context, webhook.Message) error { return nil })
	w := waketest.New(t, waketest.Config{Engine: wake.Config{Targets: targets}, Timezone: "Europe/Berlin"})
	w.Set(rule.WindGust, 10)
	for i := range sites {
		w.MustRegister(wake.Spec{
			Site: forecast.Site{Lat: 52.5, Lng: 13.4}, Label: fmt.Sprintf("@crew <yard_%04d> & co", i),
			Rules: []string{"wind_gust_kmh < 30", "local_time in 9..12"}, ForHours: 3, WithinHours: 168, Repeat: true,
		})
	}
	w.Advance(0)
	return w
}

func TestADigestFitsEachServiceWhole(t *testing.T) {
	host, requests := record(t, accept)
	limits := map[string]int{"ntfy": 4096, "slack": 4000, "discord": 2000, "telegram": 4096, "teams": 28_000}
	for _, sites := range []int{12, 1000} {
		targets := map[string]wake.Notifier{}
		for name := range limits {
			targets[name] = newTarget(t, target.Config{URL: name + "+http://" + host + "/bot1?chat=1"})
		}
		w := withSites(t, sites, targets)
		for name, limit := range limits {
			if err := w.SendDigest(t.Context(), name, ""); err != nil {
				t.Fatal(err)
			}
			body := (<-requests).body
			var posted struct {
				Message, Text, Content string
				Entities               []struct{ Length int }
			}
			_ = json.Unmarshal(body, &posted)
			size := max(len(posted.Message), len(utf16.Encode([]rune(posted.Text+posted.Content))))
			if name == "teams" {
				size = len(body)
			}
			if size > limit || !strings.Contains(string(body), "Sun 7 Mar") || !strings.Contains(string(body), "Scripted weather") {
				t.Errorf("%s, with %d sites, got %d of %d: %s", name, sites, size, limit, body)
			}
			if name == "telegram" && (len(posted.Entities) != 1 || posted.Entities[0].Length < size-100) {
				t.Errorf("Telegram would find mentions outside %+v", posted.Entities)
			}
		}
	}
}

func TestTextThatEscapingMakesTooLongIsCut(t *testing.T) {
	host, requests := record(t, accept)
	body, _ := (&webhook.Event{Type: webhook.Digest, Summary: strings.Repeat("_", 1500)}).Encode()
	if err := newTarget(t, target.Config{URL: "discord+http://" + host}).Notify(t.Context(), webhook.Message{Body: body}); err != nil {
		t.Fatal(err)
	}
	var posted struct{ Content string }
	_ = json.Unmarshal((<-requests).body, &posted)
	if n := len([]rune(posted.Content)); n > 2000 || !strings.HasSuffix(posted.Content, `\_…`) {
		t.Errorf("got %d characters: %s", n, posted.Content)
	}
}

func TestWhatCannotWaitHasHighPriority(t *testing.T) {
	host, requests := record(t, accept)
	phone := newTarget(t, target.Config{URL: "ntfy+http://" + host + "/t"})
	for hazard, high := range map[bool]string{false: "revoked interrupted no_forecast", true: "met worsened no_forecast"} {
		for name := range strings.FieldsSeq(high + " met revoked expired digest test") {
			e := webhook.Event{Type: webhook.EventType("wake." + name), Summary: "text", Condition: webhook.Condition{Hazard: hazard}}
			body, _ := e.Encode()
			if err := phone.Notify(t.Context(), webhook.Message{Body: body}); err != nil {
				t.Fatal(err)
			}
			if got := (<-requests).body; strings.Contains(string(got), `"priority":4`) != strings.Contains(high, name) {
				t.Errorf("%s with hazard %v: %s", name, hazard, got)
			}
		}
	}
}
