package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"time"
)

const (
	defaultMaxBodyBytes = 1 << 20
	defaultReadTimeout  = 5 * time.Second
)

// ErrDuplicate is how a [Guard] says that it has the event already.
var ErrDuplicate = errors.New("the event was accepted before")

// Guard keeps a repeated event from being acted on twice.
type Guard interface {
	// Accept records m.ID and the work that the event calls for in one atomic
	// step, and returns nil only once both would survive a crash. If the id is
	// recorded already it does nothing and returns [ErrDuplicate]. Any other
	// error makes the sender try again.
	//
	// e is m's body, decoded. Calls are concurrent, even for one id. Keep ids
	// for well over 72 hours, which is how long a sender retries.
	Accept(ctx context.Context, m Message, e Event) error
}

// GuardFunc lets a function be a [Guard].
type GuardFunc func(ctx context.Context, m Message, e Event) error

// Accept calls f.
func (f GuardFunc) Accept(ctx context.Context, m Message, e Event) error { return f(ctx, m, e) }

// HandlerConfig configures a [Handler].
type HandlerConfig struct {
	// Secrets verify requests. Required.
	Secrets *Secrets
	// Guard takes each verified event. Required.
	Guard Guard
	// MaxBodyBytes bounds a request's body. The default is 1 MiB.
	MaxBodyBytes int64
	// ReadTimeout bounds the wait for a body. The default is 5 seconds. The
	// wait for headers is the server's to bound: set its ReadHeaderTimeout.
	ReadTimeout time.Duration
	// Now is what timestamps are checked against. The default is [time.Now].
	Now func() time.Time
	// Logger gets one line for each request. The default discards them.
	Logger *slog.Logger
}

// Handler receives events on any path. It answers with a status and one word
// of plain text:
//
//	200 accepted            the guard stored the event
//	200 duplicate           the guard had it already
//	400 bad_event           signed, but not an event
//	400 incomplete_body     the body broke off
//	401 missing_headers
//	401 bad_signature
//	401 timestamp_too_old
//	401 timestamp_too_new
//	405 method_not_allowed  not a POST
//	408 body_too_slow
//	413 body_too_large
//	503 unavailable         the guard failed
type Handler struct{ cfg HandlerConfig }

// NewHandler checks cfg and returns a handler.
func NewHandler(cfg HandlerConfig) (*Handler, error) {
	if err := cfg.Secrets.check(); err != nil {
		return nil, fmt.Errorf("webhook: HandlerConfig.Secrets: %w", err)
	}
	switch {
	case cfg.Guard == nil:
		return nil, errors.New("webhook: HandlerConfig.Guard is required")
	case cfg.MaxBodyBytes < 0:
		return nil, fmt.Errorf("webhook: HandlerConfig.MaxBodyBytes is %d; it must be positive, or 0 for the default", cfg.MaxBodyBytes)
	case cfg.ReadTimeout < 0:
		return nil, fmt.Errorf("webhook: HandlerConfig.ReadTimeout is %v; it must be positive, or 0 for the default", cfg.ReadTimeout)
	}
	cfg.MaxBodyBytes = cmp.Or(cfg.MaxBodyBytes, defaultMaxBodyBytes)
	cfg.ReadTimeout = cmp.Or(cfg.ReadTimeout, defaultReadTimeout)
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	return &Handler{cfg}, nil
}

// ServeHTTP verifies one request and hands its event to the guard.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The network keeps the deadline, so it is in real time whatever Now says.
	// A writer that cannot set one leaves the server's own in force.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(h.cfg.ReadTimeout))

	status, word := h.receive(w, r)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprint(w, word)
}

func (h *Handler) receive(w http.ResponseWriter, r *http.Request) (status int, word string) {
	ctx := r.Context()
	m, e, err := h.read(w, r)
	if err != nil {
		status, word = refusal(err)
		h.cfg.Logger.WarnContext(ctx, "request refused", "reason", word, "error", err, "from", r.RemoteAddr)
		return status, word
	}
	switch err := h.cfg.Guard.Accept(ctx, m, e); {
	case err == nil:
		word = "accepted"
	case errors.Is(err, ErrDuplicate):
		word = "duplicate"
	default:
		h.cfg.Logger.ErrorContext(ctx, "event not stored", "webhook_id", m.ID, "error", err)
		return http.StatusServiceUnavailable, "unavailable"
	}
	h.cfg.Logger.InfoContext(ctx, "event received", "result", word, "type", e.Type, "wake_id", e.WakeID, "webhook_id", m.ID)
	return http.StatusOK, word
}

var (
	errNotPost  = errors.New("want a POST")
	errBadEvent = errors.New("the signature is good")
)

func (h *Handler) read(w http.ResponseWriter, r *http.Request) (Message, Event, error) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return Message{}, Event{}, errNotPost
	}
	if r.ContentLength > h.cfg.MaxBodyBytes {
		return Message{}, Event{}, &http.MaxBytesError{Limit: h.cfg.MaxBodyBytes}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, h.cfg.MaxBodyBytes))
	if err != nil {
		return Message{}, Event{}, err
	}
	m, err := h.cfg.Secrets.Verify(r.Header, body, h.cfg.Now())
	if err != nil {
		return Message{}, Event{}, err
	}
	e, err := m.Event()
	if err != nil {
		return Message{}, Event{}, fmt.Errorf("%w, but %w", errBadEvent, err)
	}
	return m, e, nil
}

func refusal(err error) (status int, word string) {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case errors.Is(err, ErrMissingHeaders):
		return http.StatusUnauthorized, "missing_headers"
	case errors.Is(err, ErrBadSignature):
		return http.StatusUnauthorized, "bad_signature"
	case errors.Is(err, ErrTimestampTooOld):
		return http.StatusUnauthorized, "timestamp_too_old"
	case errors.Is(err, ErrTimestampTooNew):
		return http.StatusUnauthorized, "timestamp_too_new"
	case errors.Is(err, errBadEvent):
		return http.StatusBadRequest, "bad_event"
	case errors.Is(err, errNotPost):
		return http.StatusMethodNotAllowed, "method_not_allowed"
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout, "body_too_slow"
	case tooLarge:
		return http.StatusRequestEntityTooLarge, "body_too_large"
	default:
		return http.StatusBadRequest, "incomplete_body"
	}
}
