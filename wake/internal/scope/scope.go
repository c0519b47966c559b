// Package scope says whose wakes a caller may see.
package scope

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/wake/spec"
)

const maxOwnerBytes = 128

// Scope is one owner's wakes. The zero Scope is every wake.
type Scope struct {
	Owner string
	Err   error // why the scope allows nothing; nil if it is valid
}

// For narrows the scope to an owner. It never widens the scope, so a mistake in
// a host's own authentication shows no wakes, and not all of them.
func (s Scope) For(owner string) Scope {
	var err error
	switch {
	case s.Err != nil:
		return s
	case strings.TrimSpace(owner) == "":
		err = spec.Invalidf("owner", "is empty; it must be 1 to %d bytes of text", maxOwnerBytes)
	case len(owner) > maxOwnerBytes:
		err = spec.Invalidf("owner", "is %d bytes long; the limit is %d", len(owner), maxOwnerBytes)
	case !utf8.ValidString(owner) || strings.ContainsFunc(owner, unicode.IsControl):
		err = spec.Invalidf("owner", "must be UTF-8 text with no control characters")
	case s.Owner != "" && s.Owner != owner:
		err = spec.Invalidf("owner", "cannot change: this handle is already another owner's")
	}
	return Scope{owner, err}
}

// All reports whether the scope is every wake.
func (s Scope) All() bool { return s.Owner == "" && s.Err == nil }
