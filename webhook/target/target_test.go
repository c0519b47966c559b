package target_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/target"
)

// secretURLs has a URL of each kind. Whatever is secret in them holds "hush".
var secretURLs = map[string]string{
	"webhook":  "http://hush:hush@%s/hush?key=hush",
	"ntfy":     "ntfy+http://hush:hush@%s/hush?auth=hush",
	"slack":    "slack+http://%s/services/hush",
	"discord":  "discord+http://%s/api/webhooks/1/hush",
	"teams":    "teams+http://%s/workflows/hush?sig=hush",
	"telegram": "telegram+http://%s/bothush?chat=hush",
	"e-mail":   "smtp://hush:hush@%s?from=hush@example.com&to=hush@example.com",
}

func TestNoErrorHoldsAnyPartOfTheURL(t *testing.T) {
	const secret = "/hush"
	reply := func(text string) func(net.Conn) {
		return func(conn net.Conn) {
			// A mail client waits to be greeted, and an HTTP client sends first.
			_ = conn.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
			if r, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
				_, _ = io.Copy(io.Discard, r.Body)
			}
			fmt.Fprint(conn, text)
		}
	}
	servers := map[string]func(net.Conn){
		"echoes the request": reply("POST " + secret + " HTTP/1.1\r\n\r\n"),
		"bad header":         reply("HTTP/1.1 200 OK\r\n" + secret + "\r\n\r\n"),
		"bad length":         reply("HTTP/1.1 200 OK\r\nContent-Length: " + secret + "\r\n\r\n"),
		"bad redirect":       reply("HTTP/1.1 302 Found\r\nLocation: ::" + secret + "%\r\n\r\n"),
		"quoting refusal":    reply("HTTP/1.1 404 " + secret + "\r\n\r\n" + secret),
		"quoting mail reply": reply("554 " + secret + "\r\n"),
		"closes":             func(net.Conn) {},
		"hangs":              func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) },
	}
	m, _ := message(t, webhook.Met, 1, "Roof")
	for behaviour, serve := range servers {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			host := listen(t, serve)
			for kind, form := range secretURLs {
				to := newTarget(t, target.Config{URL: fmt.Sprintf(form, host), Timeout: 100 * time.Millisecond})
				err := to.Notify(t.Context(), m)
				if shown := fmt.Sprintf("%v %+v %#v", err, err, to); err == nil || strings.Contains(shown, "hush") || strings.Contains(shown, host) {
					t.Errorf("%s: got %s", kind, shown)
				}
				if to.Kind() != kind || behaviour == "hangs" && !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("%s: got %v from a target of kind %s", kind, err, to.Kind())
				}
			}
		})
	}
}

func TestABadURLIsExplainedAndNotQuoted(t *testing.T) {
	const addresses = "?from=a@example.com&to=b@example.com"
	for url, want := range map[string]string{
		"":                                                          "must name a host",
		"ntfy.sh/hush":                                              "ntfy+https://",
		"ntfy://example.com/hush":                                   "ntfy+https://",
		"pager+https://example.com/hush":                            "slack+https://",
		"slack+ftp://example.com/hush":                              "slack+https://",
		"https://example.com/hush":                                  "needs a secret",
		"ntfy+https://example.com":                                  "must end in its topic",
		"ntfy+https://example.com/hush.hush":                        "must end in its topic",
		"telegram+https://example.com/bothush":                      "?chat=ID",
		"telegram+https://example.com/hush?chat=1":                  "botTOKEN",
		"smtp://example.com?to=hush@example.com":                    "needs from=",
		"smtp://example.com?from=hush@example.com":                  "needs to=",
		"smtp://example.com?from=a@example.com&to=hush":             "needs to=",
		"smtp://me:hush#1@example.com" + addresses:                  "percent-encode",
		"smtp://me:1/hush@example.com" + addresses:                  "percent-encode",
		"smtp://me:hush%@example.com" + addresses:                   "percent-encode",
		"smtp://example.com:99999" + addresses:                      "must look like",
		"smtp://example.com" + addresses + "&hush=1":                "no other parameter",
		"smtp://example.com" + addresses + "&starttls=hush":         "required or off",
		"smtp://me:hush@example.com" + addresses + "&starttls=off":  "in the clear",
		"slack+https://example.com/" + strings.Repeat("hush", 3000): "the limit is 8192",
	} {
		if _, err := target.New(target.Config{URL: url}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%.80s: got %v, want %q", url, err, want)
		}
	}
}

func TestURLsAsPeopleTypeThem(t *testing.T) {
	m, _ := message(t, webhook.Met, 1, "Roof")
	host, requests := record(t, accept)
	for form, want := range map[string]string{
		"\tNTFY+HTTP://%s/roof/ \r\n":                        "/",
		"ntfy+http://%s/behind/proxy/roof?auth=abc":          "/behind/proxy/?auth=abc",
		"discord+http://%s/api/webhooks/1/t?thread_id=7":     "/api/webhooks/1/t?thread_id=7&wait=true",
		"discord+http://%s/api/webhooks/1/t?wait=false":      "/api/webhooks/1/t?wait=true",
		"teams+http://%s/run?sp=%%2Ftriggers%%2Frun&sig=a-b": "/run?sp=%2Ftriggers%2Frun&sig=a-b",
		"telegram+http://%s/bot1:A?chat=-100":                "/bot1:A/sendMessage",
		"telegram+http://%s/bot1:A/sendMessage?chat_id=@c":   "/bot1:A/sendMessage",
	} {
		if err := newTarget(t, target.Config{URL: fmt.Sprintf(form, host)}).Notify(t.Context(), m); err != nil {
			t.Fatalf("%s: %v", form, err)
		}
		if got := (<-requests).RequestURI; got != want {
			t.Errorf("%s: posted to %s, want %s", form, got, want)
		}
	}
}

