package record

import (
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/weatherwake/weatherwake/internal/fold"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// KeySeparator stands between an idempotency key and its owner in a stored key.
const KeySeparator = "\x1f"

// StoredKey returns the key under which a store keeps a wake. The owner is part
// of the stored key, so that owners' keys cannot collide in any store.
func StoredKey(p *decision.Plan) string {
	if p.Key == "" || p.Owner == "" {
		return p.Key
	}
	return p.Key + KeySeparator + p.Owner
}

// GivenKey returns the key as its owner gave it.
func GivenKey(stored, owner string) string {
	if owner == "" {
		return stored
	}
	return strings.TrimSuffix(stored, KeySeparator+owner)
}

// The bits of [store.Wake.Attention].
const (
	NoForecast  = 1 << iota // it is live, and its last check got none
	Interrupted             // its window was, while it was under way
)

// index sets the columns by which a row is found.
func (w *Wake) index(row *store.Wake) {
	p, s := &w.Plan, &w.State
	row.Owner, row.SearchText, row.Tags = p.Owner, fold.ForSearch(p.Label), nil
	for _, tag := range p.Tags {
		row.Tags = append(row.Tags, fold.Case(tag))
	}
	row.Attention, row.WindowStart, row.WindowEnd = 0, time.Time{}, time.Time{}
	if s.Status.Live() && s.Error != nil {
		row.Attention |= NoForecast
	}
	window := w.Window()
	if window == nil {
		return
	}
	row.WindowStart = window.Start
	interrupted := !s.InterruptedAt.Before(window.Start)
	if interrupted {
		row.Attention |= Interrupted
	}
	if interrupted || p.Guard && s.Status == spec.Watching {
		row.WindowEnd = window.End
	}
}

// TidyTag returns a tag as it is shown. Case is kept, because a tag is often
// another system's id.
func TidyTag(tag string) string { return norm.NFC.String(strings.TrimSpace(tag)) }
