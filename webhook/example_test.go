package webhook_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

// An event is sent twice and acted on once.
func Example() {
	secrets, _ := webhook.ParseSecrets(webhook.NewSecret())

	// A real guard is one transaction: insert the id, and with it the work.
	var seen sync.Map
	guard := webhook.GuardFunc(func(_ context.Context, m webhook.Message, e webhook.Event) error {
		if _, repeat := seen.LoadOrStore(m.ID, e); repeat {
			return webhook.ErrDuplicate
		}
		fmt.Println("stored", e.Type, "as", e.Key())
		return nil
	})
	handler, _ := webhook.NewHandler(webhook.HandlerConfig{Secrets: secrets, Guard: guard})
	server := httptest.NewServer(handler)
	defer server.Close()

	sender, _ := webhook.NewSender(webhook.SenderConfig{URL: server.URL, Secrets: secrets})
	event := webhook.Event{Type: webhook.Expired, WakeID: "w1", WebhookID: "msg_1", Sequence: 1}
	body, _ := event.Encode()
	for range 2 {
		fmt.Println(sender.Notify(context.Background(), webhook.Message{ID: event.WebhookID, Body: body}))
	}
	// Output:
	// stored wake.expired as wake:w1
	// <nil>
	// <nil>
}

func ExampleSecrets_Verify() {
	secrets, _ := webhook.ParseSecrets(webhook.NewSecret())
	header, body, now := http.Header{}, []byte(`{"type":"wake.test"}`), time.Now()
	_ = secrets.Sign(header, webhook.Message{ID: "msg_1", Body: body}, now)

	m, err := secrets.Verify(header, body, now)
	fmt.Println(m.ID, err)
	_, err = secrets.Verify(header, body, now.Add(10*time.Minute))
	fmt.Println(err)
	// Output:
	// msg_1 <nil>
	// webhook-timestamp is more than 5 minutes in the past
}
