package sqlite

import (
	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store/internal/upgrade"
)

func schema() sqlite.Schema {
	return sqlite.Schema{Component: "store", Create: tables, Upgrades: []string{fromVersion1, tables + fromVersion2}}
}

// tables is version 3. Times are microseconds since 1970, and NULL stands for the
// zero time. Most indexes are partial, so a wake pays only for the fields that it
// uses. Its tags are a JSON array, which triggers copy to a table of their own.
//
// An event is blocked while an earlier one of its wake and target is pending. That
// keeps it out of the index through which claims would otherwise wade. Its body is
// large and never changes, and lies apart so that a claim does not write it again.
const tables = `
CREATE TABLE weatherwake_store_wakes (
	n            INTEGER PRIMARY KEY,
	id           TEXT NOT NULL,
	key          TEXT,
	owner        TEXT NOT NULL,
	version      INTEGER NOT NULL DEFAULT 1,
	site         TEXT NOT NULL,
	due          INTEGER,
	settled_at   INTEGER,
	state        TEXT NOT NULL,
	tags         TEXT NOT NULL,
	search_text  TEXT NOT NULL,
	window_start INTEGER,
	window_end   INTEGER,
	attention    INTEGER NOT NULL,
	body         BLOB
) STRICT;
CREATE UNIQUE INDEX weatherwake_store_wakes_id ON weatherwake_store_wakes (id);
CREATE UNIQUE INDEX weatherwake_store_wakes_key ON weatherwake_store_wakes (key) WHERE key IS NOT NULL;
CREATE INDEX weatherwake_store_wakes_site ON weatherwake_store_wakes (site, ` + dueOrZero + `) WHERE site <> '';
CREATE INDEX weatherwake_store_wakes_due ON weatherwake_store_wakes (due, site) WHERE due IS NOT NULL;
CREATE INDEX weatherwake_store_wakes_settled ON weatherwake_store_wakes (settled_at) WHERE settled_at IS NOT NULL;
CREATE INDEX weatherwake_store_wakes_state ON weatherwake_store_wakes (state, id);
CREATE INDEX weatherwake_store_wakes_owner ON weatherwake_store_wakes (owner, id) WHERE owner <> '';
CREATE INDEX weatherwake_store_wakes_owner_state ON weatherwake_store_wakes (owner, state, id) WHERE owner <> '';
CREATE INDEX weatherwake_store_wakes_owner_window ON weatherwake_store_wakes (owner, window_start, id)
	WHERE owner <> '' AND window_start IS NOT NULL;
CREATE INDEX weatherwake_store_wakes_window ON weatherwake_store_wakes (window_start, id) WHERE window_start IS NOT NULL;
CREATE INDEX weatherwake_store_wakes_window_end ON weatherwake_store_wakes (window_end) WHERE window_end IS NOT NULL;
CREATE INDEX weatherwake_store_wakes_search ON weatherwake_store_wakes (id, search_text) WHERE search_text <> '';
CREATE INDEX weatherwake_store_wakes_attention ON weatherwake_store_wakes (id) WHERE attention <> 0;

CREATE TABLE weatherwake_store_tags (
	tag     TEXT NOT NULL,
	wake_id TEXT NOT NULL,
	owner   TEXT NOT NULL,
	PRIMARY KEY (tag, wake_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX weatherwake_store_tags_owner ON weatherwake_store_tags (owner, tag, wake_id) WHERE owner <> '';
CREATE TRIGGER weatherwake_store_tags_added AFTER INSERT ON weatherwake_store_wakes WHEN new.tags <> '' BEGIN
	INSERT INTO weatherwake_store_tags SELECT DISTINCT value, new.id, new.owner FROM json_each(new.tags);
END;
CREATE TRIGGER weatherwake_store_tags_changed AFTER UPDATE OF tags ON weatherwake_store_wakes WHEN new.tags <> old.tags BEGIN
	DELETE FROM weatherwake_store_tags WHERE tag IN (SELECT value FROM json_each(nullif(old.tags, ''))) AND wake_id = old.id;
	INSERT INTO weatherwake_store_tags SELECT DISTINCT value, new.id, new.owner FROM json_each(nullif(new.tags, ''));
END;
CREATE TRIGGER weatherwake_store_tags_removed AFTER DELETE ON weatherwake_store_wakes WHEN old.tags <> '' BEGIN
	DELETE FROM weatherwake_store_tags WHERE tag IN (SELECT value FROM json_each(old.tags)) AND wake_id = old.id;
END;

CREATE TABLE weatherwake_store_sites (
	n            INTEGER PRIMARY KEY,
	key          TEXT NOT NULL,
	due          INTEGER NOT NULL,
	priority     INTEGER NOT NULL DEFAULT 0,
	lease        INTEGER NOT NULL DEFAULT 0,
	leased_until INTEGER,
	body         BLOB
) STRICT;
CREATE UNIQUE INDEX weatherwake_store_sites_key ON weatherwake_store_sites (key);
CREATE INDEX weatherwake_store_sites_due ON weatherwake_store_sites (due, priority, key);

CREATE TABLE weatherwake_store_events (
	n          INTEGER PRIMARY KEY,
	wake_id    TEXT NOT NULL,
	sequence   INTEGER NOT NULL,
	target     TEXT NOT NULL,
	owner      TEXT NOT NULL,
	id         TEXT NOT NULL,
	state      TEXT NOT NULL,
	created_at INTEGER,
	due        INTEGER,
	blocked    INTEGER NOT NULL DEFAULT FALSE,
	version    INTEGER NOT NULL DEFAULT 1,
	history    BLOB
) STRICT;
CREATE UNIQUE INDEX weatherwake_store_events_wake ON weatherwake_store_events (wake_id, sequence, target);
CREATE INDEX weatherwake_store_events_undelivered ON weatherwake_store_events (state, wake_id, sequence, target, created_at)
	WHERE state <> 'delivered';
CREATE INDEX weatherwake_store_events_due ON weatherwake_store_events (due, n, target, owner) WHERE state = 'pending' AND NOT blocked;
CREATE INDEX weatherwake_store_events_ended ON weatherwake_store_events (state, created_at) WHERE state <> 'pending';

CREATE TABLE weatherwake_store_event_bodies (
	event INTEGER PRIMARY KEY,
	body  BLOB
) STRICT;
CREATE TRIGGER weatherwake_store_event_removed AFTER DELETE ON weatherwake_store_events BEGIN
	DELETE FROM weatherwake_store_event_bodies WHERE event = old.n;
END;

CREATE TABLE weatherwake_store_values (
	key     TEXT NOT NULL PRIMARY KEY,
	expires INTEGER NOT NULL,
	value   BLOB NOT NULL
) STRICT;
CREATE INDEX weatherwake_store_values_expires ON weatherwake_store_values (expires);

CREATE TABLE weatherwake_store_counters (
	name    TEXT PRIMARY KEY,
	expires INTEGER NOT NULL,
	count   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX weatherwake_store_counters_expires ON weatherwake_store_counters (expires);
`

