package wake

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/plain"
	"github.com/weatherwake/weatherwake/rule"
)

// Request is a [Spec] as it arrives from outside a program: as JSON, or from a
// command line. It tells an absent number from a zero, and holds times as text.
type Request struct {
	Location          forecast.Location `json:"location"`
	Rules             []string          `json:"rules"`
	ForHours          *int              `json:"for_hours,omitempty"`
	WithinHours       *float64          `json:"within_hours,omitempty"`
	ExpiresAt         string            `json:"expires_at,omitempty"`
	LeadHours         *int              `json:"lead_hours,omitempty"`
	Confirmations     *int              `json:"confirmations,omitempty"`
	Source            string            `json:"source,omitempty"`
	Resume            json.RawMessage   `json:"resume,omitempty"`
	Key               string            `json:"idempotency_key,omitempty"`
	Label             string            `json:"label,omitempty"`
	Timezone          string            `json:"timezone,omitempty"`
	NotBefore         string            `json:"not_before,omitempty"`
	MinNoticeHours    int               `json:"min_notice_hours,omitempty"`
	Watch             bool              `json:"watch,omitempty"`
	Repeat            bool              `json:"repeat,omitempty"`
	Confidence        *float64          `json:"confidence,omitempty"`
	RequireConfidence bool              `json:"require_confidence,omitempty"`
}

// Spec converts the request, or returns a [*FieldError]. A time is RFC 3339, or
// a date and time in the request's zone, if it has one.
func (r Request) Spec() (Spec, error) {
	place, err := r.Location.Place()
	if err != nil {
		return Spec{}, &FieldError{"location", err}
	}
	s := Spec{
		Site: place.Site, Rules: r.Rules, Source: r.Source, Resume: r.Resume, Key: r.Key, Label: r.Label,
		ForHours: orZero(r.ForHours), WithinHours: orZero(r.WithinHours), LeadHours: orZero(r.LeadHours),
		Confirmations: orZero(r.Confirmations), MinNoticeHours: r.MinNoticeHours,
		Timezone: cmp.Or(strings.TrimSpace(r.Timezone), place.Zone), Watch: r.Watch, Repeat: r.Repeat,
		Confidence: orZero(r.Confidence), RequireConfidence: r.RequireConfidence,
	}
	// In a Spec these zeros would mean the default.
	switch {
	case isZero(r.ForHours):
		return Spec{}, between("for_hours", 0, 1, rule.MaxForHours)
	case isZero(r.LeadHours):
		return Spec{}, between("lead_hours", 0, 1, maxLeadHours)
	case isZero(r.Confirmations):
		return Spec{}, between("confirmations", 0, 1, maxConfirmations)
	case isZero(r.WithinHours):
		return Spec{}, badWithinHours(0)
	case isZero(r.Confidence):
		return Spec{}, badConfidence(0)
	}
	if s.NotBefore, err = parseTime("not_before", r.NotBefore, s.Timezone); err != nil {
		return Spec{}, err
	}
	if s.ExpiresAt, err = parseTime("expires_at", r.ExpiresAt, s.Timezone); err != nil {
		return Spec{}, err
	}
	return s, nil
}

func orZero[T int | float64](p *T) T {
	if p == nil {
		return 0
	}
	return *p
}

func isZero[T int | float64](p *T) bool { return p != nil && *p == 0 }

func parseTime(field, text, zoneName string) (time.Time, error) {
	const example = "2027-03-01T09:00:00Z"
	words := strings.Fields(strings.NewReplacer("/", "-", "UTC", "Z", "GMT", "Z", "T", " ").Replace(strings.ToUpper(text)))
	if len(words) == 0 {
		return time.Time{}, nil
	}
	tidy := words[0] + "T" + strings.Join(words[1:], "")
	for _, layout := range []string{"2006-1-2T15:04:05", "2006-1-2T15:04", "2006-1-2T"} {
		for _, offset := range []string{"Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse(layout+offset, tidy); err == nil && t.Year() > 1 {
				return t, nil
			}
		}
		if t, err := time.Parse(layout, tidy); err != nil || t.Year() <= 1 {
			continue
		}
		if len(words) == 1 && field == "expires_at" {
			return time.Time{}, badField(field, "%s could mean the start or the end of that day; add a time, as in %s", words[0], example)
		}
		if zoneName == "" {
			return time.Time{}, badField(field, "%q has no UTC offset; add one, as in %s, or set timezone", plain.Line(text, 40), example)
		}
		zone, err := forecast.LoadZone(zoneName)
		if err != nil {
			return time.Time{}, &FieldError{"timezone", err}
		}
		return time.ParseInLocation(layout, tidy, zone)
	}
	return time.Time{}, badField(field, "%q is not a time with the year first, such as %s", plain.Line(text, 40), example)
}
