package forecast

import (
	"context"
	"time"
)

const maxBackOff = 24 * time.Hour

// BackOff leaves one part of a service alone until a time, a day ahead at most, in
// every process. It never shortens a wait. The part is the source's own name for
// it, such as a host; an [Error] with RetryAt does the same for the whole service.
func (u *Upstream) BackOff(ctx context.Context, part string, until time.Time) time.Time {
	now := u.Now()
	until = now.Add(min(until.Sub(now), maxBackOff))
	err := u.client.update(ctx, u.backOffKey(part), func(old []byte) ([]byte, time.Time, error) {
		if earlier := parseBackOff(old); earlier.After(until) {
			until = earlier
		}
		return []byte(until.Format(time.RFC3339Nano)), until, nil
	})
	u.client.logUnshared(ctx, u.backOffKey(part), err)
	return until
}

// BackedOff returns until when [Upstream.BackOff] leaves a part alone, or zero.
func (u *Upstream) BackedOff(ctx context.Context, part string) (time.Time, error) {
	stored, err := u.client.loadHealth(ctx, u.tally, u.backOffKey(part))
	return parseBackOff(stored), err
}

func (u *Upstream) backOffKey(part string) string { return "backoff/" + u.source.service + "/" + part }

// parseBackOff returns zero for a value that is absent or cannot be read.
func parseBackOff(stored []byte) time.Time {
	until, _ := time.Parse(time.RFC3339Nano, string(stored))
	return until
}

// resting returns an error while the whole source is to be left alone.
func (u *Upstream) resting(ctx context.Context) error {
	if until := u.source.resting(); until.After(u.Now()) {
		return &Error{RetryAt: until, Outage: true, Detail: "keeps timing out, and is left alone until " + until.UTC().Format(time.RFC3339)}
	}
	until, err := u.BackedOff(ctx, "")
	if until.IsZero() {
		return err
	}
	return &Error{RetryAt: until, Outage: true, Detail: "asked for no requests until " + until.Format(time.RFC3339)}
}
