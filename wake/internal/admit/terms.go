package admit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/station"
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
	maxTextBytes     = 256
)

// The limits that a request is also checked against before it becomes terms.
const (
	MaxLeadHours     = 384
	MaxConfirmations = 12
)

// Plan checks requested terms as far as it can without the sources or the time
// left. It fills in their defaults, and puts their rules in canonical form.
func Plan(parser record.RuleParser, t decision.Terms, now time.Time) (*decision.Plan, error) {
	t.ForHours = cmp.Or(t.ForHours, 1)
	t.LeadHours = cmp.Or(t.LeadHours, defaultLead(t.MinNoticeHours))
	t.Confirmations = cmp.Or(t.Confirmations, 1)
	t.Source = cmp.Or(strings.ToLower(strings.TrimSpace(t.Source)), forecast.Auto)
	t.NotBefore, t.ExpiresAt, t.CreatedAt = t.NotBefore.UTC(), t.ExpiresAt.UTC(), now
	t.Watch = t.Watch || t.Guard
	err := checkTerms(&t)
	if err != nil {
		return nil, err
	}
	if t.ExpiresAt.IsZero() {
		t.WithinHours = cmp.Or(t.WithinHours, defaultWithinHours)
		t.ExpiresAt = now.Truncate(time.Second).Add(time.Duration(t.WithinHours * float64(time.Hour)).Round(time.Second))
	}
	if t.Timezone, err = canonicalZone(t.Timezone); err != nil {
		return nil, spec.Invalid("timezone", err)
	}
	if t.Station, err = station.ParseName(t.Station); err != nil {
		return nil, spec.Invalid("station", err)
	}
	notifyHours, err := decision.ParseDailyHours(t.NotifyBetween)
	if err != nil {
		return nil, spec.Invalid("notify_between", err)
	}
	t.NotifyBetween = notifyHours.String()
	if t.Resume, err = canonicalResume(t.Resume); err != nil {
		return nil, spec.Invalid("resume", err)
	}
	if t.Notify, err = deliver.CanonicalTargets(t.Notify); err != nil {
		return nil, err
	}
	if t.Tags, err = canonicalTags(t.Tags); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(t.Rules, t.ForHours)
	if err != nil {
		return nil, err
	}
	t.Rules = slices.Clone(parsed.Canonical)
	return &decision.Plan{Terms: t, ParsedRules: parsed}, nil
}

func defaultLead(minNoticeHours int) int { return min(minNoticeHours+defaultLeadHours, MaxLeadHours) }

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

func checkTerms(t *decision.Terms) error {
	if err := forecast.Site(t.Site).Validate(); err != nil {
		return spec.Invalid("location", err)
	}
	return cmp.Or(
		spec.Between("for_hours", t.ForHours, 1, rule.MaxForHours),
		spec.Between("min_notice_hours", t.MinNoticeHours, 0, MaxLeadHours-1),
		spec.Between("lead_hours", t.LeadHours, 1, MaxLeadHours),
		spec.Between("confirmations", t.Confirmations, 1, MaxConfirmations),
		checkText("label", t.Label),
		checkKey(t.Key),
		checkOptions(t),
	)
}

func checkOptions(t *decision.Terms) error {
	switch {
	case t.WithinHours != 0 && !t.ExpiresAt.IsZero():
		return spec.Invalidf("within_hours", "cannot be combined with expires_at; give one of them")
	case !(t.WithinHours >= 0 && t.WithinHours <= longestLife(t.Repeat).Hours()):
		return BadWithinHours(t.WithinHours, t.Repeat)
	case t.LeadHours <= t.MinNoticeHours:
		return spec.Invalidf("lead_hours", "is %d; with min_notice_hours %d it must be at least %d", t.LeadHours, t.MinNoticeHours, t.MinNoticeHours+1)
	case !(t.Confidence >= 0 && t.Confidence < 1):
		return BadConfidence(t.Confidence)
	case t.RequireConfidence && t.Confidence == 0:
		return spec.Invalidf("require_confidence", "needs confidence to be set, such as 0.9")
	}
	return nil
}

// BadWithinHours returns the error for a within_hours that is out of range.
func BadWithinHours(v float64, repeat bool) error {
	return spec.Invalidf("within_hours", "is %v; it must be from 1 to %.0f (%s)", v, longestLife(repeat).Hours(), lifeLimit(repeat))
}

// longestLife returns how far off a deadline may be.
func longestLife(repeat bool) time.Duration {
	if repeat {
		return timeutil.Hours(maxRepeatingDays * 24)
	}
	return timeutil.Hours(maxDays * 24)
}

// lifeLimit puts longestLife in words.
func lifeLimit(repeat bool) string {
	if repeat {
		return fmt.Sprintf("%d days", maxRepeatingDays)
	}
	return fmt.Sprintf("%d days, or %d with repeat", maxDays, maxRepeatingDays)
}

// BadConfidence returns the error for a confidence that is out of range.
func BadConfidence(v float64) error {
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
