package forecast

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/internal/retryafter"
	"github.com/weatherwake/weatherwake/internal/timeout"
)

const (
	requestTimeout = 10 * time.Second
	maxReplyBytes  = 8 << 20
	maxRedirects   = 3
	defaultBackOff = time.Minute // after a 429 that names no time
)

var errTimeout = errors.New("timeout")

// Upstream is a source's way to its service, for the length of one call. It
// charges each request to the budget. It is not safe for concurrent use.
type Upstream struct {
	client *Client
	source *sourceState
	meter  *meter
}

// meter counts the requests made for one answer.
type meter struct {
	budget *budget.Budget
	pace   budget.Pace
	calls  int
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
	if at, ok := retryafter.Parse(r.Header, r.at); ok {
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
func (u *Upstream) Spend(ctx context.Context) error {
	pace := u.meter.pace
	if u.meter.calls > 0 {
		pace = budget.Unpaced // stopping half way would waste what is spent
	}
	// A unit that the store grants after midnight is of the wrong day.
	for day := -1; day != u.Now().YearDay(); {
		now := u.Now()
		if err := u.meter.budget.Take(ctx, now, pace); err != nil {
			return err
		}
		day = now.YearDay()
	}
	u.meter.calls++
	return nil
}

// Get makes a request with the client's User-Agent, and reads up to 8 MiB of
// reply within 10 seconds. It follows redirects on the same host only, and
// tries once more after a 5xx or a broken connection. Any status is a reply,
// not an error.
func (u *Upstream) Get(ctx context.Context, address string, header http.Header) (*Reply, error) {
	reply, err := u.follow(ctx, address, header)
	if !worthRetrying(reply, err) || u.client.sleep(ctx, u.client.retryWait) != nil {
		return reply, err
	}
	again, againErr := u.follow(ctx, address, header)
	if _, spent := errors.AsType[*budget.ExhaustedError](againErr); spent {
		return reply, err
	}
	return again, againErr
}

func worthRetrying(reply *Reply, err error) bool {
	if err == nil {
		return reply.Status >= 500 && reply.Header.Get("Retry-After") == ""
	}
	_, broken := errors.AsType[*url.Error](err)
	return broken
}

func (u *Upstream) follow(ctx context.Context, address string, header http.Header) (*Reply, error) {
	target, err := url.Parse(address)
	if err != nil {
		return nil, Errorf(Permanent, "the request's URL is malformed")
	}
	for range maxRedirects + 1 {
		reply, err := u.request(ctx, target, header)
		if err != nil || reply.Status/100 != 3 || reply.Header.Get("Location") == "" {
			return reply, err
		}
		next, err := target.Parse(reply.Header.Get("Location"))
		if err != nil || next.Scheme != target.Scheme || next.Host != target.Host {
			return nil, reply.Failure("redirected to another host, which is not followed")
		}
		target = next
	}
	return nil, Errorf(Transient, "redirected more than %d times", maxRedirects)
}

func (u *Upstream) request(ctx context.Context, target *url.URL, header http.Header) (*Reply, error) {
	// The wait comes first, so that the unit is of the day of the request.
	if err := u.client.sleep(ctx, u.source.smoother.Reserve(u.Now())); err != nil {
		return nil, err
	}
	if err := u.Spend(ctx); err != nil {
		return nil, err
	}
	timed, cancel := timeout.After(ctx, u.client.clock, requestTimeout)
	defer cancel()
	req := (&http.Request{Method: http.MethodGet, URL: target, Header: http.Header{}}).WithContext(timed)
	maps.Copy(req.Header, header)
	req.Header.Set("User-Agent", u.client.userAgent)

	reply, err := u.exchange(req)
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return nil, &Error{Detail: "no whole reply within " + requestTimeout.String(), Err: errTimeout}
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
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	if err != nil {
		return nil, &url.Error{Op: "read", Err: err}
	}
	if len(body) > maxReplyBytes {
		return nil, Errorf(Transient, "the reply is larger than %d MiB", maxReplyBytes>>20)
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

func (u *Upstream) noteKey(key string) string { return "note/" + u.source.Name + "/" + key }
