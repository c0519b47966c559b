package faults_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

// windFunc is the wind that is forecast, at the time now, for a site and hour.
type windFunc func(lat string, hour, now time.Time) int

func steady(kmh int) windFunc { return func(string, time.Time, time.Time) int { return kmh } }

// weatherService answers as Open-Meteo does, with 16 hours of wind for each site.
func weatherService(wind windFunc, now time.Time) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		if latitude(req) == "" { // as after a redirect that drops the query
			http.Error(w, "no site", http.StatusBadRequest)
			return
		}
		var sites []string
		for lat := range strings.SplitSeq(latitude(req), ",") {
			sites = append(sites, windAt(lat, wind, now))
		}
		if len(sites) == 1 {
			fmt.Fprint(w, sites[0])
		} else {
			fmt.Fprintf(w, "[%s]", strings.Join(sites, ","))
		}
	}
}

func windAt(lat string, wind windFunc, now time.Time) string {
	var times, speeds []string
	for i := range 16 {
		hour := now.Truncate(time.Hour).Add(time.Duration(i) * time.Hour)
		times = append(times, strconv.FormatInt(hour.Unix(), 10))
		speeds = append(speeds, strconv.Itoa(wind(lat, hour, now)))
	}
	return fmt.Sprintf(`{"timezone":"GMT","hourly":{"time":[%s],"wind_speed_10m":[%s]}}`, strings.Join(times, ","), strings.Join(speeds, ","))
}

func latitude(req *http.Request) string { return req.URL.Query().Get("latitude") }

// renamed lets one kind of source stand for several services.
type renamed struct {
	forecast.Source
	name string
}

func (s renamed) Info() forecast.Info {
	info := s.Source.Info()
	info.Name = s.name
	return info
}

func (w *world) newSources() (sources []forecast.Source) {
	for _, name := range w.sources {
		source := must(openmeteo.New(openmeteo.Config{APIKey: sourceKey, BaseURL: "http://127.0.0.1/" + name}))
		sources = append(sources, renamed{source, name})
	}
	return sources
}

// wire carries requests in process, and opens no socket.
type wire func(*http.Request) (*http.Response, error)

func (f wire) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func wireTo(h http.Handler) wire {
	return func(req *http.Request) (*http.Response, error) {
		reply := httptest.NewRecorder()
		h.ServeHTTP(reply, req)
		return reply.Result(), nil
	}
}

// mishap stands in for the far end, to which it may pass the request on.
type mishap func(req *http.Request, healthy wire) (*http.Response, error)

func (m mishap) carry(req *http.Request, h hazard, c call, healthy wire) (*http.Response, error) {
	return risk(req.Context(), h, c, func(ctx context.Context) (*http.Response, error) {
		if m == nil {
			return healthy(req.WithContext(ctx))
		}
		return m(req.WithContext(ctx), healthy)
	})
}

func reply(status int, body io.Reader, header ...string) *http.Response {
	resp := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(body)}
	for i := 0; i < len(header); i += 2 {
		resp.Header.Set(header[i], header[i+1])
	}
	return resp
}

func answering(status int, body string, header ...string) mishap {
	return func(*http.Request, wire) (*http.Response, error) {
		return reply(status, strings.NewReader(body), header...), nil
	}
}

func hanging(req *http.Request, _ wire) (*http.Response, error) {
	return nil, unanswered(req.Context())
}

func unreachable(*http.Request, wire) (*http.Response, error) { return nil, errInjected }

// only confines a mishap to the requests whose URL holds part.
func (m mishap) only(part string) mishap {
	return func(req *http.Request, healthy wire) (*http.Response, error) {
		if strings.Contains(req.URL.String(), part) {
			return m(req, healthy)
		}
		return healthy(req)
	}
}

// lookupKey marks the contexts whose requests belong on the budget for lookups.
type lookupKey struct{}

// wireToSource counts a request as it leaves, on the day of its host's clock.
func (w *world) wireToSource(clock clockwork.Clock, h hazard) wire {
	return func(req *http.Request) (*http.Response, error) {
		if err := req.Context().Err(); err != nil {
			return nil, err
		}
		w.requested(clock.Now(), latitude(req), req.Context().Value(lookupKey{}) != nil)
		return w.source.carry(req, h, call{"source", req.URL.Path + latitude(req)}, func(req *http.Request) (*http.Response, error) {
			return wireTo(weatherService(w.wind, w.clock.Now()))(req)
		})
	}
}

func (w *world) wireToTarget(h hazard) wire {
	receiver := must(webhook.NewHandler(webhook.HandlerConfig{
		Secrets: must(webhook.ParseSecrets(signingSecret)), Guard: w.resumeWorker(), Now: w.clock.Now, Logger: w.logger(),
	}))
	return func(req *http.Request) (*http.Response, error) {
		w.overhear(req)
		return w.target.carry(req, h, call{"target", req.Header.Get("Webhook-Id")}, wireTo(receiver))
	}
}

// overhear shows the witness an event on its way.
func (w *world) overhear(req *http.Request) {
	body, err := io.ReadAll(req.Body)
	if req.Body = io.NopCloser(bytes.NewReader(body)); err == nil {
		w.sent(req.Header.Get("Webhook-Id"), body)
	}
}

func (w *world) resumeWorker() *resume.Worker {
	resumer := resume.ResumerFunc(func(context.Context, resume.Delivery) (resume.State, error) { return resume.Resumed, nil })
	return must(resume.New(resume.Config{Queue: w.queue, Resumer: resumer, Owners: []string{resume.AllOwners}, Clock: w.clock}))
}

func panicking(*http.Request, wire) (*http.Response, error) { panic("a bug in the source") }

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// gigabyte is a reply of that size, which counts what is read of it.
func gigabyte(read *atomic.Int64) mishap {
	return func(*http.Request, wire) (*http.Response, error) {
		return reply(http.StatusOK, io.LimitReader(readerFunc(func(p []byte) (int, error) {
			read.Add(int64(len(p)))
			return len(p), nil
		}), 1<<30)), nil
	}
}
