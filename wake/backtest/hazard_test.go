package backtest_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

func TestAHazardIsScoredByItsSpells(t *testing.T) {
	// Four days: a gale that is forecast and comes, one that does not come, one that nobody foresaw, and a calm.
	day := func(picture string) string { return picture + strings.Repeat(".", 24-len(picture)) }
	gale, still := day("..........WWW"), day("")
	expected := gale + gale + still + still + still + still
	var issuances []archive.Issuance
	for hour := 0; hour <= 4*24; hour += 6 {
		issuances = append(issuances, issued(hour, expected[hour:][:48]))
	}
	a := archiveOf(t, gusts(0, day("............WWW")+still+gale+still), issuances...)
	r := run(t, backtest.Config{Archive: a, Spec: wake.Spec{Rules: []string{"wind_gust_kmh > 60"}, Hazard: true, WithinHours: 4320}})
	want := &backtest.Hazard{Days: 2, DaysWarnedPct: 50, Warnings: 2, FalsePct: 50, Spells: 2, NoticeHours: 12, MessagesPerSpell: 1}
	if diff := cmp.Diff(want, r.Hazard, cmpopts.IgnoreFields(backtest.Hazard{}, "CallsPerDay")); diff != "" || len(r.Wakes) != 2 || len(r.Steps) != 1 {
		t.Errorf("%d messages and %d steps: %s", len(r.Wakes), len(r.Steps), diff)
	}
}
