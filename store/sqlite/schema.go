package sqlite

import "github.com/weatherwake/weatherwake/internal/sqlite"

func schema() sqlite.Schema {
	return sqlite.Schema{Component: "store", Steps: []string{version1}}
}

// Times are microseconds since 1970, and NULL stands for the zero time.
//
// Two flags keep rows out of an index through which a query would otherwise
// wade. A wake is held while it has an event that is not delivered. An event is
// blocked while an earlier one of its wake is pending.
//
// An event's body is large and never changes. It lies apart, so that claiming
// and marking the event do not write it again.
const version1 = `
CREATE TABLE weatherwake_wakes (
	n          INTEGER PRIMARY KEY,
	id         TEXT NOT NULL,
	key        TEXT,
	state      TEXT NOT NULL,
	due        INTEGER,
	settled_at INTEGER,
	held       INTEGER NOT NULL DEFAULT FALSE,
	version    INTEGER NOT NULL DEFAULT 1,
	body       BLOB
) STRICT;
CREATE UNIQUE INDEX weatherwake_wakes_id ON weatherwake_wakes (id);
CREATE UNIQUE INDEX weatherwake_wakes_key ON weatherwake_wakes (key) WHERE key IS NOT NULL;
CREATE INDEX weatherwake_wakes_state ON weatherwake_wakes (state, id);
CREATE INDEX weatherwake_wakes_due ON weatherwake_wakes (due) WHERE due IS NOT NULL;
CREATE INDEX weatherwake_wakes_prunable ON weatherwake_wakes (settled_at) WHERE settled_at IS NOT NULL AND NOT held;

CREATE TABLE weatherwake_events (
	n          INTEGER PRIMARY KEY,
	wake_id    TEXT NOT NULL,
	sequence   INTEGER NOT NULL,
	id         TEXT NOT NULL,
	state      TEXT NOT NULL,
	created_at INTEGER,
	due        INTEGER,
	blocked    INTEGER NOT NULL DEFAULT FALSE,
	version    INTEGER NOT NULL DEFAULT 1,
	history    BLOB
) STRICT;
CREATE UNIQUE INDEX weatherwake_events_wake ON weatherwake_events (wake_id, sequence);
CREATE INDEX weatherwake_events_undelivered ON weatherwake_events (state, wake_id, sequence, created_at) WHERE state <> 'delivered';
CREATE INDEX weatherwake_events_due ON weatherwake_events (due) WHERE state = 'pending' AND NOT blocked;

CREATE TABLE weatherwake_event_bodies (
	event INTEGER PRIMARY KEY,
	body  BLOB
) STRICT;

CREATE TABLE weatherwake_values (
	key     TEXT NOT NULL PRIMARY KEY,
	expires INTEGER NOT NULL,
	value   BLOB NOT NULL
) STRICT;
CREATE INDEX weatherwake_values_expires ON weatherwake_values (expires);

CREATE TABLE weatherwake_counters (
	name    TEXT PRIMARY KEY,
	expires INTEGER NOT NULL,
	count   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX weatherwake_counters_expires ON weatherwake_counters (expires);
`
