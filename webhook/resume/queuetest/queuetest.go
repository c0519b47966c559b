// Package queuetest holds an implementation of [resume.Queue] to its contract.
package queuetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

// Run tests the queues that open returns, each of which must be empty.
func Run(t *testing.T, open func(*testing.T) resume.Queue) {
	for name, test := range map[string]func(suite){
		"keeps every field":          keepsEveryField,
		"refuses duplicates":         refusesDuplicates,
		"claims in due order":        claimsInDueOrder,
		"claims a wake in sequence":  claimsInSequence,
		"refuses a lapsed claim":     refusesALapsedClaim,
		"gives racers one job each":  givesRacersOneJobEach,
		"lists":                      lists,
		"prunes":                     prunes,
		"heeds a cancelled context":  heedsCancellation,
		"stores a racing event once": storesARacingEventOnce,
	} {
		t.Run(name, func(t *testing.T) { test(suite{t, open(t)}) })
	}
}

type suite struct {
	*testing.T
	q resume.Queue
}

func minute(n int) time.Time { return time.Date(2026, 3, 2, 12, n, 0, 7e6, time.UTC) }

// job returns a pending job with an id such as "a1".
func job(wake string, sequence, due int) resume.Job {
	e := webhook.Event{WakeID: wake, Sequence: sequence}
	return resume.Job{
		ID: fmt.Sprint(wake, sequence), Key: e.Key(), WakeID: wake, Sequence: sequence, Type: webhook.Met,
		Body: []byte(`{}`), State: resume.Pending, AcceptedAt: minute(0), UpdatedAt: minute(due), DueAt: minute(due),
	}
}

func in(state resume.State, j resume.Job) resume.Job {
	j.State = state
	return j
}

func (s suite) expect(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("got the error %v, want %v", err, want)
	}
}

func (s suite) add(jobs ...resume.Job) {
	s.Helper()
	for _, j := range jobs {
		s.expect(s.q.Add(s.Context(), j), nil)
	}
}

func (s suite) holds(want resume.Job) {
	s.Helper()
	got, err := s.q.Get(s.Context(), want.ID)
	s.expect(err, nil)
	want.Number = got.Number
	if diff := cmp.Diff(want, got); diff != "" || got.DueAt.Location() != time.UTC {
		s.Errorf("stored job, due at %v (-want +got):\n%s", got.DueAt, diff)
	}
}

// claims claims for ten minutes.
func (s suite) claims(now, limit int, want ...string) []resume.Job {
	s.Helper()
	jobs, err := s.q.Claim(s.Context(), minute(now), minute(now+10), limit)
	s.expect(err, nil)
	if got := slices.Sorted(slices.Values(ids(jobs))); !slices.Equal(got, want) {
		s.Fatalf("claimed %v at minute %d, want %v", got, now, want)
	}
	return jobs
}

func (s suite) lists(f resume.Query, want ...string) []resume.Job {
	s.Helper()
	jobs, err := s.q.List(s.Context(), f)
	s.expect(err, nil)
	if !slices.Equal(ids(jobs), want) {
		s.Fatalf("listed %v for %+v, want %v", ids(jobs), f, want)
	}
	return jobs
}

func ids(jobs []resume.Job) (ids []string) {
	for _, j := range jobs {
		ids = append(ids, j.ID)
	}
	return ids
}

func keepsEveryField(s suite) {
	j := job(`it's "😀"`, 3, 5)
	j.Body = []byte("{\"n\":9007199254740993, \"s\":\"<script>\\u0000\"}\x00\xff")
	j.Detail, j.Attempts, j.Unfinished, j.Version = "why", 4, 2, 9
	j.DueAt = minute(6).In(time.FixedZone("", 19800))
	s.add(j)
	s.holds(j)

	j.State, j.Detail, j.Attempts, j.Unfinished, j.UpdatedAt, j.DueAt = resume.Failed, "because", 5, 0, minute(7), minute(8)
	update := j
	update.Body = nil // as List gives it
	s.expect(s.q.Update(s.Context(), update), nil)
	j.Version++
	s.holds(j)

	_, err := s.q.Get(s.Context(), "absent")
	s.expect(err, resume.ErrNotFound)
	s.expect(s.q.Update(s.Context(), job("absent", 1, 0)), resume.ErrConflict)
}

func refusesDuplicates(s suite) {
	s.add(job("a", 1, 0), job("a", 2, 0), job("A", 1, 0), job("", 1, 0), job("", 2, 0))
	sameID, sameKey := job("b", 1, 9), job("a", 1, 9)
	sameID.ID, sameKey.ID = "a1", "other"
	s.expect(s.q.Add(s.Context(), sameID), webhook.ErrDuplicate)
	s.expect(s.q.Add(s.Context(), sameKey), webhook.ErrDuplicate)
	s.lists(resume.Query{}, "a1", "a2", "A1", "1", "2")
	s.holds(job("a", 1, 0))
}

