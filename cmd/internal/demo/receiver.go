package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/cmd/internal/httpserve"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

// receiver is the far end of the webhook, with a tap on the wire to it.
type receiver struct {
	url       string
	secrets   *webhook.Secrets
	jobs      *resume.Worker
	transport http.Transport
	close     func()

	mu      sync.Mutex
	outages map[string]int // by wake: how many more times storing an event fails
	heard   []exchange
	resumed []webhook.Event
}

// exchange is a request, as it was on the wire, and its reply.
type exchange struct {
	header http.Header
	body   []byte
	reply  string
}

func startReceiver(queue resume.Queue, clock clockwork.Clock) (_ *receiver, err error) {
	r := &receiver{outages: map[string]int{}}
	if r.secrets, err = webhook.ParseSecrets(webhook.NewSecret()); err != nil {
		return nil, err
	}
	if r.jobs, err = resume.New(resume.Config{Queue: queue, Resumer: r, Clock: clock}); err != nil {
		return nil, err
	}
	handler, err := webhook.NewHandler(webhook.HandlerConfig{Secrets: r.secrets, Guard: r, Now: clock.Now})
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		_ = httpserve.Serve(ctx, listener, handler, slog.New(slog.DiscardHandler)) // a failure shows in the deliveries
	})
	r.url, r.transport.DisableKeepAlives = "http://"+listener.Addr().String(), true
	r.close = func() {
		stop()
		serving.Wait()
	}
	return r, nil
}

func (r *receiver) failFor(wakeID string, times int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outages[wakeID] = times
}

// Accept is the resume queue's, but for the scenario's outages.
func (r *receiver) Accept(ctx context.Context, m webhook.Message, e webhook.Event) error {
	r.mu.Lock()
	r.outages[e.WakeID]--
	down := r.outages[e.WakeID] >= 0
	r.mu.Unlock()
	if down {
		return errors.New("the queue is down")
	}
	return r.jobs.Accept(ctx, m, e)
}

// Resume stands where a workflow engine would.
func (r *receiver) Resume(_ context.Context, d resume.Delivery) (resume.State, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.resumed = append(r.resumed, d.Event)
	return resume.Resumed, nil
}

// RoundTrip notes each of the worker's requests with its reply.
func (r *receiver) RoundTrip(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	reply, status, err := r.post(req.Context(), req.Header, body)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heard = append(r.heard, exchange{req.Header.Clone(), body, reply})
	return &http.Response{StatusCode: status, Body: http.NoBody, Request: req}, nil
}

// post returns the reply in the form "200 accepted", and its status.
func (r *receiver) post(ctx context.Context, header http.Header, body []byte) (reply string, status int, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return "", 0, err
	}
	req.Header = header
	resp, err := r.transport.RoundTrip(req)
	if err != nil {
		return "", 0, err
	}
	defer resp.Body.Close()
	word, err := io.ReadAll(resp.Body)
	return fmt.Sprint(resp.StatusCode, " ", strings.TrimSpace(string(word))), resp.StatusCode, err
}

// news runs the jobs that are due, and returns what has happened since it was
// last called.
func (r *receiver) news(ctx context.Context) (heard []exchange, resumed []webhook.Event, err error) {
	err = r.jobs.Tick(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	heard, resumed, r.heard, r.resumed = r.heard, r.resumed, nil, nil
	return heard, resumed, err
}
