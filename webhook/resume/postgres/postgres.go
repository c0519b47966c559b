// Package postgres keeps a receiver's queue in PostgreSQL, on the host's own
// pool. Any number of receivers, on any number of machines, may share it.
package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/internal/postgres"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

const columns = `id, key, wake_id, sequence, type, state, detail, attempts, unfinished, accepted_at, updated_at, due_at, version`

// Config configures a [Queue].
type Config struct {
	// Pool is the connection pool, which stays the caller's to close. Required.
	Pool *pgxpool.Pool
	// Schema holds the tables, and may be the wake store's too. The default is
	// "weatherwake".
	Schema string
}

// Queue is a [resume.Queue] in PostgreSQL.
type Queue struct {
	db *postgres.DB
}

// Open brings the tables up to date, making them if need be. Any number of
// processes may call it at once. Tables of a newer version are refused.
func Open(ctx context.Context, cfg Config) (*Queue, error) {
	db, err := postgres.Open(ctx, cfg.Pool, cfg.Schema, schema())
	if err != nil {
		return nil, err
	}
	return &Queue{db: db}, nil
}

// Add implements [resume.Queue].
func (q *Queue) Add(ctx context.Context, j resume.Job) error {
	added, err := q.exec(ctx, `INSERT INTO {schema}.weatherwake_jobs (`+columns+`, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) ON CONFLICT DO NOTHING`,
		j.ID, j.Key, j.WakeID, j.Sequence, string(j.Type), string(j.State), j.Detail, j.Attempts, j.Unfinished,
		j.AcceptedAt, j.UpdatedAt, j.DueAt, j.Version, j.Body)
	if err == nil && added == 0 {
		return webhook.ErrDuplicate
	}
	return err
}

// Claim implements [resume.Queue].
func (q *Queue) Claim(ctx context.Context, now, until time.Time, limit int) ([]resume.Job, error) {
	// Here and in Prune, the look at a wake's other jobs names no state in its
	// WHERE clause. That leaves the planner only the index by wake: through an
	// index by state, each candidate would scan the whole backlog.
	return q.query(ctx, `UPDATE {schema}.weatherwake_jobs
		SET due_at = $2, attempts = attempts + 1, unfinished = unfinished + 1, version = version + 1
		WHERE number = ANY (ARRAY (
			SELECT number FROM {schema}.weatherwake_jobs j
			WHERE state = 'pending' AND due_at <= $1 AND NOT (
				SELECT bool_or(state = 'pending' AND sequence < j.sequence)
				FROM {schema}.weatherwake_jobs WHERE wake_id = j.wake_id)
			ORDER BY due_at LIMIT $3 FOR UPDATE SKIP LOCKED))
		RETURNING number, `+columns+`, body`, now, until, limit)
}

// Update implements [resume.Queue].
func (q *Queue) Update(ctx context.Context, j resume.Job) error {
	updated, err := q.exec(ctx, `UPDATE {schema}.weatherwake_jobs
		SET state = $1, detail = $2, attempts = $3, unfinished = $4, updated_at = $5, due_at = $6, version = version + 1
		WHERE id = $7 AND version = $8`,
		string(j.State), j.Detail, j.Attempts, j.Unfinished, j.UpdatedAt, j.DueAt, j.ID, j.Version)
	if err == nil && updated == 0 {
		return resume.ErrConflict
	}
	return err
}

// Get implements [resume.Queue].
func (q *Queue) Get(ctx context.Context, id string) (resume.Job, error) {
	jobs, err := q.query(ctx, `SELECT number, `+columns+`, body FROM {schema}.weatherwake_jobs WHERE id = $1`, id)
	if err != nil {
		return resume.Job{}, err
	}
	if len(jobs) == 0 {
		return resume.Job{}, resume.ErrNotFound
	}
	return jobs[0], nil
}

