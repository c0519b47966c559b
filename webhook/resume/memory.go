package resume

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

// Memory is a [Queue] that lasts as long as its process, for tests and trials.
// The zero value is an empty queue.
type Memory struct {
	mu    sync.Mutex
	last  int64
	jobs  []*Job // by Number
	byID  map[string]*Job
	wakes map[string][]*Job
}

// Add implements [Queue].
func (q *Memory) Add(ctx context.Context, job Job) error {
	if err := q.lock(ctx); err != nil {
		return err
	}
	defer q.mu.Unlock()
	if q.byID[job.ID] != nil || job.Key != "" && q.anyOfWake(job.WakeID, func(j *Job) bool { return j.Key == job.Key }) {
		return webhook.ErrDuplicate
	}
	if q.byID == nil {
		q.byID, q.wakes = map[string]*Job{}, map[string][]*Job{}
	}
	q.last++
	job.Number, job.Body = q.last, bytes.Clone(job.Body)
	q.jobs = append(q.jobs, &job)
	q.byID[job.ID] = &job
	q.wakes[job.WakeID] = append(q.wakes[job.WakeID], &job)
	return nil
}

// Claim implements [Queue].
func (q *Memory) Claim(ctx context.Context, now, until time.Time, limit int) ([]Job, error) {
	if err := q.lock(ctx); err != nil {
		return nil, err
	}
	defer q.mu.Unlock()
	var due []*Job
	for _, job := range q.jobs {
		ahead := func(j *Job) bool { return j.State == Pending && j.Sequence < job.Sequence }
		if job.State == Pending && !job.DueAt.After(now) && !q.anyOfWake(job.WakeID, ahead) {
			due = append(due, job)
		}
	}
	slices.SortStableFunc(due, func(a, b *Job) int { return a.DueAt.Compare(b.DueAt) })

	var claimed []Job
	for _, job := range due[:min(limit, len(due))] {
		job.DueAt = until
		job.Attempts++
		job.Unfinished++
		job.Version++
		claimed = append(claimed, export(*job, job.Body))
	}
	return claimed, nil
}

// Update implements [Queue].
func (q *Memory) Update(ctx context.Context, job Job) error {
	if err := q.lock(ctx); err != nil {
		return err
	}
	defer q.mu.Unlock()
	stored := q.byID[job.ID]
	if stored == nil || stored.Version != job.Version {
		return ErrConflict
	}
	stored.State, stored.Detail = job.State, job.Detail
	stored.Attempts, stored.Unfinished = job.Attempts, job.Unfinished
	stored.UpdatedAt, stored.DueAt = job.UpdatedAt, job.DueAt
	stored.Version++
	return nil
}

// Get implements [Queue].
func (q *Memory) Get(ctx context.Context, id string) (Job, error) {
	if err := q.lock(ctx); err != nil {
		return Job{}, err
	}
	defer q.mu.Unlock()
	job := q.byID[id]
	if job == nil {
		return Job{}, ErrNotFound
	}
	return export(*job, job.Body), nil
}

// List implements [Queue].
func (q *Memory) List(ctx context.Context, f Filter) ([]Job, error) {
	if err := q.lock(ctx); err != nil {
		return nil, err
	}
	defer q.mu.Unlock()
	from := q.jobs
	if f.WakeID != "" {
		from = q.wakes[f.WakeID]
	}
	var jobs []Job
	for _, job := range from {
		if job.Number > f.After && (f.State == "" || job.State == f.State) {
			if jobs = append(jobs, export(*job, nil)); len(jobs) == f.Limit {
				break
			}
		}
	}
	return jobs, nil
}

// Prune implements [Queue].
func (q *Memory) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	if err := q.lock(ctx); err != nil {
		return 0, err
	}
	defer q.mu.Unlock()
	open := func(j *Job) bool { return j.State == Pending || j.State == Failed }
	pruned := 0
	q.jobs = slices.DeleteFunc(q.jobs, func(job *Job) bool {
		if pruned == limit || !job.UpdatedAt.Before(before) || q.anyOfWake(job.WakeID, open) {
			return false
		}
		delete(q.byID, job.ID)
		q.wakes[job.WakeID] = slices.DeleteFunc(q.wakes[job.WakeID], func(j *Job) bool { return j == job })
		if len(q.wakes[job.WakeID]) == 0 {
			delete(q.wakes, job.WakeID)
		}
		pruned++
		return true
	})
	return pruned, nil
}

func (q *Memory) lock(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	q.mu.Lock()
	return nil
}

func (q *Memory) anyOfWake(wakeID string, match func(*Job) bool) bool {
	return slices.ContainsFunc(q.wakes[wakeID], match)
}

// export returns a job that shares no memory with the queue.
func export(job Job, body []byte) Job {
	job.Body = bytes.Clone(body)
	job.AcceptedAt, job.UpdatedAt, job.DueAt = job.AcceptedAt.UTC(), job.UpdatedAt.UTC(), job.DueAt.UTC()
	return job
}
