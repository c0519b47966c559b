package wake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	defaultWithinHours = 48
	defaultLeadHours   = 6

	maxDays          = 90
	maxRepeatingDays = 400
	maxLeadHours     = 384
	maxConfirmations = 12
	maxTextBytes     = 256

	maxTags, maxTagBytes = 16, 64
)

// newPlan checks a spec as far as it can without the sources or the time left. It
// fills in the defaults, and puts each value in its canonical form. The error joins
// one [*FieldError] for each bad field.
func newPlan(parser record.RuleParser, s Spec, now time.Time) (*decision.Plan, error) {
	s.ForHours = cmp.Or(s.ForHours, 1)
	s.LeadHours = cmp.Or(s.LeadHours, defaultLead(&s))
	s.Confirmations = cmp.Or(s.Confirmations, 1)
	s.Source = cmp.Or(strings.ToLower(strings.TrimSpace(s.Source)), forecast.Auto)
	s.NotBefore, s.ExpiresAt = s.NotBefore.UTC(), s.ExpiresAt.UTC()
	s.Watch = s.Watch || s.Guard
	if s.Hazard {
		s.Watch, s.Repeat, s.Confidence = true, true, cmp.Or(s.Confidence, hazardConfidence)
	}

	unitsErr := canonicalize("units", &s.Units, canonicalUnits)
	parsed, rulesErr := parser.ParseSpec(&s)
	err := errors.Join(
		invalid("location", s.Site.Validate()),
		between("for_hours", s.ForHours, 1, rule.MaxForHours),
		between("confirmations", s.Confirmations, 1, maxConfirmations),
		checkHazard(&s),
		canonicalSteps(&s),
		checkLead(&s),
		checkDeadline(&s),
		checkConfidence(&s),
		checkText("label", s.Label),
		checkKey(s.Key),
		canonicalize("timezone", &s.Timezone, canonicalZone),
		canonicalize("station", &s.Station, forecast.ParseStationName),
		canonicalize("notify_between", &s.NotifyBetween, canonicalHours),
		canonicalize("resume", &s.Resume, canonicalResume),
		canonicalize("notify", &s.Notify, deliver.CanonicalTargets),
		canonicalize("tags", &s.Tags, canonicalTags),
		unitsErr,
		rulesErr,
	)
	if err != nil {
		return nil, err
	}
	if s.ExpiresAt.IsZero() {
		s.WithinHours = cmp.Or(s.WithinHours, defaultWithinHours)
		s.ExpiresAt = now.Truncate(time.Second).Add(time.Duration(s.WithinHours * float64(time.Hour)).Round(time.Second))
	}
	s.Rules = slices.Clone(parsed.Canonical)
	p := &decision.Plan{Spec: s, ParsedRules: parsed, CreatedAt: now}
	if err := p.ParseSteps(parser.ParseSpec); err != nil {
		return nil, err
	}
	return p, nil
}

// plan is newPlan for the handle's owner.
func (e *Engine) plan(s Spec, now time.Time) (*decision.Plan, error) {
	if e.refusal != nil {
		return nil, e.refusal
	}
	p, err := newPlan(e.rules, s, now)
	if err == nil {
		p.Owner = e.owner
	}
	return p, err
}

func defaultLead(s *Spec) int {
	if s.Hazard {
		return hazardLeadHours
	}
	return min(s.MinNoticeHours+defaultLeadHours, maxLeadHours)
}

// invalid blames err on a field, unless err is nil or names a field already.
func invalid(field string, err error) error {
	if _, named := errors.AsType[*FieldError](err); named || err == nil {
		return err
	}
	return spec.Invalid(field, err)
}

func between(field string, v, low, high int) error {
	if v < low || v > high {
		return spec.Invalidf(field, "is %d; it must be from %d to %d", v, low, high)
	}
	return nil
}

// canonicalize replaces a field's value with its canonical form.
func canonicalize[T any](field string, value *T, canonical func(T) (T, error)) (err error) {
	*value, err = canonical(*value)
	return invalid(field, err)
}

func canonicalZone(name string) (string, error) {
	if strings.TrimSpace(name) == "" {
		return "", nil
	}
	zone, err := forecast.LoadZone(name)
	if err != nil {
		return "", err
	}
	return zone.String(), nil
}

