package wake

import (
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// servable refuses a plan that could never be met, or that no source can serve.
func (e *Engine) servable(p *decision.Plan, now time.Time) error {
	if err := feasible(p, now); err != nil {
		return err
	}
	if _, err := e.fetcher.Sources(p); err != nil {
		return spec.Invalid("source", err)
	}
	return nil
}

// feasible refuses a wake that could never be met, whatever the weather.
func feasible(p *decision.Plan, now time.Time) error {
	if err := p.Set.Contradiction(p.ForHours); err != nil {
		return spec.Invalid("rules", err)
	}
	if p.RequireConfidence && p.Unsupported != nil {
		return spec.Invalid("confidence", fmt.Errorf("%w; without require_confidence, the chance of the other rules is stated", p.Unsupported))
	}
	now = now.Truncate(time.Second)
	deadline := p.ExpiresAt.Format(time.RFC3339)
	left := p.ExpiresAt.Sub(p.Search(now).Earliest)
	toConfirm := p.ExpiresAt.Sub(p.FirstCheck(now)) - timeutil.Hours(p.ForHours+p.MinNoticeHours)
	switch {
	case !p.ExpiresAt.After(now):
		return spec.Invalidf("expires_at", "%s has passed; it must be in the future", deadline)
	case p.ExpiresAt.Sub(now) > longestLife(&p.Spec):
		return spec.Invalidf("expires_at", "%s is too far off; the limit is %s", deadline, lifeLimit(&p.Spec))
	case !p.NotBefore.Before(p.ExpiresAt):
		return spec.Invalidf("not_before", "must be before the deadline, %s; raise within_hours or expires_at", deadline)
	case left < timeutil.Hours(p.ForHours):
		return spec.Invalidf("for_hours", "a window of %d h cannot fit: %s is left before the deadline%s; raise within_hours or expires_at",
			p.ForHours, max(left, 0).Round(time.Minute), afterWhat(p))
	case toConfirm < timeutil.Hours(p.Confirmations-1):
		return spec.Invalidf("confirmations", "%d checks an hour apart do not fit before the last window could start; at most %d do",
			p.Confirmations, 1+toConfirm/time.Hour)
	}
	var zone *time.Location // nil until a forecast tells it
	if p.Timezone != "" {
		zone = predict.ZoneOrUTC(p.Timezone)
	}
	if zone != nil && !p.CanNotify(now, zone) {
		return spec.Invalidf("notify_between",
			"%s does not come before the last moment to announce a window; widen it, or raise within_hours or expires_at", p.NotifyBetween)
	}
	if err := p.Set.ContradictionWithin(p.Search(now), rule.Place{Lat: p.Site.Lat, Lng: p.Site.Lng, Zone: zone}); err != nil {
		return spec.Invalid("rules", err)
	}
	return nil
}

// afterWhat names the option that delays the earliest window, for a message.
func afterWhat(p *decision.Plan) string {
	switch {
	case !p.NotBefore.IsZero():
		return " and after not_before"
	case p.MinNoticeHours > 0:
		return " and after min_notice_hours"
	}
	return ""
}
