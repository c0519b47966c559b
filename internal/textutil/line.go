// Package textutil reads text as people type it, and writes it so that it stays text.
package textutil

import (
	"strings"
	"unicode"
)

// Line returns s as one line of at most limit characters, with no control
// character that a terminal or a log reader could act on.
func Line(s string, limit int) string {
	words := strings.FieldsFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
	line := []rune(strings.Join(words, " "))
	if len(line) > limit {
		line = append(line[:limit-1], '…')
	}
	return string(line)
}
