package resume_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/memory"
)

const day = 24 * time.Hour

var errDown = errors.New("the engine is down")

// failing fails while *err is set, and otherwise notes the event in ran.
func failing(err *error, ran *log) resume.ResumerFunc {
	return func(ctx context.Context, d resume.Delivery) (resume.State, error) {
		if *err != nil {
			return "", *err
		}
		return ran.Resume(ctx, d)
	}
}

func TestAWakesJobsRunInOrder(t *testing.T) {
	var ran log
	r := newRig(t, resume.Config{Resumer: &ran})
	r.accept(met("a", 3), event(webhook.Revoked, "a", 2, nil), met("a", 1), event(webhook.Expired, "a", 4, nil)).tick()
	equal(t, "events run", ran.all(), []string{"a1", "a2", "a3", "a4"})
	equal(t, "keys", []string{r.job("a1").Key, r.job("a2").Key}, []string{"wake:a", "wake:a:2"})
}

func TestAJobOlderThanOneAlreadyRunIsSkipped(t *testing.T) {
	for name, outcome := range map[string]error{"that succeeded": nil, "whose reply may have been lost": errDown} {
		var ran log
		r := newRig(t, resume.Config{Resumer: failing(&outcome, &ran)})
		r.accept(met("a", 2)).tick()
		outcome = nil
		r.accept(met("a", 1)).pass(time.Second, time.Second).shows("a2 resumed", "a1 skipped")
		equal(t, "events run after an attempt "+name, ran.all(), []string{"a2"})
	}
}

// lateArrival adds a job just after the first claim.
type lateArrival struct {
	*memory.Queue
	arrive func()
}

func (q *lateArrival) Claim(ctx context.Context, now, until time.Time, limit int) ([]resume.Job, error) {
	jobs, err := q.Queue.Claim(ctx, now, until, limit)
	arrive := q.arrive
	q.arrive = func() {}
	arrive()
	return jobs, err
}

func TestAJobThatArrivesDuringAClaimGoesFirst(t *testing.T) {
	var ran log
	q := &lateArrival{Queue: memory.New()}
	r := newRig(t, resume.Config{Queue: q, Resumer: &ran})
	q.arrive = func() { r.accept(met("a", 1)) }
	r.accept(met("a", 2)).tick()
	equal(t, "events run", ran.all(), []string{"a1", "a2"})
}

func TestOtherEventsResumeNothing(t *testing.T) {
	var ran log
	r := newRig(t, resume.Config{Resumer: &ran})
	again := event(webhook.Test, "t", 1, nil)
	again.ID = "again"
	r.accept(event(webhook.Test, "t", 1, nil), again, met("", 1), event("wake.new", "a", 2, nil), met("a", 1))
	r.tick().shows("t1 skipped", "again skipped", "1 skipped", "a2 skipped", "a1 resumed")
	equal(t, "events run", ran.all(), []string{"a1"})
}

func TestEachKindOfErrorHasItsEnd(t *testing.T) {
	for _, tc := range []struct {
		resumer  resume.ResumerFunc
		want     resume.State
		attempts int
		detail   string
	}{
		{returns(resume.Sent, nil), resume.Sent, 1, ""},
		{returns("", errDown), resume.Failed, 12, "the engine is down"},
		{returns("", fmt.Errorf("%w: no\n\x1b[1m\x00\xff", resume.ErrPermanent)), resume.Failed, 1, "refused: no  [1m \ufffd"},
		{returns("", fmt.Errorf("%w%s", resume.ErrPermanent, strings.Repeat("x", 1<<20))), resume.Failed, 1, "refused" + strings.Repeat("x", 1017)},
		{returns("", resume.ErrUnclear), resume.Failed, 10, "outcome unknown"},
		{returns("", resume.ErrUndeliverable), resume.Undeliverable, 1, "the wait is over"},
		{returns(resume.Pending, nil), resume.Failed, 1, `refused: the resumer returned the state "pending": want "resumed" or "sent"`},
		{func(context.Context, resume.Delivery) (resume.State, error) { panic("oops") }, resume.Failed, 10, "outcome unknown: the resumer panicked: oops"},
		{func(ctx context.Context, _ resume.Delivery) (resume.State, error) { <-ctx.Done(); return "", ctx.Err() }, resume.Failed, 12, "context deadline exceeded"},
	} {
		r := newRig(t, resume.Config{Resumer: tc.resumer, MaxAttempts: 12, Timeout: time.Millisecond})
		job := r.accept(met("a", 1)).pass(2*time.Hour, 5*time.Minute).job("a1")
		equal(t, "state, attempts and detail", []any{job.State, job.Attempts, job.Detail}, []any{tc.want, tc.attempts, tc.detail})
	}
}

func returns(state resume.State, err error) resume.ResumerFunc {
	return func(context.Context, resume.Delivery) (resume.State, error) { return state, err }
}

func TestDelaysGrowAndSpread(t *testing.T) {
	r := newRig(t, resume.Config{Resumer: returns("", errDown)}).accept(met("a", 1), met("b", 1))
	for _, seconds := range []int{1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300} {
		full := time.Duration(seconds) * time.Second
		a, b := r.tick().job("a1").DueAt, r.job("b1").DueAt
		if got := r.clock.Until(a); got > full || got < full*9/10 || a.Equal(b) {
			t.Errorf("delays of %v and %v, want two that differ, up to a tenth under %v", got, r.clock.Until(b), full)
		}
		r.clock.Advance(full)
	}
}

func TestFailedJobsAreKeptAndCanBeRetried(t *testing.T) {
	var ran log
	outcome := resume.ErrPermanent
	r := newRig(t, resume.Config{Resumer: failing(&outcome, &ran), Concurrency: 1})
	r.accept(met("a", 1), met("a", 2), met("b", 1)).pass(90*day, 30*day).shows("a1 failed", "a2 failed", "b1 failed")

	outcome = nil
	if err := r.Retry(t.Context(), "b1"); err != nil {
		t.Fatal(err)
	}
	r.tick().shows("a1 failed", "a2 failed", "b1 resumed")
	equal(t, "jobs retried", must(r.RetryFailed(t.Context())), 2)
	r.tick()
	equal(t, "events run", ran.all(), []string{"b1", "a1", "a2"})

	if err := r.Retry(t.Context(), "b1"); err == nil || !strings.Contains(err.Error(), "is resumed") {
		t.Errorf("retrying a finished job: %v", err)
	}
	if err := r.Retry(t.Context(), "absent"); !errors.Is(err, resume.ErrNotFound) {
		t.Errorf("retrying no job: %v", err)
	}
}

func TestConfigErrorsNameTheField(t *testing.T) {
	q := memory.New()
	for want, cfg := range map[string]resume.Config{
		"Queue":       {},
		"Concurrency": {Queue: q, Concurrency: -1},
		"Timeout":     {Queue: q, Timeout: -1},
		"MaxAttempts": {Queue: q, MaxAttempts: -1},
		"Retention":   {Queue: q, Retention: 3 * day},
	} {
		if _, err := resume.New(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	w := must(resume.New(resume.Config{Queue: q}))
	for _, err := range []error{w.Run(t.Context()), w.Tick(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), "Resumer") {
			t.Errorf("got %v, want Resumer", err)
		}
	}
}
