package demo

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

// replay sends the last request again, as someone who had overheard it might.
func (r *run) replay(ctx context.Context) error {
	sent := r.lastHeard
	stranger, err := webhook.ParseSecrets(webhook.NewSecret())
	if err != nil {
		return err
	}
	resigned := sent.header.Clone()
	if err := stranger.Sign(resigned, webhook.Message{ID: sent.header.Get("Webhook-Id"), Body: sent.body}, r.clock.Now()); err != nil {
		return err
	}
	for _, try := range []struct {
		what   string
		after  time.Duration
		header http.Header
		body   []byte
	}{
		{"the same request again", 0, sent.header, sent.body},
		{"with a changed body", 0, sent.header, bytes.Replace(sent.body, []byte(webhook.Met), []byte(webhook.Expired), 1)},
		{"signed with a wrong secret", 0, resigned, sent.body},
		{"the request 10 minutes later", 10 * time.Minute, sent.header, sent.body},
		{"with no signature", 0, http.Header{}, sent.body},
	} {
		r.clock.Advance(try.after)
		reply, _, err := r.receiver.post(ctx, try.header, try.body)
		if err != nil {
			return err
		}
		r.result.Replays = append(r.result.Replays, Replay{try.what, reply})
		r.say("intruder", "%s: %s", try.what, reply)
	}
	return r.tellDeliveries(ctx) // so that a second resume, if there were one, would be counted
}
