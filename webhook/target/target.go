// Package target delivers events to the place that a URL names: a signed
// webhook for a program, or a short message for a person.
//
//	https://example.com/hook                                  the signed event
//	ntfy+https://ntfy.sh/TOPIC
//	slack+https://hooks.slack.com/services/…
//	discord+https://discord.com/api/webhooks/…
//	teams+https://…                                           a Workflows address
//	telegram+https://api.telegram.org/botTOKEN?chat=ID
//	smtp://user:password@host:587?from=ADDRESS&to=ADDRESS     with STARTTLS
//	smtps://user:password@host:465?from=ADDRESS&to=ADDRESS    with TLS throughout
//
// Each https may be http, for a server of your own. A [Target] is a
// wake.Notifier: give it to an engine under a name.
//
// A URL is a credential. No error of this package holds any part of one, or any
// text that a server sent back.
package target

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/weatherwake/weatherwake/webhook"
)

const (
	defaultTimeout = 15 * time.Second
	maxURLBytes    = 8 << 10
)

// ErrNeedsSecret is returned by [New] for a webhook without [Config.Secrets].
var ErrNeedsSecret = errors.New("a webhook needs a secret to sign with")

// Config describes a [Target].
type Config struct {
	// URL is one of the forms that the package lists. Required.
	URL string
	// Secrets sign a webhook, which requires them. Other targets ignore them.
	Secrets *webhook.Secrets
	// HTTPClient makes the requests, except that redirects are never followed.
	HTTPClient *http.Client
	// MailTLS is for a mail server whose certificate the system does not trust.
	MailTLS *tls.Config
	// Timeout bounds one attempt. The default is 15 seconds.
	Timeout time.Duration
	// Now defaults to [time.Now].
	Now func() time.Time
}

// Target delivers events to one place. It is safe for concurrent use.
type Target struct {
	kind    string
	timeout time.Duration
	// The URL lives only in this closure, where printing a Target cannot reach it.
	send func(context.Context, webhook.Message) error
}

// New checks cfg and returns its target. It makes no request.
func New(cfg Config) (*Target, error) {
	if cfg.Timeout < 0 {
		return nil, fmt.Errorf("target: Config.Timeout is %v; it must be positive, or 0 for the default", cfg.Timeout)
	}
	if len(cfg.URL) > maxURLBytes {
		return nil, fmt.Errorf("the URL is %d bytes long; the limit is %d", len(cfg.URL), maxURLBytes)
	}
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	u, err := url.Parse(strings.TrimSpace(cfg.URL))
	if err != nil { // which quotes the URL
		return nil, errors.New("the URL is malformed; percent-encode any space, %, #, / or ? in a password")
	}
	t := &Target{timeout: cmp.Or(cfg.Timeout, defaultTimeout)}
	name, transport, _ := strings.Cut(u.Scheme, "+")
	switch {
	case u.Hostname() == "":
		err = errScheme
	case u.Scheme == "http" || u.Scheme == "https":
		t.kind = "webhook"
		t.send, err = newWebhook(cfg)
	case u.Scheme == "smtp" || u.Scheme == "smtps":
		t.kind = "e-mail"
		t.send, err = newMailer(u, cfg)
	case services[name] != nil && (transport == "http" || transport == "https"):
		t.kind, u.Scheme = name, transport
		t.send, err = newPoster(name, u, cfg)
	default:
		err = errScheme
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

var errScheme = errors.New("the URL must name a host, and start with https://, ntfy+https://, slack+https://, " +
	"discord+https://, teams+https://, telegram+https://, smtp:// or smtps:// (or http in place of https)")

func newWebhook(cfg Config) (func(context.Context, webhook.Message) error, error) {
	if cfg.Secrets == nil {
		return nil, ErrNeedsSecret
	}
	sender, err := webhook.NewSender(webhook.SenderConfig{
		URL: cfg.URL, Secrets: cfg.Secrets, HTTPClient: cfg.HTTPClient, Timeout: cfg.Timeout, Now: cfg.Now,
	})
	if err != nil {
		return nil, err
	}
	return sender.Notify, nil
}

// ForPerson reports whether a person reads the target, as with any but a webhook.
func (t *Target) ForPerson() bool { return t.kind != "webhook" }

// Kind is "webhook", "ntfy", "slack", "discord", "teams", "telegram" or "e-mail".
func (t *Target) Kind() string { return t.kind }

// Notify makes one attempt to deliver m; the caller schedules any other. An
// HTTP refusal is a [*webhook.StatusError], and a mail server's final refusal
// wraps [webhook.ErrPermanent].
//
// The chat services do not drop repeats, so a person may see a message twice.
func (t *Target) Notify(ctx context.Context, m webhook.Message) error {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	return t.send(ctx, m)
}

// readEvent decodes an event for a person to read.
func readEvent(m webhook.Message) (*webhook.Event, error) {
	e, err := m.Event()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", webhook.ErrPermanent, err)
	}
	return &e, nil
}

// MaxSummaryBytes is the longest summary that the target shows whole, with room left
// for a credit and for escaping.
func (t *Target) MaxSummaryBytes() int {
	switch t.kind {
	case "webhook", "e-mail":
		return 200_000
	case "discord":
		return 1500
	}
	return 2500
}

// text is the summary, and the credit that a source asks for beside its data.
func text(e *webhook.Event) string { return strings.TrimSpace(e.Summary + "\n" + e.Attribution) }

// fitted returns an event's text, escaped, in at most limit characters. A service
// would refuse a longer one for good.
func fitted(e *webhook.Event, limit int, escape func(string) string) string {
	plain := []rune(text(e))
	escaped := escape(string(plain))
	for len(utf16.Encode([]rune(escaped))) > limit {
		plain = plain[:len(plain)*9/10]
		escaped = escape(string(plain) + "…")
	}
	return escaped
}

// urgent tells whether the event warns of a hazard, or leaves people who act on a
// window or a warning without it. That a hazard has passed can wait.
func urgent(e *webhook.Event) bool {
	switch e.Type {
	case webhook.Interrupted, webhook.Worsened, webhook.ForecastMissing:
		return true
	case webhook.Met:
		return e.Condition.Hazard
	case webhook.Revoked:
		return !e.Condition.Hazard
	}
	return false
}
