package decision

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Plan is a wake as it was registered: its spec, with the defaults filled in and
// the rules parsed. WithinHours is 0 if the deadline was given as a time.
type Plan struct {
	spec.Spec
	*ParsedRules
	Job *Job // nil for a wake of one step

	leeway int // of a plan from [Plan.Step]: the hours by which the step may be put off

	Owner     string // empty for none
	CreatedAt time.Time

	// OnlyTarget is set if Notify is empty, and the one target that there was at
	// registering was not the default.
	OnlyTarget string

	// Updates counts the changes to the spec. Once there is one, FirstRequest is a
	// hash of the spec as it was registered.
	Updates      int
	FirstRequest string
}

// Targets returns the names of the wake's targets, or none for the default.
func (p *Plan) Targets() []string {
	if p.OnlyTarget != "" {
		return []string{p.OnlyTarget}
	}
	return p.Notify
}

// ParsedRules is the part of a plan that wakes share when their rules and the
// length of their window are the same.
type ParsedRules struct {
	Set       *rule.Set
	Canonical []string
	Needs     rule.Needs

	// Unmodelled are the rules with no error model, which a chance leaves out.
	Unmodelled  []string
	Unsupported error // names their metrics; nil if there are no such rules
	NoChance    bool  // no other rule is in doubt, so a chance would say nothing
}

// Search describes the windows that an event sent now could announce. A hazard is
// news even in the hour that is under way.
func (p *Plan) Search(now time.Time) rule.Search {
	earliest := now.Add(timeutil.Hours(p.MinNoticeHours))
	if p.Hazard {
		earliest = now.Add(time.Second - time.Hour).Truncate(time.Second)
	}
	return rule.Search{ForHours: p.ForHours, Earliest: timeutil.Later(earliest, p.NotBefore), Deadline: p.ExpiresAt}
}

// aims reports whether the wake chooses among windows by their chance. For a hazard,
// confidence only adds to what the forecast shows.
func (p *Plan) aims() bool { return p.Confidence > 0 && !p.Hazard }

// HeedsReport reports whether the wake acts on hours so near that its station's latest
// report says something of them.
func (p *Plan) HeedsReport() bool { return p.Station != "" && (p.Guard || p.LeadHours < 6) }

// FirstCheck returns the earliest time at which a check could lead to an event.
func (p *Plan) FirstCheck(now time.Time) time.Time {
	if p.NotBefore.IsZero() {
		return now
	}
	closed := day - p.notifyHours().length() // an announcement may be brought forward by this much
	if closed > 0 {
		closed += time.Hour + cadence.LastCall // the night may be the one on which clocks go back
	}
	return timeutil.Later(now, p.NotBefore.Add(-timeutil.Hours(p.LeadHours)-closed))
}

// Start returns the state of a wake that is registered now.
func (p *Plan) Start(now time.Time) State { return State{Status: spec.Pending, Due: p.FirstCheck(now)} }

// withinLead reports whether a window that starts at start is near enough to announce.
func (p *Plan) withinLead(start, now time.Time) bool {
	return start.Sub(now) <= timeutil.Hours(p.LeadHours)
}

// Recipients returns the targets for a result's event, or none for the default.
// Whoever was told of a window is told of its end.
func (p *Plan) Recipients(result Result) []string {
	if result.About == nil || len(result.About.Told) == 0 {
		return p.Targets()
	}
	return joinTargets(result.About.Told, p.targetsOrDefault())
}

// targetsOrDefault is Targets, with the default as the empty name.
func (p *Plan) targetsOrDefault() []string {
	if len(p.Targets()) == 0 {
		return []string{""}
	}
	return p.Targets()
}

func joinTargets(a, b []string) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
	if all[0] == "" && slices.Contains(all, "default") {
		return all[1:]
	}
	return all
}
