package store

import (
	"context"
	"time"
)

// Ability returns s as the optional interface T, such as [Counter] or [Finder].
//
// A store that wraps another, for tracing say, hides the inner store's optional
// methods. To pass them through, give the wrapper the method
//
//	Unwrap() store.Store
//
// Ability returns the outermost store in that chain that is a T.
func Ability[T any](s Store) (T, bool) {
	for {
		if able, ok := s.(T); ok {
			return able, true
		}
		wrapper, ok := s.(interface{ Unwrap() Store })
		if !ok {
			var none T
			return none, false
		}
		s = wrapper.Unwrap()
	}
}

// Counter is an optional ability of a [Store]. Without it an engine cannot
// cap its live wakes or report the size of its outbox.
type Counter interface {
	// CountWakes returns the number of wakes in any of the states.
	CountWakes(ctx context.Context, states ...string) (int, error)

	// CountEvents sums up the events that are not yet delivered.
	CountEvents(ctx context.Context) (Backlog, error)
}

// Finder is an optional ability of a [Store]: to find wakes by more than their
// id and state. A Finder keeps every field of a [Wake]. Create stores them all,
// and CommitWakes saves all but ID, Key and Owner, which never change.
type Finder interface {
	// Find returns the first q.Limit wakes that match, in the query's order.
	Find(ctx context.Context, q Query) ([]Wake, error)

	// Count returns how many wakes Find would return, so it stops at q.Limit.
	Count(ctx context.Context, q Query) (int, error)
}

// Query selects a page of wakes for a [Finder]. A wake must pass every filter,
// and a filter left at its zero value passes all. Text is compared by its bytes.
type Query struct {
	Owner  string
	State  string
	Tag    string // one of the wake's Tags
	Search string // a part of the wake's SearchText

	// Key matches a wake's whole Key, or the part of it before a U+001F. An
	// engine keeps owners' keys apart by adding U+001F and the owner to each.
	Key string

	Attention bool // only wakes with Attention set
	Unindexed bool // only wakes with Unindexed set

	// Delivery, if [Pending] or [Failed], passes wakes with an event in that state.
	Delivery EventState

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

// Router is an optional ability of a [Store]: to deliver an event to several
// targets. A Router heeds [Change.Targets], and keeps an [Event] for each
// target, known by its WakeID, Sequence and Target. A pending event holds back
// only the later events of its own wake and target.
type Router interface {
	// ClaimEventsExcept is ClaimEvents, but passes over the events that skip
	// names, so that the backlog of a slow target delays no other.
	ClaimEventsExcept(ctx context.Context, c Claim, skip Skip) ([]Event, error)
}

// Skip names the events that a claim is to leave alone.
type Skip struct {
	Targets []string // whoever the owner is
	Routes  []Route
}

// Route is one owner's use of one target. The empty owner and the empty target
// are names like any other.
type Route struct{ Owner, Target string }
