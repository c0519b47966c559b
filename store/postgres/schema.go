package postgres

import "github.com/weatherwake/weatherwake/internal/postgres"

func schema() postgres.Schema {
	return postgres.Schema{Component: "store", Steps: []string{version1}}
}

// A wake is two rows. Its head is narrow, so that a claim copies no body and
// touches two indexes. The rest lies in pages that are left half empty, so that
// a new body goes beside the old one and touches no index at all.
//
// The head is also the wake's lock. Whoever changes a wake or its events takes
// the heads first, in order of id, and whoever cannot keep that order skips
// locked rows. So no two calls can deadlock.
//
// Two flags keep rows out of an index through which a query would otherwise
// wade. A wake is held while it has an event that is not delivered. An event is
// blocked while an earlier one of its wake is pending.
//
// Each query can use one index only, so that no plan rests on statistics. That
// is why wakes_state is partial: it must not be open to a search by id.
const version1 = `
CREATE TABLE {schema}.wake_heads (
	due        timestamptz,
	settled_at timestamptz,
	version    bigint NOT NULL DEFAULT 1,
	held       boolean NOT NULL DEFAULT false,
	id         text COLLATE "C" PRIMARY KEY
) WITH (autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX wake_heads_due ON {schema}.wake_heads (due) WHERE due IS NOT NULL;
CREATE INDEX wake_heads_prunable ON {schema}.wake_heads (settled_at) WHERE settled_at IS NOT NULL AND NOT held;

CREATE TABLE {schema}.wakes (
	id    text COLLATE "C" PRIMARY KEY,
	key   text COLLATE "C",
	state text COLLATE "C" NOT NULL,
	body  bytea
) WITH (fillfactor = 45);
CREATE UNIQUE INDEX wakes_key ON {schema}.wakes (key) WHERE key IS NOT NULL;
CREATE INDEX wakes_state ON {schema}.wakes (state, id) WHERE length(state) >= 0;

CREATE TABLE {schema}.wake_events (
	created_at timestamptz,
	due        timestamptz,
	version    bigint NOT NULL DEFAULT 1,
	sequence   bigint NOT NULL,
	blocked    boolean NOT NULL DEFAULT false,
	wake_id    text COLLATE "C" NOT NULL,
	id         text NOT NULL,
	state      text COLLATE "C" NOT NULL,
	history    bytea,
	body       bytea,
	PRIMARY KEY (wake_id, sequence)
) WITH (autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX wake_events_undelivered ON {schema}.wake_events (state, wake_id, sequence) WHERE state <> 'delivered';
CREATE INDEX wake_events_due ON {schema}.wake_events (due) WHERE state = 'pending' AND NOT blocked;

CREATE TABLE {schema}.wake_values (
	expires timestamptz NOT NULL,
	key     text COLLATE "C" PRIMARY KEY,
	value   bytea NOT NULL
);
ALTER TABLE {schema}.wake_values ALTER value SET STORAGE EXTERNAL;
CREATE INDEX wake_values_expires ON {schema}.wake_values (expires);

CREATE TABLE {schema}.wake_counters (
	expires timestamptz NOT NULL,
	count   bigint NOT NULL,
	name    text COLLATE "C" PRIMARY KEY
);
CREATE INDEX wake_counters_expires ON {schema}.wake_counters (expires);
`
