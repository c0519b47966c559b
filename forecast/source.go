// Package forecast reads hourly forecasts from weather services, within a
// budget.
//
// A [Source] knows one service: what to ask it and what its replies mean. The
// [Client] does everything that sources have in common: it picks one, shares
// forecasts between wakes and processes, charges each request to the day's
// budget, retries, and backs off. The packages below this one hold the sources
// that ship, and sourcetest, the suite that any other should pass.
package forecast

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// Source is a weather service. It must be safe for concurrent use.
type Source interface {
	// Info describes the service. It makes no request and never changes.
	Info() Info

	// Fetch returns a forecast, making every request through up. Its hours may
	// be in any order. A failure is an [*Error], or the error that up returned.
	Fetch(ctx context.Context, up *Upstream, req Request) (*Forecast, error)
}

// Info describes a [Source].
type Info struct {
	Name        string        // as users write it, such as "nws"
	Attribution string        // the credit to show beside its data
	Terms       string        // its terms of use, in a line or two
	Metrics     rule.Metrics  // what it forecasts, at least in some places
	Horizon     time.Duration // how far ahead it reaches at best
	Zones       bool          // whether it tells a site's time zone

	// Notice is what the operator must know before relying on it; see [Client.Notice].
	Notice string

	// AttributionAt, if set, gives the credit for a site, where that depends on it.
	AttributionAt func(Site) string

	// Supplements are products of the service that cost a request of their own,
	// such as waves. Metrics includes theirs. Each is fetched and shared apart, and
	// only for a query that reads it, so its failure touches no other query.
	Supplements []Source

	// Past is how far back its hours reach at best. It is negative for a source
	// that has no past hours, and zero if the source does not say.
	Past time.Duration

	// Custom declares metrics of the source's own, which rules may then read; see
	// [rule.ValidateCustom]. Every reply should give them, with [rule.Hour.SetCustom].
	Custom []rule.Info

	// Covers reports whether the service may have data for a site, without
	// asking it. Nil means everywhere.
	Covers func(Site) bool

	// Unavailable says what the operator must supply before the source can be
	// used, such as a key. It is empty for a source that is ready.
	Unavailable string

	// Paged is set if hours further ahead cost further requests.
	Paged bool

	// SetupCalls is how many more requests a site's first fetch takes.
	SetupCalls int

	// Keep is the longest that its terms let a reply be stored. Zero is no limit.
	Keep time.Duration

	// Rate is the most requests to make in a second. Zero is no limit.
	Rate float64

	// AtOnce is the most requests to have in flight. Zero means 4.
	AtOnce int

	// Timeout is the longest to wait for a whole reply. Zero means 10 seconds.
	Timeout time.Duration
}

// Request tells a [Source] what is needed. A source may return more.
type Request struct {
	Site Site // rounded to four decimals
	Scope

	// Previous is the last forecast from this source for the site, if it answers
	// for the same scope, and otherwise nil. A source whose service replies "not
	// modified" returns a copy of it. A Paged source may also be given one that is
	// minutes old and ends before Until, and may go on from there.
	Previous *Forecast
}

// Forecast is one reply from a source. One that a [Client] returns is shared,
// and must not be changed.
type Forecast struct {
	Hours    []rule.Hour // ascending; there may be gaps
	Zone     string      // the site's IANA time zone; empty if unknown
	IssuedAt time.Time   // zero if the service does not say
	Expires  time.Time   // the service asks not to be asked again before this; may be zero
	Tag      string      // for the source to recognise a [Request.Previous] by
	Warning  string      // something that the operator should know; usually empty

	// Members are the forecasts of a source that has several models. Such a source
	// leaves Hours out, and the client makes it their blend. Members is empty
	// where only one model answered.
	Members []Member

	// Scope is what the reply answers for: asking again for anything inside it
	// would bring nothing new. A source sets only what goes beyond the request.
	Scope Scope

	// Complete is set if the reply holds all that the service has for the site,
	// whatever the scope.
	Complete bool

	// Elevation is the site's, in metres, or nil if the service does not say.
	Elevation *float64

	// GridCell, if set, names the cell of the service's grid that the site is in.
	// Sites with the same name must get the same hours, and then share fetches.
	GridCell string

	// The client fills these in; a source leaves them out.
	Source      string
	Attribution string
	Site        Site
	FetchedAt   time.Time
}

// Member is one model's part of a [Forecast]. It may lack any metric or hour
// that the others have.
type Member struct {
	Model string      // such as "ecmwf_ifs"
	Hours []rule.Hour // ascending; there may be gaps
}

// size returns the number of hours held, the members' included.
func (f *Forecast) size() int {
	size := len(f.Hours)
	for _, m := range f.Members {
		size += len(m.Hours)
	}
	return size
}

// Scope is a set of metrics over a stretch of time.
type Scope struct {
	Metrics rule.Metrics `json:"metrics"`
	From    time.Time    `json:"from"`  // may be past, for a source that has past hours
	Until   time.Time    `json:"until"` // excluded; may lie beyond the horizon
}

// Union returns the smallest scope that holds both. A zero time sets no bound.
func (s Scope) Union(other Scope) Scope {
	s.Metrics |= other.Metrics
	if s.From.IsZero() || !other.From.IsZero() && other.From.Before(s.From) {
		s.From = other.From
	}
	if other.Until.After(s.Until) {
		s.Until = other.Until
	}
	return s
}

func (s Scope) holds(other Scope) bool {
	return other.Metrics&^s.Metrics == 0 && !other.From.Before(s.From) && !other.Until.After(s.Until)
}
