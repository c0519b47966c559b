package decision

import (
	"math"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// Input is what a check brought back: a forecast with its chances, or a failure.
// A failure may come with part of a forecast, such as the official warnings alone.
type Input struct {
	Forecast *Forecast
	Chances  Chances
	Failure  *Failure

	// Measured is the last hours as a hazard's own station measured them, or nil.
	Measured *rule.Series

	// ComingChances gives the chances for an [Outlook]. It is set only while
	// calls are short, and for rules that have an error model.
	ComingChances Chances

	Calls int // upstream requests that the check made

	// Anchor is the time from which the site's routine checks are counted, so that
	// the wakes on a site fall due together. It may be zero.
	Anchor time.Time
}

// Forecast is a forecast made ready for rules.
type Forecast struct {
	Source    string
	Zone      string
	IssuedAt  time.Time // zero if the source does not say
	FetchedAt time.Time
	Series    *rule.Series
	Location  *time.Location // the zone in which local time is read
	Job       *JobForecast   // nil unless it is for a job
	Absent    rule.Metrics   // those with no value in any hour
}

// Chances tells how likely the windows of one forecast are to hold.
type Chances interface {
	// Chance returns the chance, from 0 to 1, that the plan's window from start holds.
	Chance(p *Plan, start time.Time) float64

	// ChanceOfAny returns the chance that at least one window of a search holds.
	ChanceOfAny(p *Plan, q rule.Search) float64

	// Basis tells in words what the chances rest on.
	Basis() string
}

// StatedChance returns a window's chance as users are shown it, with its basis. For
// a hazard that is the chance that the spell comes at all.
func (p *Plan) StatedChance(chances Chances, w rule.Window) (chance *float64, basis string) {
	switch {
	case p.Unsupported != nil:
		return nil, ""
	case p.Hazard:
		return p.Stated(p.chanceOfSpell(chances, w)), chances.Basis()
	}
	return p.Stated(chances.Chance(p, w.Start)), chances.Basis()
}

// Stated returns a chance as users are shown it. It is nil while any rule has no
// error model, since the chance of the other rules would pass for the window's.
func (p *Plan) Stated(chance float64) *float64 {
	if p.Unsupported != nil {
		return nil
	}
	return new(math.Round(chance*1000) / 1000)
}

// FailureKind sorts the reasons for getting no forecast. The kinds are spelled
// as package forecast spells them. Waiting does not help any kind but these two.
type FailureKind string

// The kinds of failure that pass with time.
const (
	Transient  FailureKind = "transient"
	OverBudget FailureKind = "over_budget"
)

// Failure tells why a check got no forecast.
type Failure struct {
	Kind    FailureKind
	Message string
	RetryAt time.Time // zero if no time was named

	// Paced is set if the call was only put off, to spread the day's budget.
	Paced bool

	// Outage is set if the source is failing as a whole. RetryAt is then when it
	// will be probed, and asking before that costs nothing.
	Outage bool

	// SiteKey seeds the jitter of retries, so that a site's wakes retry together.
	SiteKey string
}
