package sqlite

import (
	"errors"
	"slices"
	"sync"
)

// maxShared bounds the writes in one transaction, and so how long it holds the lock.
const maxShared = 64

// request is a write that waits for a transaction. Writes that wait together
// share one, since the commit is most of the cost of a small write.
type request struct {
	do   func(*Tx) error
	err  error
	done chan struct{} // closed once err is set
}

// requests is a queue that is safe for concurrent use.
type requests struct {
	mu      sync.Mutex
	waiting []*request
}

func (q *requests) add(do func(*Tx) error) *request {
	q.mu.Lock()
	defer q.mu.Unlock()
	r := &request{do: do, done: make(chan struct{})}
	q.waiting = append(q.waiting, r)
	return r
}

// withdraw reports false if a transaction has already taken r.
func (q *requests) withdraw(r *request) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.waiting, r)
	if i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	return i >= 0
}

// take removes the first n requests, or all if there are fewer.
func (q *requests) take(n int) []*request {
	q.mu.Lock()
	defer q.mu.Unlock()
	taken := slices.Clone(q.waiting[:min(n, len(q.waiting))])
	q.waiting = slices.Delete(q.waiting, 0, len(taken))
	return taken
}

var errAbandoned = errors.New("another write in the same transaction panicked")

// commit runs the requests in the open transaction, ends it, and gives each
// request its result. A request that fails undoes only its own statements.
func (tx *Tx) commit(group []*request) {
	failure := errAbandoned
	defer func() {
		if failure != nil {
			_ = tx.run("ROLLBACK") // fails only if SQLite has rolled back by itself
		}
		for _, r := range group {
			if r.err == nil {
				r.err = failure
			}
			close(r.done)
		}
	}()
	for _, r := range group {
		intact := false
		if len(group) == 1 {
			r.err = r.do(tx)
		} else {
			intact, r.err = tx.savepoint(r.do)
		}
		if r.err != nil && !intact {
			failure = r.err
			return
		}
	}
	failure = tx.run("COMMIT")
}

// savepoint runs do, and undoes its statements if it fails. intact is false if
// the failure, such as a full disk, made SQLite roll back the whole transaction.
func (tx *Tx) savepoint(do func(*Tx) error) (intact bool, err error) {
	if err := tx.run("SAVEPOINT weatherwake"); err != nil {
		return false, err
	}
	if err = do(tx); err != nil && tx.run("ROLLBACK TO weatherwake") != nil {
		return false, err
	}
	if err := tx.run("RELEASE weatherwake"); err != nil {
		return false, err
	}
	return true, err
}
