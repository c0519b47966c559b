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

	// Priority orders wakes that have the same Due: lower is claimed first. A
	// store may ignore it.
	Priority int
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

	// AfterWakeID and AfterSequence name the last event of the page before.
	AfterWakeID   string
	AfterSequence int

	Limit int // the most to return; at least 1
}

// Backlog sums up the events that are not yet delivered.
type Backlog struct {
	Pending int
	Failed  int
	Oldest  time.Time // the earliest CreatedAt of those pending; zero if none
}
