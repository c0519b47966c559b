package wake

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Request is a [Spec] as it arrives from outside a program: as JSON, flags, a row
// of a sheet or a form. It tells an absent value from a zero, holds times as text,
// and may start from a recipe. [Options] describes its fields.
type Request struct {
	Location          forecast.Location `json:"location"`
	Recipe            string            `json:"recipe,omitempty"`
	Rules             []string          `json:"rules,omitempty"`
	Hazard            *bool             `json:"hazard,omitempty"`
	ForHours          *int              `json:"for_hours,omitempty"`
	Then              []Step            `json:"then,omitempty"`
	WithinHours       *float64          `json:"within_hours,omitempty"`
	ExpiresAt         string            `json:"expires_at,omitempty"`
	NotBefore         string            `json:"not_before,omitempty"`
	MinNoticeHours    *int              `json:"min_notice_hours,omitempty"`
	LeadHours         *int              `json:"lead_hours,omitempty"`
	Confirmations     *int              `json:"confirmations,omitempty"`
	Confidence        *float64          `json:"confidence,omitempty"`
	RequireConfidence *bool             `json:"require_confidence,omitempty"`
	Guard             *bool             `json:"guard,omitempty"`
	Watch             *bool             `json:"watch,omitempty"`
	Repeat            *bool             `json:"repeat,omitempty"`
	Notify            []string          `json:"notify,omitempty"`
	NotifyBetween     string            `json:"notify_between,omitempty"`
	Timezone          string            `json:"timezone,omitempty"`
	Units             string            `json:"units,omitempty"`
	Source            string            `json:"source,omitempty"`
	Station           string            `json:"station,omitempty"`
	Resume            json.RawMessage   `json:"resume,omitempty"`
	Key               string            `json:"idempotency_key,omitempty"`
	Label             string            `json:"label,omitempty"`
	Tags              []string          `json:"tags,omitempty"`
}

// options describes each field of a Request. Where one option's default follows
// from another, the other comes first, so that a conflict names the cause.
var options = locate([]Option{
	{Name: "latitude", Flag: "lat", Arg: "degrees", Help: "From -90 to 90."},
	{Name: "longitude", Flag: "lng", Arg: "degrees", Help: "From -180 to 180."},
	{Name: "location_id", Arg: "id", Help: "From a search for places, in place of the coordinates."},
	{Name: "recipe", Arg: "name", Help: "Start from a recipe. Other options, and rules on the same limits, replace its own."},
	{Name: "rules", Flag: "rule", Arg: "rule", Help: "All must hold, such as 'wind_gust_kmh < 30'. A missing value fails."},
	{Name: "hazard",
		Help: "To be warned: the rules describe bad weather, such as frost. Fires for each spell, and again if it worsens. " +
			"Defaults: lead 24, confidence 0.3."},
	{Name: "for_hours", Arg: "hours", Help: "The window's length, 1 to 168. Default 1."},
	{Name: "then", Arg: "JSON",
		Help: `Up to 11 later steps, such as {"rules":["precip_mm <= 0"],"for_hours":4,"max_wait_hours":48}. ` +
			"Waits count from the end of the step before; alongside starts with it. Default location: that step's."},
	{Name: "within_hours", Arg: "hours",
		Help: "The window must end within this many hours. Default 48, at most 2160, or 9600 with repeat."},
	{Name: "expires_at", Arg: "time", Help: "The deadline, such as 2027-03-01T18:00:00Z, in place of within_hours."},
	{Name: "not_before", Arg: "time", Help: "The earliest start."},
	{Name: "min_notice_hours", Arg: "hours", Help: "The window starts at least this long after the event."},
	{Name: "lead_hours", Arg: "hours", WakeOnly: true,
		Help: "Fire once the window starts within this many hours, 1 to 384. Default: min_notice_hours + 6."},
	{Name: "confirmations", Arg: "number", WakeOnly: true,
		Help: "Checks in a row, an hour or more apart, that must see the window, 1 to 12. Default 1."},
	{Name: "confidence", Arg: "chance",
		Help: "Such as 0.8: aim for the earliest window at least that likely to hold, or else the likeliest."},
	{Name: "require_confidence", Help: "Expire rather than settle for less than confidence."},
	{Name: "guard", WakeOnly: true,
		Help: "Watch, and check on while the rules reach: wake.interrupted if the rest fails. A forecast, not a safety system."},
	{Name: "watch", WakeOnly: true,
		Help: "Keep checking an announced window. If it fails, send wake.revoked and look again. Default: on if a person is told."},
	{Name: "repeat", WakeOnly: true, Help: "Fire for each clear run until the deadline."},
	{Name: "notify", Arg: "name", WakeOnly: true, Help: "Up to 8 of the operator's targets, such as phone. Default: its default target."},
	{Name: "notify_between", Arg: "hours", WakeOnly: true,
		Help: "Local hours for wake.met, such as 07:00..20:00. Urgent news never waits."},
	{Name: "timezone", Arg: "zone", Help: "An IANA zone for local time. Default: the site's."},
	{Name: "units", Arg: "system", Help: "Of messages and recipes: metric or imperial. Default: the rules' own."},
	{Name: "source", Arg: "name", Help: "Where forecasts come from. Default auto."},
	{Name: "station", Arg: "name",
		Help: "What measures the site: an ICAO id, an own instrument, or none. Default: " +
			"the nearest airport, for the chance and outcome only."},
	{Name: "resume", Arg: "JSON", WakeOnly: true,
		Help: `Any JSON, up to 16 KiB, handed back in the event, such as {"run_id":"a1"}. No secrets.`},
	{Name: "idempotency_key", Flag: "key", Arg: "key", WakeOnly: true,
		Help: "Makes a retry safe: the same key and request return the first wake."},
	{Name: "label", Arg: "text", Help: "A name for people."},
	{Name: "tags", Flag: "tag", Arg: "tag", WakeOnly: true, Help: "Up to 16, for finding the wake."},
})

