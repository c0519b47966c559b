package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	codes "modernc.org/sqlite/lib"
)

// Waiting for another process's lock is a matter of real time, so this file
// uses no injected clock.
const (
	lockTimeout = 10 * time.Second
	lockPoll    = time.Millisecond
)

var errClosed = errors.New("is closed")

// writer is the one connection that writes.
type writer struct {
	turn   chan struct{} // holds a token while in use; goroutines queue in order
	pool   *sql.DB
	conn   *sql.Conn
	tx     Tx
	queue  requests
	pace   pacer
	closed bool

	lockedOut atomic.Bool // the last try for the write lock found another connection holding it
}

func openWriter(ctx context.Context, dsn string) (*writer, error) {
	pool, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		pool.Close()
		return nil, err
	}
	return &writer{
		turn: make(chan struct{}, 1),
		pool: pool,
		conn: conn,
		tx:   Tx{conn: conn, stmts: map[string]*sql.Stmt{}},
		pace: newPacer(),
	}, nil
}

func (w *writer) close() error {
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	if w.closed {
		return nil
	}
	w.closed = true
	w.tx.closeStatements()
	return errors.Join(w.conn.Close(), w.pool.Close())
}

// write runs do in a transaction: its own, or that of whoever has the turn first.
func (w *writer) write(ctx context.Context, do func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	asked, r := time.Now(), w.queue.add(do)
	select {
	case <-r.done:
	case <-ctx.Done():
		if w.queue.withdraw(r) {
			return w.blameLock(ctx.Err())
		}
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
		if w.queue.withdraw(r) {
			if err := w.lock(ctx, asked); err != nil {
				return err
			}
			defer func() { w.pace.after(time.Now()) }()
			w.tx.commit(append([]*request{r}, w.queue.take(maxShared-1)...))
		}
	}
	<-r.done
	return r.err
}

// lock begins a transaction that holds the file's write lock.
func (w *writer) lock(ctx context.Context, asked time.Time) error {
	if w.closed {
		return errClosed
	}
	time.Sleep(w.pace.before(time.Now()))
	return w.blameLock(whileBusy(ctx, asked, w.begin))
}

func (w *writer) begin() error {
	err := w.tx.run("BEGIN IMMEDIATE")
	w.lockedOut.Store(primaryCode(err) == codes.SQLITE_BUSY)
	return err
}

// blameLock names the cause of a deadline that passed in waiting for the lock.
func (w *writer) blameLock(err error) error {
	if w.lockedOut.Load() && errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s: %w", keptLocked, err)
	}
	return err
}

// whileBusy repeats try while another connection's lock is in its way, until
// lockTimeout after start.
// SQLite's own busy handler will not do: it backs off too far to find the gaps
// between another writer's batches, and the switch to WAL bypasses it.
func whileBusy(ctx context.Context, start time.Time, try func() error) error {
	for ; ; time.Sleep(lockPoll) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := try(); primaryCode(err) != codes.SQLITE_BUSY || time.Since(start) > lockTimeout {
			return err
		}
	}
}

// Tx is a write transaction. It is valid until the function that was given it
// returns. As with [DB.Read], each query's statement is kept.
type Tx struct {
	conn interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	stmts map[string]*sql.Stmt
}

// Exec runs a statement and returns how many rows it changed.
func (tx *Tx) Exec(query string, args ...any) (int64, error) {
	stmt, err := tx.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Read runs a query and calls each for every row.
func (tx *Tx) Read(each func(*sql.Rows) error, query string, args ...any) error {
	stmt, err := tx.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	return Each(rows, each)
}

func (tx *Tx) run(query string) error {
	_, err := tx.Exec(query)
	return err
}

func (tx *Tx) prepare(query string) (*sql.Stmt, error) {
	if stmt, ok := tx.stmts[query]; ok {
		return stmt, nil
	}
	stmt, err := tx.conn.PrepareContext(context.Background(), query)
	if err == nil {
		tx.stmts[query] = stmt
	}
	return stmt, err
}

func (tx *Tx) closeStatements() {
	for _, stmt := range tx.stmts {
		stmt.Close()
	}
}
