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
func (c *spellTally) add(t *trial, truth *rule.Series, registered time.Time, announced []wake.Window) {
	overlap := func(spell rule.Window, warning wake.Window) bool {
		return warning.Start.Before(spell.ClearUntil) && spell.Start.Before(warning.ClearUntil)
	}
	earliest, forHours := registered.Add(hours(t.Spec.MinNoticeHours)), t.Spec.ForHours
	spells := slices.Collect(t.rules.Runs(truth, rule.Search{ForHours: forHours, Earliest: earliest, Deadline: registered.Add(t.within)}))
	warned := 0
	for _, spell := range spells {
		if slices.ContainsFunc(announced, func(w wake.Window) bool { return overlap(spell, w) }) {
			warned++
		}
	}
	if t.Spec.Repeat {
		c.spells, c.warned = c.spells+len(spells), c.warned+warned
	} else {
		c.spells, c.warned = c.spells+min(1, len(spells)), c.warned+min(1, warned)
	}
	for _, w := range announced {
		switch {
		case slices.ContainsFunc(spells, func(spell rule.Window) bool { return overlap(spell, w) }):
			c.warnings++
		case t.rules.Judge(truth, w.Start, forHours) == rule.Fails: // and otherwise the truth cannot tell
			c.warnings, c.wrong = c.warnings+1, c.wrong+1
		}
	}
}

func (c *spellTally) score() Spells {
	return Spells{c.spells, percent(c.warned, max(1, c.spells)), c.warnings, percent(c.wrong, max(1, c.warnings))}
}