// List implements [resume.Queue].
func (q *Queue) List(ctx context.Context, query resume.Query) ([]resume.Job, error) {
	where, args := `true`, []any{query.After, max(query.Limit, 0)}
	switch {
	case query.WakeID != "":
		where, args = `wake_id = $3 AND $4::text IN ('', state)`, append(args, query.WakeID, string(query.State))
	case query.State != "":
		where, args = `state = $3`, append(args, string(query.State))
	}
	return q.query(ctx, `SELECT number, `+columns+`, NULL::bytea FROM {schema}.weatherwake_jobs
		WHERE `+where+` AND number > $1 ORDER BY number LIMIT nullif($2::bigint, 0)`, args...)
}

// Prune implements [resume.Queue].
func (q *Queue) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	return q.exec(ctx, `DELETE FROM {schema}.weatherwake_jobs WHERE number = ANY (ARRAY (
		SELECT number FROM {schema}.weatherwake_jobs j
		WHERE state NOT IN ('pending', 'failed') AND updated_at < $1 AND (wake_id = '' OR NOT (
			SELECT bool_or(state IN ('pending', 'failed'))
			FROM {schema}.weatherwake_jobs WHERE wake_id = j.wake_id))
		ORDER BY updated_at LIMIT $2 FOR UPDATE SKIP LOCKED))`, before, limit)
}

func (q *Queue) exec(ctx context.Context, statement string, args ...any) (int, error) {
	var changed int
	err := q.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(statement, args...).Exec(func(tag pgconn.CommandTag) error {
			changed = int(tag.RowsAffected())
			return nil
		})
	})
	if err != nil {
		return 0, err
	}
	return changed, nil
}

func (q *Queue) query(ctx context.Context, statement string, args ...any) ([]resume.Job, error) {
	var jobs []resume.Job
	err := q.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(statement, args...).Query(func(rows pgx.Rows) (err error) {
			jobs, err = pgx.AppendRows(jobs, rows, scan)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return jobs, nil
}

func scan(row pgx.CollectableRow) (resume.Job, error) {
	var j resume.Job
	err := row.Scan(&j.Number, &j.ID, &j.Key, &j.WakeID, &j.Sequence, &j.Type, &j.State, &j.Detail,
		&j.Attempts, &j.Unfinished, &j.AcceptedAt, &j.UpdatedAt, &j.DueAt, &j.Version, &j.Body)
	j.AcceptedAt, j.UpdatedAt, j.DueAt = j.AcceptedAt.UTC(), j.UpdatedAt.UTC(), j.DueAt.UTC()
	return j, err
}

// The body is bytea because jsonb would change its bytes and refuse \u0000.
const version1 = `
CREATE TABLE {schema}.weatherwake_jobs (
	number      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	id          text COLLATE "C" NOT NULL UNIQUE,
	key         text COLLATE "C" NOT NULL,
	wake_id     text COLLATE "C" NOT NULL,
	sequence    bigint NOT NULL,
	type        text NOT NULL,
	state       text COLLATE "C" NOT NULL,
	detail      text NOT NULL,
	attempts    integer NOT NULL,
	unfinished  integer NOT NULL,
	accepted_at timestamptz NOT NULL,
	updated_at  timestamptz NOT NULL,
	due_at      timestamptz NOT NULL,
	version     bigint NOT NULL,
	body        bytea
);
CREATE UNIQUE INDEX weatherwake_jobs_key ON {schema}.weatherwake_jobs (key) WHERE key <> '';
CREATE INDEX weatherwake_jobs_wake ON {schema}.weatherwake_jobs (wake_id, number);
CREATE INDEX weatherwake_jobs_state ON {schema}.weatherwake_jobs (state, number);
CREATE INDEX weatherwake_jobs_due ON {schema}.weatherwake_jobs (due_at) WHERE state = 'pending';
CREATE INDEX weatherwake_jobs_done ON {schema}.weatherwake_jobs (updated_at) WHERE state NOT IN ('pending', 'failed')`

func schema() postgres.Schema {
	return postgres.Schema{Component: "resume", Create: version1}
}
