package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Schema describes one component's tables. Several components, and a host's
// own tables, may share a PostgreSQL schema.
type Schema struct {
	// Component names the tables' owner in weatherwake_migrations.
	Component string

	// Steps[i] is the SQL that leads from version i to version i+1. A step
	// that has been released never changes.
	Steps []string
}

// migrate changes nothing that is already in place, so that a role with no
// right to create can open tables that are up to date.
func (db *DB) migrate(ctx context.Context, schema Schema) error {
	return pgx.BeginTxFunc(ctx, db.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		// One lock for all components, which share the schema and the table of versions.
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, "weatherwake "+db.name); err != nil {
			return err
		}
		version, err := db.version(ctx, tx, schema.Component)
		switch {
		case err != nil || version == len(schema.Steps):
			return err
		case version > len(schema.Steps):
			return fmt.Errorf("its %s tables are at version %d, but this program knows only up to %d: use a newer program",
				schema.Component, version, len(schema.Steps))
		}
		for i := version; i < len(schema.Steps); i++ {
			if _, err := tx.Exec(ctx, db.SQL(schema.Steps[i])); err != nil {
				return fmt.Errorf("migrating its %s tables to version %d: %w", schema.Component, i+1, err)
			}
		}
		_, err = tx.Exec(ctx, db.SQL(`INSERT INTO {schema}.weatherwake_migrations VALUES ($1, $2)
			ON CONFLICT (component) DO UPDATE SET version = excluded.version`), schema.Component, len(schema.Steps))
		return err
	})
}

// version returns the component's version. It makes the schema and the table
// of versions if they are missing.
func (db *DB) version(ctx context.Context, tx pgx.Tx, component string) (int, error) {
	var hasSchema, hasTable bool
	err := tx.QueryRow(ctx, `SELECT
		EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1),
		EXISTS (SELECT FROM pg_catalog.pg_tables WHERE schemaname = $1 AND tablename = 'weatherwake_migrations')`,
		db.name).Scan(&hasSchema, &hasTable)
	if err != nil {
		return 0, err
	}
	if !hasSchema {
		if _, err := tx.Exec(ctx, db.SQL(`CREATE SCHEMA {schema}`)); err != nil {
			return 0, err
		}
	}
	if !hasTable {
		_, err := tx.Exec(ctx, db.SQL(`CREATE TABLE {schema}.weatherwake_migrations (
			component text PRIMARY KEY,
			version   integer NOT NULL CHECK (version >= 0))`))
		return 0, err
	}
	var version int
	err = tx.QueryRow(ctx, db.SQL(`SELECT coalesce(max(version), 0) FROM {schema}.weatherwake_migrations WHERE component = $1`),
		component).Scan(&version)
	return version, err
}
