package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/weatherwake/weatherwake/internal/postgres"
	"github.com/weatherwake/weatherwake/store/internal/upgrade"
)

func schema() postgres.Schema {
	return postgres.Schema{Component: "store", Create: tables, Upgrades: []string{fromVersion1, tables + fromVersion2}}
}

// tables is version 3. NULL stands for the zero time. Most indexes are partial, so
// a wake pays only for the fields that it uses. Its tags are a JSON array, which a
// trigger copies to a table of their own.
//
// A wake's row is also the lock on its events. Whoever changes either takes the
// wakes first, in order of id, and whoever cannot keep that order skips locked
// rows. So no two calls can deadlock.
//
// A lease changes no indexed column, and a site's page has room for the new row.
//
// An event is blocked while an earlier one of its wake and target is pending. That
// keeps it out of the index through which claims would otherwise wade.
const tables = `
CREATE TABLE {schema}.store_wakes (
	version      bigint NOT NULL DEFAULT 1,
	due          timestamptz,
	settled_at   timestamptz,
	window_start timestamptz,
	window_end   timestamptz,
	attention    integer NOT NULL,
	id           text COLLATE "C" PRIMARY KEY,
	key          text COLLATE "C",
	owner        text COLLATE "C" NOT NULL,
	site         text COLLATE "C" NOT NULL,
	state        text COLLATE "C" NOT NULL,
	tags         text COLLATE "C" NOT NULL,
	search_text  text COLLATE "C" NOT NULL,
	body         bytea
) WITH (fillfactor = 85, autovacuum_vacuum_scale_factor = 0.05);
CREATE UNIQUE INDEX store_wakes_key ON {schema}.store_wakes (key) WHERE key IS NOT NULL;
CREATE INDEX store_wakes_site ON {schema}.store_wakes (site, ` + dueOrZero + `) WHERE site <> '';
CREATE INDEX store_wakes_due ON {schema}.store_wakes (due) WHERE due IS NOT NULL;
CREATE INDEX store_wakes_settled ON {schema}.store_wakes (settled_at) WHERE settled_at IS NOT NULL;
CREATE INDEX store_wakes_state ON {schema}.store_wakes (state, id);
CREATE INDEX store_wakes_owner ON {schema}.store_wakes (owner, id) WHERE owner <> '';
CREATE INDEX store_wakes_owner_state ON {schema}.store_wakes (owner, state, id) WHERE owner <> '';
CREATE INDEX store_wakes_owner_window ON {schema}.store_wakes (owner, window_start, id) WHERE owner <> '' AND window_start IS NOT NULL;
CREATE INDEX store_wakes_window ON {schema}.store_wakes (window_start, id) WHERE window_start IS NOT NULL;
CREATE INDEX store_wakes_window_end ON {schema}.store_wakes (window_end) WHERE window_end IS NOT NULL;
CREATE INDEX store_wakes_attention ON {schema}.store_wakes (id) WHERE attention <> 0;

CREATE TABLE {schema}.store_tags (
	tag     text COLLATE "C",
	wake_id text COLLATE "C",
	owner   text COLLATE "C" NOT NULL,
	PRIMARY KEY (tag, wake_id)
);
CREATE INDEX store_tags_owner ON {schema}.store_tags (owner, tag, wake_id) WHERE owner <> '';
CREATE FUNCTION {schema}.store_tags_copy() RETURNS trigger LANGUAGE plpgsql
SET search_path = {schema}, pg_temp SET plan_cache_mode = force_custom_plan AS $$
BEGIN
	IF OLD.tags <> '' THEN
		DELETE FROM store_tags WHERE tag = ANY (ARRAY(SELECT json_array_elements_text(OLD.tags::json))) AND wake_id = OLD.id;
	END IF;
	IF NEW.tags <> '' THEN
		INSERT INTO store_tags SELECT json_array_elements_text(NEW.tags::json), NEW.id, NEW.owner ON CONFLICT DO NOTHING;
	END IF;
	RETURN NULL;
END $$;
CREATE TRIGGER tags_added AFTER INSERT ON {schema}.store_wakes
	FOR EACH ROW WHEN (NEW.tags <> '') EXECUTE FUNCTION {schema}.store_tags_copy();
CREATE TRIGGER tags_changed AFTER UPDATE OF tags ON {schema}.store_wakes
	FOR EACH ROW WHEN (NEW.tags <> OLD.tags) EXECUTE FUNCTION {schema}.store_tags_copy();
CREATE TRIGGER tags_removed AFTER DELETE ON {schema}.store_wakes
	FOR EACH ROW WHEN (OLD.tags <> '') EXECUTE FUNCTION {schema}.store_tags_copy();

CREATE TABLE {schema}.store_sites (
	due          timestamptz NOT NULL,
	priority     bigint NOT NULL DEFAULT 0,
	lease        bigint NOT NULL DEFAULT 0,
	leased_until timestamptz,
	key          text COLLATE "C" PRIMARY KEY,
	body         bytea
) WITH (fillfactor = 45, autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX store_sites_due ON {schema}.store_sites (due, priority, key);

CREATE TABLE {schema}.store_events (
	created_at timestamptz,
	due        timestamptz,
	version    bigint NOT NULL DEFAULT 1,
	sequence   bigint NOT NULL,
	blocked    boolean NOT NULL DEFAULT false,
	wake_id    text COLLATE "C" NOT NULL,
	target     text COLLATE "C" NOT NULL,
	owner      text COLLATE "C" NOT NULL,
	id         text NOT NULL,
	state      text COLLATE "C" NOT NULL,
	history    bytea,
	body       bytea,
	PRIMARY KEY (wake_id, sequence, target)
) WITH (toast_tuple_target = 4000, autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX store_events_undelivered ON {schema}.store_events (state, wake_id, sequence, target) WHERE state <> 'delivered';
CREATE INDEX store_events_due ON {schema}.store_events (due) WHERE state = 'pending' AND NOT blocked;
CREATE INDEX store_events_ended ON {schema}.store_events (state, created_at) WHERE state <> 'pending';

CREATE TABLE {schema}.store_values (
	expires timestamptz NOT NULL,
	key     text COLLATE "C" PRIMARY KEY,
	value   bytea NOT NULL
) WITH (toast_tuple_target = 8000);
ALTER TABLE {schema}.store_values ALTER value SET STORAGE EXTERNAL;
CREATE INDEX store_values_expires ON {schema}.store_values (expires);

CREATE TABLE {schema}.store_counters (
	expires timestamptz NOT NULL,
	count   bigint NOT NULL,
	name    text COLLATE "C" PRIMARY KEY
);
CREATE INDEX store_counters_expires ON {schema}.store_counters (expires);
`

