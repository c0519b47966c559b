package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// MaxBody is the longest body that is served, in bytes.
	MaxBody = 1 << 20

	// A body of up to smallBody bytes is small, as nearly every real one is.
	smallBody = 32 << 10

	// An owner's requests are slowed to this rate, and refused once that would
	// hold one back for over maxDelay.
	perSecond = 100
	burst     = 500
	maxDelay  = 2 * time.Second

	// deadline covers a request's wait and its work. A lookup may try every source in turn.
	deadline = 90 * time.Second
	// uploadWithin is the time to finish a large upload, once its turn has come.
	uploadWithin = 15 * time.Second
)

// A request waits only behind others of its own class.
type class int

const (
	cheap  class = iota
	search       // it may fetch and judge forecasts
	large        // its body is not small
)

// queue serves a few requests at a time, in the order of their arrival.
type queue struct {
	slots   chan struct{}
	present atomic.Int32 // being served, or waiting
	room    int32
	full    Code
}

func newQueue(atOnce, waiting int32, full Code) *queue {
	return &queue{slots: make(chan struct{}, atOnce), room: atOnce + waiting, full: full}
}

// do runs f when its turn comes.
func (q *queue) do(ctx context.Context, f func() error) error {
	defer q.present.Add(-1)
	if q.present.Add(1) > q.room {
		return Errorf(q.full, "too many requests are waiting; try again in a second")
	}
	select {
	case q.slots <- struct{}{}:
		defer func() { <-q.slots }()
		return f()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// share is what one owner may take of a server.
type share struct {
	queues   [3]*queue
	rate     *rate.Limiter
	lastUsed time.Time
}

// Limiter shares a server between its owners. An owner fills only a few of the
// server's slots, and its other requests wait in queues of its own. The operator
// is held only to the server's limits.
//
// It paces real connections, so its time is the real time.
type Limiter struct {
	queues [3]*queue

	mu      sync.Mutex
	shares  map[string]*share
	sweptAt time.Time
}

// NewLimiter returns a limiter that nothing is using.
func NewLimiter() *Limiter {
	return &Limiter{
		queues: [...]*queue{cheap: newQueue(128, 256, Busy), search: newQueue(32, 256, Busy), large: newQueue(3, 256, Busy)},
		shares: map[string]*share{},
	}
}

func (l *Limiter) shareOf(owner string) *share {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if now.Sub(l.sweptAt) > deadline {
		l.sweptAt = now
		maps.DeleteFunc(l.shares, func(_ string, s *share) bool { return now.Sub(s.lastUsed) > 2*deadline })
	}
	if l.shares[owner] == nil {
		// Even a cheap request can keep a processor busy, so an owner gets only half of them.
		atOnce := int32(min(max(1, runtime.GOMAXPROCS(0)/2), 8))
		l.shares[owner] = &share{rate: rate.NewLimiter(perSecond, burst), queues: [...]*queue{
			cheap: newQueue(atOnce, 256, RateLimited), search: newQueue(2, 32, RateLimited), large: newQueue(1, 32, RateLimited),
		}}
	}
	l.shares[owner].lastUsed = now
	return l.shares[owner]
}

// Wrap returns next behind the limits, for the [Owner] of each request. isSearch
// tells from a small body whether the request is a search.
func (l *Limiter) Wrap(next http.Handler, isSearch func(body []byte) bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), deadline)
		defer cancel()
		r = r.WithContext(ctx)
		c, err := classify(w, r, isSearch)
		if err == nil {
			err = l.admit(ctx, c, func() error {
				if c == large {
					// The wait must not count against the upload. Not every server has deadlines.
					_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadWithin))
				}
				next.ServeHTTP(w, r)
				return nil
			})
		}
		if err != nil {
			ErrorOf(err).Write(w)
		}
	})
}

func (l *Limiter) admit(ctx context.Context, c class, serve func() error) error {
	owner := Owner(ctx)
	if owner == "" {
		return l.queues[c].do(ctx, serve)
	}
	s := l.shareOf(owner)
	waiting, cancel := context.WithTimeout(ctx, maxDelay)
	defer cancel()
	if s.rate.Wait(waiting) != nil {
		return Errorf(RateLimited, "an owner may send %d requests a second, after a burst of %d; slow down", perSecond, burst)
	}
	return s.queues[c].do(ctx, func() error { return l.queues[c].do(ctx, serve) })
}

// classify reads only the start of the body, so that a large one waits its turn unread.
func classify(w http.ResponseWriter, r *http.Request, isSearch func([]byte) bool) (class, error) {
	if r.ContentLength > MaxBody {
		return 0, tooLarge()
	}
	start, err := io.ReadAll(io.LimitReader(r.Body, smallBody+1))
	if err != nil {
		return 0, BodyError(err)
	}
	r.Body = http.MaxBytesReader(w, io.NopCloser(io.MultiReader(bytes.NewReader(start), r.Body)), MaxBody)
	switch {
	case len(start) > smallBody:
		return large, nil
	case isSearch(start):
		return search, nil
	}
	return cheap, nil
}

// BodyError sorts a failure to read a request's body.
func BodyError(err error) *Error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge()
	}
	return Errorf(MalformedRequest, "the body did not arrive whole; send the request again")
}

func tooLarge() *Error {
	return Errorf(TooLarge, "the body is over the limit of %d bytes", MaxBody)
}
