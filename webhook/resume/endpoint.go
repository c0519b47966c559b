package resume

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/internal/outbound"
)

const (
	maxReplySize   = 1 << 20 // Trigger.dev's holds the whole event
	maxSegmentSize = 1000
)

var errOneEventOnly = fmt.Errorf("%w: it takes one event only, and has had one", ErrUndeliverable)

// endpoint is an engine's HTTP API.
type endpoint struct {
	// newRequest holds the address and the credential where fmt cannot print
	// them.
	newRequest func(ctx context.Context, method string, body []byte, path []string) (*http.Request, error)
	client     *http.Client
}

// newEndpoint returns an API under address that sends credential, if there is
// one, in the named header.
func newEndpoint(engine, address string, client *http.Client, header, credential string) (endpoint, error) {
	base, err := outbound.ParseURL(address)
	if err != nil {
		return endpoint{}, fmt.Errorf("%s URL: %w", engine, err)
	}
	if strings.ContainsFunc(credential, unicode.IsControl) {
		return endpoint{}, fmt.Errorf("%s APIKey holds a control character: want one line of text", engine)
	}
	newRequest := func(ctx context.Context, method string, body []byte, path []string) (*http.Request, error) {
		escaped := make([]string, len(path))
		for i, segment := range path {
			escaped[i] = url.PathEscape(segment)
		}
		// A bytes.Reader gives the request a length; some engines refuse chunks.
		req, err := http.NewRequestWithContext(ctx, method, base.JoinPath(escaped...).String(), bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("User-Agent", "WeatherWake")
		if credential != "" {
			req.Header.Set(header, credential)
		}
		return req, nil
	}
	return endpoint{newRequest: newRequest, client: outbound.Client(client)}, nil
}

func newBearerEndpoint(engine, address string, client *http.Client, key string) (endpoint, error) {
	if key = strings.TrimSpace(key); key != "" {
		key = "Bearer " + key
	}
	return newEndpoint(engine, address, client, "Authorization", key)
}

// under returns the part of the API below a path.
func (e endpoint) under(prefix ...string) endpoint {
	newRequest := e.newRequest
	e.newRequest = func(ctx context.Context, method string, body []byte, path []string) (*http.Request, error) {
		return newRequest(ctx, method, body, slices.Concat(prefix, path))
	}
	return e
}

// withHeader returns the API with a header added to every request.
func (e endpoint) withHeader(name, value string) endpoint {
	newRequest := e.newRequest
	e.newRequest = func(ctx context.Context, method string, body []byte, path []string) (*http.Request, error) {
		req, err := newRequest(ctx, method, body, path)
		if err == nil {
			req.Header.Set(name, value)
		}
		return req, err
	}
	return e
}

// reply is an engine's answer. Its body may echo a credential, so it is never
// quoted in an error.
type reply struct {
	webhook.StatusError
	body []byte
}

// call makes one request to a path whose segments have passed [checkSegment].
func (e endpoint) call(ctx context.Context, now time.Time, method string, body []byte, path ...string) (reply, error) {
	req, err := e.newRequest(ctx, method, body, path)
	if err != nil {
		return reply{}, err
	}
	return e.do(req, now)
}

// postJSON posts v as JSON, leaving the text of an event in it as it arrived.
func (e endpoint) postJSON(ctx context.Context, now time.Time, v any, path ...string) (reply, error) {
	body, err := textutil.JSON(v)
	if err != nil {
		return reply{}, fmt.Errorf("%w: %w", ErrPermanent, err)
	}
	return e.call(ctx, now, http.MethodPost, body, path...)
}

func (e endpoint) do(req *http.Request, now time.Time) (reply, error) {
	resp, err := outbound.Do(e.client, req)
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	// The status stands even if the body breaks off.
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxReplySize))
	retryAt, _ := textutil.RetryAfter(resp.Header, now)
	return reply{webhook.StatusError{Status: resp.StatusCode, RetryAt: retryAt}, body}, nil
}

// result sorts a reply by what its status means for any engine.
func (r reply) result(success State) (State, error) {
	switch status := r.Status; {
	case status/100 == 2:
		return success, nil
	case status/100 == 5, status == http.StatusRequestTimeout, status == http.StatusTooManyRequests:
		return "", &r.StatusError
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return r.means(ErrPermanent, "check the credential")
	default:
		return "", fmt.Errorf("%w: %w", ErrPermanent, &r.StatusError)
	}
}

// means gives a reply the meaning that it has for one engine.
func (r reply) means(class error, meaning string) (State, error) {
	return "", fmt.Errorf("%w: %w: %s", class, &r.StatusError, meaning)
}

// resumeText returns the text that a wake's resume value gives: the value
// itself if it is a string, or else the named field of an object.
func resumeText(d Delivery, field string) (string, error) {
	value := d.Event.Resume
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) == nil {
		value = object[field]
	}
	var text string
	if json.Unmarshal(value, &text) != nil || text == "" {
		return "", fmt.Errorf("%w: the wake's resume value must be a string, or an object with a string %q", ErrPermanent, field)
	}
	return text, nil
}

// resumeSegment is [resumeText] for text that goes into a path.
func resumeSegment(d Delivery, field string) (string, error) {
	text, err := resumeText(d, field)
	if err != nil {
		return "", err
	}
	if err := checkSegment(text); err != nil {
		return "", fmt.Errorf("%w: the %s in the wake's resume value %w", ErrPermanent, field, err)
	}
	return text, nil
}

// checkSegment refuses what escaping alone would not make safe, since servers
// and proxies decode a path and then resolve it.
func checkSegment(text string) error {
	switch {
	case text == "":
		return errors.New("is required")
	case len(text) > maxSegmentSize:
		return fmt.Errorf("is %d bytes long: the limit is %d", len(text), maxSegmentSize)
	case text == ".", text == "..", strings.ContainsAny(text, `/\`), strings.ContainsFunc(text, unicode.IsControl):
		return errors.New("must fit one segment of a URL path: no slash, backslash or control character, and not . or .. alone")
	}
	return nil
}
