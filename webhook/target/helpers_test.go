package target_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/target"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// awkwardLabels must each reach a person as the text that they are.
var awkwardLabels = map[string]string{
	"markup":       "*bold* _it_ ~~no~~ `code` ||x|| [here](https://example.com) <b>b</b> &amp; \\n {{DATE(2026-03-02T12:00:00Z)}}",
	"mention":      "@everyone <!channel> <@123456> <at>Crew</at> @foreman #general",
	"line break":   "Roof\r\nBcc: other@example.com\n\n# Heading\u2028END:VEVENT",
	"emoji":        strings.Repeat("🌩", 64),
	"encoded word": "=?UTF-8?B?U2FmZQ==?=",
	"list":         "1. Roof; north, upper",
}

func message(t *testing.T, kind webhook.EventType, sequence int, label string) (webhook.Message, webhook.Event) {
	t.Helper()
	e := webhook.Event{
		Type: kind, Timestamp: noon, WakeID: "wk_1", WebhookID: "msg_1_" + string(rune('0'+sequence)), Sequence: sequence, Label: label,
		Attribution: "Data from a test", Confidence: new(0.87), Notice: webhook.Notice,
		Condition: webhook.Condition{Location: webhook.Location{Latitude: 35.7796, Longitude: -78.6382}},
		Window:    &webhook.Window{Start: noon.Add(time.Hour), End: noon.Add(4 * time.Hour)},
	}
	e.Summary = summary.Of(&e, nil, summary.Details{})
	body, err := e.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return webhook.Message{ID: e.WebhookID, Body: body}, e
}

func newTarget(t *testing.T, cfg target.Config) *target.Target {
	t.Helper()
	secrets, err := webhook.ParseSecrets(webhook.NewSecret())
	if err != nil {
		t.Fatal(err)
	}
	cfg.Secrets = secrets
	to, err := target.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return to
}

type request struct {
	*http.Request
	body []byte
}

// record serves with reply, and passes on each request.
func record(t *testing.T, reply http.HandlerFunc) (host string, requests chan request) {
	t.Helper()
	requests = make(chan request, 16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- request{r, body}
		reply(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), requests
}

func accept(http.ResponseWriter, *http.Request) {}

// listen hands each connection to serve, and then closes the connection.
func listen(t *testing.T, serve func(net.Conn)) (host string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() { defer conn.Close(); serve(conn) })
		}
	})
	t.Cleanup(func() { listener.Close(); serving.Wait() })
	return listener.Addr().String()
}
