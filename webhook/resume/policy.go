package resume

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/weatherwake/weatherwake/webhook"
)

const (
	firstDelay      = time.Second
	maxDelay        = 5 * time.Minute
	maxRetryAfter   = time.Hour
	unclearAttempts = 10
	maxUnfinished   = 5
	maxDetailSize   = 1 << 10
)

// newJob returns the job for an event that has just arrived.
func newJob(m webhook.Message, e webhook.Event, now time.Time) Job {
	job := Job{ID: m.ID, Type: e.Type, Body: m.Body, State: Pending, AcceptedAt: now, UpdatedAt: now, DueAt: now}
	if e.Type != webhook.Test {
		job.Key, job.WakeID, job.Sequence = e.Key(), e.WakeID, max(e.Sequence, 1)
	}
	// A type from a newer sender must not use up a wait meant for these.
	passedOn := []webhook.EventType{
		webhook.Met, webhook.Expired, webhook.Revoked, webhook.Interrupted, webhook.Worsened, webhook.ForecastMissing,
	}
	switch {
	case !slices.Contains(passedOn, e.Type):
		job.State, job.Detail = Skipped, "this type of event resumes nothing"
	case e.WakeID == "":
		job.State, job.Detail = Skipped, "the event names no wake"
	}
	return job
}

// place is how a job stands among the others of its wake.
type place struct {
	overtakenBy int  // the sequence of a later job that has been run, or 0
	behind      bool // an earlier job is still pending
	earlier     int  // how many earlier jobs reached the engine
}

func placeOf(job Job, wake []Job) place {
	var p place
	for _, other := range wake {
		switch {
		case other.Sequence > job.Sequence && other.Attempts > 0 && other.Type != webhook.ForecastMissing:
			// Even an attempt that failed may have got through, and the run
			// must never hear "met" after "revoked". A lack of news outdates nothing.
			p.overtakenBy = other.Sequence
		case other.Sequence >= job.Sequence:
		case other.State == Pending:
			p.behind = true
		case other.State == Resumed, other.State == Sent, other.State == Undeliverable:
			p.earlier++
		}
	}
	return p
}

// withhold returns a claimed job as it should be stored if it is not to be run
// now, and whether that is so.
func withhold(job Job, p place, now time.Time) (Job, bool) {
	switch {
	case p.overtakenBy > 0:
		job.State, job.Detail = Skipped, fmt.Sprintf("event %d of the wake was run first", p.overtakenBy)
	case job.Unfinished > maxUnfinished:
		job.State = Failed
		job.Detail = fmt.Sprintf("%d attempts in a row recorded no result: the process died in them, or lost its queue", maxUnfinished)
	case p.behind: // the earlier job arrived during the claim
	default:
		return job, false
	}
	job.Attempts--
	job.Unfinished, job.UpdatedAt, job.DueAt = 0, now, now
	return job, true
}

// settle returns a job as it should be stored after an attempt.
func settle(job Job, state State, err error, now time.Time, maxAttempts int) Job {
	job.Unfinished, job.UpdatedAt, job.DueAt = 0, now, now
	if err == nil && state != Resumed && state != Sent {
		err = fmt.Errorf("%w: the resumer returned the state %q: want %q or %q", ErrPermanent, state, Resumed, Sent)
	}
	if err == nil {
		job.State, job.Detail = state, ""
		return job
	}

	job.Detail = printable(err.Error())
	switch {
	case errors.Is(err, errKeepsWait):
		job.State = Skipped
	case errors.Is(err, ErrUndeliverable):
		job.State = Undeliverable
	case errors.Is(err, ErrPermanent),
		errors.Is(err, ErrUnclear) && job.Attempts >= unclearAttempts,
		job.Attempts >= maxAttempts:
		job.State = Failed
	default:
		wait := delay(job)
		if reply, ok := errors.AsType[*webhook.StatusError](err); ok {
			wait = max(wait, min(reply.RetryAt.Sub(now), maxRetryAfter))
		}
		job.DueAt = now.Add(wait)
	}
	return job
}

// delay doubles with each attempt. Each job shortens it by a share of its own,
// up to a tenth, so that jobs which failed together do not return together.
func delay(job Job) time.Duration {
	full := min(firstDelay<<min(max(job.Attempts-1, 0), 16), maxDelay)
	thousandths := crc32.ChecksumIEEE([]byte(job.ID)) % 100
	return full - time.Duration(int64(full)/1000*int64(thousandths))
}

// printable makes text fit for any database and any terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text[:min(len(text), maxDetailSize)])
}
