package record

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// History is the body of [store.Event.History].
type History struct {
	Attempts []spec.Attempt `json:"attempts"`
	// Since and Failures describe the current round of retries. Redelivering an
	// event starts a new round.
	Since    time.Time `json:"since,omitzero"`
	Failures int       `json:"failures,omitempty"`
	// Forwarded is set if the event was discarded because other targets took it over.
	Forwarded bool `json:"forwarded,omitempty"`
}

// DecodeHistory returns an empty history for bytes that it cannot read, because
// a damaged history must not stop a delivery.
func DecodeHistory(data []byte) (h History) {
	if len(data) == 0 || json.Unmarshal(data, &h) != nil {
		return History{}
	}
	return h
}

// Encode returns the bytes to store.
func (h History) Encode() []byte {
	data, _ := json.Marshal(h) // only plain values
	return data
}

// EachEventPage calls do with each page of the events that q selects.
func EachEventPage(ctx context.Context, s store.Store, q store.EventQuery, do func([]store.Event) error) error {
	const pageSize = 500
	for q.Limit = pageSize; ; {
		page, err := s.Events(ctx, q)
		if err == nil && len(page) > 0 {
			err = do(page)
		}
		if err != nil {
			return fmt.Errorf("go through the events: %w", err)
		}
		if len(page) < q.Limit {
			return nil
		}
		last := page[len(page)-1]
		q.AfterWakeID, q.AfterSequence, q.AfterTarget = last.WakeID, last.Sequence, last.Target
	}
}
