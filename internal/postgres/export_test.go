package postgres

import "time"

// SetLimits shortens the waits that a test would otherwise sit through.
func (db *DB) SetLimits(call, stalled time.Duration) {
	db.limits.call, db.limits.stalled = call, stalled
}
