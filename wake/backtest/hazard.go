package backtest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	// hazardLife is the longest that one wake can cover.
	hazardLife = 180 * 24 * time.Hour

	// Hours of a hazard with less than spellGap between them are one spell, and a
	// warning counts for the hours within warningSlack of those that it names.
	spellGap     = 6 * time.Hour
	warningSlack = 3 * time.Hour
)

// Hazard scores a hazard wake, which covers the whole archive. What matters is
// whether the weather came, and not whether it came in the very hour named. An
// hour is warned of if a message sent before it named a spell within 3 hours of
// it, and was not withdrawn.
type Hazard struct {
	Days          int     `json:"days"` // local days on which the weather came
	DaysWarnedPct float64 `json:"days_warned_pct"`

	Warnings int     `json:"warnings"`  // wake.met events that the truth can judge
	FalsePct float64 `json:"false_pct"` // of those: no such weather came, withdrawn or not

	Spells           int     `json:"spells"`             // that really came
	NoticeHours      float64 `json:"notice_hours"`       // the median from a warning to the spell's first hour that it covers
	MessagesPerSpell float64 `json:"messages_per_spell"` // of every type, false ones included, over Spells
	CallsPerDay      float64 `json:"calls_per_day"`
}

// warning is a message that named a spell.
type warning struct {
	wake.Sent
	withdrawn bool
}

// covers reports whether a window came in the hours that the warning named.
func (w warning) covers(start time.Time) bool {
	return !start.Before(w.Window.Start.Add(-warningSlack)) && start.Before(w.Window.End.Add(warningSlack))
}

// runHazard follows as few wakes as can cover the archive, one after another.
func (t *trial) runHazard(ctx context.Context, months []*month) (*Report, error) {
	from := months[0].registered[0]
	_, until := t.Archive.Span()
	count := int(until.Sub(from)/hazardLife) + 1
	life := (until.Sub(from) / time.Duration(count)).Truncate(time.Hour)
	var registered []time.Time
	for i := range count {
		registered = append(registered, from.Add(time.Duration(i)*life))
	}

	var sent []wake.Sent
	replay := t.chosen(months)
	replay.Spec.WithinHours = life.Hours()
	replay.Sent = func(s wake.Sent) { sent = append(sent, s) }
	results, err := replay.Run(ctx, registered)
	if err != nil {
		return nil, err
	}

	r := t.newReport(from, registered[count-1].Add(life))
	r.Hazard = t.scoreHazard(sent, r.From, r.Until)
	for _, result := range results {
		r.Hazard.CallsPerDay += float64(result.Calls)
	}
	r.Hazard.CallsPerDay = round(r.Hazard.CallsPerDay * 24 / r.Until.Sub(r.From).Hours())
	for _, s := range sent {
		r.Wakes = append(r.Wakes, Wake{registered[s.Wake], s.At.Truncate(time.Second), s.Type, &s.Window.Start, s.Confidence, 0})
	}
	return r, nil
}

func (t *trial) scoreHazard(sent []wake.Sent, from, until time.Time) *Hazard {
	truth, h := rule.NewSeries(t.happened, t.place), &Hazard{}
	var starts []time.Time // of the windows that held
	for run := range t.rules.Runs(truth, rule.Search{ForHours: t.Spec.ForHours, Earliest: from, Deadline: until}) {
		last := timeutil.Earlier(run.ClearUntil, until).Add(-hours(t.Spec.ForHours))
		for start := run.Start; !start.After(last); start = start.Add(time.Hour) {
			starts = append(starts, start)
		}
	}

	warnings, wrong := warningsOf(sent), 0
	for _, w := range warnings {
		switch {
		case w.Type != webhook.Met:
		case slices.ContainsFunc(starts, w.covers):
			h.Warnings++
		case t.rules.Judge(truth, w.Window.Start, t.Spec.ForHours) == rule.Fails: // and otherwise the truth cannot tell
			h.Warnings, wrong = h.Warnings+1, wrong+1
		}
	}

	days, warnedDays := map[string]bool{}, map[string]bool{}
	var notices []float64
	noticed := false
	for i, start := range starts {
		if i == 0 || start.Sub(starts[i-1]) >= spellGap+hours(t.Spec.ForHours) {
			h.Spells, noticed = h.Spells+1, false
		}
		day := start.In(cmp.Or(t.place.Zone, time.UTC)).Format(time.DateOnly)
		days[day] = true
		first := slices.IndexFunc(warnings, func(w warning) bool { return !w.withdrawn && !w.At.After(start) && w.covers(start) })
		if first < 0 {
			continue
		}
		warnedDays[day] = true
		if !noticed {
			notices, noticed = append(notices, start.Sub(warnings[first].At).Hours()), true
		}
	}
	h.Days, h.DaysWarnedPct, h.FalsePct = len(days), percent(len(warnedDays), max(1, len(days))), percent(wrong, max(1, h.Warnings))
	h.MessagesPerSpell = round(float64(len(sent)) / float64(max(1, h.Spells)))
	if len(notices) > 0 {
		slices.Sort(notices)
		h.NoticeHours = round(notices[len(notices)/2])
	}
	return h
}

func warningsOf(sent []wake.Sent) (warnings []warning) {
	for _, s := range sent {
		if s.Type != webhook.Revoked {
			warnings = append(warnings, warning{Sent: s})
			continue
		}
		for i, w := range warnings {
			if w.Window.Start.Before(s.Window.End) && s.Window.Start.Before(w.Window.End) {
				warnings[i].withdrawn = true
			}
		}
	}
	return warnings
}
