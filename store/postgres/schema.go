package postgres

import "github.com/weatherwake/weatherwake/internal/postgres"

func schema() postgres.Schema {
	return postgres.Schema{Component: "store", Steps: []string{version1, version2}}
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

// Version 2 only adds, so a process of version 1 that is still running goes on
// working. What that process inserts is marked unindexed, like the older rows.
//
// The new indexes are partial, so a wake pays only for the fields that it uses.
// The three on owner spell one condition in three ways, so that a query which
// repeats one spelling can use no other index.
//
// A wake's tags are a JSON array, which a trigger copies to wake_tags.
const version2 = `
ALTER TABLE {schema}.wake_heads ADD priority bigint NOT NULL DEFAULT 0;
DROP INDEX {schema}.wake_heads_due;
CREATE INDEX wake_heads_due ON {schema}.wake_heads (due, priority) WHERE due IS NOT NULL;

ALTER TABLE {schema}.wakes
	ADD window_start timestamptz,
	ADD attention    boolean NOT NULL DEFAULT false,
	ADD unindexed    boolean NOT NULL DEFAULT true,
	ADD owner        text COLLATE "C" NOT NULL DEFAULT '',
	ADD tags         text COLLATE "C" NOT NULL DEFAULT '',
	ADD search_text  text COLLATE "C" NOT NULL DEFAULT '';
CREATE INDEX wakes_owner ON {schema}.wakes (owner, id) WHERE owner > '';
CREATE INDEX wakes_owner_state ON {schema}.wakes (owner, state, id) WHERE length(owner) > 0;
CREATE INDEX wakes_owner_window ON {schema}.wakes (owner, window_start, id) WHERE owner <> '' AND window_start IS NOT NULL;
CREATE INDEX wakes_window ON {schema}.wakes (window_start, id) WHERE window_start IS NOT NULL;
CREATE INDEX wakes_search ON {schema}.wakes (id) WHERE search_text <> '';
CREATE INDEX wakes_attention ON {schema}.wakes (id) WHERE attention;
CREATE INDEX wakes_unindexed ON {schema}.wakes (id) WHERE unindexed;

CREATE TABLE {schema}.wake_tags (
	tag     text COLLATE "C",
	wake_id text COLLATE "C",
	owner   text COLLATE "C" NOT NULL,
	PRIMARY KEY (tag, wake_id)
);
CREATE INDEX wake_tags_owner ON {schema}.wake_tags (owner, tag, wake_id) WHERE owner <> '';
CREATE FUNCTION {schema}.wake_tags_copy() RETURNS trigger LANGUAGE plpgsql
SET search_path = {schema}, pg_temp SET enable_seqscan = off AS $$
BEGIN
	IF OLD.tags <> '' THEN
		DELETE FROM wake_tags WHERE tag = ANY (ARRAY(SELECT json_array_elements_text(OLD.tags::json))) AND wake_id = OLD.id;
	END IF;
	IF NEW.tags <> '' THEN
		INSERT INTO wake_tags SELECT json_array_elements_text(NEW.tags::json), NEW.id, NEW.owner ON CONFLICT DO NOTHING;
	END IF;
	RETURN NULL;
END $$;
CREATE TRIGGER tags_added AFTER INSERT ON {schema}.wakes
	FOR EACH ROW WHEN (NEW.tags <> '') EXECUTE FUNCTION {schema}.wake_tags_copy();
CREATE TRIGGER tags_changed AFTER UPDATE OF tags ON {schema}.wakes
	FOR EACH ROW WHEN (NEW.tags <> OLD.tags) EXECUTE FUNCTION {schema}.wake_tags_copy();
CREATE TRIGGER tags_removed AFTER DELETE ON {schema}.wakes
	FOR EACH ROW WHEN (OLD.tags <> '') EXECUTE FUNCTION {schema}.wake_tags_copy();

ALTER TABLE {schema}.wake_events
	ADD target text COLLATE "C" NOT NULL DEFAULT '',
	ADD owner  text COLLATE "C" NOT NULL DEFAULT '',
	DROP CONSTRAINT wake_events_pkey,
	ADD CONSTRAINT wake_events_pkey PRIMARY KEY (wake_id, sequence, target);
DROP INDEX {schema}.wake_events_undelivered;
CREATE INDEX wake_events_undelivered ON {schema}.wake_events (state, wake_id, sequence, target) WHERE state <> 'delivered';
`
