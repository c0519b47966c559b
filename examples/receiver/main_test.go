package main

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

func TestInboxKeepsAnEventOnce(t *testing.T) {
	dir := t.TempDir()
	for _, want := range []error{nil, webhook.ErrDuplicate} {
		err := inbox(dir).Accept(t.Context(), webhook.Message{ID: "a/b", Body: []byte(`{}`)}, webhook.Event{Type: webhook.Test})
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if files, err := os.ReadDir(dir); err != nil || len(files) != 1 || files[0].Name() != "a%2Fb.json" {
		t.Errorf("the inbox holds %v, %v", files, err)
	}
}

func TestAdviceNoticesALateEvent(t *testing.T) {
	start := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	e := webhook.Event{Type: webhook.Met, Window: &webhook.Window{Start: start}}
	for late, want := range map[time.Duration]string{0: "shows a window", time.Minute: "already begun"} {
		if got := advice(e, start.Add(late)); !strings.Contains(got, want) {
			t.Errorf("%v late: got %q, want %q", late, got, want)
		}
	}
}
