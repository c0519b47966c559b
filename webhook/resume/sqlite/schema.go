package sqlite

import "github.com/weatherwake/weatherwake/internal/sqlite"

// Times are Unix microseconds. The body comes last, so that reading the other
// columns stops short of it.
const version1 = `
CREATE TABLE weatherwake_jobs (
	number      INTEGER PRIMARY KEY AUTOINCREMENT,
	id          TEXT NOT NULL UNIQUE,
	key         TEXT NOT NULL,
	wake_id     TEXT NOT NULL,
	sequence    INTEGER NOT NULL,
	type        TEXT NOT NULL,
	state       TEXT NOT NULL,
	detail      TEXT NOT NULL,
	attempts    INTEGER NOT NULL,
	unfinished  INTEGER NOT NULL,
	accepted_at INTEGER NOT NULL,
	updated_at  INTEGER NOT NULL,
	due_at      INTEGER NOT NULL,
	version     INTEGER NOT NULL,
	body        BLOB
) STRICT;
CREATE UNIQUE INDEX weatherwake_jobs_key ON weatherwake_jobs (key) WHERE key <> '';
CREATE INDEX weatherwake_jobs_wake ON weatherwake_jobs (wake_id, state, sequence);
CREATE INDEX weatherwake_jobs_state ON weatherwake_jobs (state);
CREATE INDEX weatherwake_jobs_due ON weatherwake_jobs (due_at) WHERE state = 'pending';
CREATE INDEX weatherwake_jobs_done ON weatherwake_jobs (updated_at) WHERE state NOT IN ('pending', 'failed')`

func schema() sqlite.Schema {
	return sqlite.Schema{Component: "resume", Create: version1}
}
