package decision

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	// Hours of a hazard with less than this between them are one spell.
	spellGap = 6 * time.Hour

	// Forecasts place a spell this much early or late. A spell that moves by less is
	// the same spell, and its onset is no news.
	spellSlack = 3 * time.Hour

	// A spell that will last this much longer than was told is news, once the end
	// that was told is within the lead. Silence would pass for an all-clear.
	spellOverrun = 12 * time.Hour

	// A warning is withdrawn only below this share of the chance that gave rise to
	// it, so that a chance near the threshold does not flap.
	withdrawBelow = 1.0 / 3

	// notify_between holds a warning back only if this much notice is left after it.
	noticeAfterHolding = 6 * time.Hour

	// A spell that the forecast itself does not show counts as this deep, so that it
	// has worsened once the forecast is half a step past the limit.
	unshownDepth = -0.5
)

// Spell is a stretch of weather to be warned of. Its Worst is nil if the forecast
// only makes it likely, and does not show it.
type Spell struct {
	rule.Spell
	Reading *rule.Reason // what the wake's station has just measured of it; may be nil
}

func (s Spell) window() rule.Window {
	return rule.Window{Start: s.Start.UTC(), End: s.End.UTC(), ClearUntil: s.End.UTC()}
}

func (s Spell) depth() float64 {
	if s.Worst == nil {
		return unshownDepth
	}
	return s.Worst.Depth
}

// near reports whether the spell comes within the slack of an announced one.
func (s Spell) near(a Announcement) bool {
	return s.Start.Sub(timeutil.Later(a.End, a.ToldUntil)) <= spellSlack && a.Start.Sub(s.End) <= spellSlack
}

// decideHazard sends the first news that a forecast has of a hazard: that a spell is
// worse than was told, that one has become unlikely, or that a new one is near.
func (p *Plan) decideHazard(s State, in Input, newFetch bool, now time.Time) Result {
	spells := withMeasured(p.ShownSpells(in.Forecast, now), p.measuredSpell(in.Measured, now))
	s.Announced = followSpells(s.Announced, spells, now)
	s.Status, s.Due = spec.Pending, now // after an event, the rest waits for a check of its own
	for i, a := range s.Announced {
		switch at := slices.IndexFunc(spells, func(spell Spell) bool { return spell.near(a) }); {
		case at >= 0 && p.worsened(a, spells[at], now):
			return p.warn(s, i, spells[at], in.Chances)
		case at < 0 && !a.Start.Before(s.WithdrawnUntil) && p.withdrawn(a, in, now):
			s.WithdrawnUntil = a.End
			return p.takeBack(s, i, webhook.Revoked, now)
		}
	}

	next := p.nextSpell(s.Announced, spells, in, now)
	if next == nil {
		s.recordSighting(nil, newFetch, now)
	} else {
		s.recordSighting(new(next.window()), newFetch, now)
		if next.Reading != nil || s.Streak >= p.Confirmations && p.AnnounceAt(next.Start, now, in.Forecast.Location).Equal(now) {
			s.Expected, s.Streak = nil, 0
			return p.warn(s, len(s.Announced), *next, in.Chances)
		}
	}
	s.Due = p.fitNotifyHours(p.nextCheck(&s, in, Choice{}, now), now, in.Forecast.Location)
	s.Due = timeutil.Later(timeutil.Earlier(s.Due, now.Add(p.watchInterval())), p.FirstCheck(now))
	p.followWatched(&s)
	if now.After(p.lastAnnouncement(&s)) { // only a spell that is under way is left to follow
		s.Due = p.schedule(&s, in.Anchor).Idle(now)
	}
	return Result{State: s}
}

// warn tells of a spell: as wake.worsened if index is that of an announcement, and
// as wake.met if it is past them.
func (p *Plan) warn(s State, index int, spell Spell, chances Chances) Result {
	a := Announcement{Window: spell.window(), Watched: true, Depth: spell.depth(), ToldUntil: spell.End.UTC()}
	if spell.Reading != nil {
		a.Chance, s.Basis = new(1.0), "The station has measured it."
	} else {
		a.Chance, s.Basis = p.StatedChance(chances, a.Window)
	}
	event := webhook.Met
	if s.Announced = slices.Clone(s.Announced); index < len(s.Announced) {
		told := s.Announced[index]
		a.Start, a.Depth = timeutil.Earlier(a.Start, told.Start), max(a.Depth, told.Depth)
		s.Announced[index], event = a, webhook.Worsened
	} else {
		s.Announced = append(s.Announced, a)
	}
	p.followWatched(&s)
	a.Window = spell.window()
	result := withEvent(s, event, &a)
	result.Spell = &spell
	return result
}

// worsened reports whether a spell is a clear step worse than was told, comes
// clearly sooner, or lasts clearly longer.
func (p *Plan) worsened(told Announcement, spell Spell, now time.Time) bool {
	sooner := told.Start.After(now) && told.Start.Sub(spell.Start) >= spellSlack
	longer := spell.End.Sub(told.ToldUntil) >= spellOverrun && p.withinLead(told.ToldUntil, now)
	return spell.depth() >= told.Depth+1 || sooner || longer
}

// withdrawn reports whether a spell that the forecast no longer shows has become
// unlikely before it began. Only known values withdraw a warning, and such good news
// keeps to the notify hours.
func (p *Plan) withdrawn(a Announcement, in Input, now time.Time) bool {
	return a.Start.After(now) && p.notifyHours().Includes(now, in.Forecast.Location) &&
		p.Set.Judge(in.Forecast.Series, a.Start, p.ForHours) == rule.Fails &&
		(p.Unsupported != nil || p.chanceOfSpell(in.Chances, a.Window) < p.Confidence*withdrawBelow)
}

