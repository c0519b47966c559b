package backtest

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

// Spells scores a wake as a warning, such as of frost, where it matters whether
// the weather came and not whether it came in the very hour named. A spell is an
// unbroken run of windows that held within a wake's life, and a warning is one
// that the wake announced. A wake that does not repeat has one spell at most:
// all the windows that held.
type Spells struct {
	Spells    int     `json:"spells"`
	WarnedPct float64 `json:"warned_pct"` // of spells: those that a warning overlapped
	Warnings  int     `json:"warnings"`
	FalsePct  float64 `json:"false_pct"` // of warnings: those that overlapped no spell
}

type spellTally struct{ spells, warned, warnings, wrong int }

// add counts one wake, given the runs that it announced.
func (t *spellTally) add(j judge, truth *rule.Series, registered time.Time, announced []wake.Window) {
	overlap := func(spell rule.Window, warning wake.Window) bool {
		return warning.Start.Before(spell.ClearUntil) && spell.Start.Before(warning.ClearUntil)
	}
	earliest, forHours := registered.Add(hours(j.Spec.MinNoticeHours)), j.Spec.ForHours
	spells := slices.Collect(j.rules.Runs(truth, rule.Search{ForHours: forHours, Earliest: earliest, Deadline: registered.Add(j.within)}))
	warned := 0
	for _, spell := range spells {
		if slices.ContainsFunc(announced, func(w wake.Window) bool { return overlap(spell, w) }) {
			warned++
		}
	}
	if j.Spec.Repeat {
		t.spells, t.warned = t.spells+len(spells), t.warned+warned
	} else {
		t.spells, t.warned = t.spells+min(1, len(spells)), t.warned+min(1, warned)
	}
	for _, w := range announced {
		switch {
		case slices.ContainsFunc(spells, func(spell rule.Window) bool { return overlap(spell, w) }):
			t.warnings++
		case j.rules.Judge(truth, w.Start, forHours) == rule.Fails: // and otherwise the truth cannot tell
			t.warnings, t.wrong = t.warnings+1, t.wrong+1
		}
	}
}

func (t *spellTally) score() Spells {
	return Spells{t.spells, percent(t.warned, max(1, t.spells)), t.warnings, percent(t.wrong, max(1, t.warnings))}
}
