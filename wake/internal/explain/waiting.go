package explain

import (
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
)

// waiting tells in words why a wake is still live.
func waiting(v *View) string {
	p, s := &v.Plan, &v.State
	local := func(t time.Time) string { return t.In(predict.ZoneOrUTC(v.Timezone)).Format("Mon 2 Jan 15:04 MST") }
	unchecked := s.LastForecast.CheckedAt.IsZero()
	switch {
	case !s.Status.Live():
		return ""
	case s.Error != nil:
		return "The last check got no forecast: " + s.Error.Message + "."
	case s.Revised:
		return "Updated. The next check revokes any announced window that no longer fits."
	case s.Status == decision.Watching && p.Guard:
		return "Announced a window for " + local(v.Window.Start) + ", and checks it until it ends."
	case s.Status == decision.Watching:
		return "Announced a window for " + local(v.Window.Start) + ", and checks it until then."
	case unchecked && s.Due.After(p.CreatedAt.Add(lease.Duration)) && !p.NotBefore.IsZero():
		return "Not checked yet: the first check is at " + local(s.Due) + ", the lead before not_before."
	case unchecked:
		return "Not checked yet."
	case s.Window != nil && s.Streak == 0:
		return "Announced a window for " + local(s.Window.Start) + ", and waits for the next clear run."
	case s.Window != nil && s.Streak < p.Confirmations:
		return fmt.Sprintf("A window shows at %s, seen on %d of the %d checks needed.", local(s.Window.Start), s.Streak, p.Confirmations)
	case s.Window != nil && p.NotifyBetween != "":
		fires := p.AnnounceAt(s.Window.Start, s.LastForecast.CheckedAt, predict.ZoneOrUTC(v.Timezone))
		return fmt.Sprintf("A window shows at %s. The wake fires at %s, within notify_between, if a window still shows.", local(s.Window.Start), local(fires))
	case s.Window != nil:
		return fmt.Sprintf("A window shows at %s. The wake fires when that is %d h away, if it still shows.", local(s.Window.Start), p.LeadHours)
	case v.Misses.Closest != nil:
		return "No window in sight. Closest: " + v.Misses.Closest.Summary
	case s.Reason == decision.LowConfidence:
		return fmt.Sprintf("No window in sight has the required chance of %v.", p.Confidence)
	case len(s.Announced) > 0:
		return "No further clear run in sight."
	}
	return "No window in sight."
}
