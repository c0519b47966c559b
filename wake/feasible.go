package wake

import (
	"cmp"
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
	if _, err := e.fetcher.Sources(p.Step(0)); err != nil {
		return spec.Invalid("source", err)
	}
	return eachLaterStep(p, func(step *decision.Plan) error {
		_, err := e.fetcher.Sources(step)
		return err
	})
}

// feasible refuses a wake that could never be met, whatever the weather.
func feasible(p *decision.Plan, now time.Time) error {
	if p.RequireConfidence && p.Unsupported != nil {
		return spec.Invalid("confidence", fmt.Errorf("%w; without require_confidence, the chance of the other rules is stated",
			p.Unsupported))
	}
	now = now.Truncate(time.Second)
	deadline := p.ExpiresAt.Format(time.RFC3339)
	left := p.ExpiresAt.Sub(p.Search(now).Earliest)
	toConfirm := p.ExpiresAt.Sub(p.FirstCheck(now)) - timeutil.Hours(p.Length()+p.MinNoticeHours)
	switch {
	case !p.ExpiresAt.After(now):
		return spec.Invalidf("expires_at", "%s has passed; it must be in the future", deadline)
	case p.ExpiresAt.Sub(now) > longestLife(&p.Spec):
		return spec.Invalidf("expires_at", "%s is too far off; the limit is %s", deadline, lifeLimit(&p.Spec))
	case !p.NotBefore.Before(p.ExpiresAt):
		return spec.Invalidf("not_before", "must be before the deadline, %s; raise within_hours or expires_at", deadline)
	case p.Job != nil && left < timeutil.Hours(p.Length()):
		return spec.Invalidf("then", "the steps take at least %d h, and %s is left before the deadline%s; raise within_hours or expires_at",
			p.Length(), max(left, 0).Round(time.Minute), afterWhat(p))
	case left < timeutil.Hours(p.ForHours):
		return spec.Invalidf("for_hours", "a window of %d h cannot fit: %s is left before the deadline%s; raise within_hours or expires_at",
			p.ForHours, max(left, 0).Round(time.Minute), afterWhat(p))
	case toConfirm < timeutil.Hours(p.Confirmations-1):
		return spec.Invalidf("confirmations", "%d checks an hour apart do not fit before the last window could start; at most %d do",
			p.Confirmations, 1+toConfirm/time.Hour)
	}
	if p.Timezone != "" && !p.CanNotify(now, predict.ZoneOrUTC(p.Timezone)) {
		return spec.Invalidf("notify_between",
			"%s does not come before the last moment to announce a window; widen it, or raise within_hours or expires_at", p.NotifyBetween)
	}
	return cmp.Or(possibleRules(p, now), eachLaterStep(p, func(step *decision.Plan) error { return possibleRules(step, now) }))
}

// possibleRules refuses rules that no forecast could meet by the deadline.
func possibleRules(p *decision.Plan, now time.Time) error {
	at := rule.Place{Lat: p.Site.Lat, Lng: p.Site.Lng}
	if p.Timezone != "" {
		at.Zone = predict.ZoneOrUTC(p.Timezone)
	}
	return invalid("rules", cmp.Or(p.Set.Contradiction(p.ForHours), p.Set.ContradictionWithin(p.Search(now), at)))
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
