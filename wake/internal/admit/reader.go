package admit

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
)

// reader is where a registration reads. That is the caller's transaction if there
// is one, because the transaction may hold the pool's last connection.
type reader struct {
	store.Store
	inTx  bool
	clock clockwork.Clock
}

// readerFor returns the reader for a transaction, which may be nil, or may be
// able only to create.
func (a *Admitter) readerFor(tx store.Creator) reader {
	if db, ok := tx.(store.Store); ok {
		return reader{db, true, a.Clock}
	}
	return reader{a.Store, false, a.Clock}
}

// limit bounds the time of a read that the registration can do without. A read in
// the caller's transaction is not bounded, as cutting it off would end that
// transaction.
func (r reader) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.inTx {
		return ctx, func() {}
	}
	const within = 2 * time.Second
	return timeutil.WithTimeout(ctx, r.clock, within)
}
