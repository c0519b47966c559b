// Package outbound holds what the senders and the engine adapters share:
// calling a URL that may itself be a secret.
package outbound

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const idleConnections = 64

// ParseURL checks an http or https URL. Its errors do not quote the text.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		return nil, errors.New("want a URL that starts with http:// or https:// and names a host")
	}
	return u, nil
}

// Client returns a copy of base that follows no redirect. If base is nil, the
// client has a connection pool of its own.
func Client(base *http.Client) *http.Client {
	var client http.Client
	if base != nil {
		client = *base
	} else {
		client.Transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			DisableCompression:  true,
			MaxIdleConnsPerHost: idleConnections,
			IdleConnTimeout:     90 * time.Second,
			TLSHandshakeTimeout: 10 * time.Second,

			MaxResponseHeaderBytes: 64 << 10,
		}
	}
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client
}

// Request is one request with a body of JSON.
type Request struct {
	Method        string // POST by default
	URL           string
	Header        http.Header
	Body          []byte
	MaxReplyBytes int64 // 4 KiB by default
}

// Reply is the answer to a [Request], with the start of its body.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send makes the request once. Its errors are those of [NoAnswer].
func (r Request) Send(ctx context.Context, client *http.Client) (Reply, error) {
	// A bytes.Reader gives the request a length; some servers refuse chunks.
	req, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodPost), r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return Reply{}, NoAnswer(errors.Unwrap(err))
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "WeatherWake")
	maps.Copy(req.Header, r.Header)
	resp, err := client.Do(req)
	if err != nil {
		return Reply{}, NoAnswer(errors.Unwrap(err)) // the wrapper holds the URL
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, cmp.Or(r.MaxReplyBytes, 4<<10))) // the status stands even if the body breaks off
	return Reply{Status: resp.StatusCode, Header: resp.Header, Body: body}, nil
}
