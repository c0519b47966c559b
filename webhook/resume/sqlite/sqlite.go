// Package sqlite keeps a receiver's queue in a SQLite file, with no server and
// no cgo. A job is on disk before its event is acknowledged.
//
// Processes on one machine may share the file, and it may be the file of the
// wake store too.
package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

const columns = `id, key, wake_id, sequence, type, state, detail, attempts, unfinished, accepted_at, updated_at, due_at, version`

// Queue is a [resume.Queue] in a SQLite file.
type Queue struct {
	db *sqlite.DB
}

// Open opens the file, making it and its folder if need be, and brings its
// tables up to date. A file that is not a database, or that a newer version
// wrote, is refused and left as it was.
func Open(ctx context.Context, path string) (*Queue, error) {
	db, err := sqlite.Open(ctx, path, schema())
	if err != nil {
		return nil, err
	}
	return &Queue{db: db}, nil
}

// Close closes the file.
func (q *Queue) Close() error { return q.db.Close() }

// Add implements [resume.Queue]. Calls that overlap share a commit.
func (q *Queue) Add(ctx context.Context, j resume.Job) error {
	var added int64
	err := q.db.Write(ctx, func(tx *sqlite.Tx) (err error) {
		added, err = tx.Exec(`INSERT INTO weatherwake_jobs (`+columns+`, body)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
			j.ID, j.Key, j.WakeID, j.Sequence, string(j.Type), string(j.State), j.Detail, j.Attempts, j.Unfinished,
			j.AcceptedAt.UnixMicro(), j.UpdatedAt.UnixMicro(), j.DueAt.UnixMicro(), j.Version, j.Body)
		return err
	})
	if err == nil && added == 0 {
		return webhook.ErrDuplicate
	}
	return err
}

const due = `SELECT number FROM weatherwake_jobs j INDEXED BY weatherwake_jobs_due
	WHERE state = 'pending' AND due_at <= ?1 AND NOT EXISTS (
		SELECT 1 FROM weatherwake_jobs INDEXED BY weatherwake_jobs_wake
		WHERE wake_id = j.wake_id AND state = 'pending' AND sequence < j.sequence)
	ORDER BY due_at LIMIT ?2`

// Claim implements [resume.Queue].
func (q *Queue) Claim(ctx context.Context, now, until time.Time, limit int) ([]resume.Job, error) {
	// Looking first keeps an idle worker off the write lock.
	var first int64
	if err := q.db.Read(ctx, sqlite.Into(&first), due, now.UnixMicro(), 1); err != nil || first == 0 {
		return nil, err
	}
	var jobs []resume.Job
	err := q.db.Write(ctx, func(tx *sqlite.Tx) error {
		return tx.Read(appendTo(&jobs), `UPDATE weatherwake_jobs
			SET due_at = ?3, attempts = attempts + 1, unfinished = unfinished + 1, version = version + 1
			WHERE number IN (`+due+`) RETURNING number, `+columns+`, body`,
			now.UnixMicro(), limit, until.UnixMicro())
	})
	if err != nil {
		return nil, err
	}
	return jobs, nil
}

// Update implements [resume.Queue].
func (q *Queue) Update(ctx context.Context, j resume.Job) error {
	var updated int64
	err := q.db.Write(ctx, func(tx *sqlite.Tx) (err error) {
		updated, err = tx.Exec(`UPDATE weatherwake_jobs
			SET state = ?, detail = ?, attempts = ?, unfinished = ?, updated_at = ?, due_at = ?, version = version + 1
			WHERE id = ? AND version = ?`,
			string(j.State), j.Detail, j.Attempts, j.Unfinished, j.UpdatedAt.UnixMicro(), j.DueAt.UnixMicro(), j.ID, j.Version)
		return err
	})
	if err == nil && updated == 0 {
		return resume.ErrConflict
	}
	return err
}

// Get implements [resume.Queue].
func (q *Queue) Get(ctx context.Context, id string) (resume.Job, error) {
	var jobs []resume.Job
	if err := q.db.Read(ctx, appendTo(&jobs), `SELECT number, `+columns+`, body FROM weatherwake_jobs WHERE id = ?`, id); err != nil {
		return resume.Job{}, err
	}
	if len(jobs) == 0 {
		return resume.Job{}, resume.ErrNotFound
	}
	return jobs[0], nil
}

// List implements [resume.Queue].
func (q *Queue) List(ctx context.Context, query resume.Query) ([]resume.Job, error) {
	where := `WHERE true`
	switch {
	case query.WakeID != "":
		where = `INDEXED BY weatherwake_jobs_wake WHERE wake_id = ?1 AND ?2 IN ('', state)`
	case query.State != "":
		where = `INDEXED BY weatherwake_jobs_state WHERE state = ?2`
	}
	var jobs []resume.Job
	err := q.db.Read(ctx, appendTo(&jobs), `SELECT number, `+columns+`, NULL FROM weatherwake_jobs `+where+`
		AND number > ?3 ORDER BY number LIMIT iif(?4 > 0, ?4, -1)`, query.WakeID, string(query.State), query.After, query.Limit)
	if err != nil {
		return nil, err
	}
	return jobs, nil
}

// Prune implements [resume.Queue].
func (q *Queue) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	var pruned int64
	err := q.db.Write(ctx, func(tx *sqlite.Tx) (err error) {
		pruned, err = tx.Exec(`DELETE FROM weatherwake_jobs WHERE number IN (
			SELECT number FROM weatherwake_jobs j INDEXED BY weatherwake_jobs_done
			WHERE state NOT IN ('pending', 'failed') AND updated_at < ? AND NOT EXISTS (
				SELECT 1 FROM weatherwake_jobs INDEXED BY weatherwake_jobs_wake
				WHERE wake_id = j.wake_id AND state IN ('pending', 'failed'))
			LIMIT ?)`, before.UnixMicro(), limit)
		return err
	})
	if err != nil {
		return 0, err
	}
	return int(pruned), nil
}

func appendTo(jobs *[]resume.Job) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var (
			j                      resume.Job
			accepted, updated, due int64
		)
		err := rows.Scan(&j.Number, &j.ID, &j.Key, &j.WakeID, &j.Sequence, &j.Type, &j.State, &j.Detail,
			&j.Attempts, &j.Unfinished, &accepted, &updated, &due, &j.Version, &j.Body)
		j.AcceptedAt, j.UpdatedAt, j.DueAt = time.UnixMicro(accepted).UTC(), time.UnixMicro(updated).UTC(), time.UnixMicro(due).UTC()
		*jobs = append(*jobs, j)
		return err
	}
}

// Times are Unix microseconds. The body comes last, so that reading the other
// columns stops short of it.
const version1 = `
CREATE TABLE weatherwake_jobs (
	number      INTEGER PRIMARY KEY AUTOINCREMENT,
	id          TEXT NOT NULL UNIQUE,
	key         TEXT NOT NULL,
	wake_id     TEXT NOT NULL,
	sequence    INTEGER NOT NULL,
	type        TEXT NOT NULL,
	state       TEXT NOT NULL,
	detail      TEXT NOT NULL,
	attempts    INTEGER NOT NULL,
	unfinished  INTEGER NOT NULL,
	accepted_at INTEGER NOT NULL,
	updated_at  INTEGER NOT NULL,
	due_at      INTEGER NOT NULL,
	version     INTEGER NOT NULL,
	body        BLOB
) STRICT;
CREATE UNIQUE INDEX weatherwake_jobs_key ON weatherwake_jobs (key) WHERE key <> '';
CREATE INDEX weatherwake_jobs_wake ON weatherwake_jobs (wake_id, state, sequence);
CREATE INDEX weatherwake_jobs_state ON weatherwake_jobs (state);
CREATE INDEX weatherwake_jobs_due ON weatherwake_jobs (due_at) WHERE state = 'pending';
CREATE INDEX weatherwake_jobs_done ON weatherwake_jobs (updated_at) WHERE state NOT IN ('pending', 'failed')`

func schema() sqlite.Schema {
	return sqlite.Schema{Component: "resume", Create: version1}
}
