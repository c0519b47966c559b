// Package outbound holds what the senders and the engine adapters share:
// calling a URL that may itself be a secret.
package outbound

import (
	"errors"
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

// Do is [http.Client.Do] with the errors of [NoAnswer].
func Do(client *http.Client, req *http.Request) (*http.Response, error) {
	resp, err := client.Do(req)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return nil, NoAnswer(err)
	}
	return resp, nil
}
