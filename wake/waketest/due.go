package waketest

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const pageSize = 500

// nextDue returns the first time in (now, end] at which a worker has something
// to do. That is within the hour, since a worker's chores have no due time.
func nextDue(ctx context.Context, db store.Store, now, end time.Time) (time.Time, error) {
	next := end
	consider := func(due time.Time) {
		if due.After(now) && due.Before(next) {
			next = due
		}
	}
	consider(now.Truncate(time.Hour).Add(time.Hour))

	for q := (store.Query{Limit: pageSize}); ; {
		wakes, err := db.Find(ctx, q)
		if err != nil {
			return next, err
		}
		for _, w := range wakes {
			consider(record.DueOf(w))
			q.AfterID = w.ID
		}
		if len(wakes) < pageSize {
			break
		}
	}
	for q := (store.EventQuery{State: store.Pending, Limit: pageSize}); ; {
		events, err := db.Events(ctx, q)
		for _, e := range events {
			consider(e.Due)
			q.AfterWakeID, q.AfterSequence = e.WakeID, e.Sequence
		}
		if len(events) < pageSize {
			return next, err
		}
	}
}
