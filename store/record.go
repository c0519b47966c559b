package store

import "time"

// Wake is the stored form of a wake.
type Wake struct {
	ID        string
	Key       string    // the idempotency key: unique, unless empty
	State     string    // means nothing to the store but as a filter
	Due       time.Time // when it may next be claimed; zero for never
	SettledAt time.Time // zero while it is live
	Version   int64
	Body      []byte

	// Only a [Finder] must keep the fields below.

	Priority    int       // orders wakes that have the same Due: lower is claimed first
	Owner       string    // empty for none
	Tags        []string  // kept as given, in order
	SearchText  string    // where [Query.Search] looks; an engine folds the case of both
	WindowStart time.Time // of the expected or announced window; zero for none
	Attention   bool      // something is wrong that a person should see

	// Unindexed is set on a wake that was stored before these fields existed.
	// An engine works them out from Body, and commits them with Unindexed clear.
	Unindexed bool
}

// Event is the stored form of an event: one row of the outbox.
type Event struct {
	ID        string
	WakeID    string
	Sequence  int // from 1, within its wake
	State     EventState
	CreatedAt time.Time
	Due       time.Time // when it may next be claimed; zero unless pending
	Version   int64
	Body      []byte // the bytes to send, which never change
	History   []byte // the engine's record of attempts; may be empty

	// A [Router] sets these when it inserts the event.
	Target string // from [Change.Targets]; empty for the default target
	Owner  string // the wake's
}

// EventState tells how far an event's delivery has come.
type EventState string

// The states of an event.
const (
	Pending   EventState = "pending"
	Delivered EventState = "delivered"
	Failed    EventState = "failed"
)

// Change is a wake's next state, with the event that the change gives rise to.
type Change struct {
	Wake  Wake
	Event *Event // nil if there is none

	// Targets asks a [Router] to insert one copy of Event for each of these
	// distinct names. With none, the one copy has an empty Target.
	Targets []string
}

// Claim asks for due records.
type Claim struct {
	Now   time.Time // a record is due if its Due is at or before this
	Until time.Time // the end of the lease
	Limit int       // the most to return; at least 1
}

// WakeQuery selects a page of wakes.
type WakeQuery struct {
	State  string // empty for any
	Before string // only ids that sort before this one; empty for all
	Limit  int    // the most to return; at least 1
}

// EventQuery selects a page of events.
type EventQuery struct {
	WakeID string     // empty for any
	State  EventState // empty for any

	// AfterWakeID, AfterSequence and AfterTarget name the last event of the
	// page before.
	AfterWakeID   string
	AfterSequence int

	Limit int // the most to return; at least 1

	AfterTarget string
}

// Backlog sums up the events that are not yet delivered.
type Backlog struct {
	Pending int
	Failed  int
	Oldest  time.Time // the earliest CreatedAt of those pending; zero if none
}
