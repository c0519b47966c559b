package textutil_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

func TestParse(t *testing.T) {
	now := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	const year = 365 * 24 * time.Hour
	for value, want := range map[string]time.Duration{
		"0":                              0,
		" 120 ":                          2 * time.Minute,
		"99999999999":                    year,
		"999999999999999999999999":       year,
		"Mon, 02 Mar 2026 13:00:00 GMT":  time.Hour,
		"Monday, 02-Mar-26 13:00:00 GMT": time.Hour,
		"Mon Mar  2 13:00:00 2026":       time.Hour,
		"Sun, 01 Mar 2026 13:00:00 GMT":  0,
		"Fri, 31 Dec 9999 23:59:59 GMT":  year,
	} {
		got, ok := textutil.RetryAfter(http.Header{"Retry-After": {value}}, now)
		if !ok || !got.Equal(now.Add(want)) {
			t.Errorf("Parse(%q) = %v, %v; want %v", value, got, ok, now.Add(want))
		}
	}
	for _, value := range []string{"", "-5", "1.5", "soon", "2026-03-02T13:00:00Z"} {
		if got, ok := textutil.RetryAfter(http.Header{"Retry-After": {value}}, now); ok {
			t.Errorf("Parse(%q) = %v, want none", value, got)
		}
	}
}
