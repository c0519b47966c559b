package wake

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	defaultWithinHours = 48
	defaultLeadHours   = 6

	maxWithinHours   = 90 * 24
	maxLeadHours     = 384
	maxConfirmations = 12
	maxTextBytes     = 256
)

// Spec describes a wake. Only Site and Rules are required.
type Spec struct {
	Site forecast.Site

	// Rules must all hold. Package rule has their grammar and limits.
	Rules []string

	// ForHours is the length of the window: 1 by default, 168 at most.
	ForHours int

	// The window must end within WithinHours of registering, or by ExpiresAt.
	// Set one or neither. The default is 48 hours, and the limit 90 days.
	WithinHours float64
	ExpiresAt   time.Time

	// LeadHours is how near a window must be for the wake to fire. The default
	// is 6 more than MinNoticeHours, and the limit 384.
	LeadHours int

	// Confirmations is how many checks in a row, an hour or more apart, must see
	// the window: 1 by default, 12 at most. Confidence is the stronger guard.
	Confirmations int

	// Source names the source. The default, "auto", leaves it to the client.
	Source string

	// Resume is any JSON, of up to 16 KiB and 32 levels. Events hand it back with
	// its numbers exact.
	Resume json.RawMessage

	// Key makes registering idempotent for as long as the wake is kept. Up to
	// 256 bytes.
	Key string

	// Label is for people. Up to 256 bytes.
	Label string

	// Timezone is the IANA zone for rules on local time, and for output. The
	// default is the site's, where the source gives it.
	Timezone string

	// NotBefore is the earliest that the window may start.
	NotBefore time.Time

	// MinNoticeHours is the least time from the event to the window's start.
	MinNoticeHours int

	// Watch keeps checking an announced window until it starts. If it fails, the
	// wake sends wake.revoked and looks for another.
	Watch bool

	// Repeat fires once for each clear run until the deadline. It cannot be
	// combined with Watch.
	Repeat bool

	// Confidence, between 0 and 1, aims for the earliest window with at least
	// that chance of holding, or else the likeliest.
	Confidence float64

	// RequireConfidence expires the wake rather than settle for the likeliest.
	RequireConfidence bool
}

// terms is a checked [Spec] with its defaults filled in. It never changes.
type terms struct {
	Condition   webhook.Condition
	WithinHours float64 // 0 if the deadline was given as a time
	Label       string
	Resume      json.RawMessage
	CreatedAt   time.Time
}

// terms checks all that does not depend on the sources or on the time left.
// The rules are still as typed.
func (s Spec) terms(now time.Time) (terms, error) {
	t := terms{Label: s.Label, CreatedAt: now, Condition: webhook.Condition{
		Location:          webhook.Location{Latitude: s.Site.Lat, Longitude: s.Site.Lng},
		Rules:             s.Rules,
		ForHours:          cmp.Or(s.ForHours, 1),
		ExpiresAt:         s.ExpiresAt.UTC(),
		LeadHours:         cmp.Or(s.LeadHours, min(s.MinNoticeHours+defaultLeadHours, maxLeadHours)),
		Confirmations:     cmp.Or(s.Confirmations, 1),
		Source:            cmp.Or(strings.ToLower(strings.TrimSpace(s.Source)), forecast.Auto),
		NotBefore:         s.NotBefore.UTC(),
		MinNoticeHours:    s.MinNoticeHours,
		Watch:             s.Watch,
		Repeat:            s.Repeat,
		Confidence:        s.Confidence,
		RequireConfidence: s.RequireConfidence,
	}}
	c := &t.Condition
	if err := s.Site.Validate(); err != nil {
		return terms{}, &FieldError{"location", err}
	}
	err := cmp.Or(
		between("for_hours", c.ForHours, 1, rule.MaxForHours),
		between("min_notice_hours", c.MinNoticeHours, 0, maxLeadHours-1),
		between("lead_hours", c.LeadHours, 1, maxLeadHours),
		between("confirmations", c.Confirmations, 1, maxConfirmations),
		shortText("label", s.Label),
		shortText("idempotency_key", s.Key),
		s.checkOptions(c.LeadHours),
	)
	if err != nil {
		return terms{}, err
	}
	if s.ExpiresAt.IsZero() {
		t.WithinHours = cmp.Or(s.WithinHours, defaultWithinHours)
		c.ExpiresAt = now.Truncate(time.Second).Add(time.Duration(t.WithinHours * float64(time.Hour)).Round(time.Second))
	}
	if strings.TrimSpace(s.Timezone) != "" {
		zone, err := forecast.LoadZone(s.Timezone)
		if err != nil {
			return terms{}, &FieldError{"timezone", err}
		}
		c.Timezone = zone.String()
	}
	if t.Resume, err = canonicalResume(s.Resume); err != nil {
		return terms{}, &FieldError{"resume", err}
	}
	return t, nil
}

func (s Spec) checkOptions(leadHours int) error {
	switch {
	case s.WithinHours != 0 && !s.ExpiresAt.IsZero():
		return badField("within_hours", "cannot be combined with expires_at; give one of them")
	case !(s.WithinHours >= 0 && s.WithinHours <= maxWithinHours):
		return badWithinHours(s.WithinHours)
	case leadHours <= s.MinNoticeHours:
		return badField("lead_hours", "is %d; with min_notice_hours %d it must be at least %d", leadHours, s.MinNoticeHours, s.MinNoticeHours+1)
	case s.Watch && s.Repeat:
		return badField("repeat", "cannot be combined with watch; choose one")
	case !(s.Confidence >= 0 && s.Confidence < 1):
		return badConfidence(s.Confidence)
	case s.RequireConfidence && s.Confidence == 0:
		return badField("require_confidence", "needs confidence to be set, such as 0.9")
	case strings.ContainsRune(s.Key, 0):
		return badField("idempotency_key", "must not hold a NUL character")
	}
	return nil
}

func badWithinHours(v float64) error {
	return badField("within_hours", "is %v; it must be from 1 to %d (90 days)", v, maxWithinHours)
}

func badConfidence(v float64) error {
	return badField("confidence", "is %v; it must be above 0 and below 1, such as 0.9", v)
}

func between(field string, v, low, high int) error {
	if v < low || v > high {
		return badField(field, "is %d; it must be from %d to %d", v, low, high)
	}
	return nil
}

func shortText(field, text string) error {
	if len(text) > maxTextBytes {
		return badField(field, "is %d bytes long; the limit is %d", len(text), maxTextBytes)
	}
	if !utf8.ValidString(text) {
		return badField(field, "must be UTF-8 text")
	}
	return nil
}
