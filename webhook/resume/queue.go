package resume

import (
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

// State is where a job stands.
type State string

// The states of a job. It leaves Pending once, unless it fails and is retried.
const (
	Pending       State = "pending"       // waiting for an attempt, or in one
	Resumed       State = "resumed"       // the engine confirmed that a run has the event
	Sent          State = "sent"          // the engine took it, which does not prove that a run did
	Skipped       State = "skipped"       // a later event went first, or this event resumes nothing
	Undeliverable State = "undeliverable" // the wait is over
	Failed        State = "failed"        // given up on, and kept until it is retried
)

// Job is one accepted event and what has become of it.
type Job struct {
	Number   int64             `json:"number"` // set by the queue; rises with each job added
	ID       string            `json:"webhook_id"`
	Key      string            `json:"key"` // see [webhook.Event.Key]
	WakeID   string            `json:"wake_id"`
	Sequence int               `json:"sequence"`
	Type     webhook.EventType `json:"type"`
	Body     []byte            `json:"-"` // as it arrived

	State    State  `json:"state"`
	Detail   string `json:"detail,omitempty"` // the last error, or why it was skipped
	Attempts int    `json:"attempts"`
	// Unfinished counts the latest attempts in a row that recorded no result.
	Unfinished int `json:"-"`

	AcceptedAt time.Time `json:"accepted_at"`
	UpdatedAt  time.Time `json:"updated_at"`
	DueAt      time.Time `json:"due_at"` // when it can next be claimed, if pending
	Version    int64     `json:"-"`
}

// Query selects a page of jobs. The zero Query selects them all.
type Query struct {
	State  State  // empty for any
	WakeID string // empty for any
	After  int64  // only jobs with a greater Number
	Limit  int    // 0 for no limit
}

// The errors of a [Queue], beside [webhook.ErrDuplicate].
var (
	ErrNotFound = errors.New("no such job")
	ErrConflict = errors.New("the job has changed since it was read")
)

// Queue keeps jobs; the [Worker] decides what happens to them. Each method is
// atomic and safe for concurrent use, across processes where they share the
// storage. Times come back in UTC, exact to the millisecond or better.
//
// Package queuetest holds an implementation to this contract.
type Queue interface {
	// Add stores a job and numbers it. It returns [webhook.ErrDuplicate] if a
	// job has the same ID, or the same Key other than "".
	Add(ctx context.Context, job Job) error

	// Claim returns up to limit pending jobs that are due at or before now,
	// choosing those due earliest and passing over any whose wake has a pending
	// job with a lower Sequence. In each it first sets DueAt to until and adds
	// one to Attempts, Unfinished and Version.
	Claim(ctx context.Context, now, until time.Time, limit int) ([]Job, error)

	// Update writes a job's State, Detail, Attempts, Unfinished, UpdatedAt and
	// DueAt, and adds one to its Version. It returns [ErrConflict] unless the
	// job is stored with job.Version.
	Update(ctx context.Context, job Job) error

	// Get returns the job with a webhook id, or [ErrNotFound].
	Get(ctx context.Context, id string) (Job, error)

	// List returns jobs in the order of their numbers, without their bodies.
	List(ctx context.Context, q Query) ([]Job, error)

	// Prune deletes up to limit jobs last updated before the given time, and
	// returns how many. It keeps every job of a wake that has one pending or
	// failed, since their order may still matter.
	Prune(ctx context.Context, before time.Time, limit int) (int, error)
}
