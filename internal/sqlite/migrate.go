package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"
)

// Schema describes one component's tables. Several components, and a host's
// own tables, may share a file.
type Schema struct {
	// Component names the tables' owner in weatherwake_migrations.
	Component string

	// Create makes the tables, at the current version, where there are none.
	Create string

	// Upgrades[i] is the SQL that leads from version i+1 to the next.
	Upgrades []string
}

func (s Schema) current() int { return len(s.Upgrades) + 1 }

// settings are the writer's. The cache holds the pages of one large batch, and
// the WAL several, so that a page that they share is checkpointed once.
const settings = `
	PRAGMA synchronous = FULL;
	PRAGMA temp_store = MEMORY;
	PRAGMA cache_size = -8192;
	PRAGMA wal_autocheckpoint = 4096;
	PRAGMA journal_size_limit = 67108864`

func (db *DB) migrate(ctx context.Context, schema Schema) error {
	w := db.writer
	// The version is read first, because even the switch to WAL changes a file.
	var version int
	err := whileBusy(ctx, time.Now(), func() (err error) {
		if version, err = schema.version(&w.tx); err != nil {
			return err
		}
		return configure(ctx, w.conn)
	})
	if err != nil || version == schema.current() {
		return err
	}
	return w.write(ctx, func(tx *Tx) error { return db.upgrade(ctx, schema, tx) })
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
	if version > s.current() {
		return 0, fmt.Errorf("its %s tables are at version %d, but this program knows only up to %d: use a newer program",
			s.Component, version, s.current())
	}
	return version, nil
}

// upgrade reads the version afresh, since another process may have been first.
func (db *DB) upgrade(ctx context.Context, s Schema, tx *Tx) error {
	version, err := s.version(tx)
	if err != nil || version == s.current() {
		return err
	}
	script := s.Create
	if version > 0 {
		script = strings.Join(s.Upgrades[version-1:], ";\n")
		db.oldCopy = fmt.Sprintf("%s.%s-v%d.bak", db.path, s.Component, version)
		if err := backup(ctx, db.path, db.oldCopy); err != nil {
			return fmt.Errorf("keeping a copy before its %s tables are migrated: %w", s.Component, err)
		}
	}
	if _, err := db.writer.conn.ExecContext(ctx, script); err != nil {
		return fmt.Errorf("migrating its %s tables to version %d: %w", s.Component, s.current(), err)
	}
	err = tx.run(`CREATE TABLE IF NOT EXISTS weatherwake_migrations (
		component TEXT PRIMARY KEY,
		version   INTEGER NOT NULL CHECK (version >= 0)
	) STRICT, WITHOUT ROWID`)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`REPLACE INTO weatherwake_migrations VALUES (?, ?)`, s.Component, s.current())
	return err
}

// OldCopy returns the path of the copy that Open made before it migrated the
// file, or "" if there was nothing to migrate.
func (db *DB) OldCopy() string { return db.oldCopy }
