package bench

import (
	"context"
	"crypto/rand"

	"github.com/weatherwake/weatherwake/store"
)

// The shape of a bare table's work: rows no larger than a wake's record, and
// batches as large as the engine's.
const (
	bareBytes = 200
	bareBatch = 500
)

// database is one of the two kinds that are measured.
type database struct {
	name, title string
	// The goals for first checks and the steady state, as multiples of River's rate.
	overRiver, steadyOverRiver float64
	overBare                   float64 // the goal for registering, as a multiple of a bare commit's time
	// River gets one job for this many of our wakes, so that its rounds take no longer.
	wakesPerJob int
	writers     int // transactions that can fill it at once
	open        func(context.Context) (place, error)
}

func databases(postgresURL string) []database {
	all := []database{{name: "sqlite", title: "SQLite", overRiver: 10, steadyOverRiver: 10, overBare: 1.8, wakesPerJob: 4, writers: 1, open: openFolder}}
	if postgresURL != "" {
		open := func(ctx context.Context) (place, error) { return openServer(ctx, postgresURL) }
		all = append(all, database{name: "postgres", title: "PostgreSQL", overRiver: 1, steadyOverRiver: 1, overBare: 1.4, wakesPerJob: 1, writers: 3, open: open})
	}
	return all
}

// place is empty room in a database. Whatever is put there commits with the
// same durability, and is removed by close.
type place interface {
	// store opens the store when it is first asked for.
	store() store.Store
	// address is the path or URL at which another program finds the store.
	address() string
	// inTx lets fill create wakes in one transaction of the host's.
	inTx(ctx context.Context, fill func(store.Store) error) error
	// setting points the weatherwake program at the store.
	setting() string
	// size returns the bytes that the store takes on the disk.
	size(ctx context.Context) (int64, error)
	// vacuum does now what the database would soon do by itself.
	vacuum(ctx context.Context) error

	river(ctx context.Context) (queue, error)
	bare(ctx context.Context, rows int) (bareTable, error)
	close()
}

// bareTable is the least that a database can do: bodies under an integer key.
type bareTable struct {
	insert func(ctx context.Context, body []byte) error
	// update rewrites the rows from first up to end in one commit.
	update func(ctx context.Context, first, end int, body []byte) (changed int64, err error)
}

func (t bareTable) updates(rows int) trial {
	return func(ctx context.Context) (float64, error) {
		body := newBody() // SQLite would skip writing the same bytes again
		return timed(ctx, rows, func(ctx context.Context) error {
			var total int64
			for first := 0; first < rows; first += bareBatch {
				changed, err := t.update(ctx, first, min(first+bareBatch, rows), body)
				if err != nil {
					return err
				}
				total += changed
			}
			return counted("updates", total, rows)
		})
	}
}

func newBody() []byte {
	body := make([]byte, bareBytes)
	rand.Read(body)
	return body
}

// must is for what cannot fail unless the machine is broken.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