// dueOrZero sorts the wakes that have no due time of their own first.
const dueOrZero = `ifnull(due, -9223372036854775807)`

// fromVersion1 adds only as much of version 2 as fromVersion2 reads.
const fromVersion1 = `
ALTER TABLE weatherwake_wakes  ADD owner  TEXT NOT NULL DEFAULT '';
ALTER TABLE weatherwake_wakes  ADD tags   TEXT NOT NULL DEFAULT '';
ALTER TABLE weatherwake_events ADD owner  TEXT NOT NULL DEFAULT '';
ALTER TABLE weatherwake_events ADD target TEXT NOT NULL DEFAULT ''
`

// fromVersion2 moves every row to a table of another name, so that an older worker
// that is still running can change nothing. Package upgrade does the rest.
const fromVersion2 = `
INSERT INTO weatherwake_store_wakes (id, key, owner, version, site, due, settled_at, state, tags, search_text, attention, body)
	SELECT id, key, owner, version, '` + upgrade.Unfiled + `', due, settled_at, state, tags, '', 0, body FROM weatherwake_wakes ORDER BY n;
INSERT INTO weatherwake_store_events
	SELECT n, wake_id, sequence, target, owner, id, state, created_at, due, blocked, version, history FROM weatherwake_events;
INSERT INTO weatherwake_store_event_bodies SELECT event, body FROM weatherwake_event_bodies;
INSERT INTO weatherwake_store_values SELECT key, expires, value FROM weatherwake_values;
INSERT INTO weatherwake_store_counters SELECT name, expires, count FROM weatherwake_counters;
DROP TABLE weatherwake_wakes;
DROP TABLE IF EXISTS weatherwake_tags;
DROP TABLE weatherwake_events;
DROP TABLE weatherwake_event_bodies;
DROP TABLE weatherwake_values;
DROP TABLE weatherwake_counters;
`
