package textutil_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		" a\r\n\tb ":        "a b",
		"\x1b[31mred":       "[31mred",
		"a\u009bb\u202ec":   "a b c",
		"\xff":              "\ufffd",
		"🌦 0123456789 more": "🌦 0123456…",
	} {
		if got := textutil.Line(text, 10); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}
