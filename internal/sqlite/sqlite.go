// Package sqlite opens, migrates and shares a SQLite file on behalf of the
// components that keep their tables in one.
//
// A [DB] has one connection that writes and a few that read. Commits are
// durable (WAL, synchronous=FULL), statements are prepared once, and errors
// name the file and what to do about it.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	_ "modernc.org/sqlite" // the driver
)

const (
	maxReaders  = 4
	minPageSize = 512

	// A reader's cache is small, because every commit empties it.
	readerOptions = "_busy_timeout=10000&_query_only=1&_pragma=cache_size(-512)"

	// The writer has no busy timeout, because it does its own waiting.
	writerOptions = "_busy_timeout=0"
)

// DB is an open file. It is safe for concurrent use.
type DB struct {
	path    string
	oldCopy string
	readers *sql.DB
	reads   sync.Map // SQL text to *sql.Stmt
	writer  *writer
	closed  atomic.Bool

	main, wal openedFile
	walSeen   atomic.Pointer[time.Time] // when the WAL was last found in place
}

// Open opens the file at path and brings the schema's tables up to date. A
// missing file or folder is made, for its owner only. Any number of processes
// may call it at once. A file with an older version of the schema is copied first.
// One that is not a database, or that holds a newer version, is refused and left
// as it was.
func Open(ctx context.Context, path string, schema Schema) (*DB, error) {
	if path == "" || path == ":memory:" || strings.ContainsRune(path, 0) {
		return nil, fmt.Errorf("sqlite path %q: want the name of a file", path)
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("sqlite path %q: %w", path, err)
	}
	db := &DB{path: abs}
	if err := db.open(ctx, schema); err != nil {
		db.Close()
		return nil, db.Explain(err)
	}
	return db, nil
}

func (db *DB) open(ctx context.Context, schema Schema) (err error) {
	if err := makeRoom(db.path); err != nil {
		return err
	}
	if db.writer, err = openWriter(ctx, dsn(db.path, writerOptions)); err != nil {
		return err
	}
	if err := keepPrivate(db.path); err != nil {
		return err
	}
	if err := db.migrate(ctx, schema); err != nil {
		return err
	}
	if db.readers, err = sql.Open("sqlite", dsn(db.path, readerOptions)); err != nil {
		return err
	}
	db.readers.SetMaxOpenConns(maxReaders)
	db.readers.SetMaxIdleConns(maxReaders)
	return db.noteFiles()
}

// makeRoom makes the folder, and refuses a path that holds something else.
func makeRoom(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("is a folder or a device: want the name of a file")
	case info.Size() > 0 && info.Size() < minPageSize:
		// SQLite would take a one-byte file for an empty one, and overwrite it.
		return errors.New(notDatabase)
	}
	return nil
}

// keepPrivate restricts a file before its first write; the WAL inherits the
// mode. SQLite has to be the one that creates the file, since closing a
// descriptor of our own would drop every lock that this process holds on it.
func keepPrivate(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() > 0 {
		return err
	}
	return os.Chmod(path, 0o600)
}

// dsn escapes an absolute path, in which ?, # and % would otherwise be syntax.
func dsn(path, options string) string {
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // C:/ becomes /C:/
	return (&url.URL{Scheme: "file", Path: rooted, RawQuery: options}).String()
}

// Close waits for the write in progress, if any, and closes the file.
func (db *DB) Close() error {
	db.closed.Store(true)
	var err error
	if db.readers != nil {
		err = db.readers.Close()
	}
	if db.writer != nil {
		err = errors.Join(err, db.writer.close())
	}
	return db.Explain(err)
}

// Read runs a query and calls each for every row. It takes no write lock, and
// does not wait for one. The query's text must be one of a fixed few, since
// its statement is kept.
func (db *DB) Read(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	if err := db.checkInPlace(); err != nil {
		return db.Explain(err)
	}
	stmt, err := db.prepareRead(ctx, query)
	if err != nil {
		return db.Explain(err)
	}
	rows, err := stmt.QueryContext(ctx, args...)
	if err != nil {
		return db.Explain(err)
	}
	return db.Explain(Each(rows, each))
}

func (db *DB) prepareRead(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := db.reads.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := db.readers.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	first, lost := db.reads.LoadOrStore(query, stmt)
	if lost {
		stmt.Close()
	}
	return first.(*sql.Stmt), nil
}

// Write runs do in a transaction that holds the write lock, and commits unless
// do fails. The context bounds the wait for the lock; a transaction that has
// begun runs to its end, so keep it short. Writes that overlap may share a
// transaction, so do may run on another goroutine.
func (db *DB) Write(ctx context.Context, do func(*Tx) error) error {
	return db.Explain(db.writer.write(ctx, func(tx *Tx) error {
		if err := db.checkInPlace(); err != nil {
			return err
		}
		return do(tx)
	}))
}

// Each calls each for every row, and closes rows.
func Each(rows *sql.Rows, each func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Into returns a row callback that scans into dest. With no row, dest stays as
// it was.
func Into(dest ...any) func(*sql.Rows) error {
	return func(rows *sql.Rows) error { return rows.Scan(dest...) }
}

// AppendTo returns a row callback that appends each row's one column to values.
func AppendTo[T any](values *[]T) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		*values = append(*values, value)
		return err
	}
}