// followSpells ends each announced spell where the forecast now ends it, makes one
// of those that have run together, and forgets those that are long over.
func followSpells(announced []Announcement, spells []Spell, now time.Time) (followed []Announcement) {
	places := map[int]int{} // in followed, by spell
	for _, a := range announced {
		at := slices.IndexFunc(spells, func(spell Spell) bool { return spell.near(a) })
		if i, joined := places[at]; joined {
			told := &followed[i]
			told.Start, told.ToldUntil = timeutil.Earlier(told.Start, a.Start), timeutil.Later(told.ToldUntil, a.ToldUntil)
			told.Depth = max(told.Depth, a.Depth)
			continue
		}
		if at >= 0 {
			a.End, places[at] = timeutil.Later(spells[at].End.UTC(), a.Start.Add(time.Hour)), len(followed)
		}
		a.ClearUntil, a.Watched = a.End, a.End.After(now)
		if at >= 0 || now.Sub(a.End) <= spellSlack {
			followed = append(followed, a)
		}
	}
	return followed
}

// ShownSpells returns the spells that the forecast shows, in order.
func (p *Plan) ShownSpells(f *Forecast, now time.Time) []Spell {
	return p.spellsIn(f.Series, p.Search(now))
}

func (p *Plan) spellsIn(series *rule.Series, search rule.Search) (spells []Spell) {
	var runs []rule.Window
	for run := range p.Set.Runs(series, search) {
		if last := len(runs) - 1; last >= 0 && run.Start.Sub(runs[last].ClearUntil) < spellGap {
			runs[last].ClearUntil = run.ClearUntil
		} else {
			runs = append(runs, run)
		}
	}
	for _, run := range runs {
		spells = append(spells, Spell{Spell: p.Set.Spell(series, run)})
	}
	return spells
}

// nextSpell returns the first spell, shown or only likely, that has not been announced.
func (p *Plan) nextSpell(announced []Announcement, shown []Spell, in Input, now time.Time) *Spell {
	var next *Spell
	known := slices.Clone(announced)
	for _, spell := range shown {
		unlikely := p.RequireConfidence && spell.Reading == nil && p.chanceOfSpell(in.Chances, spell.window()) < p.Confidence
		if next == nil && !unlikely && !slices.ContainsFunc(announced, spell.near) {
			next = &spell
		}
		known = append(known, Announcement{Window: spell.window()})
	}
	if likely := p.likelySpell(known, in, now); likely != nil && (next == nil || likely.Start.Before(next.Start)) {
		return likely
	}
	return next
}

// likelySpell returns the first spell whose chance within the lead reaches the
// plan's confidence, and that is no part of a known one. It lies around a peak in
// the chances of the starts, as far as they stay above half of the peak.
func (p *Plan) likelySpell(known []Announcement, in Input, now time.Time) *Spell {
	length, lead := timeutil.Hours(p.ForHours), p.Search(now)
	lead.Deadline = timeutil.Earlier(lead.Deadline, now.Add(timeutil.Hours(p.LeadHours)+length))
	if p.Unsupported != nil || in.Chances.ChanceOfAny(p, lead) < p.Confidence {
		return nil
	}
	first := in.Forecast.grid().roundUp(lead.Earliest)
	last := timeutil.Earlier(lead.Deadline.Add(2*spellGap), p.ExpiresAt).Add(-length) // a night that begins within the lead is told whole
	var chances []float64
	for start := first; !start.After(last); start = start.Add(time.Hour) {
		chances = append(chances, in.Chances.Chance(p, start))
	}
	for i, peak := range chances {
		from, to := i, i
		for from > 0 && chances[from-1] >= peak/2 {
			from--
		}
		for to < len(chances)-1 && chances[to+1] >= peak/2 {
			to++
		}
		if peak == 0 || peak < slices.Max(chances[from:to+1]) { // it is the shoulder of a higher one
			continue
		}
		spell := Spell{Spell: rule.Spell{Start: first.Add(timeutil.Hours(from)), End: first.Add(timeutil.Hours(to) + length)}}
		search := p.SearchAround(spell.window())
		search.Earliest, search.Deadline = timeutil.Later(search.Earliest, lead.Earliest), timeutil.Earlier(search.Deadline, lead.Deadline)
		if !slices.ContainsFunc(known, spell.near) && p.withinLead(spell.Start, now) && in.Chances.ChanceOfAny(p, search) >= p.Confidence {
			return &spell
		}
	}
	return nil
}

// chanceOfSpell returns the chance that a spell comes at all, early or late.
func (p *Plan) chanceOfSpell(chances Chances, spell rule.Window) float64 {
	return chances.ChanceOfAny(p, p.SearchAround(spell))
}

// SearchAround returns the windows that reach into a spell, or into its slack.
func (p *Plan) SearchAround(spell rule.Window) rule.Search {
	reach := spellSlack + timeutil.Hours(p.ForHours-1)
	return rule.Search{
		ForHours: p.ForHours,
		Earliest: timeutil.Later(spell.Start.Add(-reach-timeutil.Hours(p.Needs.After)), p.NotBefore),
		Deadline: timeutil.Earlier(spell.ClearUntil.Add(reach), p.ExpiresAt),
	}
}
