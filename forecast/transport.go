package forecast

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"
)

// newHTTPClient returns a copy of the given client, or the default, that follows no redirect.
func newHTTPClient(given *http.Client) *http.Client {
	client := http.Client{Transport: sendOnce{&http.Transport{
		Proxy:               proxyUnlessSent,
		MaxIdleConnsPerHost: maxAtOnce,
		IdleConnTimeout:     30 * time.Second,                                   // sooner than servers close theirs
		HTTP2:               &http.HTTP2Config{SendPingTimeout: defaultTimeout}, // or a dead connection would be used again
	}}}
	if given != nil {
		client = *given
	}
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client
}

// sendOnce keeps net/http from repeating a request that fails on a reused connection,
// which the service may have counted and the budget would not.
type sendOnce struct{ *http.Transport }

type sentKey struct{}

func (t sendOnce) RoundTrip(req *http.Request) (*http.Response, error) {
	sent := new(atomic.Bool)
	ctx := context.WithValue(req.Context(), sentKey{}, sent)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	return t.Transport.RoundTrip(req.WithContext(ctx))
}

// proxyUnlessSent is the one hook that a transport calls before each attempt, and that can refuse it.
func proxyUnlessSent(req *http.Request) (*url.URL, error) {
	if sent, ok := req.Context().Value(sentKey{}).(*atomic.Bool); ok && sent.Load() {
		return nil, errors.New("the connection was closed before a reply")
	}
	return http.ProxyFromEnvironment(req)
}
