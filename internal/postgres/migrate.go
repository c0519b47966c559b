package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Schema describes one component's tables. Several components, and a host's
// own tables, may share a PostgreSQL schema.
type Schema struct {
	// Component names the tables' owner in weatherwake_migrations. It is a
	// plain word, since it goes into SQL as it is.
	Component string

	// Create makes the tables, at the current version, where there are none.
	Create string

	// Upgrades[i] leads from version i+1 to the next. It runs as PL/pgSQL.
	Upgrades []string
}

func (s Schema) current() int { return len(s.Upgrades) + 1 }

const (
	createVersions = `CREATE TABLE IF NOT EXISTS {schema}.weatherwake_migrations (
	component text PRIMARY KEY,
	version   integer NOT NULL CHECK (version >= 0)
);`
	recordVersion = `INSERT INTO {schema}.weatherwake_migrations VALUES ('%s', %d)
	ON CONFLICT (component) DO UPDATE SET version = excluded.version;`

	ifAtVersion = `DO $weatherwake$ BEGIN
IF (SELECT version FROM {schema}.weatherwake_migrations WHERE component = '%s') = %d THEN
%s
END IF;
END $weatherwake$;
`

	// migrateTries allows for a deadlock with an older program that is still at work.
	migrateTries = 3
)

// Scripts returns the SQL to run at each version, starting with none at all. Each
// records the version that it leads to. The first leads straight to the current
// one, after which the others do nothing. The named schema must exist when they run.
func (s Schema) Scripts(name string) ([]string, error) {
	db, err := named(name)
	if err != nil {
		return nil, err
	}
	return db.scripts(s), nil
}

func (db *DB) scripts(s Schema) []string {
	recorded := func(script string, version int) string {
		return strings.TrimSuffix(strings.TrimSpace(script), ";") + ";\n\n" + fmt.Sprintf(recordVersion, s.Component, version)
	}
	scripts := []string{db.SQL(createVersions + "\n\n" + recorded(s.Create, s.current()) + "\n")}
	for i, upgrade := range s.Upgrades {
		scripts = append(scripts, db.SQL(fmt.Sprintf(ifAtVersion, s.Component, i+1, recorded(upgrade, i+2))))
	}
	return scripts
}

// migrate changes nothing that is already in place, so that a role with no
// right to create can open tables that are up to date.
func (db *DB) migrate(ctx context.Context, schema Schema) error {
	for try := 1; ; try++ {
		err := pgx.BeginTxFunc(ctx, db.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
			return db.migrateIn(ctx, tx, schema)
		})
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "40P01" || try == migrateTries {
			return err
		}
	}
}

func (db *DB) migrateIn(ctx context.Context, tx pgx.Tx, schema Schema) error {
	// One lock for all components, which share the schema and the table of
	// versions. The timeout frees the lock of a process that is stopped here.
	var serverPID uint32
	err := tx.QueryRow(ctx, `SELECT pg_backend_pid(), set_config('idle_in_transaction_session_timeout', '30s', true),
		pg_advisory_xact_lock(hashtextextended($1, 0))`, db.unnamed, "weatherwake "+db.name).Scan(&serverPID, nil, nil)
	if err != nil {
		return err
	}
	// A pooler greets its clients with a process id of its own making.
	db.behindPooler = serverPID != tx.Conn().PgConn().PID()

	version, err := db.version(ctx, tx, schema.Component)
	if err != nil {
		return err
	}
	if version > schema.current() {
		return fmt.Errorf("its %s tables are at version %d, but this program knows only up to %d: use a newer program",
			schema.Component, version, schema.current())
	}
	for _, script := range db.scripts(schema)[version:] {
		if _, err := tx.Exec(ctx, script); err != nil {
			return fmt.Errorf("migrating its %s tables to version %d: %w", schema.Component, schema.current(), err)
		}
	}
	return nil
}

// version returns the component's version. It makes the schema if it is missing.
func (db *DB) version(ctx context.Context, tx pgx.Tx, component string) (int, error) {
	var hasSchema, hasTable bool
	err := tx.QueryRow(ctx, `SELECT
		EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1),
		EXISTS (SELECT FROM pg_catalog.pg_tables WHERE schemaname = $1 AND tablename = 'weatherwake_migrations')`,
		db.unnamed, db.name).Scan(&hasSchema, &hasTable)
	if err == nil && !hasSchema {
		_, err = tx.Exec(ctx, db.SQL(`CREATE SCHEMA {schema}`))
	}
	if err != nil || !hasTable {
		return 0, err
	}
	var version int
	err = tx.QueryRow(ctx, db.SQL(`SELECT coalesce(max(version), 0) FROM {schema}.weatherwake_migrations WHERE component = $1`),
		db.unnamed, component).Scan(&version)
	return version, err
}