func canonicalUnits(typed rule.Units) (rule.Units, error) {
	units := tidyWord(typed)
	if units != "" && units != rule.MetricUnits && units != rule.ImperialUnits {
		return "", fmt.Errorf("is %.40q; it must be metric or imperial", typed)
	}
	return units, nil
}

func canonicalHours(text string) (string, error) {
	hours, err := decision.ParseDailyHours(text)
	return hours.String(), err
}

// canonicalTags trims and sorts tags and drops repeats, so that the same set of
// tags is always the same request.
func canonicalTags(given []string) (tags []string, err error) {
	for _, tag := range given {
		tag = record.TidyTag(tag)
		switch {
		case tag == "":
			return nil, fmt.Errorf("has an empty tag; a tag is 1 to %d bytes of text", maxTagBytes)
		case len(tag) > maxTagBytes:
			return nil, fmt.Errorf("%q is %d bytes long; the limit is %d", textutil.Line(tag, 30), len(tag), maxTagBytes)
		case !utf8.ValidString(tag) || strings.ContainsFunc(tag, unicode.IsControl):
			return nil, fmt.Errorf("%q must be UTF-8 text with no control characters", tag)
		case strings.ContainsAny(tag, ",;"): // which part the items of a list, in a spreadsheet and as people type one
			return nil, fmt.Errorf("%q holds a comma or a semicolon; give each tag by itself", tag)
		}
		tags = append(tags, tag)
	}
	slices.Sort(tags)
	if tags = slices.Compact(tags); len(tags) > maxTags {
		return nil, fmt.Errorf("has %d tags; the limit is %d", len(tags), maxTags)
	}
	return tags, nil
}

func checkLead(s *Spec) error {
	err := cmp.Or(
		between("min_notice_hours", s.MinNoticeHours, 0, maxLeadHours-1),
		between("lead_hours", s.LeadHours, 1, maxLeadHours),
	)
	if err == nil && !s.Hazard && s.LeadHours <= s.MinNoticeHours {
		return spec.Invalidf("lead_hours", "is %d; with min_notice_hours %d it must be at least %d",
			s.LeadHours, s.MinNoticeHours, s.MinNoticeHours+1)
	}
	return err
}

func checkDeadline(s *Spec) error {
	switch {
	case s.WithinHours != 0 && !s.ExpiresAt.IsZero():
		return spec.Invalidf("within_hours", "cannot be combined with expires_at; give one of them")
	case !(s.WithinHours >= 0 && s.WithinHours <= longestLife(s).Hours()):
		return badWithinHours(s)
	}
	return nil
}

func badWithinHours(s *Spec) error {
	return spec.Invalidf("within_hours", "is %v; it must be from 1 to %.0f (%s)", s.WithinHours, longestLife(s).Hours(), lifeLimit(s))
}

// longestLife returns how far off a deadline may be.
func longestLife(s *Spec) time.Duration {
	if s.Repeat || s.Hazard {
		return timeutil.Hours(maxRepeatingDays * 24)
	}
	return timeutil.Hours(maxDays * 24)
}

// lifeLimit puts longestLife in words.
func lifeLimit(s *Spec) string {
	if s.Repeat || s.Hazard {
		return fmt.Sprintf("%d days", maxRepeatingDays)
	}
	return fmt.Sprintf("%d days, or %d with repeat or hazard", maxDays, maxRepeatingDays)
}

func checkConfidence(s *Spec) error {
	switch {
	case !(s.Confidence >= 0 && s.Confidence < 1):
		return badConfidence(s.Confidence)
	case s.RequireConfidence && s.Confidence == 0:
		return spec.Invalidf("require_confidence", "needs confidence to be set, such as 0.9")
	}
	return nil
}

func badConfidence(v float64) error {
	return spec.Invalidf("confidence", "is %v; it must be above 0 and below 1, such as 0.9", v)
}

func checkKey(key string) error {
	if strings.ContainsRune(key, 0) {
		return spec.Invalidf("idempotency_key", "must not hold a NUL character")
	}
	return checkText("idempotency_key", key)
}

func checkText(field, text string) error {
	if len(text) > maxTextBytes {
		return spec.Invalidf(field, "is %d bytes long; the limit is %d", len(text), maxTextBytes)
	}
	if !utf8.ValidString(text) {
		return spec.Invalidf(field, "must be UTF-8 text")
	}
	return nil
}
