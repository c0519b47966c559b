package store

import "time"

// Query selects a page of wakes. A wake must pass every filter, and a filter left
// at its zero value passes all. Text is compared by its bytes.
type Query struct {
	Owner    string
	State    string
	Tag      string // one of the wake's Tags
	Search   string // a part of the wake's SearchText
	IDPrefix string

	// Key matches a wake's whole Key, or the part of it before a U+001F. An
	// engine keeps owners' keys apart by adding U+001F and the owner to each.
	Key string

	// Attention passes wakes that have one of these bits.
	Attention int

	// Delivery, if [Pending] or [Failed], passes wakes with an event in that state.
	Delivery EventState

	// UnderWayAt passes wakes whose WindowStart is before it and whose WindowEnd is
	// after it. NotUnderWayAt passes all others.
	UnderWayAt, NotUnderWayAt time.Time

	// Soonest passes only wakes that have a WindowStart, at or after WindowFrom,
	// and puts them in ascending order of WindowStart, then of id. The default
	// order is descending id, which is newest first.
	Soonest bool
	// NoWindow passes only the wakes that Soonest would leave out.
	NoWindow   bool
	WindowFrom time.Time

	// Reverse turns the order round, for the page before a given wake.
	Reverse bool
	// AfterID starts the page after the place that this id has in the order.
	// With Soonest, AfterWindow gives the WindowStart of that place.
	AfterID     string
	AfterWindow time.Time

	Limit int // the most to return; at least 1
}

// EventQuery selects a page of events.
type EventQuery struct {
	WakeID       string     // empty for any
	FromSequence int        // with WakeID, the lowest sequence number
	State        EventState // empty for any

	// These name the last event of the page before.
	AfterWakeID   string
	AfterSequence int
	AfterTarget   string

	Limit int // the most to return; at least 1
}

// Claim asks for due records.
type Claim struct {
	Now   time.Time // a record is due if its Due is at or before this
	Until time.Time // the end of the lease
	Limit int       // the most to return; at least 1
}

// SiteClaim asks for due sites.
type SiteClaim struct {
	Claim
	Wakes        int // no further site is taken once those taken have this many wakes
	WakesPerSite int // the most to return for one site

	// A lease that ends after Latest was given by a clock that was wrong, and
	// counts as ended.
	Latest time.Time
}

// Skip names the events that a claim is to leave alone, so that the backlog of a
// slow target delays no other.
type Skip struct {
	Targets []string // whoever the owner is
	Routes  []Route
}

// Route is one owner's use of one target. The empty owner and the empty target
// are names like any other.
type Route struct{ Owner, Target string }
