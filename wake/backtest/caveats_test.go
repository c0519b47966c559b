package backtest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

// calmArchive has a calm forecast of 72 hours, from one source, every hour for six days.
func calmArchive(t *testing.T, source string) *archive.Archive {
	t.Helper()
	var issuances []archive.Issuance
	for hour := range 6*24 + 1 {
		is := issued(hour, strings.Repeat(".", 72))
		is.Source = source
		issuances = append(issuances, is)
	}
	return archiveOf(t, gusts(-24, strings.Repeat(".", 240)), issuances...)
}

func TestASpanGetsOnlyThePastHoursThatTheSourceGives(t *testing.T) {
	for _, c := range []struct {
		archived, named, span string
		met                   bool
		caveat                string
	}{
		{"open-meteo", "", "start-24h", true, ""},
		{"met-norway", "", "start-24h", false, "met-norway gives 0 past hours"},
		{"open-meteo", "met-norway", "start-24h", false, "met-norway gives 0 past hours"},
		{"nws", "", "start-24h", false, "nws gives 6 past hours"},
		{"nws", "", "start-6h", true, ""},
	} {
		spec := wake.Spec{Source: c.named, Rules: []string{calm[0] + " during " + c.span + "..end"}}
		r := run(t, backtest.Config{Archive: calmArchive(t, c.archived), Spec: spec, Every: 48 * time.Hour})
		caveats := strings.Join(r.Caveats, " ")
		if (r.Chosen.MetPct > 0) != c.met || !strings.Contains(caveats, c.caveat) || (caveats == "") != (c.caveat == "") {
			t.Errorf("%+v: %v%% met, with the caveats %q", c, r.Chosen.MetPct, caveats)
		}
	}
}

func TestTheArchivesReachIsNotHeldAgainstAWake(t *testing.T) {
	a := calmArchive(t, "open-meteo")
	for _, c := range []struct {
		notice, lead int
		unscored     bool
		caveat       string
	}{
		{96, 110, true, "reach 72 hours ahead, and this wake needs 97"},
		{48, 96, false, "this wake's lead needs 97"},
		{48, 60, false, ""},
	} {
		spec := wake.Spec{Rules: calm, MinNoticeHours: c.notice, LeadHours: c.lead, WithinHours: 120}
		r := run(t, backtest.Config{Archive: a, Spec: spec, Every: 24 * time.Hour})
		caveats := strings.Join(r.Caveats, " ")
		if s := r.Chosen; s.MissedPct != 0 || (s.Unscored == s.Wakes) != c.unscored || !strings.Contains(caveats, c.caveat) || (caveats == "") != (c.caveat == "") {
			t.Errorf("%+v: %+v, with the caveats %q", c, s, caveats)
		}
	}
}

func TestAWarningIsScoredBySpells(t *testing.T) {
	// The first gale comes an hour late, the second not at all, and the third unannounced.
	a := archiveOf(t, gusts(0, "....WW........................WW................"),
		issued(0, "...WW...........WW.............................."), issued(48, "."))
	for repeat, want := range map[bool]backtest.Spells{
		true:  {Spells: 2, WarnedPct: 50, Warnings: 2, FalsePct: 50},
		false: {Spells: 1, WarnedPct: 100, Warnings: 1},
	} {
		r := run(t, backtest.Config{Archive: a, Spec: wake.Spec{Rules: []string{"wind_gust_kmh > 60"}, Repeat: repeat}})
		if r.Spells != want || r.Chosen.FalsePct != 100 {
			t.Errorf("repeat %v: got %+v and %v%% false, want %+v", repeat, r.Spells, r.Chosen.FalsePct, want)
		}
	}
}