// dueOrZero sorts the wakes that have no due time of their own first.
const dueOrZero = `coalesce(due, '-infinity')`

// fromVersion1 adds only as much of version 2 as fromVersion2 reads.
const fromVersion1 = `
ALTER TABLE {schema}.wakes ADD owner text NOT NULL DEFAULT '', ADD tags text NOT NULL DEFAULT '';
ALTER TABLE {schema}.wake_events ADD owner text NOT NULL DEFAULT '', ADD target text NOT NULL DEFAULT '';
`

// fromVersion2 moves every row to a table of another name, so that an older worker
// that is still running can change nothing. Roles keep the rights that they had.
// Package upgrade does the rest.
const fromVersion2 = `
LOCK TABLE {schema}.wake_heads, {schema}.wakes, {schema}.wake_events, {schema}.wake_values, {schema}.wake_counters;
INSERT INTO {schema}.store_wakes (id, key, owner, version, site, due, settled_at, state, tags, search_text, attention, body)
	SELECT id, key, owner, version, '` + upgrade.Unfiled + `', due, settled_at, state, tags, '', 0, body
	FROM {schema}.wakes JOIN {schema}.wake_heads USING (id) ORDER BY id;
INSERT INTO {schema}.store_events
	SELECT created_at, due, version, sequence, blocked, wake_id, target, owner, id, state, history, body FROM {schema}.wake_events;
INSERT INTO {schema}.store_values SELECT expires, key, value FROM {schema}.wake_values;
INSERT INTO {schema}.store_counters SELECT expires, count, name FROM {schema}.wake_counters;
DECLARE statement text;
BEGIN
	FOR statement IN SELECT format('GRANT %s ON %s.%I TO %s', privilege_type, relnamespace::regnamespace, name, grantee::regrole)
		FROM pg_catalog.pg_class, aclexplode(relacl), unnest(` + tableNames + `) name
		WHERE reltype = pg_typeof(NULL::{schema}.wakes) AND grantee <> 0
	LOOP EXECUTE statement; END LOOP;
END;
DROP TABLE {schema}.wake_heads, {schema}.wakes, {schema}.wake_events, {schema}.wake_values, {schema}.wake_counters;
DROP TABLE IF EXISTS {schema}.wake_tags;
DROP FUNCTION IF EXISTS {schema}.wake_tags_copy;
ANALYZE {schema}.store_wakes, {schema}.store_events, {schema}.store_values;
`

const tableNames = `ARRAY['store_wakes', 'store_tags', 'store_sites', 'store_events', 'store_values', 'store_counters']`

// unusableTables lists the tables that are missing or that the role may not
// read and write. Given several rights, has_table_privilege would accept any one.
const unusableTables = `SELECT name FROM unnest(` + tableNames + `) name WHERE (
	SELECT bool_and(has_table_privilege(to_regclass($1 || '.' || name), privilege))
	FROM unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) privilege) IS NOT TRUE`

// Verify fails if one of the store's tables is missing, or the role may not
// read and write it. It does not look for damage in the server's files.
func (s *Store) Verify(ctx context.Context) error {
	unusable, err := query(ctx, s.db, pgx.RowTo[string], unusableTables, s.db.SQL("{schema}"))
	if err != nil || len(unusable) == 0 {
		return err
	}
	const problem = "these tables are missing, or the role lacks SELECT, INSERT, UPDATE or DELETE on them: "
	return s.db.Explain(errors.New(problem + strings.Join(unusable, ", ")))
}
