package explain

import (
	"context"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// Stored returns what a wake's record and its events tell, reading only from db.
func (e *Explainer) Stored(ctx context.Context, db store.Store, row store.Wake) (v View, err error) {
	now := record.Now(e.Clock)
	if w, unread := record.Decode(row, e.Rules); unread != nil {
		v = unreadable(row, unread, now)
	} else {
		v = e.Summary(w)
	}
	v.Delivery, err = (&Explainer{Store: db}).delivery(ctx, row.ID, false, now)
	return v, err
}
