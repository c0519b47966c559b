package store

import "time"

// Wake is the stored form of a wake.
type Wake struct {
	ID      string
	Key     string // the idempotency key: unique, unless empty
	Owner   string // empty for none
	Version int64
	Body    []byte

	// Site is the key of the [Site] that checks the wake. It is empty once the
	// wake has settled.
	Site string

	// Due is the wake's own due time, which it has from when it is registered or
	// changed until its next check. After that it is zero: the site keeps the time.
	Due time.Time

	SettledAt time.Time // zero while it is live

	// These mean nothing to the store but as filters: see [Query].
	State       string
	Tags        []string // kept as given, in order
	SearchText  string
	WindowStart time.Time // zero for none
	WindowEnd   time.Time // zero for none
	Attention   int       // a set of bits

	// SiteBody is the Body of the wake's site, as of the same moment as the rest.
	// Get, GetByKey and Find set it if Due is zero, and so does Create when it
	// returns another wake. It is never saved.
	SiteBody []byte
}

// Change is a wake's next state, with the event that the change gives rise to.
type Change struct {
	Wake  Wake
	Event *Event // nil if there is none

	// Targets asks for one copy of Event for each of these distinct names. With
	// none, the one copy has an empty Target.
	Targets []string
}

// Site is the unit of a worker's work: the wakes that share a forecast.
type Site struct {
	Key      string
	Due      time.Time // when the first of its wakes is due
	Priority int       // orders sites that have the same Due: lower is claimed first
	Body     []byte    // when each wake is due, and what its checks have cost

	// Lease is a random number, never 0, that each claim gives the site anew.
	Lease int64
}

// ClaimedSite is a site under a lease.
type ClaimedSite struct {
	Site

	// Wakes are those whose Site this is and whose Due is zero or has come, as they
	// stood once the lease was taken, in any order. If there are too many, those
	// with the latest Due are left out.
	Wakes []Wake
}

// SiteChange is the result of the work on a site.
type SiteChange struct {
	Site    Site
	Changes []Change
	Values  []Value // the forecasts that were fetched
}

// Applied tells what became of a [SiteChange].
type Applied struct {
	Site  bool
	Wakes []bool // for each of its Changes
}

// Value is an entry of [Values].
type Value struct {
	Key     string
	Data    []byte // not empty
	Expires time.Time
}

// Event is the stored form of an event: one row of the outbox.
type Event struct {
	ID        string
	WakeID    string
	Sequence  int    // from 1, within its wake
	Target    string // empty for the default target
	Owner     string // the wake's; the store sets it
	State     EventState
	CreatedAt time.Time
	Due       time.Time // when it may next be claimed; zero unless pending
	Version   int64
	Body      []byte // the bytes to send, which never change
	History   []byte // the engine's record of attempts; may be empty
}

// EventState tells how far an event's delivery has come.
type EventState string

// The states of an event.
const (
	Pending   EventState = "pending"
	Delivered EventState = "delivered"
	Failed    EventState = "failed"
	Discarded EventState = "discarded" // the operator gave it up
)

// Backlog sums up the events that are pending or have failed.
type Backlog struct {
	Pending int
	Failed  int
	Oldest  time.Time // the earliest CreatedAt of those pending; zero if none
}
