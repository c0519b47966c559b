package sqlite

import "github.com/weatherwake/weatherwake/internal/sqlite"

func schema() sqlite.Schema {
	return sqlite.Schema{Component: "store", Steps: []string{version1, version2}}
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

// Version 2 only adds, so a process of version 1 that is still running goes on
// working. What that process inserts is marked unindexed, like the older rows.
//
// The new indexes are partial, so a wake pays only for the fields that it uses.
// Their conditions are spelled as the queries of package rows spell them.
//
// A wake's tags are a JSON array, which triggers copy to weatherwake_tags.
const version2 = `
ALTER TABLE weatherwake_wakes ADD priority     INTEGER NOT NULL DEFAULT 0;
ALTER TABLE weatherwake_wakes ADD owner        TEXT NOT NULL DEFAULT '';
ALTER TABLE weatherwake_wakes ADD tags         TEXT NOT NULL DEFAULT '';
ALTER TABLE weatherwake_wakes ADD search_text  TEXT NOT NULL DEFAULT '';
ALTER TABLE weatherwake_wakes ADD window_start INTEGER;
ALTER TABLE weatherwake_wakes ADD attention    INTEGER NOT NULL DEFAULT 0;
ALTER TABLE weatherwake_wakes ADD unindexed    INTEGER NOT NULL DEFAULT 1;
DROP INDEX weatherwake_wakes_due;
CREATE INDEX weatherwake_wakes_due ON weatherwake_wakes (due, priority) WHERE due IS NOT NULL;
CREATE INDEX weatherwake_wakes_owner ON weatherwake_wakes (owner, id) WHERE owner > '';
CREATE INDEX weatherwake_wakes_owner_state ON weatherwake_wakes (owner, state, id) WHERE length(owner) > 0;
CREATE INDEX weatherwake_wakes_owner_window ON weatherwake_wakes (owner, window_start, id) WHERE owner <> '' AND window_start IS NOT NULL;
CREATE INDEX weatherwake_wakes_window ON weatherwake_wakes (window_start, id) WHERE window_start IS NOT NULL;
CREATE INDEX weatherwake_wakes_search ON weatherwake_wakes (id, search_text) WHERE search_text <> '';
CREATE INDEX weatherwake_wakes_attention ON weatherwake_wakes (id) WHERE attention;
CREATE INDEX weatherwake_wakes_unindexed ON weatherwake_wakes (id) WHERE unindexed;

CREATE TABLE weatherwake_tags (
	tag     TEXT NOT NULL,
	wake_id TEXT NOT NULL,
	owner   TEXT NOT NULL,
	PRIMARY KEY (tag, wake_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX weatherwake_tags_owner ON weatherwake_tags (owner, tag, wake_id) WHERE owner <> '';
CREATE TRIGGER weatherwake_tags_added AFTER INSERT ON weatherwake_wakes WHEN new.tags <> '' BEGIN
	INSERT INTO weatherwake_tags SELECT DISTINCT value, new.id, new.owner FROM json_each(new.tags);
END;
CREATE TRIGGER weatherwake_tags_changed AFTER UPDATE OF tags ON weatherwake_wakes WHEN new.tags <> old.tags BEGIN
	DELETE FROM weatherwake_tags WHERE tag IN (SELECT value FROM json_each(nullif(old.tags, ''))) AND wake_id = old.id;
	INSERT INTO weatherwake_tags SELECT DISTINCT value, new.id, new.owner FROM json_each(nullif(new.tags, ''));
END;
CREATE TRIGGER weatherwake_tags_removed AFTER DELETE ON weatherwake_wakes WHEN old.tags <> '' BEGIN
	DELETE FROM weatherwake_tags WHERE tag IN (SELECT value FROM json_each(old.tags)) AND wake_id = old.id;
END;

ALTER TABLE weatherwake_events ADD target TEXT NOT NULL DEFAULT '';
ALTER TABLE weatherwake_events ADD owner  TEXT NOT NULL DEFAULT '';
DROP INDEX weatherwake_events_wake;
DROP INDEX weatherwake_events_undelivered;
DROP INDEX weatherwake_events_due;
CREATE UNIQUE INDEX weatherwake_events_wake ON weatherwake_events (wake_id, sequence, target);
CREATE INDEX weatherwake_events_undelivered ON weatherwake_events (state, wake_id, sequence, target, created_at) WHERE state <> 'delivered';
CREATE INDEX weatherwake_events_due ON weatherwake_events (due, n, target, owner) WHERE state = 'pending' AND NOT blocked;
`
