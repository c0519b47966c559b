package wake

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const maxOwnerBytes = 128

// For returns a handle on the same engine that sees only one owner's wakes, and
// registers wakes as that owner's. Keys, lists and caps are the owner's own, and
// another's wake is [ErrNotFound] in the same words as a wake that never existed.
// The engine that [New] returns sees every wake.
//
// An owner is 1 to 128 bytes of text, compared exactly. For is cheap, and cannot
// fail: a handle for an empty or malformed owner, or one made from another
// owner's handle, refuses every call on wakes with a [*FieldError].
func (e *Engine) For(owner string) *Engine {
	handle := *e
	if e.refusal == nil {
		handle.owner, handle.refusal = owner, e.checkOwner(owner)
	}
	return &handle
}

// checkOwner refuses what would widen the handle, so that a mistake in a host's
// own authentication shows no wakes, and not all of them.
func (e *Engine) checkOwner(owner string) error {
	switch {
	case strings.TrimSpace(owner) == "":
		return spec.Invalidf("owner", "is empty; it must be 1 to %d bytes of text", maxOwnerBytes)
	case len(owner) > maxOwnerBytes:
		return spec.Invalidf("owner", "is %d bytes long; the limit is %d", len(owner), maxOwnerBytes)
	case !utf8.ValidString(owner) || strings.ContainsFunc(owner, unicode.IsControl):
		return spec.Invalidf("owner", "must be UTF-8 text with no control characters")
	case e.owner != "" && e.owner != owner:
		return spec.Invalidf("owner", "cannot change: this handle is already another owner's")
	}
	return nil
}

// seesAll reports whether this is the operator's handle.
func (e *Engine) seesAll() bool { return e.owner == "" && e.refusal == nil }

// sees reports whether the handle may see an owner's wakes.
func (e *Engine) sees(owner string) bool { return e.seesAll() || e.refusal == nil && owner == e.owner }

// row reads a wake by its id as a user typed it. Every call on one wake goes
// through row, which is what hides other owners' wakes.
func (e *Engine) row(ctx context.Context, id string) (store.Wake, error) {
	if e.refusal != nil {
		return store.Wake{}, e.refusal
	}
	tidy := record.TidyID(id)
	if !record.IsWakeID(tidy) {
		return store.Wake{}, notFound(id)
	}
	row, err := e.db.Get(ctx, tidy)
	if errors.Is(err, store.ErrNotFound) || err == nil && !e.sees(row.Owner) {
		return store.Wake{}, notFound(id)
	}
	return row, err
}

func notFound(id string) error {
	return fmt.Errorf("%w: %q; list the wakes to see their ids", ErrNotFound, textutil.Line(id, 80))
}
