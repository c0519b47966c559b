package mcptool

import (
	"strings"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/internal/plain"
)

// echoLimit is how much of a refused value is shown back, in bytes.
const echoLimit = 60

// Clip returns s in at most limit bytes, ending in an ellipsis if it was cut.
func Clip(s string, limit int) string {
	const ellipsis = "…"
	if len(s) <= limit {
		return s
	}
	end := limit - len(ellipsis)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}

// Escape makes s plain text within a line or a table cell of Markdown: it can
// start no block, link, tag or emphasis, and holds no control character.
func Escape(s string) string {
	var b strings.Builder
	for _, r := range plain.Line(s, MaxText) {
		if strings.ContainsRune("\\`*_[]<>|#~&", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
