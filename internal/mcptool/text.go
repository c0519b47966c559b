package mcptool

import (
	"strings"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

// MadeUp is what a reply says if it rests on the source named synthetic.
const MadeUp = "This weather is made up: the source synthetic is only for trials."

// Escape makes s plain text within a line or a table cell of Markdown: it can
// start no block, link, tag or emphasis, and holds no control character.
func Escape(s string) string {
	var b strings.Builder
	for _, r := range textutil.Line(s, MaxText) {
		if strings.ContainsRune("\\`*_[]<>|#~&", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
