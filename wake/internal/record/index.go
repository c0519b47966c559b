package record

import (
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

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

// SearchText returns text in the form in which labels are searched: without
// case, and with single spaces.
func SearchText(text string) string {
	if text == "" {
		return ""
	}
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFC.String(strings.ReplaceAll(text, "\x00", " ")))), " ")
}

// index sets the columns by which a row is found.
func (w *Wake) index(row *store.Wake) {
	status := spec.Status(row.State)
	if row.Unindexed || row.SearchText == "" {
		row.SearchText = SearchText(w.Plan.Label) // an update clears SearchText to have it made again
	}
	row.Owner, row.Tags, row.Unindexed = w.Plan.Owner, w.Plan.Tags, false
	row.Attention, row.WindowStart = status.Live() && w.State.Error != nil, time.Time{}
	if window := w.Window(); window != nil {
		row.WindowStart = window.Start
	}
}

// Indexed returns a row with those columns worked out from its body. It is for
// rows that are older than the columns, and for stores that do not keep them.
func Indexed(row store.Wake) store.Wake {
	w := Wake{State: decision.State{Status: spec.Status(row.State)}}
	if unpack(row.Body, &w) == nil {
		w.index(&row)
	}
	row.Unindexed = false
	return row
}

// TidyTag returns a tag as it is stored and compared. Case is kept, because a
// tag is often another system's id.
func TidyTag(tag string) string { return norm.NFC.String(strings.TrimSpace(tag)) }
