package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// maxShared bounds the calls in one transaction.
const maxShared = 64

// Shared runs small calls that overlap in one transaction, since the round trip
// and the commit are most of their cost. A lone call waits for nothing.
type Shared struct {
	db *DB

	mu      sync.Mutex
	running bool
	waiting []*sharedCall
}

type sharedCall struct {
	ctx    context.Context
	row    string
	queue  func(*pgx.Batch)
	result chan error
}

// Shared returns a new queue of calls. Calls in different queues never wait for
// each other.
func (db *DB) Shared() *Shared { return &Shared{db: db} }

// Run is [DB.Run] for statements that lock at most the one named row. They are
// sorted by that name, so that two transactions cannot deadlock.
//
// If ctx ends, Run returns at once, but the statements may still be sent and
// their callbacks called. After an error, leave alone whatever those use.
func (s *Shared) Run(ctx context.Context, row string, queue func(*pgx.Batch)) error {
	if s.db.host != nil {
		return s.db.Run(ctx, queue)
	}
	s.mu.Lock()
	if !s.running {
		s.running = true
		s.mu.Unlock()
		defer s.startNext()
		return s.db.Run(ctx, queue)
	}
	// The limit covers the wait too, or a call would sit through two timeouts.
	limited, cancel := context.WithTimeout(ctx, s.db.limits.call)
	defer cancel()
	call := &sharedCall{limited, row, queue, make(chan error, 1)}
	s.waiting = append(s.waiting, call)
	s.mu.Unlock()
	select {
	case err := <-call.result:
		if err == nil || limited.Err() == nil {
			return err
		}
	case <-limited.Done():
	}
	if err := ctx.Err(); err != nil {
		return s.db.Explain(err)
	}
	return s.db.Explain(s.db.noAnswer())
}

// startNext sends the calls that have gathered. Its goroutine lasts only while
// one of their callers waits for it.
func (s *Shared) startNext() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(c *sharedCall) bool { return c.ctx.Err() != nil })
	group := slices.Clone(s.waiting[:min(len(s.waiting), maxShared)])
	s.waiting = slices.Delete(s.waiting, 0, len(group))
	if s.running = len(group) > 0; s.running {
		go func() {
			defer s.startNext()
			s.send(group)
		}()
	}
}

func (s *Shared) send(group []*sharedCall) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(group[0].ctx))
	defer cancel()
	var gone atomic.Int64
	for _, c := range group {
		defer context.AfterFunc(c.ctx, func() {
			if gone.Add(1) == int64(len(group)) {
				cancel()
			}
		})()
	}
	slices.SortStableFunc(group, func(a, b *sharedCall) int { return strings.Compare(a.row, b.row) })
	err := s.db.Run(ctx, func(b *pgx.Batch) {
		for _, c := range group {
			c.queue(b)
		}
	})
	// A statement that the server refuses for its data must not fail the others.
	// Nothing was committed, so each can be sent again.
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	retry := refused && len(group) > 1 && (strings.HasPrefix(refusal.Code, "22") || strings.HasPrefix(refusal.Code, "54"))
	for _, c := range group {
		if retry {
			err = s.db.Run(c.ctx, c.queue)
		}
		c.result <- err
	}
}
