package sqlite

import (
	"context"
	"database/sql"
	"errors"
)

// Conn is where a component's statements run: a [DB], or a host's transaction.
type Conn interface {
	Read(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error
	Write(ctx context.Context, do func(*Tx) error) error
}

// In returns a Conn that runs inside a host's transaction on the same file.
func (db *DB) In(tx *sql.Tx) Conn { return hostConn{db, tx} }

type hostConn struct {
	db *DB
	tx *sql.Tx
}

func (h hostConn) Read(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	rows, err := h.tx.QueryContext(ctx, query, args...)
	if err == nil {
		err = Each(rows, each)
	}
	return h.db.Explain(err)
}

// Write undoes its own statements if do fails, and leaves the host's alone. It
// heeds ctx only at the start: an interrupted write would end the whole
// transaction.
func (h hostConn) Write(ctx context.Context, do func(*Tx) error) error {
	if err := errors.Join(ctx.Err(), h.db.checkInPlace()); err != nil {
		return h.db.Explain(err)
	}
	tx := &Tx{conn: h.tx, stmts: map[string]*sql.Stmt{}}
	defer tx.closeStatements()
	_, err := tx.savepoint(do)
	return h.db.Explain(err)
}
