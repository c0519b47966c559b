package decision

import (
	"iter"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Choice is the window that a wake would wait for.
type Choice struct {
	Window *rule.Window // nil if there is none
	Spell  *Spell       // what the window is, for a hazard

	// TooUnlikely is set if the forecast shows windows, but none with the
	// required confidence. Likeliest is then the best of them, if chances are known.
	TooUnlikely bool
	Likeliest   *rule.Window

	// TooSoon is set if the forecast shows windows, but all are over before they
	// could be confirmed and announced.
	TooSoon bool
}

// Choose returns the window that a wake registered now would announce.
func (p *Plan) Choose(f *Forecast, chances Chances, now time.Time) Choice {
	if p.Hazard {
		spell := p.nextSpell(nil, p.ShownSpells(f, now), Input{Forecast: f, Chances: chances}, now)
		if spell == nil {
			return Choice{}
		}
		return Choice{Window: new(spell.window()), Spell: spell}
	}
	var runs []rule.Window
	shown, confirmed := false, now.Add(timeutil.Hours(p.Confirmations-1))
	for run := range p.unannouncedRuns(nil, f, now) {
		shown = true
		if w := p.firstInTime(run, confirmed, f.Location); w != nil {
			runs = append(runs, *w)
		}
	}
	choice := p.chooseWindow(slices.Values(runs), chances)
	choice.TooSoon = shown && len(runs) == 0
	return choice
}

// Shown returns the window that stands for a wake: the announced one, or else the
// first of the expected run that there is time to announce. It may be nil.
func (p *Plan) Shown(s *State, zone *time.Location) *rule.Window {
	if a := s.Current(); a != nil {
		return new(a.Window)
	}
	if s.Status != spec.Pending || s.Expected == nil {
		return nil
	}
	if p.Hazard {
		return new(*s.Expected)
	}
	confirmed := s.CountedAt.Add(timeutil.Hours(p.Confirmations - s.Streak))
	return p.firstInTime(*s.Expected, timeutil.Later(confirmed, s.LastForecast.CheckedAt), zone)
}

// firstInTime returns the first window of a clear run that can be announced once
// the run is confirmed, with its notice and within the notify hours, or nil.
func (p *Plan) firstInTime(w rule.Window, confirmed time.Time, zone *time.Location) *rule.Window {
	earliest := p.AnnounceAt(w.Start, confirmed, zone).Add(timeutil.Hours(p.MinNoticeHours))
	late := (max(0, earliest.Sub(w.Start)) + time.Hour - 1).Truncate(time.Hour)
	w.Start, w.End = w.Start.Add(late), w.End.Add(late)
	if w.End.After(w.ClearUntil) || w.End.After(p.ExpiresAt) {
		return nil
	}
	return &w
}

// chooseWindow returns the first window of the clear runs. With a target
// confidence it returns the first window that reaches the target, and failing
// that the likeliest window, unless the target is required.
func (p *Plan) chooseWindow(runs iter.Seq[rule.Window], chances Chances) Choice {
	var likeliest *rule.Window
	best := -1.0
	for run := range runs {
		if p.Confidence == 0 || p.NoChance && !p.RequireConfidence {
			return Choice{Window: &run}
		}
		if p.RequireConfidence && p.Unsupported != nil { // the calibration has changed since the wake was registered
			return Choice{TooUnlikely: true}
		}
		last := timeutil.Earlier(run.ClearUntil, p.ExpiresAt)
		for w := run; !w.End.After(last); w.Start, w.End = w.Start.Add(time.Hour), w.End.Add(time.Hour) {
			chance := chances.Chance(p, w.Start)
			if chance >= p.Confidence {
				return Choice{Window: new(w)}
			}
			if chance > best {
				best, likeliest = chance, new(w)
			}
		}
	}
	if p.RequireConfidence {
		return Choice{TooUnlikely: likeliest != nil, Likeliest: likeliest}
	}
	return Choice{Window: likeliest}
}
