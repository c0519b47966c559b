package wake

import (
	"context"

	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/manage"
)

// Get returns a wake, or [ErrNotFound]. It makes no upstream call.
func (e *Engine) Get(ctx context.Context, id string) (Wake, error) {
	v, err := e.manager.Get(ctx, id)
	if err != nil {
		return Wake{}, publicError(err)
	}
	w := wakeOf(v)
	latest, err := e.judge.Latest(ctx, v.Wake)
	w.Outcome = outcomeOf(latest)
	return w, err
}

// Query selects a page of wakes. The zero Query gives the newest 50.
type Query struct {
	Status Status // empty for any
	Cursor string // the NextCursor of the page before
	Limit  int    // 50 by default, 500 at most

	Tag    string // one of the wake's tags
	Key    string // its idempotency key
	Search string // a part of its label, in any case

	// Attention selects wakes that a person should look at: "failed" and "unsent"
	// those with such an event, which needs a [store.Finder], and "no_forecast" the
	// live ones whose last check got none.
	Attention string

	// Order is "newest", the default, or "soonest". Soonest lists the wakes whose
	// window starts in this hour or later, then those with no window, and last
	// those whose window began earlier.
	Order string
}

func (q Query) internal() manage.Query {
	return manage.Query{
		Status: string(q.Status), Cursor: q.Cursor, Limit: q.Limit,
		Tag: q.Tag, Key: q.Key, Search: q.Search, Attention: q.Attention, Order: q.Order,
	}
}

// Page is some wakes, in the order asked for.
type Page struct {
	Items      []Wake `json:"items"`
	NextCursor string `json:"next_cursor"` // empty on the last page
}

// List returns a page of wakes. To stay quick, it leaves out their delivery
// attempts, their warnings and the confidence of windows not yet announced.
//
// On a store that is not a [store.Finder], an owner's list, a filter other than
// Status and the order "soonest" may each read every wake.
func (e *Engine) List(ctx context.Context, q Query) (Page, error) {
	views, next, err := e.manager.List(ctx, q.internal())
	if err != nil {
		return Page{}, publicError(err)
	}
	page := Page{Items: make([]Wake, len(views)), NextCursor: next}
	for i, v := range views {
		page.Items[i] = wakeOf(v)
	}
	return page, nil
}

// Count returns how many wakes pass the filters of q. It stops counting at 10,000.
func (e *Engine) Count(ctx context.Context, q Query) (int, error) {
	n, err := e.manager.Count(ctx, q.internal())
	return n, publicError(err)
}

// Cancel settles a live wake, with no event. Events that it has already made
// are still delivered. Cancelling twice is no error; cancelling a wake that was
// met or has expired is a [*SettledError].
func (e *Engine) Cancel(ctx context.Context, id string) (Wake, error) {
	return e.withHook(ctx, e.cfg.Hooks.Cancelled, func() (explain.View, error) { return e.manager.Cancel(ctx, id) })
}
