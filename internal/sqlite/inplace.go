package sqlite

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// The WAL is looked at only this often. Once a file's times have been read,
// Linux records the next write's time, which gives the next sync more to do.
const checkWALEvery = time.Second

// openedFile is a file as it was when the database was opened.
type openedFile struct {
	path string
	info os.FileInfo
}

func (db *DB) noteFiles() error {
	// SQLite makes the WAL at the first read, beside the file that a link leads to.
	if err := db.writer.tx.run(`SELECT count(*) FROM sqlite_schema`); err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(db.path)
	if err != nil {
		return err
	}
	db.main.path, db.wal.path = db.path, target+"-wal"
	if db.main.info, err = os.Stat(db.main.path); err == nil {
		db.wal.info, err = os.Stat(db.wal.path)
	}
	return err
}

// checkInPlace fails once a file has been deleted or replaced. SQLite would go
// on using the old file, and all that it wrote there would vanish on closing.
func (db *DB) checkInPlace() error {
	if db.closed.Load() {
		return errClosed // and closing has removed the WAL
	}
	if err := db.main.check(); err != nil {
		return err
	}
	if last := db.walSeen.Load(); last != nil && time.Since(*last) < checkWALEvery {
		return nil
	}
	if err := db.wal.check(); err != nil {
		return err
	}
	db.walSeen.Store(new(time.Now()))
	return nil
}

func (f openedFile) check() error {
	present, err := os.Stat(f.path)
	if errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(present, f.info) {
		return fmt.Errorf("%s was deleted or replaced while in use: restore it and restart this program", filepath.Base(f.path))
	}
	return nil
}
