// Package postgres migrates and queries one schema of a PostgreSQL database on
// behalf of the components that keep their tables in it.
//
// In the SQL that it is given, {schema} stands for the schema's quoted name.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	defaultSchema = "weatherwake"
	maxNameBytes  = 63 // PostgreSQL would cut a longer name short in silence
)

// planner leaves the planner nothing but index scans and nested loops, for one
// transaction. Queues swing between empty and huge faster than their statistics
// follow, and a plan that was cached for an empty table would scan a full one.
const planner = `SELECT
	set_config('enable_seqscan', 'off', true),
	set_config('enable_bitmapscan', 'off', true),
	set_config('enable_hashjoin', 'off', true),
	set_config('enable_mergejoin', 'off', true),
	set_config('enable_sort', 'off', true),
	set_config('jit', 'off', true),
	set_config('plan_cache_mode', 'force_generic_plan', true)`

// DB is a schema on a pool that belongs to the caller. It is safe for
// concurrent use.
type DB struct {
	pool   *pgxpool.Pool
	name   string
	quoted string
}

// Open brings the component's tables in the named schema up to date, and makes
// the schema if need be. An empty name means "weatherwake". Any number of
// processes may call it at once. Tables of a newer version are refused and
// left as they were.
func Open(ctx context.Context, pool *pgxpool.Pool, name string, schema Schema) (*DB, error) {
	if pool == nil {
		return nil, errors.New("postgres: Config.Pool is required")
	}
	name = cmp.Or(name, defaultSchema)
	if len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsRune(name, 0) {
		return nil, fmt.Errorf("postgres: Config.Schema is %q: want up to %d bytes of UTF-8 without NUL", name, maxNameBytes)
	}
	db := &DB{pool: pool, name: name, quoted: pgx.Identifier{name}.Sanitize()}
	if err := db.migrate(ctx, schema); err != nil {
		return nil, db.Explain(err)
	}
	return db, nil
}

// SQL returns query with the schema's name in place of {schema}.
func (db *DB) SQL(query string) string {
	return strings.ReplaceAll(query, "{schema}", db.quoted)
}

// Run sends the statements that queue adds as one transaction, in one round
// trip. It is READ COMMITTED whatever the pool's default, so each statement
// sees all that was committed while the one before it waited for a lock. What
// the statements' callbacks read counts only if Run returns nil.
func (db *DB) Run(ctx context.Context, queue func(*pgx.Batch)) error {
	var batch pgx.Batch
	batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	batch.Queue(planner)
	queue(&batch)
	batch.Queue("COMMIT")
	for _, q := range batch.QueuedQueries {
		q.SQL = db.SQL(q.SQL)
	}
	return db.Explain(db.pool.SendBatch(ctx, &batch).Close())
}

// Explain adds the schema's name to err and, where it can, what to do about
// it. It returns nil for nil. Open and Run have already applied it.
func (db *DB) Explain(err error) error {
	if err == nil {
		return nil
	}
	if advice := advise(err); advice != "" {
		return fmt.Errorf("postgres schema %s: %s: %w", db.quoted, advice, err)
	}
	return fmt.Errorf("postgres schema %s: %w", db.quoted, err)
}

func advise(err error) string {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return ""
	}
	switch refusal.Code {
	case "53100": // disk_full
		return "the server's disk is full: free some space"
	case "25006": // read_only_sql_transaction
		return "the database is read-only: connect to the primary"
	case "42501": // insufficient_privilege
		return "the role lacks a right: let it own the schema"
	}
	return ""
}
