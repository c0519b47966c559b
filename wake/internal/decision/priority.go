package decision

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	// outlookHours is how far beyond its lead a wake keeps the chances of starts.
	outlookHours = 48

	// These stand for the worth of a check where no chance gives it.
	worthFirstCheck   = 0.6
	worthConfirmation = 0.6
	worthWatching     = 0.2  // at least
	worthPerInterval  = 0.05 // for each routine interval without a forecast

	// A check that is worth this much waits for the next call that the budget
	// allows it. Any other is skipped.
	worthWaitingFor = 0.5
)

// Outlook holds the chances that the last forecast gave to the coming starts. A
// wake keeps one only while calls are short, to tell which checks it can skip.
type Outlook struct {
	From    time.Time // the first start; the others follow hourly
	Chances []byte    // in 255ths
}

// outlookSearch returns the windows whose chances an [Outlook] made now holds.
func (p *Plan) outlookSearch(now time.Time) rule.Search {
	search := p.Search(now)
	search.Deadline = timeutil.Earlier(search.Deadline, now.Add(timeutil.Hours(p.LeadHours+outlookHours+p.ForHours)))
	return search
}

func (p *Plan) outlook(s *State, in Input, now time.Time) Outlook {
	if in.ComingChances == nil {
		return Outlook{}
	}
	search := p.outlookSearch(now)
	_, end := in.Forecast.Series.Bounds()
	last := timeutil.Earlier(search.Deadline, end.Add(-timeutil.Hours(p.Needs.After))).Add(-timeutil.Hours(p.ForHours))
	o := Outlook{From: in.Forecast.grid().roundUp(search.Earliest)}
	for start := o.From; !start.After(last); start = start.Add(time.Hour) {
		chance := 0.0
		if !slices.ContainsFunc(s.Announced, func(a Announcement) bool { return !start.Before(a.Start) && !start.After(a.ClearUntil) }) {
			chance = in.ComingChances.Chance(p, start)
		}
		o.Chances = append(o.Chances, byte(math.Round(chance*math.MaxUint8)))
	}
	return o
}

// best returns the highest chance among the starts from one time to another, and
// whether the outlook reaches them all.
func (o Outlook) best(from, to time.Time) (chance float64, known bool) {
	for i, stored := range o.Chances {
		if start := o.From.Add(timeutil.Hours(i)); !start.Before(from) && !start.After(to) {
			chance = max(chance, float64(stored)/math.MaxUint8)
		}
	}
	return chance, len(o.Chances) > 0 && o.From.Add(timeutil.Hours(len(o.Chances))).After(to)
}

// Priority is how much a wake needs a call when the budget cannot serve every
// wake: first by its worth, and then by how soon it must be decided.
type Priority struct {
	// Worth is the chance, from 0 to 1, that a check now changes the wake's state.
	// It grows with the age of the last forecast, so that no wake starves.
	Worth float64

	left time.Duration
}

// Priority returns the wake's priority now.
func (p *Plan) Priority(s *State, now time.Time) Priority {
	return Priority{Worth: p.worth(s, now), left: p.lastUsefulCheck(s).Sub(now)}
}

// LastChance reports whether the wake has no time for a later check.
func (p Priority) LastChance() bool { return p.left <= cadence.LastCall }

func (p *Plan) worth(s *State, now time.Time) float64 {
	if p.Hazard { // no check of a warning is skipped
		return max(worthFirstCheck, p.worthOfLooking(s, now))
	}
	if s.Status != spec.Watching {
		return p.worthOfLooking(s, now)
	}
	worth := worthWatching
	if p.Guard || p.followsWarnings() {
		worth = 1 // work may be under way, and no chance foretells a warning
	} else if chance := s.Latest().Chance; chance != nil {
		worth = max(worth, 1-*chance)
	}
	if p.Repeat {
		worth = max(worth, p.worthOfLooking(s, now))
	}
	return worth
}

// worthOfLooking returns the chance that a check now finds a window to announce.
func (p *Plan) worthOfLooking(s *State, now time.Time) float64 {
	w := s.Expected
	checked, expected := s.LastForecast.CheckedAt, w != nil && w.ClearUntil.After(now)
	reach := now.Add(timeutil.Hours(p.LeadHours))
	if p.NotifyBetween != "" {
		reach = reach.Add(day) // a check before the notify hours close announces the night's windows
	}
	switch {
	case expected && !w.Start.After(reach), checked.IsZero() && p.lastUsefulCheck(s).Sub(now) <= cadence.Shortest:
		return 1
	case checked.IsZero():
		return worthFirstCheck
	case expected && s.Streak < p.Confirmations:
		return worthConfirmation
	}
	age := max(0, now.Sub(checked))
	chance, known := s.Outlook.best(p.Search(now).Earliest,
		timeutil.Earlier(reach.Add(timeutil.Hours(p.Confirmations-1)), s.LastForecast.LastStart))
	if !known {
		chance = max(chance, min(worthFirstCheck, worthPerInterval*float64(age)/float64(cadence.Longest)))
	}
	if expected {
		chance /= 2 // without this check the wake would fire later, but it would fire
	}
	return min(1, max(chance, worthFirstCheck*math.Pow(age.Hours()/outlookHours, 3)))
}

// Compare returns a negative number if p should be served before other.
func (p Priority) Compare(other Priority) int {
	return cmp.Or(cmp.Compare(other.Worth, p.Worth), cmp.Compare(p.left, other.left))
}

// rank returns the priority as one number for the store to sort by, so that the
// order holds even when the waiting wakes fill many batches.
func (p Priority) rank() int {
	const hoursLimit = 10_000 // more than the hours that any wake has left
	return int(1000*(1-p.Worth))*hoursLimit + int(p.left.Hours())
}

// afterSkipping returns the check that follows one that was not worth a call.
func (p *Plan) afterSkipping(s *State, now time.Time) time.Time {
	schedule := p.schedule(s, s.MissedSince) // the first check missed was in step with the site's other wakes
	if s.Status == spec.Pending && s.Expected != nil && !p.withinLead(s.Expected.Start, now) {
		return schedule.Toward(now, s.Expected.Start)
	}
	return schedule.Idle(now)
}