func TestAServiceThatAsksForAPauseGetsOne(t *testing.T) {
	m, _ := message(t, webhook.Met, 1, "Roof")
	for kind, tc := range map[string]struct {
		header, body string
		wait         time.Duration
	}{
		"slack":    {"30", "rate_limited", 30 * time.Second},
		"discord":  {"64", `{"message":"slow down","retry_after":64.5,"global":false}`, 64500 * time.Millisecond},
		"telegram": {"", `{"ok":false,"error_code":429,"parameters":{"retry_after":41}}`, 41 * time.Second},
	} {
		host, requests := record(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", tc.header)
			http.Error(w, tc.body, http.StatusTooManyRequests)
		})
		now := noon
		to := newTarget(t, target.Config{URL: fmt.Sprintf(secretURLs[kind], host), Now: func() time.Time { return now }})
		for range 3 {
			refusal, _ := errors.AsType[*webhook.StatusError](to.Notify(t.Context(), m))
			if refusal == nil || refusal.Status != http.StatusTooManyRequests || !refusal.RetryAt.Equal(noon.Add(tc.wait)) {
				t.Errorf("%s: got %#v, want a wait of %v", kind, refusal, tc.wait)
			}
		}
		now = noon.Add(tc.wait)
		if err := to.Notify(t.Context(), m); err == nil || len(requests) != 2 {
			t.Errorf("%s: %d requests, want one before the pause and one after", kind, len(requests))
		}
	}
}

func TestABodyThatIsNoEventFailsForGood(t *testing.T) {
	host, _ := record(t, accept)
	to := newTarget(t, target.Config{URL: "slack+http://" + host})
	if err := to.Notify(t.Context(), webhook.Message{ID: "1", Body: []byte("{}")}); !errors.Is(err, webhook.ErrPermanent) {
		t.Errorf("got %v", err)
	}
}

func TestARefusalThatStatesNoWaitStillPauses(t *testing.T) {
	m, _ := message(t, webhook.Met, 1, "Roof")
	for _, tc := range []struct {
		kind   string
		status int
		pauses []time.Duration
	}{
		{"ntfy", http.StatusTooManyRequests, []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute}},
		{"ntfy", http.StatusForbidden, []time.Duration{time.Minute, 2 * time.Minute}},
		{"discord", http.StatusNotFound, []time.Duration{time.Hour, time.Hour}},
	} {
		host, requests := record(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(tc.status) })
		now := noon
		to := newTarget(t, target.Config{URL: fmt.Sprintf(secretURLs[tc.kind], host), Now: func() time.Time { return now }})
		for i, pause := range tc.pauses {
			var sends sync.WaitGroup
			for range 8 {
				sends.Go(func() {
					err := to.Notify(t.Context(), m)
					refusal, _ := errors.AsType[*webhook.StatusError](err)
					if refusal == nil || !refusal.RetryAt.Equal(now.Add(pause)) || !strings.Contains(err.Error(), fmt.Sprint(tc.status)) {
						t.Errorf("%+v: got %v, %#v; want a pause of %v", tc, err, refusal, pause)
					}
				})
			}
			sends.Wait()
			if len(requests) != i+1 {
				t.Fatalf("%+v: %d posts after %d rounds; want one in each", tc, len(requests), i+1)
			}
			now = now.Add(pause)
		}
		agent := (<-requests).UserAgent()
		if regexp.MustCompile(`^DiscordBot \(https://\S+, \S+\)$`).MatchString(agent) != (tc.kind == "discord") {
			t.Errorf("%s was posted to as %q", tc.kind, agent)
		}
	}
}

func TestATelegramGroupIsFollowedToItsNewID(t *testing.T) {
	var answered atomic.Bool
	host, requests := record(t, func(w http.ResponseWriter, _ *http.Request) {
		if !answered.Swap(true) {
			http.Error(w, `{"ok":false,"error_code":400,"parameters":{"migrate_to_chat_id":-1001234567890123}}`, http.StatusBadRequest)
		}
	})
	to := newTarget(t, target.Config{URL: "telegram+http://" + host + "/bot1:A?chat=-42"})
	m, _ := message(t, webhook.Met, 1, "Roof")
	if err := errors.Join(to.Notify(t.Context(), m), to.Notify(t.Context(), m)); err != nil || len(requests) != 3 {
		t.Fatalf("got %v after %d posts", err, len(requests))
	}
	for _, chat := range []string{"-42", "-1001234567890123", "-1001234567890123"} {
		if body := string((<-requests).body); !strings.Contains(body, `"chat_id":"`+chat+`"`) {
			t.Errorf("posted %s; want the chat %s", body, chat)
		}
	}
}
