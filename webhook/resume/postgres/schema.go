package postgres

import "github.com/weatherwake/weatherwake/internal/postgres"

// The body is bytea because jsonb would change its bytes and refuse \u0000.
const version1 = `
CREATE TABLE {schema}.weatherwake_jobs (
	number      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	id          text COLLATE "C" NOT NULL UNIQUE,
	key         text COLLATE "C" NOT NULL,
	wake_id     text COLLATE "C" NOT NULL,
	sequence    bigint NOT NULL,
	type        text NOT NULL,
	state       text COLLATE "C" NOT NULL,
	detail      text NOT NULL,
	attempts    integer NOT NULL,
	unfinished  integer NOT NULL,
	accepted_at timestamptz NOT NULL,
	updated_at  timestamptz NOT NULL,
	due_at      timestamptz NOT NULL,
	version     bigint NOT NULL,
	body        bytea
);
CREATE UNIQUE INDEX weatherwake_jobs_key ON {schema}.weatherwake_jobs (key) WHERE key <> '';
CREATE INDEX weatherwake_jobs_wake ON {schema}.weatherwake_jobs (wake_id, number);
CREATE INDEX weatherwake_jobs_state ON {schema}.weatherwake_jobs (state, number);
CREATE INDEX weatherwake_jobs_due ON {schema}.weatherwake_jobs (due_at) WHERE state = 'pending';
CREATE INDEX weatherwake_jobs_done ON {schema}.weatherwake_jobs (updated_at) WHERE state NOT IN ('pending', 'failed')`

func schema() postgres.Schema {
	return postgres.Schema{Component: "resume", Create: version1}
}
