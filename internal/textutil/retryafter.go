package textutil

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxWait keeps an absurd figure from overflowing. Callers set their own,
// tighter, bounds.
const maxWait = 365 * 24 * time.Hour

// RetryAfter returns the time that header asks a client to wait for, given as
// seconds or as an HTTP date. It is neither before now nor more than a year
// after. Parse reports false if the header is absent or malformed.
func RetryAfter(header http.Header, now time.Time) (time.Time, bool) {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return now.Add(time.Duration(min(seconds, uint64(maxWait/time.Second))) * time.Second), true
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return time.Time{}, false
	}
	return now.Add(min(max(date.Sub(now), 0), maxWait)), true
}
