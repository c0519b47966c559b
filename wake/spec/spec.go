// Package spec declares what a wake is asked, where it stands and what can go
// wrong, below the engine and its parts. Package wake has an alias for each type,
// so a program need not import this one.
package spec

import (
	"encoding/json"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

// Spec describes a wake. Only Site and Rules are required.
type Spec struct {
	Site forecast.Site

	// Rules must all hold. Package rule has their grammar and limits.
	Rules []string

	// ForHours is the length of the window: 1 by default, 168 at most.
	ForHours int

	// Then is up to 11 later steps, which make the wake a job. All of them end by
	// the deadline, and Confidence is about them all.
	Then []Step

	// The window must end within WithinHours of registering, or by ExpiresAt.
	// Set one or neither. The default is 48 hours, and the limit 90 days, or
	// 400 with Repeat.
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

	// Station names what measures the site: an airport by its ICAO id, or an
	// instrument of your own by the name given to Engine.Observe. The wake's
	// outcome comes from it, its chance is learned from it, and rules that look back
	// read its hours. "none" turns all that off. The default is the nearest airport
	// within 25 km, if the client has an observer; rules do not read that one's hours.
	Station string

	// Resume is any JSON, of up to 16 KiB and 32 levels. Events hand it back with
	// its numbers exact.
	Resume json.RawMessage

	// Key makes registering idempotent for as long as the wake is kept. Up to
	// 256 bytes.
	Key string

	// Label is for people. Up to 256 bytes.
	Label string

	// Notes come back first among the warnings of a reply, and are not kept. A request
	// uses them to tell which limits of its recipe it replaced.
	Notes []string

	// Tags are for finding the wake: up to 16, of 64 bytes each. They are kept as a
	// sorted set, and their case matters.
	Tags []string

	// Notify names up to 8 targets for the wake's events. The default is the target
	// named "default", or the only target if there is just one.
	Notify []string

	// Timezone is the IANA zone for rules on local time, and for output. The
	// default is the site's, where the source gives it.
	Timezone string

	// Units sets the units of the wake's messages. By default they are the rules' own.
	Units rule.Units

	// NotBefore is the earliest that the window may start.
	NotBefore time.Time

	// MinNoticeHours is the least time from the event to the window's start.
	MinNoticeHours int

	// Watch keeps checking an announced window until it starts. If it fails, the
	// wake sends wake.revoked and looks for another.
	Watch bool

	// WatchForPeople turns Watch on if one of the wake's targets is a person's,
	// such as a phone. A request that does not mention watch has it.
	WatchForPeople bool

	// Guard implies Watch, and goes on checking, at least hourly, for as long as the
	// rules reach. If a known value fails in the hours that are left, the wake sends
	// wake.interrupted. A guard reads a forecast. It is not a safety system.
	Guard bool

	// Repeat fires once for each clear run until the deadline, which may then be
	// up to 400 days away. With Watch or Guard, each of the windows is checked.
	Repeat bool

	// Hazard says that the rules describe weather to be warned of. It implies Repeat
	// and Watch. The wake fires once for each spell: when the forecast shows it within
	// the lead, 24 hours by default; when its chance reaches Confidence, 0.3 by default;
	// or when the wake's own station measures it. Then it sends wake.worsened or
	// wake.revoked as the forecast changes, and wake.no_forecast if none can be had.
	// A warning reads a forecast. It is not a safety system.
	Hazard bool

	// NotifyBetween, such as "07:00..20:00", is the local hours in which wake.met
	// may be sent. They may wrap past midnight. A wake that would fire outside them
	// fires just before they close, or if it is too late for that, when they open.
	// Other events never wait.
	NotifyBetween string

	// Confidence, between 0 and 1, aims for the earliest window with at least
	// that chance of holding, or else the likeliest.
	Confidence float64

	// RequireConfidence expires the wake rather than settle for the likeliest.
	RequireConfidence bool
}

// Condition returns the options as events and statuses show them.
func (s *Spec) Condition() webhook.Condition {
	return webhook.Condition{
		Location:          webhook.Location{Latitude: s.Site.Lat, Longitude: s.Site.Lng},
		Rules:             s.Rules,
		ForHours:          s.ForHours,
		Then:              wireSteps(s.Then),
		NotBefore:         s.NotBefore,
		ExpiresAt:         s.ExpiresAt,
		LeadHours:         s.LeadHours,
		MinNoticeHours:    s.MinNoticeHours,
		Confirmations:     s.Confirmations,
		Source:            s.Source,
		Station:           s.Station,
		Timezone:          s.Timezone,
		Units:             string(s.Units),
		Notify:            s.Notify,
		Watch:             s.Watch,
		Guard:             s.Guard,
		Hazard:            s.Hazard,
		Repeat:            s.Repeat,
		NotifyBetween:     s.NotifyBetween,
		Confidence:        s.Confidence,
		RequireConfidence: s.RequireConfidence,
	}
}