// Spec converts the request. A time is RFC 3339, or a date and time in the request's
// zone, if it has one. The error joins a [*FieldError] for each bad field.
func (r Request) Spec() (Spec, error) {
	r, notes, err := r.withRecipe()
	if err != nil {
		return Spec{}, err
	}
	s, err := r.spec("")
	s.Notes = notes
	return s, err
}

// spec reads times in siteZone if the request has no zone of its own.
func (r Request) spec(siteZone string) (Spec, error) {
	place, placeErr := r.Location.Place()
	s := Spec{
		Site:              place.Site,
		Rules:             r.Rules,
		Hazard:            orZero(r.Hazard),
		ForHours:          orZero(r.ForHours),
		Then:              r.Then,
		WithinHours:       orZero(r.WithinHours),
		MinNoticeHours:    orZero(r.MinNoticeHours),
		LeadHours:         orZero(r.LeadHours),
		Confirmations:     orZero(r.Confirmations),
		Confidence:        orZero(r.Confidence),
		RequireConfidence: orZero(r.RequireConfidence),
		Guard:             orZero(r.Guard),
		Watch:             orZero(r.Watch),
		WatchForPeople:    r.Watch == nil,
		Repeat:            orZero(r.Repeat),
		Notify:            r.Notify,
		NotifyBetween:     r.NotifyBetween,
		Timezone:          cmp.Or(strings.TrimSpace(r.Timezone), place.Zone),
		Units:             rule.Units(r.Units),
		Source:            r.Source,
		Station:           r.Station,
		Resume:            r.Resume,
		Key:               r.Key,
		Label:             r.Label,
		Tags:              r.Tags,
	}
	var startErr, endErr error
	s.NotBefore, startErr = parseTime("not_before", r.NotBefore, cmp.Or(s.Timezone, siteZone))
	s.ExpiresAt, endErr = parseTime("expires_at", r.ExpiresAt, cmp.Or(s.Timezone, siteZone))

	// In a Spec these zeros would mean the default.
	err := errors.Join(invalid("location", placeErr),
		ifZero(r.ForHours, between("for_hours", 0, 1, rule.MaxForHours)),
		ifZero(r.LeadHours, between("lead_hours", 0, 1, maxLeadHours)),
		ifZero(r.Confirmations, between("confirmations", 0, 1, maxConfirmations)),
		ifZero(r.WithinHours, badWithinHours(&s)),
		ifZero(r.Confidence, badConfidence(0)),
		startErr, endErr)
	return s, err
}

