package backtest

import (
	"fmt"
	"slices"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// pastHours returns how many past hours a check gets, and the source whose limit
// that is, if the rules read more.
func (t *trial) pastHours() (supplied int, limitedBy string) {
	supplied = t.needs.Before
	for _, source := range []string{t.Archive.At(t.Archive.Len() - 1).Source, t.Spec.Source} {
		if limit, ok := pastHoursOf(source); ok && limit < supplied {
			supplied, limitedBy = limit, source
		}
	}
	return supplied, limitedBy
}

// hoursAhead returns how far a forecast must reach to show a window that starts
// some hours from now.
func (t *trial) hoursAhead(start int) int { return start + t.Spec.ForHours + t.needs.After }

// beyondReach reports whether no forecast in the archive could show a window.
func (t *trial) beyondReach() bool { return t.hoursAhead(t.Spec.MinNoticeHours) > t.reach }

func (t *trial) caveats() []string {
	caveats := []string{}
	add := func(format string, args ...any) { caveats = append(caveats, fmt.Sprintf(format, args...)) }
	if supplied, source := t.pastHours(); source != "" {
		add("The rules read %d hours before a window, and %s gives %d past hours. "+
			"As in an engine, a window shows only while the forecast still holds the hours before it.",
			t.needs.Before, source, supplied)
	}
	switch {
	case t.beyondReach():
		add("The archive's forecasts reach %d hours ahead, and this wake needs %d, so none could show a window. "+
			"That is the archive's limit, not the wake's fault, and expired wakes are unscored. Record with more --hours.",
			t.reach, t.hoursAhead(t.Spec.MinNoticeHours))
	case t.hoursAhead(t.Spec.LeadHours) > t.reach:
		add("The archive's forecasts reach %d hours ahead, and this wake's lead needs %d. "+
			"An engine whose source reaches further would announce windows sooner.",
			t.reach, t.hoursAhead(t.Spec.LeadHours))
	}
	unreported := func(o forecast.Observation) bool { return o.GustIsLowerBound }
	if t.needs.Metrics.Has(rule.WindGust) && slices.ContainsFunc(t.Archive.Observations(), unreported) {
		add("Where the station reported no gust, the truth is an estimate from its sustained wind.")
	}
	if unmodelled := t.Calibration.Unmodelled(t.rules); len(unmodelled) > 0 && t.Spec.Confidence > 0 {
		add("There is no error model for %q. No chance is stated, and windows are chosen by the other rules.", unmodelled[0])
	}
	return caveats
}
