package backtest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

func TestAJobIsScoredOnAllItsSteps(t *testing.T) {
	// Three jobs of 12 hours: right, false by its second step, and missed.
	a := archiveOf(t,
		gusts(0, "WW..WW.WWWWW"+"WW..WWWWWWWW"+"WW..W.WWWWWW"),
		issued(0, "WW..WW.WWWWW"), issued(12, "WW..WW.WWWWW"), issued(24, "WW..WWWWWWWW"), issued(36, "W"))
	spec := wake.Spec{Rules: calm, ForHours: 2, WithinHours: 12, Then: []wake.Step{{Rules: calm, MaxWaitHours: 3}}}
	got := run(t, backtest.Config{Archive: a, Every: 12 * time.Hour, Spec: spec}).Chosen
	if got.Wakes != 3 || got.MetPct != 66.667 || got.FalsePct != 33.333 || got.MissedPct != 33.333 {
		t.Errorf("got %+v", got)
	}
	spec.Then[0].Location = forecast.Location{Latitude: new(1.0), Longitude: new(2.0)}
	if _, err := backtest.Run(t.Context(), backtest.Config{Archive: a, Spec: spec}); err == nil || !strings.Contains(err.Error(), "one site") {
		t.Errorf("a second site gave %v", err)
	}
}
