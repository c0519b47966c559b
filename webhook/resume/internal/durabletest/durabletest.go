// Package durabletest is what the tests of the durable queues share.
package durabletest

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

// Version1 returns the jobs in the saved queues of format 1, one in each state.
func Version1() []resume.Job {
	at := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	var jobs []resume.Job
	for i, state := range []resume.State{resume.Resumed, resume.Sent, resume.Skipped, resume.Undeliverable, resume.Failed, resume.Pending} {
		n := i + 1
		jobs = append(jobs, resume.Job{
			Number: int64(n), ID: fmt.Sprint("msg_", n), Key: fmt.Sprintf("wake:w%d:2", n), WakeID: fmt.Sprint("w", n),
			Sequence: 2, Type: webhook.Met, State: state, Detail: fmt.Sprint("detail ", n), Attempts: n, Unfinished: 1,
			Body:       fmt.Appendf(nil, `{"resume":9007199254740993,"sequence":2,"type":"wake.met","wake_id":"w%d"}`, n),
			AcceptedAt: at, UpdatedAt: at.Add(time.Minute), DueAt: at.Add(time.Hour), Version: int64(2 * n),
		})
	}
	return jobs
}

// CheckVersion1 checks that q holds the jobs of [Version1] and still works.
func CheckVersion1(t *testing.T, q resume.Queue) {
	t.Helper()
	jobs := Version1()
	for _, want := range jobs {
		got, err := q.Get(t.Context(), want.ID)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", want.ID, err, diff)
		}
	}
	now := jobs[0].DueAt
	if err := q.Add(t.Context(), resume.Job{ID: "new", State: resume.Pending, AcceptedAt: now, UpdatedAt: now, DueAt: now}); err != nil {
		t.Error(err)
	}
	if claimed, err := q.Claim(t.Context(), now, now.Add(time.Minute), 9); err != nil || len(claimed) != 2 {
		t.Errorf("claimed %v, %v; want the saved job and the new one", claimed, err)
	}
}

// Benchmark measures the least that a durable receiver must do, which is one
// commit of one row, beside the whole of ours: HTTP from 50 connections,
// verifying, decoding and storing. The senders share its processors.
func Benchmark(b *testing.B, q resume.Queue, commitRow func(ctx context.Context, id string, body []byte) error) {
	var serial atomic.Int64
	next := func() webhook.Message {
		id := fmt.Sprint(serial.Add(1))
		return webhook.Message{ID: "msg_" + id, Body: []byte(
			`{"label":"` + strings.Repeat("x", 960) + `","sequence":1,"type":"wake.met","wake_id":"w` + id + `"}`)}
	}
	run := func(name string, callers int, do func(context.Context, webhook.Message) error) {
		b.Run(name, func(b *testing.B) {
			var (
				begun atomic.Int64
				wg    sync.WaitGroup
			)
			for range callers {
				wg.Go(func() {
					for begun.Add(1) <= int64(b.N) {
						if err := do(b.Context(), next()); err != nil {
							b.Error(err)
							return
						}
					}
				})
			}
			wg.Wait()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
		})
	}
	row := func(ctx context.Context, m webhook.Message) error { return commitRow(ctx, m.ID, m.Body) }
	run("one-row commits", 1, row)
	run("one-row commits from 50", 50, row)
	run("receiver from 50", 50, connect(b, q).Notify)
}

// connect serves a receiver on q and returns a sender to it.
func connect(b *testing.B, q resume.Queue) *webhook.Sender {
	secrets, err := webhook.ParseSecrets(webhook.NewSecret())
	if err != nil {
		b.Fatal(err)
	}
	worker, err := resume.New(resume.Config{Queue: q})
	if err != nil {
		b.Fatal(err)
	}
	handler, err := webhook.NewHandler(webhook.HandlerConfig{Secrets: secrets, Guard: worker})
	if err != nil {
		b.Fatal(err)
	}
	server := httptest.NewServer(handler)
	b.Cleanup(server.Close)
	sender, err := webhook.NewSender(webhook.SenderConfig{URL: server.URL, Secrets: secrets})
	if err != nil {
		b.Fatal(err)
	}
	return sender
}
