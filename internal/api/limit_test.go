package api

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// crowd sends requests to a server on which only a cheap one ends by itself.
type crowd struct {
	*testing.T
	handler http.Handler

	mu      sync.Mutex
	serving int
	answers map[int]int // by status
}

var largeBody = strings.Repeat("x", smallBody+1)

func newCrowd(t *testing.T) *crowd {
	c := &crowd{T: t, answers: map[int]int{}}
	c.handler = NewLimiter().Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != "cheap" {
			c.count(func() { c.serving++ })
			<-r.Context().Done()
			c.count(func() { c.serving-- })
			ErrorOf(r.Context().Err()).Write(w)
		}
	}), func(body []byte) bool { return string(body) == "search" })
	return c
}

func (c *crowd) count(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *crowd) send(ctx context.Context, n int, owner, body string) {
	for range n {
		go func() {
			reply, chunked := httptest.NewRecorder(), io.NopCloser(strings.NewReader(body)) // so it states no length
			c.handler.ServeHTTP(reply, httptest.NewRequestWithContext(WithOwner(ctx, owner), http.MethodPost, "/", chunked))
			if reply.Code == http.StatusTooManyRequests && reply.Header().Get("Retry-After") == "" {
				c.Error("a 429 has no Retry-After")
			}
			c.count(func() { c.answers[reply.Code]++ })
		}()
	}
}

// expect checks how many are being served, and the answers since it last looked.
func (c *crowd) expect(serving int, answers map[int]int) {
	c.Helper()
	synctest.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.serving != serving || !maps.Equal(c.answers, answers) {
		c.Errorf("%d are being served, with the answers %v; want %d and %v", c.serving, c.answers, serving, answers)
	}
	clear(c.answers)
}

func TestOneOwnersCostlyRequestsHoldUpNobody(t *testing.T) {
	for body, atOnce := range map[string]int{"search": 2, largeBody: 1} {
		synctest.Test(t, func(t *testing.T) {
			c := newCrowd(t)
			ctx, hangUp := context.WithCancel(t.Context())
			c.send(ctx, 128, "acme", body)
			c.expect(atOnce, map[int]int{429: 128 - 32 - atOnce})

			c.send(t.Context(), 1, "acme", "cheap")
			c.send(t.Context(), 1, "birch", "cheap")
			c.send(t.Context(), 1, "birch", body)
			c.expect(atOnce+1, map[int]int{200: 2})

			hangUp()
			c.expect(1, map[int]int{503: 32 + atOnce})
			time.Sleep(deadline)
			c.expect(0, map[int]int{503: 1})
		})
	}
}

func TestOneOwnersCheapRequestsGetHalfOfTheProcessors(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for processors, atOnce := range map[int]int{1: 1, 2: 1, 6: 3, 32: 8} {
		runtime.GOMAXPROCS(processors)
		synctest.Test(t, func(t *testing.T) {
			c := newCrowd(t)
			c.send(t.Context(), 20, "acme", "a read that takes long")
			c.send(t.Context(), 1, "birch", "cheap")
			c.expect(atOnce, map[int]int{200: 1})
		})
	}
}

func TestTheOperatorHasOnlyTheServersLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(t)
		c.send(t.Context(), 3+256+5, "", largeBody)
		c.expect(3, map[int]int{503: 5})
		for range 10 {
			c.send(t.Context(), 100, "", "cheap")
			c.expect(3, map[int]int{200: 100})
		}
	})
}

func TestAnOwnerPastTheRateIsSlowedAndThenRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(t)
		for range burst / 100 {
			c.send(t.Context(), 100, "acme", "cheap")
			c.expect(0, map[int]int{200: 100})
		}
		c.send(t.Context(), 250, "acme", "cheap")
		c.send(t.Context(), 1, "birch", "cheap")
		c.expect(0, map[int]int{200: 1, 429: 50})
		time.Sleep(time.Second)
		c.expect(0, map[int]int{200: perSecond})
	})
}
