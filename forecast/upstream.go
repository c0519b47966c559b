package forecast

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/timeutil"
)

const (
	defaultTimeout = 10 * time.Second
	maxReplyBytes  = 8 << 20
	maxBatchBytes  = 64 << 20
	maxRedirects   = 3
	defaultBackOff = time.Minute // after a 429 that names no time
)

var errTimeout = errors.New("timeout")

// Upstream is a source's way to its service, for the length of one call. It
// charges each request to the budget. It is not safe for concurrent use.
type Upstream struct {
	client *Client
	source *sourceState
	tally  *tally
	batch  bool // the request is for several sites, and is not tried again
}

// Call is one HTTP request to a service. It may be made twice, so it must change
// nothing there.
type Call struct {
	Method string // the default is GET
	URL    string
	Header http.Header
	Body   []byte
}

// Reply is a service's whole answer to one request.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	at time.Time
}

// Failure returns the error that the reply's status usually means: transient
// for 408, 429 and 5xx, and otherwise permanent. It heeds Retry-After.
func (r *Reply) Failure(detail string) *Error {
	err := &Error{Kind: Permanent, Status: r.Status, Detail: detail}
	if r.Status != http.StatusRequestTimeout && r.Status != http.StatusTooManyRequests && r.Status < 500 {
		return err
	}
	err.Kind = Transient
	if at, ok := textutil.RetryAfter(r.Header, r.at); ok {
		err.RetryAt = at
	} else if r.Status == http.StatusTooManyRequests {
		err.RetryAt = r.at.Add(defaultBackOff)
	}
	return err
}

// Now returns the time on the client's clock.
func (u *Upstream) Now() time.Time { return u.client.clock.Now().UTC() }

// Spend takes a unit of the budget. Only a source that makes no HTTP request
// needs to call it.
func (u *Upstream) Spend(ctx context.Context) error { return u.client.spend(ctx, u.tally) }

// Get is [Upstream.Do] for a GET.
func (u *Upstream) Get(ctx context.Context, address string, header http.Header) (*Reply, error) {
	return u.Do(ctx, Call{URL: address, Header: header})
}

// Do makes a request with the client's User-Agent, and reads up to 8 MiB of
// reply within [Info.Timeout]. It follows redirects on the same host only, and
// tries once more after a 5xx or a broken connection, unless the source is
// already failing. Any status is a reply, not an error.
func (u *Upstream) Do(ctx context.Context, call Call) (*Reply, error) {
	reply, err := u.follow(ctx, call)
	if !worthRetrying(reply, err) || !u.mayRetry() || u.client.sleep(ctx, u.client.retryWait) != nil {
		return reply, err
	}
	again, againErr := u.follow(ctx, call)
	if exhausted(againErr) {
		return reply, err
	}
	return again, againErr
}

// mayRetry counts a failed request. Of the checks that fail together only the
// first tries again, or an outage would cost double.
func (u *Upstream) mayRetry() bool {
	return u.tally.lookup || u.source.failures.Add(1) == 1 && !u.tally.probing && !u.batch
}

func worthRetrying(reply *Reply, err error) bool {
	if err == nil {
		return reply.Status >= 500 && reply.Header.Get("Retry-After") == ""
	}
	_, broken := errors.AsType[*url.Error](err)
	return broken
}

func (u *Upstream) follow(ctx context.Context, call Call) (*Reply, error) {
	target, err := url.Parse(call.URL)
	if err != nil {
		return nil, Errorf(Permanent, "the request's URL is malformed")
	}
	for range maxRedirects + 1 {
		reply, err := u.request(ctx, target, call)
		if err != nil || reply.Status/100 != 3 || reply.Header.Get("Location") == "" {
			return reply, err
		}
		next, err := target.Parse(reply.Header.Get("Location"))
		if err != nil || next.Scheme != target.Scheme || next.Host != target.Host {
			return nil, reply.Failure("redirected to another host, which is not followed")
		}
		target = next
		if reply.Status != http.StatusTemporaryRedirect && reply.Status != http.StatusPermanentRedirect {
			call.Method, call.Body = http.MethodGet, nil // only those two keep the method
		}
	}
	return nil, Errorf(Transient, "redirected more than %d times", maxRedirects)
}

func (u *Upstream) request(ctx context.Context, target *url.URL, call Call) (*Reply, error) {
	// The wait comes first, so that the unit is of the day of the request.
	if err := u.client.sleep(ctx, u.source.bookTurn(u.Now())); err != nil {
		return nil, err
	}
	if err := u.Spend(ctx); err != nil {
		return nil, err
	}
	within := cmp.Or(u.source.Timeout, defaultTimeout)
	u.client.renewLease(ctx, u.tally.lease, within)
	timed, cancel := timeutil.WithTimeout(ctx, u.client.clock, within)
	defer cancel()
	req, err := http.NewRequestWithContext(timed, call.Method, target.String(), bytes.NewReader(call.Body))
	if err != nil {
		return nil, Errorf(Permanent, "the request's method or URL is malformed")
	}
	maps.Copy(req.Header, call.Header)
	req.Header.Set("User-Agent", u.client.userAgent)

	reply, err := u.exchange(req)
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return nil, &Error{Detail: "no whole reply within " + within.String(), Err: errTimeout}
	}
	if broken, ok := errors.AsType[*url.Error](err); ok {
		broken.URL = target.Host // the rest may hold a key
		return nil, &Error{Detail: "the request failed: " + broken.Err.Error(), Err: broken}
	}
	return nil, err
}

func (u *Upstream) exchange(req *http.Request) (*Reply, error) {
	resp, err := u.client.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	limit := maxReplyBytes
	if u.batch {
		limit = maxBatchBytes
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, int64(limit)+1))
	if err != nil {
		return nil, &url.Error{Op: "read", Err: err}
	}
	if len(body) > limit {
		return nil, Errorf(Transient, "the reply is larger than %d MiB", limit>>20)
	}
	return &Reply{Status: resp.StatusCode, Header: resp.Header, Body: body, at: u.Now()}, nil
}

// Recall returns the note that [Upstream.Remember] keeps under key, or "".
func (u *Upstream) Recall(ctx context.Context, key string) string {
	note, _ := u.client.store.Load(ctx, u.noteKey(key), u.Now()) // a lost note only costs a request
	return string(note)
}

// Remember keeps a short note for this source, such as the grid cell of a site,
// where every process can recall it. An empty value forgets the note.
func (u *Upstream) Remember(ctx context.Context, key, value string, keep time.Duration) {
	u.client.put(ctx, u.noteKey(key), []byte(value), u.Now().Add(keep))
}

func (u *Upstream) noteKey(key string) string { return "note/" + u.source.service + "/" + key }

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
