package wake

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/plain"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

// Wake is a wake as it stands. Times are in UTC.
type Wake struct {
	ID        string            `json:"wake_id"`
	Status    Status            `json:"status"`
	Label     string            `json:"label"`
	Key       string            `json:"idempotency_key,omitempty"`
	Condition webhook.Condition `json:"condition"`
	Resume    json.RawMessage   `json:"resume,omitempty"`

	CreatedAt time.Time `json:"created_at"`
	CheckedAt time.Time `json:"checked_at,omitzero"` // when it was last judged on a forecast
	NextCheck time.Time `json:"next_check_at,omitzero"`
	SettledAt time.Time `json:"settled_at,omitzero"`

	// Waiting tells in words why a live wake has not settled.
	Waiting string `json:"waiting,omitempty"`

	// Window is the one expected, or the one announced; nil if there is none.
	Window     *Window  `json:"window"`
	Confidence *float64 `json:"confidence,omitempty"` // the chance that it holds
	Basis      string   `json:"confidence_basis,omitempty"`

	Closest   *webhook.Miss  `json:"closest,omitempty"`   // when there is no window
	Unreached []string       `json:"unreached,omitempty"` // rules that need hours beyond the forecast
	Reason    webhook.Reason `json:"reason,omitempty"`    // why it expired
	LastError *CheckError    `json:"last_error,omitempty"`

	// Sightings are the last 12 changes in the expected window, oldest first.
	Sightings []Sighting `json:"sightings,omitempty"`

	Source      string `json:"source,omitempty"` // of the last forecast
	Attribution string `json:"attribution,omitempty"`
	Timezone    string `json:"timezone"` // for showing its times; UTC if the site's is unknown

	Stats    webhook.Stats `json:"stats"`
	Delivery Delivery      `json:"delivery"`
	Warnings []string      `json:"warnings,omitempty"`
	Notice   string        `json:"notice"`
}

// DeliveryStatus sums up the states of a wake's events.
type DeliveryStatus string

// The ways in which a wake's delivery can stand.
const (
	DeliveryNone    DeliveryStatus = "none"      // it has made no event
	DeliveryPending DeliveryStatus = "pending"   // one is pending, and none has failed
	DeliveryDone    DeliveryStatus = "delivered" // all were delivered
	DeliveryFailed  DeliveryStatus = "failed"    // one has failed
)

// Delivery tells how far a wake's events have come.
type Delivery struct {
	Status  DeliveryStatus  `json:"status"`
	Waiting string          `json:"waiting,omitempty"` // why a pending event is not being sent
	Events  []EventDelivery `json:"events,omitempty"`  // the last 20; List leaves them out
}

// EventDelivery tells how far one event has come.
type EventDelivery struct {
	WebhookID   string            `json:"webhook_id"`
	Type        webhook.EventType `json:"type"`
	Sequence    int               `json:"sequence"`
	Status      store.EventState  `json:"status"`
	NextAttempt time.Time         `json:"next_attempt_at,omitzero"`
	Attempts    []Attempt         `json:"attempts,omitempty"` // the last 30
}

// Get returns a wake, or [ErrNotFound]. It makes no upstream call.
func (e *Engine) Get(ctx context.Context, id string) (Wake, error) {
	record, err := e.record(ctx, id)
	if err != nil {
		return Wake{}, err
	}
	return e.newReader(true).view(ctx, record)
}

func (e *Engine) record(ctx context.Context, id string) (store.Wake, error) {
	if !wakeIDForm.MatchString(tidyID(id)) {
		return store.Wake{}, notFound(id)
	}
	record, err := e.store.Get(ctx, tidyID(id))
	if errors.Is(err, store.ErrNotFound) {
		return record, notFound(id)
	}
	return record, err
}

// Query selects a page of wakes. The zero Query gives the newest 50.
type Query struct {
	Status Status // empty for any
	Cursor string // the NextCursor of the page before
	Limit  int    // 50 by default, 500 at most
}

// Page is some wakes, newest first.
type Page struct {
	Items      []Wake `json:"items"`
	NextCursor string `json:"next_cursor"` // empty on the last page
}

// List returns a page of wakes. To stay quick, it leaves out their delivery
// attempts, their warnings and the confidence of windows not yet announced.
func (e *Engine) List(ctx context.Context, q Query) (Page, error) {
	const maxLimit = 500
	status, cursor, limit := Status(strings.ToLower(strings.TrimSpace(string(q.Status)))), tidyID(q.Cursor), cmp.Or(q.Limit, 50)
	if status == "canceled" {
		status = Cancelled
	}
	if !slices.Contains([]Status{"", Pending, Watching, Met, Expired, Cancelled}, status) {
		return Page{}, badField("status", "is %q; it must be pending, watching, met, expired or cancelled", plain.Line(string(q.Status), 40))
	}
	if cursor != "" && !wakeIDForm.MatchString(cursor) {
		return Page{}, badField("cursor", "must be the next_cursor of an earlier page")
	}
	if err := between("limit", limit, 1, maxLimit); err != nil {
		return Page{}, err
	}
	records, err := e.store.List(ctx, store.WakeQuery{State: string(status), Before: cursor, Limit: limit + 1})
	if err != nil {
		return Page{}, fmt.Errorf("list wakes: %w", err)
	}
	var page Page
	if len(records) > limit {
		records, page.NextCursor = records[:limit], records[limit-1].ID
	}
	page.Items = make([]Wake, len(records))
	reader := e.newReader(false)
	for i, record := range records {
		if page.Items[i], err = reader.view(ctx, record); err != nil {
			return Page{}, err
		}
	}
	return page, nil
}

// Cancel settles a live wake, with no event. Events that it has already made
// are still delivered. Cancelling twice is no error; cancelling a wake that was
// met or has expired is a [*SettledError].
func (e *Engine) Cancel(ctx context.Context, id string) (Wake, error) {
	for ctx.Err() == nil {
		record, err := e.record(ctx, id)
		switch status := Status(record.State); {
		case err != nil:
			return Wake{}, err
		case status == Cancelled:
			return e.newReader(true).view(ctx, record)
		case !status.live():
			return Wake{}, &SettledError{record.ID, status}
		}
		record.State, record.Due, record.SettledAt = string(Cancelled), time.Time{}, e.now()
		// Whether this wins or loses to a worker, the next read tells.
		if _, err := e.store.CommitWakes(ctx, []store.Change{{Wake: record}}); err != nil {
			return Wake{}, fmt.Errorf("cancel the wake: %w", err)
		}
	}
	return Wake{}, ctx.Err()
}
