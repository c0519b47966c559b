package target

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/version"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/internal/outbound"
)

const (
	firstPause   = time.Minute
	longestPause = time.Hour
)

// poster sends each event to a chat service as one POST of JSON.
//
// Discord and ntfy ban an address that goes on posting after a refusal. So a
// refusal starts a pause, and posts go one at a time until one is accepted.
type poster struct {
	request outbound.Request
	format  format
	discord bool
	client  *http.Client
	now     func() time.Time
	trial   chan struct{} // held by the one post that may go while none was accepted

	mu          sync.Mutex
	accepted    bool          // the last answer was no refusal
	pause       time.Duration // the last one, which the next doubles
	pausedUntil time.Time
	pausedBy    int   // the status
	newChat     int64 // the id that Telegram gave a group when it grew
}

func newPoster(name string, u *url.URL, cfg Config) (func(context.Context, webhook.Message) error, error) {
	format, err := services[name](u)
	if err != nil {
		return nil, err
	}
	p := &poster{
		request: outbound.Request{URL: u.String()}, format: format, discord: name == "discord",
		client: outbound.Client(cfg.HTTPClient), now: cfg.Now, trial: make(chan struct{}, 1),
	}
	if p.discord {
		p.request.Header = http.Header{"User-Agent": {"DiscordBot (https://" + version.Module + ", " + version.String() + ")"}}
	}
	return p.send, nil
}

func (p *poster) send(ctx context.Context, m webhook.Message) error {
	event, err := readEvent(m)
	if err != nil {
		return err
	}
	release, err := p.awaitTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	err = p.post(ctx, event)
	if errors.Is(err, errChatMoved) {
		return p.post(ctx, event)
	}
	return err
}

var errChatMoved = errors.New("the group has a new id")

// awaitTurn returns at once if the service is accepting posts.
func (p *poster) awaitTurn(ctx context.Context) (release func(), err error) {
	select {
	case p.trial <- struct{}{}:
	case <-ctx.Done():
		return nil, outbound.NoAnswer(ctx.Err())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.accepted && !p.now().Before(p.pausedUntil) {
		return func() { <-p.trial }, nil
	}
	<-p.trial
	if p.now().Before(p.pausedUntil) {
		// Whatever the refusal was, this event has not been tried, and so can wait.
		wait := &webhook.StatusError{Status: http.StatusTooManyRequests, RetryAt: p.pausedUntil}
		return nil, &heldBackError{pausedBy: p.pausedBy, wait: wait}
	}
	return func() {}, nil
}

type heldBackError struct {
	pausedBy int
	wait     *webhook.StatusError
}

func (e *heldBackError) Error() string {
	return fmt.Sprint("held back, since ", &webhook.StatusError{Status: e.pausedBy})
}

func (e *heldBackError) Unwrap() error { return e.wait }

func (p *poster) post(ctx context.Context, event *webhook.Event) (err error) {
	message := p.format(event)
	p.mu.Lock()
	if m, ok := message.(*telegramMessage); ok && p.newChat != 0 {
		m.ChatID = strconv.FormatInt(p.newChat, 10)
	}
	p.mu.Unlock()
	request := p.request
	if request.Body, err = textutil.JSON(message); err != nil {
		return err
	}
	reply, err := request.Send(ctx, p.client)
	if err != nil {
		return err
	}
	return p.heed(reply)
}

// heed returns the error that a reply stands for, and starts any pause that it calls for.
func (p *poster) heed(reply outbound.Reply) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if reply.Status/100 == 2 {
		p.accepted, p.pause = true, 0
		return nil
	}
	now := p.now()
	wait, newChat := readRefusal(reply, now)
	refusal := &webhook.StatusError{Status: reply.Status}
	switch reply.Status {
	case http.StatusBadRequest:
		if newChat != 0 {
			p.newChat = newChat
			return fmt.Errorf("%w, %d: %w", errChatMoved, newChat, refusal)
		}
	case http.StatusTooManyRequests, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		if !now.Before(p.pausedUntil) { // posts that were refused together count once
			p.pause = min(max(2*p.pause, firstPause), longestPause)
		}
		if p.discord && reply.Status == http.StatusNotFound { // the webhook was deleted
			p.pause = longestPause
		}
		wait = cmp.Or(wait, p.pause)
		p.accepted, p.pausedBy, p.pausedUntil = false, reply.Status, now.Add(min(wait, longestPause))
	}
	if wait > 0 {
		refusal.RetryAt = now.Add(wait)
	}
	return refusal
}

// readRefusal returns the longest wait that a reply asks for, and any new id of
// the chat. Discord and Telegram state their wait in the body, in seconds.
func readRefusal(reply outbound.Reply, now time.Time) (wait time.Duration, newChat int64) {
	var body struct {
		RetryAfter float64 `json:"retry_after"`
		Parameters struct {
			RetryAfter float64 `json:"retry_after"`
			NewChat    int64   `json:"migrate_to_chat_id"`
		} `json:"parameters"`
	}
	_ = json.Unmarshal(reply.Body, &body) // any other body asks for nothing
	const day = 24 * 60 * 60
	wait = time.Duration(min(max(body.RetryAfter, body.Parameters.RetryAfter, 0), day) * float64(time.Second))
	if at, ok := textutil.RetryAfter(reply.Header, now); ok {
		wait = max(wait, at.Sub(now))
	}
	return wait, body.Parameters.NewChat
}
