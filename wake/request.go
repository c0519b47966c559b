package wake

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/admit"
	"github.com/weatherwake/weatherwake/wake/spec"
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
	Station           string            `json:"station,omitempty"`
	Resume            json.RawMessage   `json:"resume,omitempty"`
	Key               string            `json:"idempotency_key,omitempty"`
	Label             string            `json:"label,omitempty"`
	Tags              []string          `json:"tags,omitempty"`
	Notify            []string          `json:"notify,omitempty"`
	Timezone          string            `json:"timezone,omitempty"`
	NotBefore         string            `json:"not_before,omitempty"`
	MinNoticeHours    int               `json:"min_notice_hours,omitempty"`
	Watch             bool              `json:"watch,omitempty"`
	Guard             bool              `json:"guard,omitempty"`
	Repeat            bool              `json:"repeat,omitempty"`
	NotifyBetween     string            `json:"notify_between,omitempty"`
	Confidence        *float64          `json:"confidence,omitempty"`
	RequireConfidence bool              `json:"require_confidence,omitempty"`
}

// Spec converts the request, or returns a [*FieldError]. A time is RFC 3339, or
// a date and time in the request's zone, if it has one.
func (r Request) Spec() (Spec, error) {
	s, err := r.spec("")
	return s, publicError(err)
}

// spec reads times in siteZone if the request has no zone of its own.
func (r Request) spec(siteZone string) (Spec, error) {
	place, err := r.Location.Place()
	if err != nil {
		return Spec{}, spec.Invalid("location", err)
	}
	s := Spec{
		Site: place.Site, Rules: r.Rules, Source: r.Source, Resume: r.Resume, Key: r.Key, Label: r.Label, Tags: r.Tags, Notify: r.Notify,
		ForHours: orZero(r.ForHours), WithinHours: orZero(r.WithinHours), LeadHours: orZero(r.LeadHours),
		Confirmations: orZero(r.Confirmations), MinNoticeHours: r.MinNoticeHours, Station: r.Station,
		Timezone: cmp.Or(strings.TrimSpace(r.Timezone), place.Zone), Watch: r.Watch, Guard: r.Guard, Repeat: r.Repeat, NotifyBetween: r.NotifyBetween,
		Confidence: orZero(r.Confidence), RequireConfidence: r.RequireConfidence,
	}
	// In a Spec these zeros would mean the default.
	switch {
	case isZero(r.ForHours):
		return Spec{}, spec.Between("for_hours", 0, 1, rule.MaxForHours)
	case isZero(r.LeadHours):
		return Spec{}, spec.Between("lead_hours", 0, 1, admit.MaxLeadHours)
	case isZero(r.Confirmations):
		return Spec{}, spec.Between("confirmations", 0, 1, admit.MaxConfirmations)
	case isZero(r.WithinHours):
		return Spec{}, admit.BadWithinHours(0, r.Repeat)
	case isZero(r.Confidence):
		return Spec{}, admit.BadConfidence(0)
	}
	if s.NotBefore, err = admit.ParseTime("not_before", r.NotBefore, cmp.Or(s.Timezone, siteZone)); err != nil {
		return Spec{}, err
	}
	if s.ExpiresAt, err = admit.ParseTime("expires_at", r.ExpiresAt, cmp.Or(s.Timezone, siteZone)); err != nil {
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
