package wake_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

func TestAListAskedAgainAgreesWithGet(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.WindGust, 50)
	for i := range 3 {
		w.MustRegister(wake.Spec{Site: forecast.Site{Lat: float64(i / 2), Lng: 10}, Rules: []string{"wind_gust_kmh < 30"}})
	}
	compare := func(when, gusts string) {
		t.Helper()
		for range 3 {
			for _, listed := range must(w.List(t.Context(), wake.Query{})).Items {
				got := must(w.Get(t.Context(), listed.ID))
				if diff := cmp.Diff(got.Closest, listed.Closest); diff != "" || listed.Waiting != got.Waiting || !strings.Contains(got.Waiting, gusts) {
					t.Fatalf("%s: listed as %q, want %q and gusts of %s\n%s", when, listed.Waiting, got.Waiting, gusts, diff)
				}
				*listed.Closest.Failures[0].Worst = -1 // a caller may change what it is given
			}
		}
	}
	w.Advance(time.Minute)
	compare("after the first check", "50")
	w.Advance(90 * time.Minute)
	compare("once the closest miss has passed", "50")
	w.Set(rule.WindGust, 41)
	w.Advance(7 * time.Hour)
	compare("after a new forecast", "41")
}
