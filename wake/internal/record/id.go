package record

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	idEncoding  = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)
	wakeIDForm  = regexp.MustCompile(`^wk_[0-9a-z]{1,64}$`)
	eventIDForm = regexp.MustCompile(`^msg_([0-9a-z]{1,64})_[0-9]+$`)
)

// IDSource makes ids that sort in the order in which they were made.
type IDSource struct {
	mu   sync.Mutex
	last int64
}

// Next returns a wake id: 56 bits of microseconds and 64 random bits.
func (s *IDSource) Next(now time.Time) string {
	s.mu.Lock()
	s.last = max(s.last+1, now.UnixMicro())
	stamp := s.last
	s.mu.Unlock()

	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], uint64(stamp))
	rand.Read(raw[8:])
	return "wk_" + idEncoding.EncodeToString(raw[1:])
}

// EventID returns the id of a wake's event. The event's id contains the wake's
// id, so that the event can be found from its id alone.
func EventID(wakeID string, sequence int) string {
	return "msg_" + strings.TrimPrefix(wakeID, "wk_") + "_" + strconv.Itoa(sequence)
}

// WakeOfEvent returns the id of an event's wake, or false if id is not an event's.
func WakeOfEvent(id string) (wakeID string, ok bool) {
	if m := eventIDForm.FindStringSubmatch(id); m != nil {
		return "wk_" + m[1], true
	}
	return "", false
}

// TidyID undoes the spaces and capitals that a copied id may have gained.
func TidyID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

// IsWakeID reports whether a tidy id has the form of a wake's.
func IsWakeID(id string) bool { return wakeIDForm.MatchString(id) }
