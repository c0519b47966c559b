package webhook_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/webhook"
)

func newSender(t *testing.T, cfg webhook.SenderConfig) *webhook.Sender {
	t.Helper()
	cfg.Secrets, cfg.Now = parse(t, vectorSecret), atNoon
	sender, err := webhook.NewSender(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return sender
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func TestSenderPostsOnceAndReportsTheReply(t *testing.T) {
	m, secrets := encode(t, metEvent()), parse(t, vectorSecret)
	for _, tc := range []struct {
		status     int
		retryAfter string
		want       *webhook.StatusError
	}{
		{status: 200},
		{status: 204},
		{302, "", &webhook.StatusError{Status: 302}},
		{307, "", &webhook.StatusError{Status: 307}},
		{410, "", &webhook.StatusError{Status: 410}},
		{429, "3600", &webhook.StatusError{Status: 429, RetryAt: hour(1)}},
		{503, hour(2).Format(http.TimeFormat), &webhook.StatusError{Status: 503, RetryAt: hour(2)}},
	} {
		var requests atomic.Int32
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			body, _ := io.ReadAll(r.Body)
			got, err := secrets.Verify(r.Header, body, noon)
			if err != nil || !cmp.Equal(got, m) || r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" {
				t.Errorf("got %s %v with %s: %v", r.Method, r.Header, body, err)
			}
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", tc.retryAfter)
			w.WriteHeader(tc.status)
		})
		// Left to itself, this client would follow redirects.
		err := newSender(t, webhook.SenderConfig{URL: server.URL, HTTPClient: server.Client()}).Notify(t.Context(), m)
		got, _ := errors.AsType[*webhook.StatusError](err)
		if !cmp.Equal(got, tc.want) || (err == nil) != (tc.want == nil) || requests.Load() != 1 {
			t.Errorf("%d: got %#v after %d requests, want %#v after 1", tc.status, err, requests.Load(), tc.want)
		}
	}
}

func TestSenderLeavesAHugeReplyUnread(t *testing.T) {
	written := make(chan int, 1)
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		mebibytes := 0
		for chunk := make([]byte, 1<<20); mebibytes < 1024; mebibytes++ {
			if _, err := w.Write(chunk); err != nil {
				break
			}
		}
		written <- mebibytes
	})
	if err := newSender(t, webhook.SenderConfig{URL: server.URL}).Notify(t.Context(), encode(t, metEvent())); err != nil {
		t.Fatal(err)
	}
	if got := <-written; got > 64 {
		t.Errorf("the target wrote %d MiB, more than socket buffers explain", got)
	}
}

func TestSenderErrorsNameOnlyTheHost(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"hangs":   func(_ http.ResponseWriter, r *http.Request) { _, _ = io.ReadAll(r.Body); <-r.Context().Done() },
		"drops":   func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"refuses": func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.String(), http.StatusForbidden) },
	} {
		url := strings.Replace(serve(t, handler).URL, "//", "//hush:hush@", 1) + "/hush?key=hush"
		err := newSender(t, webhook.SenderConfig{URL: url, Timeout: 50 * time.Millisecond}).Notify(t.Context(), encode(t, metEvent()))
		if err == nil || strings.Contains(err.Error(), "hush") || name == "hangs" && !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a target that %s: got %v", name, err)
		}
	}
}

func TestSenderKeepsItsConnections(t *testing.T) {
	const senders, rounds = 32, 4
	var (
		mu      sync.Mutex
		peers   = map[string]bool{}
		arrived [rounds]sync.WaitGroup
	)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		peers[r.RemoteAddr] = true
		mu.Unlock()
		all := &arrived[len(r.Header.Get("webhook-id"))-1]
		all.Done()
		all.Wait()
		_, _ = io.WriteString(w, "accepted")
	})
	sender := newSender(t, webhook.SenderConfig{URL: server.URL})
	for round := range rounds {
		arrived[round].Add(senders)
		var wg sync.WaitGroup
		for range senders {
			wg.Go(func() {
				if err := sender.Notify(t.Context(), webhook.Message{ID: strings.Repeat("m", round+1)}); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	}
	if len(peers) != senders {
		t.Errorf("%d connections for %d senders", len(peers), senders)
	}
}

func TestSenderConfigErrorsNameTheField(t *testing.T) {
	const url = "http://127.0.0.1/hook"
	good := parse(t, vectorSecret)
	for _, tc := range []struct {
		cfg  webhook.SenderConfig
		want string
	}{
		{webhook.SenderConfig{Secrets: good}, "URL"},
		{webhook.SenderConfig{URL: "localhost:8787/hush", Secrets: good}, "URL"},
		{webhook.SenderConfig{URL: "http://a b/hush", Secrets: good}, "URL"},
		{webhook.SenderConfig{URL: url}, "Secrets"},
		{webhook.SenderConfig{URL: url, Secrets: &webhook.Secrets{}}, "Secrets"},
		{webhook.SenderConfig{URL: url, Secrets: parse(t, secretOf(23))}, "24 to 64"},
		{webhook.SenderConfig{URL: url, Secrets: parse(t, secretOf(65))}, "24 to 64"},
		{webhook.SenderConfig{URL: url, Secrets: good, Timeout: -1}, "Timeout"},
	} {
		if _, err := webhook.NewSender(tc.cfg); err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%+v: got %v, want %q", tc.cfg, err, tc.want)
		}
	}
}
