//go:build integration

package backtest_test

import (
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestNotifyBetweenKeepsAYearOfNightsQuiet(t *testing.T) {
	a := open(t, testenv.RecordedPath(t, "issuances"))
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	count := func(hours string) (met, atNight int) {
		spec := wake.Spec{
			Rules: []string{"wind_gust_kmh < 30", "precip_mm <= 0", "local_time in 07:00..17:00"}, ForHours: 4,
			Timezone: zone.String(), NotifyBetween: hours,
		}
		for _, w := range run(t, backtest.Config{Archive: a, Spec: spec, Every: 19 * time.Hour}).Wakes {
			if w.Type != webhook.Met {
				continue
			}
			met++
			if hour := w.SettledAt.In(zone).Hour(); hour < 7 || hour >= 20 {
				atNight++
			}
		}
		return met, atNight
	}
	anyTime, disturbed := count("")
	met, atNight := count("07:00..20:00")
	if disturbed < anyTime/2 || atNight > 0 || met < anyTime*97/100 {
		t.Errorf("%d wakes were met, %d of them at night; without notify_between, %d and %d", met, atNight, anyTime, disturbed)
	}
}
