package webhook_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

func newHandler(t *testing.T, cfg webhook.HandlerConfig) *webhook.Handler {
	t.Helper()
	cfg.Secrets, cfg.Now = parse(t, vectorSecret), atNoon
	handler, err := webhook.NewHandler(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return handler
}

func unreachable(t *testing.T) webhook.GuardFunc {
	return func(_ context.Context, m webhook.Message, _ webhook.Event) error {
		t.Errorf("%s reached the guard", m.ID)
		return nil
	}
}

func answer(h http.Handler, method string, header http.Header, body io.Reader) string {
	req, w := httptest.NewRequest(method, "/any/path", body), httptest.NewRecorder()
	req.Header = header
	h.ServeHTTP(w, req)
	return fmt.Sprint(w.Code, " ", w.Body)
}

func TestHandlerAnswersAsTheGuardDoes(t *testing.T) {
	m := encode(t, metEvent())
	for want, result := range map[string]error{
		"200 accepted":    nil,
		"200 duplicate":   fmt.Errorf("wrapped: %w", webhook.ErrDuplicate),
		"503 unavailable": errors.New("disk full"),
	} {
		calls := 0
		guard := webhook.GuardFunc(func(_ context.Context, got webhook.Message, e webhook.Event) error {
			if calls++; got.ID != m.ID || !bytes.Equal(got.Body, m.Body) || e.WakeID != "w1" {
				t.Errorf("the guard got %s, %+v", got, e)
			}
			return result
		})
		h := newHandler(t, webhook.HandlerConfig{Guard: guard, MaxBodyBytes: int64(len(m.Body))})
		if got := answer(h, "POST", sign(t, parse(t, vectorSecret), m, noon), bytes.NewReader(m.Body)); got != want || calls != 1 {
			t.Errorf("got %q after %d calls, want %q", got, calls, want)
		}
	}
}

func TestHandlerRefusals(t *testing.T) {
	secrets, m := parse(t, vectorSecret), encode(t, metEvent())
	good, text := sign(t, secrets, m, noon), string(m.Body)
	crowded := good.Clone()
	crowded.Set("webhook-signature", strings.Repeat(good.Get("webhook-signature")+" ", 1000))
	huge := strings.Repeat(" ", 2<<20)
	declared, undeclared := strings.NewReader(huge), strings.NewReader(huge)

	var log strings.Builder
	h := newHandler(t, webhook.HandlerConfig{Guard: unreachable(t), Logger: slog.New(slog.NewTextHandler(&log, nil))})
	for _, tc := range []struct {
		method string
		header http.Header
		body   io.Reader
		want   string
	}{
		{"POST", http.Header{}, strings.NewReader(text), "401 missing_headers"},
		{"POST", good, strings.NewReader(text + "\n"), "401 bad_signature"},
		{"POST", sign(t, parse(t, webhook.NewSecret()), m, noon), strings.NewReader(text), "401 bad_signature"},
		{"POST", crowded, strings.NewReader(text), "401 bad_signature"},
		{"POST", sign(t, secrets, m, hour(-1)), strings.NewReader(text), "401 timestamp_too_old"},
		{"POST", sign(t, secrets, m, hour(1)), strings.NewReader(text), "401 timestamp_too_new"},
		{"POST", sign(t, secrets, webhook.Message{ID: "m", Body: []byte("hello")}, noon), strings.NewReader("hello"), "400 bad_event"},
		{"POST", good, iotest.ErrReader(io.ErrUnexpectedEOF), "400 incomplete_body"},
		{"POST", good, declared, "413 body_too_large"},
		{"POST", good, io.MultiReader(undeclared), "413 body_too_large"},
		{"GET", good, strings.NewReader(text), "405 method_not_allowed"},
	} {
		if got := answer(h, tc.method, tc.header, tc.body); got != tc.want {
			t.Errorf("got %q, want %q", got, tc.want)
		}
	}
	if read := len(huge) - declared.Len(); read != 0 {
		t.Errorf("read %d bytes of a body declared too large", read)
	}
	if read := len(huge) - undeclared.Len(); read > 1<<20+1 {
		t.Errorf("read %d bytes, past the limit", read)
	}
	if !strings.Contains(log.String(), "reason=timestamp_too_old") || strings.Contains(log.String(), good.Get("webhook-signature")) {
		t.Errorf("the log should give reasons and no signature:\n%s", &log)
	}
}

func TestHandlerGivesUpOnASlowBody(t *testing.T) {
	server := serve(t, newHandler(t, webhook.HandlerConfig{Guard: unreachable(t), ReadTimeout: 20 * time.Millisecond}).ServeHTTP)
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, "POST / HTTP/1.1\r\nHost: test\r\nContent-Length: 100\r\n\r\n{")
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusRequestTimeout || !resp.Close {
		t.Errorf("got %s, closing = %v; want 408 and closing", resp.Status, resp.Close)
	}
}

func TestReadTimeoutDoesNotCutOffTheGuard(t *testing.T) {
	slow := webhook.GuardFunc(func(ctx context.Context, _ webhook.Message, _ webhook.Event) error {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(300 * time.Millisecond):
			return nil
		}
	})
	server := serve(t, newHandler(t, webhook.HandlerConfig{Guard: slow, ReadTimeout: 200 * time.Millisecond}).ServeHTTP)
	if err := newSender(t, webhook.SenderConfig{URL: server.URL}).Notify(t.Context(), encode(t, metEvent())); err != nil {
		t.Error(err)
	}
}

func TestHandlerConfigErrorsNameTheField(t *testing.T) {
	secrets, guard := parse(t, vectorSecret), unreachable(t)
	for want, cfg := range map[string]webhook.HandlerConfig{
		"Secrets":      {Guard: guard},
		"Guard":        {Secrets: secrets},
		"MaxBodyBytes": {Secrets: secrets, Guard: guard, MaxBodyBytes: -1},
		"ReadTimeout":  {Secrets: secrets, Guard: guard, ReadTimeout: -1},
	} {
		if _, err := webhook.NewHandler(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