func storesARacingEventOnce(s suite) {
	results := make([]error, 50)
	var wg sync.WaitGroup
	for i := range results {
		wg.Go(func() { results[i] = s.q.Add(s.Context(), job("a", 1, 0)) })
	}
	wg.Wait()
	results = slices.DeleteFunc(results, func(err error) bool { return errors.Is(err, webhook.ErrDuplicate) })
	if len(results) != 1 || results[0] != nil {
		s.Errorf("results other than a duplicate: %v, want one nil", results)
	}
	s.lists(resume.Query{}, "a1")
}

func claimsInDueOrder(s suite) {
	s.add(job("a", 1, 3), job("b", 1, 1), job("c", 1, 2), job("d", 1, 4), in(resume.Failed, job("e", 1, 0)))
	s.claims(0, 9)
	s.claims(3, 2, "b1", "c1")
	got := s.claims(3, 9, "a1")[0]

	want := job("a", 1, 3)
	want.Number, want.DueAt, want.Attempts, want.Unfinished, want.Version = got.Number, minute(13), 1, 1, 1
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("claimed job (-want +got):\n%s", diff)
	}
	s.holds(want)
}

func claimsInSequence(s suite) {
	s.add(job("a", 3, 0), job("a", 2, 0), job("a", 1, 2), job("b", 2, 1))
	s.claims(1, 1, "b2") // a2 and a3 are due earlier, but do not use up the limit
	first := s.claims(2, 9, "a1")[0]
	s.claims(2, 9)
	s.expect(s.q.Update(s.Context(), in(resume.Failed, first)), nil)
	s.claims(2, 9, "a2")
}

func refusesALapsedClaim(s suite) {
	s.add(job("a", 1, 0))
	stalled := s.claims(0, 1, "a1")[0]
	s.claims(9, 1)
	current := s.claims(10, 1, "a1")[0]
	s.expect(s.q.Update(s.Context(), in(resume.Failed, stalled)), resume.ErrConflict)
	s.holds(current)
	s.expect(s.q.Update(s.Context(), in(resume.Sent, current)), nil)
	s.claims(99, 1)
}

func givesRacersOneJobEach(s suite) {
	const racers, each = 8, 5
	claimed := make([][]resume.Job, racers)
	var wg sync.WaitGroup
	for i := range racers {
		wg.Go(func() {
			for n := range each {
				if err := s.q.Add(s.Context(), job(fmt.Sprint(i, "-", n, "-"), 1, 0)); err != nil {
					s.Error(err)
				}
			}
			for {
				jobs, err := s.q.Claim(s.Context(), minute(0), minute(10), 2)
				if err != nil {
					s.Error(err)
				}
				if len(jobs) == 0 {
					return
				}
				claimed[i] = append(claimed[i], jobs...)
			}
		})
	}
	wg.Wait()
	all := slices.Sorted(slices.Values(ids(slices.Concat(claimed...))))
	if claims, jobs := len(all), len(slices.Compact(all)); claims != racers*each || jobs != claims {
		s.Errorf("%d claims of %d jobs, want %d of each", claims, jobs, racers*each)
	}
}

func lists(s suite) {
	s.add(job("b", 2, 0), in(resume.Failed, job("a", 1, 0)), in(resume.Failed, job("b", 1, 0)), job("c", 1, 0))
	page := s.lists(resume.Query{Limit: 2}, "b2", "a1")
	if page[0].Body != nil {
		s.Error("List returned a body")
	}
	s.lists(resume.Query{After: page[1].Number}, "b1", "c1")
	s.lists(resume.Query{State: resume.Failed}, "a1", "b1")
	s.lists(resume.Query{State: resume.Failed, After: page[1].Number}, "b1")
	s.lists(resume.Query{WakeID: "b"}, "b2", "b1")
	s.lists(resume.Query{WakeID: "b", State: resume.Failed}, "b1")
	s.lists(resume.Query{WakeID: "absent"})
}

func prunes(s suite) {
	s.add(
		in(resume.Failed, job("failed", 1, 0)), in(resume.Sent, job("failed", 2, 0)),
		in(resume.Sent, job("pending", 1, 0)), job("pending", 2, 0),
		in(resume.Sent, job("recent", 1, 5)),
		in(resume.Resumed, job("old", 1, 0)), in(resume.Undeliverable, job("old", 2, 4)), in(resume.Skipped, job("", 1, 0)),
	)
	for _, want := range []int{2, 1, 0} {
		if got, err := s.q.Prune(s.Context(), minute(5), 2); got != want || err != nil {
			s.Fatalf("pruned %d, %v; want %d", got, err, want)
		}
	}
	s.lists(resume.Query{}, "failed1", "failed2", "pending1", "pending2", "recent1")
	s.add(job("old", 1, 0))
}

func heedsCancellation(s suite) {
	s.add(job("a", 1, 0))
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	s.expect(s.q.Add(ctx, job("b", 1, 0)), context.Canceled)
	_, err := s.q.Claim(ctx, minute(0), minute(10), 9)
	s.expect(err, context.Canceled)
	s.claims(0, 9, "a1")
}
