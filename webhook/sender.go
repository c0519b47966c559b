package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/webhook/internal/outbound"
)

const defaultSendTimeout = 15 * time.Second

// SenderConfig configures a [Sender].
type SenderConfig struct {
	// URL is where events go. Required. Errors show no part of it, so it may
	// hold a credential.
	URL string
	// Secrets sign every request. Required; each must hold 24 to 64 bytes.
	Secrets *Secrets
	// HTTPClient makes the requests, except that redirects are never followed.
	// The default keeps up to 64 connections open.
	HTTPClient *http.Client
	// Timeout bounds one attempt. The default is 15 seconds.
	Timeout time.Duration
	// Now dates the signatures. The default is [time.Now].
	Now func() time.Time
}

// Sender signs events and posts them to one URL. It is safe for concurrent
// use.
type Sender struct {
	url     string
	secrets *Secrets
	client  *http.Client
	timeout time.Duration
	now     func() time.Time
}

// NewSender checks cfg and returns a sender. It makes no request.
func NewSender(cfg SenderConfig) (*Sender, error) {
	target, err := outbound.ParseURL(cfg.URL)
	if err != nil {
		return nil, fmt.Errorf("webhook URL: %w", err)
	}
	if err := cfg.Secrets.checkSigning(); err != nil {
		return nil, fmt.Errorf("webhook Secrets: %w", err)
	}
	if cfg.Timeout < 0 {
		return nil, fmt.Errorf("webhook: SenderConfig.Timeout is %v; it must be positive, or 0 for the default", cfg.Timeout)
	}
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	return &Sender{
		url:     target.String(),
		secrets: cfg.Secrets,
		client:  outbound.Client(cfg.HTTPClient),
		timeout: cmp.Or(cfg.Timeout, defaultSendTimeout),
		now:     cfg.Now,
	}, nil
}

// Notify makes one attempt to deliver m; the caller schedules any other. It
// returns nil for a 2xx reply and a [*StatusError] for any other reply. After
// any other error the receiver may or may not have the event.
func (s *Sender) Notify(ctx context.Context, m Message) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()

	request := outbound.Request{URL: s.url, Header: http.Header{}, Body: m.Body}
	if err := s.secrets.Sign(request.Header, m, s.now()); err != nil {
		return err
	}
	reply, err := request.Send(ctx, s.client)
	if err != nil || reply.Status/100 == 2 {
		return err
	}
	retryAt, _ := textutil.RetryAfter(reply.Header, s.now())
	return &StatusError{Status: reply.Status, RetryAt: retryAt}
}

// ErrPermanent is how a notifier says "do not retry". After an error that wraps
// it, the engine marks the delivery as failed, and an operator may redeliver it.
var ErrPermanent = errors.New("refused for good")

// StatusError is a reply other than 2xx.
type StatusError struct {
	Status  int
	RetryAt time.Time // from Retry-After; zero if the reply had none
}

// Error names the status.
func (e *StatusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the target answered %d %s", e.Status, http.StatusText(e.Status)))
}
