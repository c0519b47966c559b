// Package durabletest is what the tests of the durable queues share.
package durabletest

import (
	"fmt"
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
