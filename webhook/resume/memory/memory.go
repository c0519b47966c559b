// Package memory keeps a receiver's queue in the memory of one process. It suits
// tests and trials: nothing is durable.
package memory

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

// Queue is a [resume.Queue]. It copies the bytes that it is given and those that it
// returns.
type Queue struct {
	mu    sync.Mutex
	last  int64
	jobs  []*resume.Job // by Number
	byID  map[string]*resume.Job
	wakes map[string][]*resume.Job
}

// New returns an empty queue.
func New() *Queue {
	return &Queue{byID: map[string]*resume.Job{}, wakes: map[string][]*resume.Job{}}
}

// Add implements [resume.Queue].
func (q *Queue) Add(ctx context.Context, job resume.Job) error {
	if err := q.lock(ctx); err != nil {
		return err
	}
	defer q.mu.Unlock()
	if q.byID[job.ID] != nil || job.Key != "" && q.anyOfWake(job.WakeID, func(j *resume.Job) bool { return j.Key == job.Key }) {
		return webhook.ErrDuplicate
	}
	q.last++
	job.Number, job.Body = q.last, bytes.Clone(job.Body)
	q.jobs = append(q.jobs, &job)
	q.byID[job.ID] = &job
	q.wakes[job.WakeID] = append(q.wakes[job.WakeID], &job)
	return nil
}

// Claim implements [resume.Queue].
func (q *Queue) Claim(ctx context.Context, now, until time.Time, limit int) ([]resume.Job, error) {
	if err := q.lock(ctx); err != nil {
		return nil, err
	}
	defer q.mu.Unlock()
	var due []*resume.Job
	for _, job := range q.jobs {
		ahead := func(j *resume.Job) bool { return j.State == resume.Pending && j.Sequence < job.Sequence }
		if job.State == resume.Pending && !job.DueAt.After(now) && !q.anyOfWake(job.WakeID, ahead) {
			due = append(due, job)
		}
	}
	slices.SortStableFunc(due, func(a, b *resume.Job) int { return a.DueAt.Compare(b.DueAt) })

	var claimed []resume.Job
	for _, job := range due[:min(limit, len(due))] {
		job.DueAt = until
		job.Attempts++
		job.Unfinished++
		job.Version++
		claimed = append(claimed, export(*job, job.Body))
	}
	return claimed, nil
}

// Update implements [resume.Queue].
func (q *Queue) Update(ctx context.Context, job resume.Job) error {
	if err := q.lock(ctx); err != nil {
		return err
	}
	defer q.mu.Unlock()
	stored := q.byID[job.ID]
	if stored == nil || stored.Version != job.Version {
		return resume.ErrConflict
	}
	stored.State, stored.Detail = job.State, job.Detail
	stored.Attempts, stored.Unfinished = job.Attempts, job.Unfinished
	stored.UpdatedAt, stored.DueAt = job.UpdatedAt, job.DueAt
	stored.Version++
	return nil
}

// Get implements [resume.Queue].
func (q *Queue) Get(ctx context.Context, id string) (resume.Job, error) {
	if err := q.lock(ctx); err != nil {
		return resume.Job{}, err
	}
	defer q.mu.Unlock()
	job := q.byID[id]
	if job == nil {
		return resume.Job{}, resume.ErrNotFound
	}
	return export(*job, job.Body), nil
}

// List implements [resume.Queue].
func (q *Queue) List(ctx context.Context, query resume.Query) ([]resume.Job, error) {
	if err := q.lock(ctx); err != nil {
		return nil, err
	}
	defer q.mu.Unlock()
	from := q.jobs
	if query.WakeID != "" {
		from = q.wakes[query.WakeID]
	}
	var jobs []resume.Job
	for _, job := range from {
		if job.Number > query.After && (query.State == "" || job.State == query.State) {
			if jobs = append(jobs, export(*job, nil)); len(jobs) == query.Limit {
				break
			}
		}
	}
	return jobs, nil
}

// Prune implements [resume.Queue].
func (q *Queue) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	if err := q.lock(ctx); err != nil {
		return 0, err
	}
	defer q.mu.Unlock()
	open := func(j *resume.Job) bool { return j.State == resume.Pending || j.State == resume.Failed }
	pruned := 0
	q.jobs = slices.DeleteFunc(q.jobs, func(job *resume.Job) bool {
		if pruned == limit || !job.UpdatedAt.Before(before) || q.anyOfWake(job.WakeID, open) {
			return false
		}
		delete(q.byID, job.ID)
		q.wakes[job.WakeID] = slices.DeleteFunc(q.wakes[job.WakeID], func(j *resume.Job) bool { return j == job })
		if len(q.wakes[job.WakeID]) == 0 {
			delete(q.wakes, job.WakeID)
		}
		pruned++
		return true
	})
	return pruned, nil
}

func (q *Queue) lock(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	q.mu.Lock()
	return nil
}

func (q *Queue) anyOfWake(wakeID string, match func(*resume.Job) bool) bool {
	return slices.ContainsFunc(q.wakes[wakeID], match)
}

// export returns a job that shares no memory with the queue.
func export(job resume.Job, body []byte) resume.Job {
	job.Body = bytes.Clone(body)
	job.AcceptedAt, job.UpdatedAt, job.DueAt = job.AcceptedAt.UTC(), job.UpdatedAt.UTC(), job.DueAt.UTC()
	return job
}
