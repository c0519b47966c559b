package resume_test

import (
	"context"
	"fmt"
	"net/http/httptest"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/memory"
)

// A whole receiver. A real one has a durable queue, and calls Run in place of
// Tick.
func Example() {
	ctx := context.Background()
	secrets, _ := webhook.ParseSecrets(webhook.NewSecret())
	worker, _ := resume.New(resume.Config{
		Queue: memory.New(),
		Resumer: resume.ResumerFunc(func(_ context.Context, d resume.Delivery) (resume.State, error) {
			fmt.Printf("%s resumes %s\n", d.Event.Type, d.Event.Resume)
			return resume.Resumed, nil
		}),
	})
	handler, _ := webhook.NewHandler(webhook.HandlerConfig{Secrets: secrets, Guard: worker})
	server := httptest.NewServer(handler)
	defer server.Close()

	sender, _ := webhook.NewSender(webhook.SenderConfig{URL: server.URL, Secrets: secrets})
	m := webhook.Message{ID: "msg_1", Body: []byte(`{"resume":"lift-42","sequence":1,"type":"wake.met","wake_id":"w1"}`)}
	fmt.Println(sender.Notify(ctx, m), sender.Notify(ctx, m))
	if err := worker.Tick(ctx); err != nil {
		fmt.Println(err)
	}
	// Output:
	// <nil> <nil>
	// wake.met resumes "lift-42"
}
