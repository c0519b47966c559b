// Package operation holds what the tools and the HTTP API have in common: the
// arguments of each call, what they mean, the call on the engine and the sorting
// of its errors.
package operation

import (
	"context"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
)

// Func is one operation. The engine is the caller's own handle.
type Func[In, Out any] func(context.Context, *wake.Engine, In) (Out, error)

// Register stores a wake.
func Register(ctx context.Context, engine *wake.Engine, in wake.Request) (wake.Wake, error) {
	spec, err := in.Spec()
	if err != nil {
		return wake.Wake{}, err
	}
	return engine.Register(ctx, spec)
}

// IDArgs names a wake.
type IDArgs struct {
	WakeID string `json:"wake_id"`
}

// IDFields describes [IDArgs].
func IDFields() api.Fields {
	return api.Fields{"wake_id": {Doc: "From register_wake or list_wakes."}}
}

// Get reads a wake.
func Get(ctx context.Context, engine *wake.Engine, in IDArgs) (wake.Wake, error) {
	return engine.Get(ctx, in.WakeID)
}

// Cancel ends a wake.
func Cancel(ctx context.Context, engine *wake.Engine, in IDArgs) (wake.Wake, error) {
	return engine.Cancel(ctx, in.WakeID)
}

// ListArgs selects a page of wakes.
type ListArgs struct {
	Status wake.Status `json:"status,omitempty"`
	Limit  int         `json:"limit,omitempty"`
	Cursor string      `json:"cursor,omitempty"`
	Tag    string      `json:"tag,omitempty"`
	Key    string      `json:"key,omitempty"`
	Search string      `json:"search,omitempty"`
	Order  string      `json:"order,omitempty"`
}

// Statuses lists the statuses of a wake.
func Statuses() []string {
	return []string{string(wake.Pending), string(wake.Watching), string(wake.Met), string(wake.Expired), string(wake.Cancelled)}
}

// ListFields describes [ListArgs].
func ListFields() api.Fields {
	return api.Fields{
		"status": {Enum: Statuses()},
		"limit":  api.Count("", 1, 500, 20),
		"cursor": {Doc: "The last reply's next_cursor."},
		"key":    {Doc: "An idempotency_key."},
		"search": {Doc: "A part of the label."},
		"order":  api.Choice("soonest goes by the window's start.", "newest", "soonest"),
	}
}

// List reads a page of wakes.
func List(ctx context.Context, engine *wake.Engine, in ListArgs) (wake.Page, error) {
	return engine.List(ctx, wake.Query{
		Status: in.Status, Limit: in.Limit, Cursor: in.Cursor, Tag: in.Tag, Key: in.Key, Search: in.Search, Order: wake.Order(in.Order),
	})
}

// Discarded is how many events were given up on.
type Discarded struct {
	Discarded int `json:"discarded"`
}

// Discard gives up on events.
func Discard(ctx context.Context, engine *wake.Engine, in wake.Undelivered) (Discarded, error) {
	n, err := engine.Discard(ctx, in)
	return Discarded{n}, err
}
