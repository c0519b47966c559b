// Package store defines how wakes, their events and a few shared values are
// kept. A store only keeps records: it reads no clock, never looks inside a
// body and holds no policy.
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

// Store is all that an engine needs.
//
// Every method is safe for concurrent use, also from several processes where
// the backend allows them. Each call is atomic, and durable once it returns.
// A call that returns an error may or may not have taken effect. Times are kept
// to the microsecond and come back in UTC; the zero time comes back as zero.
// Ids and keys are UTF-8 without NUL, and sort by their bytes.
//
// No method will be added. New abilities come as optional interfaces: [Counter],
// [Finder] and [Router]. Ask for one with [Ability].
type Store interface {
	Creator

	// Get returns the wake with the id, or [ErrNotFound].
	Get(ctx context.Context, id string) (Wake, error)

	// GetByKey returns the wake with the idempotency key, or [ErrNotFound].
	GetByKey(ctx context.Context, key string) (Wake, error)

	// List returns wakes in descending order of id, which is newest first.
	List(ctx context.Context, q WakeQuery) ([]Wake, error)

	// Events returns events in ascending order of wake id, sequence and target.
	Events(ctx context.Context, q EventQuery) ([]Event, error)

	// ClaimWakes leases the wakes that have been due the longest, and returns
	// them in order of Due, then of Priority. A lease is no more than a new
	// version and a Due of c.Until: should the holder die, the wake falls due
	// again. The records returned carry the new version, and the Due that they
	// had before.
	ClaimWakes(ctx context.Context, c Claim) ([]Wake, error)

	// ClaimEvents does for pending events what ClaimWakes does for wakes. It
	// passes over an event while an earlier one of its wake is pending.
	ClaimEvents(ctx context.Context, c Claim) ([]Event, error)

	// CommitWakes applies each change whose Wake.Version is the stored one:
	// it saves State, Due, Priority, SettledAt and Body, adds one to the version
	// and inserts the event, if any, at version 1. Any other change is a
	// conflict, and writes nothing. applied[i] tells whether changes[i] was
	// applied. A wake appears at most once in a call.
	CommitWakes(ctx context.Context, changes []Change) (applied []bool, err error)

	// CommitEvents saves State, Due and History in the same way.
	CommitEvents(ctx context.Context, events []Event) (applied []bool, err error)

	// Prune deletes up to limit wakes that settled before the given time, with
	// their events, and returns how many. It spares any wake with an event that
	// is not [Delivered].
	Prune(ctx context.Context, before time.Time, limit int) (int, error)

	// Take adds one to the named counter if it is below limit, and returns its
	// value afterwards. A counter starts at 0, so a limit of 0 only reads. It
	// lasts until Sweep passes the expiry that it was first given.
	Take(ctx context.Context, name string, limit int, expires time.Time) (count int, taken bool, err error)

	// Load returns the value under key, or nil if there is none or it expired
	// at or before now.
	Load(ctx context.Context, key string, now time.Time) ([]byte, error)

	// Swap replaces the value under key with next, to last until expires, if
	// Load would return old. An empty old stands for no value, and an empty next
	// deletes.
	Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (swapped bool, err error)

	// Sweep deletes the values and counters that expired at or before now.
	Sweep(ctx context.Context, now time.Time) error
}

// Creator adds wakes. The SQL stores can give one that writes inside the
// caller's own transaction. Theirs is also a whole [Store], with every ability,
// so that an engine can read and change wakes in that transaction too.
type Creator interface {
	// Create stores w at version 1 and returns it. If a wake already has its
	// Key, Create stores nothing and returns that wake instead.
	Create(ctx context.Context, w Wake) (Wake, error)
}
