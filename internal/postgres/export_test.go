package postgres

import "time"

// SetLimits shortens the waits that a test would otherwise sit through.
func (db *DB) SetLimits(call, stalled time.Duration) {
	db.limits.call, db.limits.stalled = call, stalled
}

// Waiting returns how many calls wait for the next transaction.
func (s *Shared) Waiting() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiting)
}

// Idle reports whether no transaction is under way.
func (s *Shared) Idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.running
}
