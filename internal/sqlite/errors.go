package sqlite

import (
	"errors"
	"fmt"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	notDatabase = "is not a SQLite database: move it away or choose another path"
	damaged     = "is damaged: restore it from a backup"
	keptLocked  = "another program is keeping it locked: look for a process that was stopped in the middle of a write, " +
		"or a transaction left open, and resume or end it"
)

// Explain adds the file's name to err and, where it can, what to do about it.
// It returns nil for nil. The methods of DB have already applied it.
func (db *DB) Explain(err error) error {
	if err == nil {
		return nil
	}
	if advice := advise(primaryCode(err)); advice != "" {
		return fmt.Errorf("sqlite file %q: %s: %w", db.path, advice, err)
	}
	return fmt.Errorf("sqlite file %q: %w", db.path, err)
}

func advise(code int) string {
	switch code {
	case codes.SQLITE_NOTADB:
		return notDatabase
	case codes.SQLITE_CORRUPT:
		return damaged
	case codes.SQLITE_FULL:
		return "the disk is full: free some space"
	case codes.SQLITE_IOERR:
		return "the disk refused a read or a write: check its free space, quota and health"
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
		return "cannot be written: both the file and its folder must be writable by this user"
	case codes.SQLITE_BUSY:
		return keptLocked
	}
	return ""
}

// primaryCode returns SQLite's result code without its extension, or 0.
func primaryCode(err error) int {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}
