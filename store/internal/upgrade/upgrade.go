// Package upgrade does the part of the migration to version 3 that SQL cannot:
// it works out each wake's site, and the columns by which it is found, from its body.
//
// It is the one place where a store looks inside a body. It reads only the fixed
// fields, which are the same in every record that versions 1 and 2 can hold.
package upgrade

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/internal/fold"
	"github.com/weatherwake/weatherwake/store"
)

// Unfiled is the Site that the SQL gives every wake, until [Wakes] has seen it.
const Unfiled = "?"

// Wakes commits the wakes that next returns until it returns none. Any number of
// processes may do so at once, and one that is killed leaves the rest to the next.
func Wakes(ctx context.Context, s store.Wakes, next func() ([]store.Wake, error)) error {
	for {
		wakes, err := next()
		if err != nil || len(wakes) == 0 {
			return err
		}
		changes := make([]store.Change, len(wakes))
		for i, w := range wakes {
			changes[i].Wake = filed(w)
		}
		if _, err := s.CommitWakes(ctx, changes); err != nil {
			return fmt.Errorf("migrating the wakes to version 3: %w", err)
		}
	}
}

func filed(w store.Wake) store.Wake {
	for i, tag := range w.Tags {
		w.Tags[i] = fold.Case(tag)
	}
	live := w.SettledAt.IsZero()
	w.Site = w.ID // if its body is damaged, a worker says so when it falls due
	if f, ok := readFields(w.Body); ok {
		w.Site, w.SearchText = cell(f.lat)+","+cell(f.lng), fold.ForSearch(f.label)
		if live && f.failing {
			w.Attention = 1
		}
		if w.State != "cancelled" {
			w.WindowStart = f.windowStart
		}
	}
	if !live {
		w.Site = ""
	}
	return w
}

func cell(degrees float64) string {
	return strconv.FormatFloat(math.Round(degrees*1e3)/1e3+0, 'f', -1, 64) // adding zero turns -0 into 0
}

type fields struct {
	lat, lng    float64
	label       string
	failing     bool
	windowStart time.Time
}

func readFields(body []byte) (f fields, ok bool) {
	r := reader{rest: body}
	r.take(1) // the format
	f.lat, f.lng = r.float(), r.float()
	for rules := r.int(); rules > 0 && !r.damaged; rules-- {
		r.skip("s")
	}
	r.skip("itiisstiiifif") // the other terms
	f.label = r.string()
	r.skip("st")     // what to resume, and when it was made
	r.skip("iii")    // its counts
	r.skip("tssttt") // its last forecast
	if f.failing = r.int() != 0; f.failing {
		r.skip("tss")
	}
	r.skip("i") // failures in a row
	if r.int() != 0 {
		f.windowStart = r.time()
	}
	return f, !r.damaged
}

type reader struct {
	rest    []byte
	damaged bool
}

// skip passes over a field for each letter: an int, a float, a string or a time.
func (r *reader) skip(kinds string) {
	for _, kind := range kinds {
		switch kind {
		case 'i':
			r.int()
		case 'f':
			r.float()
		case 's':
			r.string()
		case 't':
			r.time()
		}
	}
}

func (r *reader) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(r.rest)) {
		r.rest, r.damaged = nil, true
		return make([]byte, 8)
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reader) int() int64 {
	value, size := binary.Varint(r.rest)
	if size <= 0 {
		size = -1
	}
	r.take(int64(size))
	return value
}

func (r *reader) float() float64 { return math.Float64frombits(binary.BigEndian.Uint64(r.take(8))) }

func (r *reader) string() string { return string(r.take(r.int())) }

func (r *reader) time() time.Time {
	if r.int() == 0 {
		return time.Time{}
	}
	return time.Unix(r.int(), r.int()).UTC()
}
