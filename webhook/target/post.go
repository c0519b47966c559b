package target

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/internal/outbound"
)

const (
	maxReplyBytes = 4 << 10
	longestPause  = time.Hour
)

// poster sends each event to a chat service as one POST of JSON.
type poster struct {
	url    string
	format format
	client *http.Client
	now    func() time.Time

	pausedUntil atomic.Int64 // in Unix milliseconds
}

func newPoster(u *url.URL, s service, cfg Config) (func(context.Context, webhook.Message) error, error) {
	format, err := s(u)
	if err != nil {
		return nil, err
	}
	p := &poster{url: u.String(), format: format, client: outbound.Client(cfg.HTTPClient), now: cfg.Now}
	return p.send, nil
}

func (p *poster) send(ctx context.Context, m webhook.Message) error {
	// Discord and ntfy block an address that goes on posting after a 429.
	if until := time.UnixMilli(p.pausedUntil.Load()); p.now().Before(until) {
		return fmt.Errorf("held back, since %w", &webhook.StatusError{Status: http.StatusTooManyRequests, RetryAt: until})
	}
	event, err := readEvent(m)
	if err != nil {
		return err
	}
	body, err := textutil.JSON(p.format(event))
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(body))
	if err != nil {
		return outbound.NoAnswer(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "WeatherWake")
	resp, err := outbound.Do(p.client, req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes)) // the status stands even if the body breaks off
	if resp.StatusCode/100 == 2 {
		return nil
	}
	now := p.now()
	wait := askedWait(resp.Header, reply, now)
	refusal := &webhook.StatusError{Status: resp.StatusCode}
	if wait > 0 {
		refusal.RetryAt = now.Add(wait)
	}
	if resp.StatusCode == http.StatusTooManyRequests {
		p.pausedUntil.Store(now.Add(min(wait, longestPause)).UnixMilli())
	}
	return refusal
}

// askedWait returns the longest wait that a reply asks for. Discord and Telegram
// state theirs in the body, in seconds.
func askedWait(header http.Header, body []byte, now time.Time) time.Duration {
	var reply struct {
		RetryAfter float64 `json:"retry_after"`
		Parameters struct {
			RetryAfter float64 `json:"retry_after"`
		} `json:"parameters"`
	}
	_ = json.Unmarshal(body, &reply) // any other body asks for no wait
	const day = 24 * 60 * 60
	wait := time.Duration(min(max(reply.RetryAfter, reply.Parameters.RetryAfter, 0), day) * float64(time.Second))
	if at, ok := textutil.RetryAfter(header, now); ok {
		wait = max(wait, at.Sub(now))
	}
	return wait
}
