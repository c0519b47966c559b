package decision

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
)

// A station's reading is news for this long after its hour.
const readingLasts = 2 * time.Hour

// measuredSpell returns the spell that a hazard's station has just measured, or nil.
// It lasts at least to the end of this hour.
func (p *Plan) measuredSpell(measured *rule.Series, now time.Time) *Spell {
	if measured == nil {
		return nil
	}
	spells := p.spellsIn(measured, p.Search(now.Add(-readingLasts-timeutil.Hours(p.ForHours-1))))
	if len(spells) == 0 {
		return nil
	}
	current := spells[len(spells)-1]
	current.Reading, current.End = current.Worst, timeutil.Later(current.End, timeutil.RoundUp(now.Add(1), time.Hour))
	return &current
}

// withMeasured puts a measured spell, which may be nil, before those that the
// forecast shows. It joins the first of them if that follows closely.
func withMeasured(shown []Spell, measured *Spell) []Spell {
	if measured == nil {
		return shown
	}
	current := *measured
	if len(shown) > 0 && shown[0].Start.Sub(current.End) < spellGap {
		if shown[0].depth() > current.depth() {
			current.Worst = shown[0].Worst
		}
		current.End, shown = timeutil.Later(current.End, shown[0].End), shown[1:]
	}
	return slices.Insert(shown, 0, current)
}

// IsNews reports whether a station has just measured a spell that has not been told
// of, or that is worse than was told.
func (p *Plan) IsNews(s *State, measured *rule.Series, now time.Time) bool {
	current := p.measuredSpell(measured, now)
	if current == nil || now.Before(p.FirstCheck(now)) {
		return false
	}
	told := slices.IndexFunc(s.Announced, current.near)
	return told < 0 || p.worsened(s.Announced[told], *current, now)
}

// warnOfReading adds to the result of a failed check what the station has measured,
// which needs no forecast.
func (p *Plan) warnOfReading(failed Result, measured *rule.Series, now time.Time) Result {
	s, current := &failed.State, p.measuredSpell(measured, now)
	if current == nil || current.Reading == nil {
		return failed
	}
	if told := slices.IndexFunc(s.Announced, current.near); told >= 0 {
		current.End = timeutil.Later(current.End, s.Announced[told].End) // only a forecast can shorten it
	}
	s.Announced = followSpells(s.Announced, []Spell{*current}, now)
	switch told := slices.IndexFunc(s.Announced, current.near); {
	case told < 0:
		return p.warn(*s, len(s.Announced), *current, nil)
	case p.worsened(s.Announced[told], *current, now):
		return p.warn(*s, told, *current, nil)
	}
	p.followWatched(s)
	return failed
}
