package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// Schema describes one component's tables. Several components, and a host's
// own tables, may share a file.
type Schema struct {
	// Component names the tables' owner in weatherwake_migrations.
	Component string

	// Steps[i] is the SQL that leads from version i to version i+1. A step
	// that has been released never changes.
	Steps []string
}

// settings are the writer's. The cache holds the pages of one large batch, and
// the WAL several, so that a page that they share is checkpointed once.
const settings = `
	PRAGMA synchronous = FULL;
	PRAGMA temp_store = MEMORY;
	PRAGMA cache_size = -8192;
	PRAGMA wal_autocheckpoint = 4096;
	PRAGMA journal_size_limit = 67108864`

func (w *writer) migrate(ctx context.Context, schema Schema) error {
	// The version is read first, because even the switch to WAL changes a file.
	var version int
	err := whileBusy(ctx, time.Now(), func() (err error) {
		if version, err = schema.version(&w.tx); err != nil {
			return err
		}
		return configure(ctx, w.conn)
	})
	if err != nil || version == len(schema.Steps) {
		return err
	}
	return w.write(ctx, func(tx *Tx) error { return schema.upgrade(ctx, w.conn, tx) })
}

func configure(ctx context.Context, conn *sql.Conn) error {
	if _, err := conn.ExecContext(ctx, settings); err != nil {
		return err
	}
	var mode string
	if err := conn.QueryRowContext(ctx, `PRAGMA journal_mode = WAL`).Scan(&mode); err != nil {
		return err
	}
	if mode != "wal" {
		return fmt.Errorf("is in journal mode %q and cannot use WAL: keep it on a local disk", mode)
	}
	return nil
}

// version returns the version in the file, and refuses one that is too new.
func (s Schema) version(tx *Tx) (int, error) {
	var tracked bool
	err := tx.Read(Into(&tracked), `SELECT 1 FROM sqlite_schema WHERE name = 'weatherwake_migrations'`)
	if err != nil || !tracked {
		return 0, err
	}
	var version int
	if err := tx.Read(Into(&version), `SELECT version FROM weatherwake_migrations WHERE component = ?`, s.Component); err != nil {
		return 0, err
	}
	if version > len(s.Steps) {
		return 0, fmt.Errorf("its %s tables are at version %d, but this program knows only up to %d: use a newer program",
			s.Component, version, len(s.Steps))
	}
	return version, nil
}

// upgrade reads the version afresh, since another process may have been first.
func (s Schema) upgrade(ctx context.Context, conn *sql.Conn, tx *Tx) error {
	version, err := s.version(tx)
	if err != nil {
		return err
	}
	for i := version; i < len(s.Steps); i++ {
		if _, err := conn.ExecContext(ctx, s.Steps[i]); err != nil {
			return fmt.Errorf("migrating its %s tables to version %d: %w", s.Component, i+1, err)
		}
	}
	err = tx.run(`CREATE TABLE IF NOT EXISTS weatherwake_migrations (
		component TEXT PRIMARY KEY,
		version   INTEGER NOT NULL CHECK (version >= 0)
	) STRICT, WITHOUT ROWID`)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`REPLACE INTO weatherwake_migrations VALUES (?, ?)`, s.Component, len(s.Steps))
	return err
}
