package wake

import (
	"fmt"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

// plan is a wake's condition, ready to be decided on.
type plan struct {
	webhook.Condition
	*question
}

// question is the part of a plan that like wakes share.
type question struct {
	rules      *rule.Set
	canonical  []string
	needs      rule.Needs
	unmodelled error // why no confidence can be stated; nil if one can
}

type questionKey struct {
	rules    string
	forHours int
}

// planner makes plans, parsing each set of rules once.
type planner struct {
	model     *confidence.Model
	questions *lru.Cache[questionKey, *question]
}

func newPlanner(model *confidence.Model) *planner {
	return &planner{model, newLRU[questionKey, *question](4096)}
}

func newLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // fails only for a size below 1
	return cache
}

func (p *planner) plan(c webhook.Condition) (*plan, error) {
	key := questionKey{strings.Join(c.Rules, "\x00"), c.ForHours}
	q, ok := p.questions.Get(key)
	if !ok || len(q.canonical) != len(c.Rules) {
		rules, err := rule.ParseSet(c.Rules)
		if err != nil {
			return nil, &FieldError{"rules", err}
		}
		q = &question{rules: rules, canonical: ruleTexts(rules.Rules()), needs: rules.Needs(c.ForHours), unmodelled: p.model.Supports(rules)}
		p.questions.Add(key, q)
	}
	return &plan{c, q}, nil
}

// prepare checks a spec as far as can be done without the sources or the time
// left, and puts its rules in canonical form.
func (p *planner) prepare(spec Spec, now time.Time) (terms, *plan, error) {
	t, err := spec.terms(now)
	if err != nil {
		return terms{}, nil, err
	}
	pl, err := p.plan(t.Condition)
	if err != nil {
		return terms{}, nil, err
	}
	pl.Rules = slices.Clone(pl.canonical)
	t.Condition = pl.Condition
	return t, pl, nil
}

func ruleTexts(rules []rule.Rule) []string {
	var texts []string
	for _, r := range rules {
		texts = append(texts, r.String())
	}
	return texts
}

func hours(n int) time.Duration { return time.Duration(n) * time.Hour }

func (p *plan) site() forecast.Site {
	return forecast.Site{Lat: p.Location.Latitude, Lng: p.Location.Longitude}
}

// search returns the windows that an event sent now could announce.
func (p *plan) search(now time.Time) rule.Search {
	return rule.Search{ForHours: p.ForHours, Earliest: later(now.Add(hours(p.MinNoticeHours)), p.NotBefore), Deadline: p.ExpiresAt}
}

// firstCheck returns the earliest that a check could lead to anything.
func (p *plan) firstCheck(now time.Time) time.Time {
	if p.NotBefore.IsZero() {
		return now
	}
	return later(now, p.NotBefore.Add(-hours(p.LeadHours)))
}

// feasible refuses a wake that could never be met, whatever the weather.
func (p *plan) feasible(now time.Time) error {
	if err := p.rules.Contradiction(p.ForHours); err != nil {
		return &FieldError{"rules", err}
	}
	if p.Confidence > 0 && p.unmodelled != nil {
		return &FieldError{"confidence", p.unmodelled}
	}
	now = now.Truncate(time.Second)
	deadline := p.ExpiresAt.Format(time.RFC3339)
	left := p.ExpiresAt.Sub(p.search(now).Earliest)
	toConfirm := p.ExpiresAt.Sub(p.firstCheck(now)) - hours(p.ForHours+p.MinNoticeHours)
	switch {
	case !p.ExpiresAt.After(now):
		return badField("expires_at", "%s has passed; it must be in the future", deadline)
	case p.ExpiresAt.Sub(now) > hours(maxWithinHours):
		return badField("expires_at", "%s is too far off; the limit is 90 days", deadline)
	case !p.NotBefore.Before(p.ExpiresAt):
		return badField("not_before", "must be before the deadline, %s; raise within_hours or expires_at", deadline)
	case left < hours(p.ForHours):
		return badField("for_hours", "a window of %d h cannot fit: %s is left before the deadline%s; raise within_hours or expires_at",
			p.ForHours, max(left, 0).Round(time.Minute), p.afterWhat())
	case toConfirm < hours(p.Confirmations-1):
		return badField("confirmations", "%d checks an hour apart do not fit before the last window could start; at most %d do",
			p.Confirmations, 1+toConfirm/time.Hour)
	}
	return nil
}

// cramped warns of a wake that has the time, but not from the top of an hour. It
// is not refused, as some sources' hours begin at half past.
func (p *plan) cramped(now time.Time) (warnings []string) {
	now = now.Truncate(time.Second)
	confirmed := p.firstCheck(now).Add(hours(p.Confirmations - 1))
	if end := roundUp(p.search(confirmed).Earliest, time.Hour).Add(hours(p.ForHours)); end.After(p.ExpiresAt) {
		return []string{fmt.Sprintf("This wake is all but sure to expire: forecast hours begin on the hour, so its first window would end at %s, after the deadline. Raise within_hours or expires_at.",
			end.Format(time.RFC3339))}
	}
	return nil
}

func (p *plan) afterWhat() string {
	switch {
	case !p.NotBefore.IsZero():
		return " and after not_before"
	case p.MinNoticeHours > 0:
		return " and after min_notice_hours"
	}
	return ""
}

// unfit tells why a source cannot serve the plan, or returns "".
func (p *plan) unfit(info forecast.Info) string {
	if rules := p.rules.Unjudged(info.Metrics); len(rules) > 0 {
		return fmt.Sprintf("%s cannot judge %q, as it lacks the metric (name another source, or add `missing ok`)", info.Name, rules[0])
	}
	if p.needs.Zone && p.Timezone == "" && !info.Zones {
		return info.Name + " gives no time zone, which a rule on local time needs (set timezone)"
	}
	if reach := hours(p.MinNoticeHours + p.ForHours + p.needs.After); info.Horizon > 0 && reach > info.Horizon {
		return fmt.Sprintf("%s forecasts %.0f hours ahead, and this wake needs %.0f", info.Name, info.Horizon.Hours(), reach.Hours())
	}
	return ""
}

// sources returns the sources to try for a plan, in order.
func (e *Engine) sources(p *plan) ([]forecast.Source, error) {
	candidates, err := e.client.Candidates(p.Source, p.site())
	if err != nil {
		return nil, err
	}
	var reasons []string
	candidates = slices.DeleteFunc(candidates, func(s forecast.Source) bool {
		reason := p.unfit(s.Info())
		reasons = append(reasons, reason)
		return reason != ""
	})
	if len(candidates) == 0 {
		return nil, forecast.Errorf(forecast.Permanent, "%s", strings.Join(reasons, "; "))
	}
	return candidates, nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
