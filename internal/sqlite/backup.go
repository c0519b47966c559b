package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Backup copies the database at from, as of one moment, to a new file for its
// owner only. Writers carry on meanwhile, and nothing is migrated.
func Backup(ctx context.Context, from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("the backup %q already exists: move it away or choose another path", to)
	}
	from, fromErr := filepath.Abs(from)
	to, toErr := filepath.Abs(to) // or SQLite would read a name such as file:a as a URI
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	return (&DB{path: from}).Explain(backup(ctx, from, to))
}

// Backup is [Backup] of the open file.
func (db *DB) Backup(ctx context.Context, to string) error { return Backup(ctx, db.path, to) }

// backup gives the copy its name only once it is whole and on the disk.
func backup(ctx context.Context, from, to string) error {
	source, err := sql.Open("sqlite", dsn(from, "mode=rw&_busy_timeout=10000"))
	if err != nil {
		return err
	}
	defer source.Close()
	partial, err := os.OpenFile(to+".partial", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = source.ExecContext(ctx, `VACUUM INTO ?`, partial.Name())
	if err = errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), to)
}
