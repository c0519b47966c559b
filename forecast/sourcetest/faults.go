package sourcetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
)

// trial is one try of an ability, against a service that goes wrong part way.
type trial struct {
	*sourceRig
	cancel context.CancelFunc
}

type fault struct {
	name  string
	kind  forecast.Kind
	serve func(*trial, http.ResponseWriter, *http.Request)

	// also makes any further check, of the error or of what happens next.
	also func(*testing.T, *trial, *forecast.Error)
}

func answering(h http.Handler) func(*trial, http.ResponseWriter, *http.Request) {
	return func(_ *trial, w http.ResponseWriter, req *http.Request) { h.ServeHTTP(w, req) }
}

func (cfg Config) faults(a ability, elsewhere string) []fault {
	const page = "<!DOCTYPE html><html><body>Please sign in</body></html>"
	return []fault{
		{name: "HTML with 200", serve: answering(rig.OK(page))},
		{name: "no body with 200", serve: answering(rig.OK(""))},
		{name: "empty object with 200", serve: answering(rig.OK("{}"))},
		{name: "wrong shape with 200", serve: answering(rig.OK("[1, 2, 3]"))},
		{name: "half a body with 200", serve: func(_ *trial, w http.ResponseWriter, req *http.Request) {
			whole := httptest.NewRecorder()
			cfg.Service.ServeHTTP(whole, req)
			rig.OK(whole.Body.Bytes()[:whole.Body.Len()/2])(w, req)
		}},
		{name: "500", serve: answering(rig.Reply(http.StatusInternalServerError, "{}"))},
		{name: "502 in HTML", serve: answering(rig.Reply(http.StatusBadGateway, page))},
		{name: "400", kind: forecast.Permanent, serve: answering(rig.Reply(http.StatusBadRequest, ""))},
		{name: "401 that echoes the key", kind: forecast.Permanent, serve: echo},
		{name: "redirect to another host", kind: forecast.Permanent, serve: answering(http.RedirectHandler(elsewhere, http.StatusFound))},
		{name: "dropped connection", serve: func(*trial, http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		{name: "hang", serve: func(tr *trial, _ http.ResponseWriter, req *http.Request) {
			tr.Clock.Advance(time.Minute)
			hang(req)
		}},
		{
			name: "cancelled",
			serve: func(tr *trial, _ http.ResponseWriter, req *http.Request) {
				tr.cancel()
				hang(req)
			},
			also: func(t *testing.T, _ *trial, err *forecast.Error) {
				if !errors.Is(err, context.Canceled) {
					t.Errorf("got the error %v, want context.Canceled", err)
				}
			},
		},
		{
			name: "429 with Retry-After",
			serve: func(_ *trial, w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "600")
				w.WriteHeader(http.StatusTooManyRequests)
			},
			also: func(t *testing.T, tr *trial, err *forecast.Error) {
				rig.Equal(t, "RetryAt", err.RetryAt, cfg.Now.Add(10*time.Minute))
				if again := a.try(t.Context(), tr.sourceRig); again == nil || len(tr.Requests()) > 0 {
					t.Error("the service was asked again at once")
				}
			},
		},
	}
}

// hang waits for the source to give up, and then drops the connection. It does
// not wait long: a source with an HTTP client of its own heeds no fake clock.
func hang(req *http.Request) {
	_, _ = io.Copy(io.Discard, req.Body) // until then, the server cannot see the client leave
	select {
	case <-req.Context().Done():
	case <-time.After(2 * time.Second):
	}
	panic(http.ErrAbortHandler)
}

// echo repeats the request's headers where each kind of service puts its message.
func echo(_ *trial, w http.ResponseWriter, req *http.Request) {
	said := []string{"bad key"}
	for _, values := range req.Header {
		if text := strings.Join(values, " "); strings.Contains(text, key) {
			said = append(said, text, url.QueryEscape(text))
		}
	}
	body := fmt.Sprintf(`{"reason":%[1]q,"detail":%[1]q,"message":%[1]q,"error":{"message":%[1]q}}`, strings.Join(said, " "))
	rig.Reply(http.StatusUnauthorized, body)(w, req)
}

// testFaults lets some requests go well, and then has every later one fail. Part
// of an answer must not pass for the whole.
func (cfg Config) testFaults(t *testing.T, a ability, good int) {
	elsewhere := httptest.NewServer(cfg.Service)
	defer elsewhere.Close()
	for _, f := range cfg.faults(a, elsewhere.URL) {
		t.Run(fmt.Sprintf("%s at request %d", f.name, good+1), func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var (
				served  atomic.Int64
				current atomic.Pointer[trial]
			)
			tr := &trial{cancel: cancel, sourceRig: cfg.rig(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				if served.Add(1) <= int64(good) {
					cfg.Service.ServeHTTP(w, req)
				} else {
					f.serve(current.Load(), w, req)
				}
			}), 0)}
			current.Store(tr)

			failure := rig.Fails(t, a.try(ctx, tr.sourceRig), f.kind, "")
			for err := error(failure); err != nil; err = errors.Unwrap(err) {
				if text := err.Error(); showsKey(text) || strings.Contains(text, "panicked") {
					t.Errorf("the error shows the key or a panic: %s", text)
				}
			}
			if errors.Is(failure, errEmpty) && f.name != "empty object with 200" {
				t.Error("the failure came back as an empty answer")
			}
			const persistence = 8 // a retry each of a few alternatives
			if made := len(tr.Requests()); made != charged(t, tr.sourceRig) || made > good+persistence {
				t.Errorf("%d requests were made and %d charged", made, charged(t, tr.sourceRig))
			}
			if f.also != nil {
				f.also(t, tr, failure)
			}
		})
	}
	t.Run(fmt.Sprintf("budget spent at request %d", good+1), func(t *testing.T) {
		r := cfg.rig(t, cfg.Service, cmp.Or(good, -1))
		_ = rig.Fails(t, a.try(t.Context(), r), forecast.OverBudget, "")
		rig.Equal(t, "requests", len(r.Requests()), good)
	})
}
