// Package store defines how wakes, their sites, their events and a few shared
// values are kept. A store only keeps records: it reads no clock, never looks
// inside a body and holds no policy.
//
// The packages below it hold the stores that ship (sqlite, postgres, memory)
// and storetest, the suite that any other must pass.
package store

import (
	"context"
	"errors"
	"time"
)

// ErrNotFound is returned when no wake has the id or key.
var ErrNotFound = errors.New("no such wake")

// Store is all that an engine needs. To trace or count its calls, embed one in a
// struct of your own and override the methods that you care about.
//
// Every method is safe for concurrent use, also from several processes where
// the backend allows them. What a call writes is atomic, and durable once it
// returns. A call that returns an error may or may not have taken effect. Times
// are kept to the microsecond and come back in UTC; the zero time comes back as
// zero. Ids and keys are UTF-8 without NUL, and sort by their bytes.
type Store interface {
	Wakes
	Sites
	Outbox
	Values
}

// Wakes is the part of a [Store] that keeps wakes.
type Wakes interface {
	// Create stores w at version 1 and returns it. If a wake already has its
	// Key, Create stores nothing and returns that wake instead.
	Create(ctx context.Context, w Wake) (Wake, error)

	// Get returns the wake with the id, or [ErrNotFound].
	Get(ctx context.Context, id string) (Wake, error)

	// GetByKey returns the wake with the idempotency key, or [ErrNotFound].
	GetByKey(ctx context.Context, key string) (Wake, error)

	// Find returns the first q.Limit wakes that match, in the query's order.
	Find(ctx context.Context, q Query) ([]Wake, error)

	// Count returns how many wakes Find would return, so it stops at q.Limit.
	Count(ctx context.Context, q Query) (int, error)

	// CommitWakes applies each change whose Wake.Version is the stored one: it
	// saves all but ID, Key and Owner, adds one to the version, and inserts the
	// event, if any, at version 1. Any other change is a conflict, and writes
	// nothing. applied[i] tells whether changes[i] was applied. A wake appears at
	// most once in a call.
	CommitWakes(ctx context.Context, changes []Change) (applied []bool, err error)

	// Prune deletes up to limit wakes that settled before the given time, with
	// their events, and returns how many. It spares any wake with an event that
	// is [Pending] or [Failed].
	Prune(ctx context.Context, before time.Time, limit int) (int, error)
}

// Sites is the part of a [Store] that hands out due work, a site at a time.
type Sites interface {
	// ClaimSites leases the sites that have been due the longest, and returns
	// them with their wakes, in order of Due, Priority and Key.
	//
	// First, each wake that has a Site and whose own Due has come brings that
	// site's Due forward to its own, and makes the site if there is none. A store
	// may stop after the c.Limit longest due of those whose site is not leased.
	//
	// No site is returned while it is leased. Should the holder die, the lease
	// ends at c.Until, and the site is due as it was.
	ClaimSites(ctx context.Context, c SiteClaim) ([]ClaimedSite, error)

	// CommitSites applies each change whose Site.Lease is the stored one: it ends
	// the lease, saves Due, Priority and Body, commits the wakes as CommitWakes
	// does and sets the values. A zero Due deletes the site. A site with no Lease
	// is new, and is added. Any other change writes nothing.
	CommitSites(ctx context.Context, changes []SiteChange) ([]Applied, error)
}

// Outbox is the part of a [Store] that keeps events. There is one [Event] for each
// target, known by its WakeID, Sequence and Target.
type Outbox interface {
	// Events returns events in ascending order of wake id, sequence and target.
	Events(ctx context.Context, q EventQuery) ([]Event, error)

	// CountEvents sums up the events that are pending or have failed.
	CountEvents(ctx context.Context) (Backlog, error)

	// AddEvent inserts e at version 1, to send an event on to another target. It
	// reports false if that target already has the event, or the wake is gone.
	AddEvent(ctx context.Context, e Event) (added bool, err error)

	// ClaimEvents leases the pending events that have been due the longest. A
	// lease is a new version and a Due of c.Until; the events returned carry the
	// new version and the old Due. It passes over the events that skip names, and
	// over any while an earlier one of its wake and target is pending.
	ClaimEvents(ctx context.Context, c Claim, skip Skip) ([]Event, error)

	// CommitEvents saves State, Due and History of each event whose Version is the
	// stored one, and adds one to the version.
	CommitEvents(ctx context.Context, events []Event) (applied []bool, err error)

	// PruneEvents deletes up to limit events that were created before the given
	// time and are in a state other than [Pending], and returns how many.
	PruneEvents(ctx context.Context, state EventState, before time.Time, limit int) (int, error)
}

// Values is the part of a [Store] that keeps counters and small values by name.
type Values interface {
	// Take adds n to the named counter if the sum is from 0 to limit, and returns
	// its value afterwards. A limit of 0 only reads, and a negative n gives units
	// back. A counter starts at 0, and lasts until Sweep passes the expiry that it
	// was first given.
	Take(ctx context.Context, name string, n, limit int, expires time.Time) (count int, taken bool, err error)

	// Load returns the value under key, or nil if there is none or it expired
	// at or before now.
	Load(ctx context.Context, key string, now time.Time) ([]byte, error)

	// LoadAll returns what Load would for each key, in order.
	LoadAll(ctx context.Context, keys []string, now time.Time) ([][]byte, error)

	// Keys returns, in order, up to limit keys that start with prefix, sort after
	// the given key and have a value that Load would return.
	Keys(ctx context.Context, prefix, after string, now time.Time, limit int) ([]string, error)

	// Swap replaces the value under key with next, to last until expires, if
	// Load would return old. An empty old stands for no value, and an empty next
	// deletes.
	Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (swapped bool, err error)

	// Sweep deletes the values and counters that expired at or before now.
	Sweep(ctx context.Context, now time.Time) error
}