// Request returns the request that would register the wake as it now stands.
func (w Wake) Request() Request {
	c := w.Condition
	return Request{
		Location:          forecast.Location{Latitude: &c.Location.Latitude, Longitude: &c.Location.Longitude},
		Rules:             c.Rules,
		Hazard:            orNil(c.Hazard),
		ForHours:          &c.ForHours,
		Then:              spec.StepsOf(c),
		ExpiresAt:         timeText(c.ExpiresAt),
		NotBefore:         timeText(c.NotBefore),
		MinNoticeHours:    orNil(c.MinNoticeHours),
		LeadHours:         &c.LeadHours,
		Confirmations:     &c.Confirmations,
		Confidence:        orNil(c.Confidence),
		RequireConfidence: orNil(c.RequireConfidence),
		Guard:             orNil(c.Guard),
		Watch:             &c.Watch,
		Repeat:            orNil(c.Repeat),
		Notify:            c.Notify,
		NotifyBetween:     c.NotifyBetween,
		Timezone:          c.Timezone,
		Units:             c.Units,
		Source:            c.Source,
		Station:           c.Station,
		Resume:            w.Resume,
		Key:               w.Key,
		Label:             w.Label,
		Tags:              w.Tags,
	}
}

func requestOf(s *Spec) Request {
	return Wake{Condition: s.Condition(), Resume: s.Resume, Key: s.Key, Label: s.Label, Tags: s.Tags}.Request()
}

// With returns the request with each value that changes gives in place of its own.
// A site or a deadline replaces the old one, in whichever way that was given.
func (r Request) With(changes Request) Request {
	if changes.Location != (forecast.Location{}) {
		r.Location = forecast.Location{}
	}
	if changes.WithinHours != nil || changes.ExpiresAt != "" {
		r.WithinHours, r.ExpiresAt = nil, ""
	}
	for _, o := range options {
		if given := o.in(&changes); !given.IsZero() {
			o.in(&r).Set(given)
		}
	}
	return r
}

func orZero[T int | float64 | bool](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

func orNil[T int | float64 | bool](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

func ifZero[T int | float64](p *T, err error) error {
	if p != nil && *p == 0 {
		return err
	}
	return nil
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// parseTime reads a time as people write it. A time with no UTC offset is read in
// the named zone. Blank text gives the zero time.
func parseTime(field, text, zoneName string) (time.Time, error) {
	const example = "2027-03-01T09:00:00Z"
	if strings.TrimSpace(text) == "" {
		return time.Time{}, nil
	}
	shown := textutil.Line(text, 40)
	stamp, err := textutil.ParseDate(text, textutil.UnknownOrder)
	switch {
	case errors.Is(err, textutil.ErrAmbiguousDate):
		return time.Time{}, spec.Invalidf(field, "%q %v; put the year first, as in %s", shown, err, example)
	case err != nil || stamp.In(time.UTC).Year() <= 1:
		return time.Time{}, spec.Invalidf(field, "%q is not a date and time; put the year first, as in %s", shown, example)
	case stamp.Offset != nil:
		return stamp.In(stamp.Offset).UTC(), nil
	case !stamp.HasClock && field == "expires_at":
		return time.Time{}, spec.Invalidf(field, "%s could mean the start or the end of that day; add a time, as in %s", shown, example)
	case zoneName == "":
		return time.Time{}, spec.Invalidf(field, "%q has no UTC offset; add one, as in %s, or set timezone", shown, example)
	}
	zone, err := forecast.LoadZone(zoneName)
	if err != nil {
		return time.Time{}, spec.Invalid("timezone", err)
	}
	return stamp.In(zone), nil
}
