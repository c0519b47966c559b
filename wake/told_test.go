package wake_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

func TestAGuardLastsAsLongAsItsRulesReach(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	pour := wake.Spec{Rules: []string{"temperature_f >= 40 during start..end+48h", "wind_gust_kmh < 30"}, ForHours: 4, Guard: true}
	spoilt, cured := w.MustRegister(lift(pour)).ID, w.MustRegister(lift(wake.Spec{Guard: true})).ID
	w.Advance(20 * time.Hour)
	w.SetDuring(20, 30, rule.WindGust, gale) // after the pour, wind no longer matters
	w.SetDuring(46, 50, rule.Temperature, -6)
	w.Advance(40 * time.Hour)

	equal(t, "the events", sent(w), "met@0 met@0 interrupted@21")
	last := w.Events()[2]
	equal(t, "the wake", last.WakeID, spoilt)
	equal(t, "the rules that fail", len(last.Closest.Failures), 1)
	contains(t, "the summary", last.Summary, "the hours after Mon 1 Mar 00:00-04:00", "21.2 °F at Tue 2 Mar 22:00")
	equal(t, "the other's interruption", must(w.Get(t.Context(), cured)).InterruptedAt, time.Time{})
}

func TestWhoeverWasToldOfAWindowIsToldOfItsEnd(t *testing.T) {
	for name, tc := range map[string]struct {
		first []string
		spec  wake.Spec
	}{
		"a named target":  {[]string{"crew"}, wake.Spec{Watch: true}},
		"the default":     {nil, wake.Spec{Watch: true}},
		"a standing wake": {[]string{"crew"}, wake.Spec{Watch: true, Repeat: true}},
	} {
		t.Run(name, func(t *testing.T) {
			crew, office := &inbox{}, &inbox{}
			w := worldWith(t, wake.Config{Targets: named{"default": crew, "crew": crew, "office": office}})
			tc.spec.Notify, tc.spec.NotBefore = tc.first, hour(5)
			id := w.MustRegister(lift(tc.spec)).ID
			w.Advance(time.Hour)
			must(w.Patch(t.Context(), id, []byte(`{"notify":["office"]}`)))
			w.Advance(time.Hour)
			w.SetDuring(5, 9, rule.WindGust, gale)
			w.Advance(4 * time.Hour)
			equal(t, "what the crew heard", crew.types(), "met revoked")
			equal(t, "what the office heard", office.types(), "revoked met")
		})
	}
}

func TestAWakeThatMovesWithdrawsTheOldSitesWindow(t *testing.T) {
	for latitude, want := range map[float64]string{40.3: "met@0 revoked@1 met@1", 35.801: "met@0"} {
		w := waketest.New(t, waketest.Config{})
		s := lift(wake.Spec{Watch: true, NotBefore: hour(5)})
		s.Site.Lat = 35.8
		id := w.MustRegister(s).ID
		w.Advance(time.Hour)
		must(w.Update(t.Context(), id, func(s *wake.Spec) { s.Site.Lat = latitude }))
		w.Advance(time.Hour)
		equal(t, "the events", sent(w), want)
		if events := w.Events(); len(events) > 1 {
			contains(t, "the withdrawal", events[1].Summary, "08:00 UTC at 35.80", "has moved. It is now at 40.30")
		}
	}
}

func TestALongShotSaysSoFirst(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.WindGust, 29.9)
	w.MustRegister(lift(wake.Spec{Confidence: 0.95, ForHours: 6, WithinHours: 7}))
	w.Advance(2 * time.Hour)
	e := w.Events()[0]
	equal(t, "the title", summary.Headline(&e), "A long shot, below the chance you asked for")
	if !strings.HasPrefix(e.Summary, "A long shot, with only a ") {
		t.Errorf("the summary is %q", e.Summary)
	}
	contains(t, "the summary", e.Summary, "less than the 95% that you asked for")
}

func TestAMessageGivesTheSideThatHeld(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.WindGust, 95)
	w.Set(rule.PrecipProbability, 5)
	w.MustRegister(lift(wake.Spec{Rules: []string{"precip_probability_pct > 40 or wind_gust_mph > 30"}}))
	w.Advance(time.Minute)
	if got := w.Events()[0].Summary; !strings.Contains(got, "with gusts 59 mph") || strings.Contains(got, "precipitation") {
		t.Errorf("the summary is %q", got)
	}
}

// Whatever window a preview or a status shows is the one that is then announced.
func TestNoViewShowsAWindowThatCannotBeAnnounced(t *testing.T) {
	for name, tc := range map[string]struct {
		spec      wake.Spec
		calmUntil float64
		start     string // "" for none
	}{
		"with time to confirm":       {wake.Spec{Confirmations: 6}, 20, "5"},
		"with too little":            {wake.Spec{Confirmations: 6}, 6, ""},
		"once the notify hours open": {wake.Spec{NotifyBetween: "07:00..20:00"}, 20, "7"},
		"over before they open":      {wake.Spec{NotifyBetween: "07:00..20:00"}, 5, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := waketest.New(t, waketest.Config{})
			w.SetDuring(tc.calmUntil, 99, rule.WindGust, gale)
			preview := must(w.Preview(t.Context(), lift(tc.spec)))
			id := w.MustRegister(lift(tc.spec)).ID
			w.Advance(time.Minute)
			status := must(w.Get(t.Context(), id))
			w.Advance(50 * time.Hour)
			event := w.Events()[0]
			if tc.start != "" {
				got := []string{since(preview.Window.Start), since(status.Window.Start), since(event.Window.Start)}
				equal(t, "the starts", got, []string{tc.start, tc.start, tc.start})
				return
			}
			equal(t, "which have a window", []bool{preview.Window != nil, status.Window != nil, event.Window != nil}, make([]bool, 3))
			contains(t, "the preview", strings.Join(preview.Warnings, " "), "let it be announced")
			contains(t, "the status", status.Waiting, "will not be announced")
		})
	}
}
