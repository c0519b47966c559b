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
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	defaultSchema = "weatherwake"
	maxNameBytes  = 63 // PostgreSQL would cut a longer name short in silence
)

// DB is a schema on a pool that belongs to the caller. It is safe for
// concurrent use.
type DB struct {
	pool   *pgxpool.Pool
	host   pgx.Tx // if not nil, every statement runs in this transaction
	name   string
	quoted string
	limits limits

	behindPooler bool              // such as PgBouncer, which may change the server under a connection
	unnamed      pgx.QueryExecMode // a mode that prepares no statement by name

	lookedForStalled atomic.Pointer[time.Time]
}

// Open brings the component's tables in the named schema up to date, and makes
// the schema if need be. An empty name means "weatherwake". Any number of
// processes may call it at once. Tables of a newer version are refused and
// left as they were.
func Open(ctx context.Context, pool *pgxpool.Pool, name string, schema Schema) (*DB, error) {
	if pool == nil {
		return nil, errors.New("postgres: Config.Pool is required")
	}
	db, err := named(name)
	if err != nil {
		return nil, err
	}
	db.pool, db.limits, db.unnamed = pool, defaultLimits, pgx.QueryExecModeCacheDescribe
	if pool.Config().ConnConfig.DescriptionCacheCapacity == 0 {
		db.unnamed = pgx.QueryExecModeExec
	}
	if err := db.migrate(ctx, schema); err != nil {
		return nil, db.Explain(err)
	}
	return db, nil
}

func named(name string) (*DB, error) {
	name = cmp.Or(name, defaultSchema)
	if len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsRune(name, 0) {
		return nil, fmt.Errorf("postgres: Config.Schema is %q: want up to %d bytes of UTF-8 without NUL", name, maxNameBytes)
	}
	return &DB{name: name, quoted: pgx.Identifier{name}.Sanitize()}, nil
}

// In returns the same schema inside a host's transaction. Statements that run
// there change none of the transaction's settings.
func (db *DB) In(tx pgx.Tx) *DB {
	return &DB{host: tx, name: db.name, quoted: db.quoted, unnamed: db.unnamed}
}

// SQL returns query with the schema's name in place of {schema}.
func (db *DB) SQL(query string) string {
	return strings.ReplaceAll(query, "{schema}", db.quoted)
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
		return "the role lacks a right: let it own the schema, or migrate with a role that does and grant this one the use of the tables"
	}
	return ""
}
