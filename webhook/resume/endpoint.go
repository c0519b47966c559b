package resume

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/internal/outbound"
)

const maxReplySize = 1 << 20 // Trigger.dev's holds the whole event

// endpoint is an engine's HTTP API.
type endpoint struct {
	// access is a function so that fmt cannot print the address or the credential.
	access func() (*url.URL, http.Header)
	client *http.Client
}

// newEndpoint returns the API under address. It sends those headers that have a value.
func newEndpoint(engine, address string, client *http.Client, headers map[string]string) (endpoint, error) {
	base, err := outbound.ParseURL(address)
	if err != nil {
		return endpoint{}, fmt.Errorf("%s URL: %w", engine, err)
	}
	header := http.Header{}
	for name, value := range headers {
		value = strings.TrimSpace(value)
		if strings.ContainsFunc(value, unicode.IsControl) {
			return endpoint{}, fmt.Errorf("%s APIKey or Branch, sent as %s, holds a control character: want one line of text", engine, name)
		}
		if value != "" {
			header.Set(name, value)
		}
	}
	access := func() (*url.URL, http.Header) { return base, header.Clone() }
	return endpoint{access: access, client: outbound.Client(client)}, nil
}

// bearer returns the headers that carry an optional bearer token.
func bearer(key string) map[string]string {
	key = strings.TrimSpace(key)
	if key == "" {
		return map[string]string{}
	}
	return map[string]string{"Authorization": "Bearer " + key}
}

// with returns the API below a path, with more headers.
func (e endpoint) with(more http.Header, path ...string) endpoint {
	base, header := e.access()
	for _, segment := range path {
		base = base.JoinPath(url.PathEscape(segment))
	}
	maps.Copy(header, more)
	e.access = func() (*url.URL, http.Header) { return base, header.Clone() }
	return e
}

// call makes one request to a path whose segments have passed [checkSegment].
func (e endpoint) call(ctx context.Context, d Delivery, method string, body []byte, path ...string) reply {
	address, header := e.with(nil, path...).access()
	request := outbound.Request{Method: method, URL: address.String(), Header: header, Body: body, MaxReplyBytes: maxReplySize}
	answer, err := request.Send(ctx, e.client)
	retryAt, _ := textutil.RetryAfter(answer.Header, d.Now)
	return reply{err: err, status: webhook.StatusError{Status: answer.Status, RetryAt: retryAt}, body: answer.Body}
}

// postEvent posts the event as it arrived.
func (e endpoint) postEvent(ctx context.Context, d Delivery, path ...string) reply {
	return e.call(ctx, d, http.MethodPost, d.Message.Body, path...)
}

// postJSON posts v as JSON, leaving the text of an event in it as it arrived.
func (e endpoint) postJSON(ctx context.Context, d Delivery, v any, path ...string) reply {
	body, err := textutil.JSON(v)
	if err != nil {
		return reply{err: fmt.Errorf("%w: %w", ErrPermanent, err)}
	}
	return e.call(ctx, d, http.MethodPost, body, path...)
}

// reply is an engine's answer, or the failure to get one. Its body may echo a
// credential, so it is never quoted in an error.
type reply struct {
	err    error
	status webhook.StatusError
	body   []byte
}

// meaning is what one engine means by a status, if the body holds a text.
type meaning struct {
	status int
	inBody string
	class  error
	says   string
}

// result sorts a reply by the first of the engine's own meanings that fits, or
// else by what its status means for any engine.
func (r reply) result(success State, own ...meaning) (State, error) {
	if r.err != nil {
		return "", r.err
	}
	status := r.status.Status
	for _, m := range own {
		if m.status == status && bytes.Contains(r.body, []byte(m.inBody)) {
			return "", fmt.Errorf("%w: %w: %s", m.class, &r.status, m.says)
		}
	}
	switch {
	case status/100 == 2:
		return success, nil
	case status/100 == 5, status == http.StatusRequestTimeout, status == http.StatusTooManyRequests:
		return "", &r.status
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return "", fmt.Errorf("%w: %w: check the credential", ErrPermanent, &r.status)
	default:
		return "", fmt.Errorf("%w: %w", ErrPermanent, &r.status)
	}
}
