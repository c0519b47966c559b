package wake

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/internal/plain"
)

var (
	idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)
	wakeIDForm = regexp.MustCompile(`^wk_[0-9a-z]{1,64}$`)
	eventForm  = regexp.MustCompile(`^msg_([0-9a-z]{1,64})_[0-9]+$`)
)

// idSource makes ids that sort in the order in which they were made.
type idSource struct {
	mu   sync.Mutex
	last int64
}

// next returns 56 bits of microseconds and 64 random bits.
func (s *idSource) next(now time.Time) string {
	s.mu.Lock()
	s.last = max(s.last+1, now.UnixMicro())
	stamp := s.last
	s.mu.Unlock()

	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], uint64(stamp))
	rand.Read(raw[8:])
	return "wk_" + idEncoding.EncodeToString(raw[1:])
}

// eventID holds its wake's id, so that an event can be found by its own.
func eventID(wakeID string, sequence int) string {
	return "msg_" + strings.TrimPrefix(wakeID, "wk_") + "_" + strconv.Itoa(sequence)
}

func tidyID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

func notFound(id string) error {
	return fmt.Errorf("%w: %q; list the wakes to see their ids", ErrNotFound, plain.Line(id, 80))
}
