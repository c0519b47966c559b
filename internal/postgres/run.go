package postgres

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// limits bound waiting for the network and for other processes. That is a
// matter of real time, so this file uses no injected clock.
type limits struct {
	call    time.Duration // for one call, the wait for a connection included
	ping    time.Duration // for idle connections, after a call has timed out
	stalled time.Duration // a transaction this old has outlived its caller's patience
}

var defaultLimits = limits{call: 7 * time.Second, ping: time.Second, stalled: 10 * time.Second}

// prelude starts each of our transactions.
//
// Queues swing between empty and huge faster than their statistics follow, and a
// plan that was cached for an empty table would scan a full one. So each statement
// is planned afresh, by the tables' present size.
//
// The shared lock blocks nobody. It marks the transaction for endStalled.
const prelude = `SELECT set_config('plan_cache_mode', 'force_custom_plan', true),
	pg_advisory_xact_lock_shared(` + lockClass + `, 1)`

const lockClass = "2004312427" // "wwak" in ASCII

// endStalled ends our transactions whose client has stopped, so that their row
// locks go. The server's own timeouts will not do: none of them applies while
// the server waits to send a result or for the rest of a batch.
const endStalled = `SELECT count(pg_terminate_backend(pid)) FROM pg_catalog.pg_stat_activity
	WHERE usename = current_user AND datname = current_database()
		AND wait_event_type = 'Client' AND xact_start < now() - make_interval(secs => $1)
		AND (pid IN (SELECT pid FROM pg_catalog.pg_locks
			WHERE locktype = 'advisory' AND classid = ` + lockClass + ` AND objid = 1 AND objsubid = 2)) IS TRUE`

// Run sends the statements that queue adds as one transaction, in one round
// trip unless a pooler is in between. It is READ COMMITTED whatever the pool's
// default, so each statement sees all that was committed while the one before
// it waited for a lock. What the statements' callbacks read counts only if Run
// returns nil.
func (db *DB) Run(ctx context.Context, queue func(*pgx.Batch)) error {
	if db.host != nil {
		return db.RunBare(ctx, queue)
	}
	return db.RunBare(ctx, func(b *pgx.Batch) {
		b.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
		b.Queue(prelude)
		queue(b)
		b.Queue("COMMIT")
	})
}

// RunBare is Run without a transaction of its own. It suits
// a single statement that can have only one plan, such as an insert.
func (db *DB) RunBare(ctx context.Context, queue func(*pgx.Batch)) error {
	var batch pgx.Batch
	queue(&batch)
	for _, q := range batch.QueuedQueries {
		q.SQL = db.SQL(q.SQL)
	}
	if db.host != nil {
		// No time limit here, since reaching it would close the host's connection.
		return db.Explain(db.sendUnnamed(ctx, db.host, &batch))
	}
	call, cancel := context.WithTimeout(ctx, db.limits.call)
	defer cancel()
	err := db.send(call, &batch)
	if err != nil && call.Err() != nil && ctx.Err() == nil {
		db.dropSilent(ctx)
		err = db.noAnswer()
	}
	return db.Explain(err)
}

// noAnswer wraps no context's error, so as not to pass for the caller's own deadline.
func (db *DB) noAnswer() error {
	return fmt.Errorf("no answer in %v: check the server, the network, "+
		"and for a transaction that holds a lock or the pool's last connection", db.limits.call)
}

func (db *DB) send(ctx context.Context, batch *pgx.Batch) error {
	conn, err := db.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release(conn)
	if last, now := db.lookedForStalled.Load(), time.Now(); last == nil || now.Sub(*last) >= db.limits.stalled/2 {
		if db.lookedForStalled.CompareAndSwap(last, &now) {
			// A server may forbid this, and the call does not depend on it.
			_, _ = conn.Exec(ctx, endStalled, db.unnamed, db.limits.stalled.Seconds())
		}
	}
	if db.behindPooler {
		return db.sendUnnamed(ctx, conn, batch)
	}
	return conn.SendBatch(ctx, batch).Close()
}

// release gives a connection back. The pool would keep a broken connection's
// place taken while it waited for the server's goodbye, so release takes that
// connection out of the pool, and pgx finishes closing it.
func release(conn *pgxpool.Conn) {
	if conn.Conn().IsClosed() {
		conn.Hijack()
	}
	conn.Release() // closes a connection that is left in a transaction
}

// dropSilent closes the idle connections that answer no ping. Whatever silenced
// one connection has often silenced all, and each would cost another call.
func (db *DB) dropSilent(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), db.limits.ping)
	defer cancel()
	var pings sync.WaitGroup
	for _, conn := range db.pool.AcquireAllIdle(ctx) {
		pings.Go(func() {
			defer release(conn)
			_ = conn.Ping(ctx) // a failure closes the connection
		})
	}
	pings.Wait()
}

// querier is a connection or a transaction.
type querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// sendUnnamed runs a batch's statements one by one, and prepares none by name.
// A pooler would lose a named statement. In a host's transaction, which has no
// prelude, a named statement would keep a poor plan.
func (db *DB) sendUnnamed(ctx context.Context, on querier, batch *pgx.Batch) error {
	for _, q := range batch.QueuedQueries {
		s := statement{ctx: ctx, on: on, sql: q.SQL, args: append([]any{db.unnamed}, q.Arguments...)}
		var err error
		if q.Fn != nil {
			err = q.Fn(s)
		} else {
			_, err = s.Exec()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// statement is a [pgx.BatchResults] that runs its one statement when asked.
type statement struct {
	pgx.BatchResults // nil: a queued query's callback uses only the methods below

	ctx  context.Context
	on   querier
	sql  string
	args []any
}

func (s statement) Exec() (pgconn.CommandTag, error) { return s.on.Exec(s.ctx, s.sql, s.args...) }
func (s statement) Query() (pgx.Rows, error)         { return s.on.Query(s.ctx, s.sql, s.args...) }
func (s statement) QueryRow() pgx.Row                { return s.on.QueryRow(s.ctx, s.sql, s.args...) }
