package forecast

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// lookupShare is the part of each of a service's limits up to which lookups and
// previews are let through. The rest is kept for checks.
const lookupShare = 0.75

// periodWeight is the weight that has been used in one period of a limit.
type periodWeight struct {
	End  time.Time
	Used float64
}

// Weigh is for a service that limits requests by their weight. It is called before
// a request, with the most weight that the service allows in each period, such as
// a UTC minute. Counting every client of the store, it returns an error if a check
// would pass a limit, or a lookup or preview three quarters of one. Checks are not
// weighed where the source has no limit per second.
func (u *Upstream) Weigh(ctx context.Context, weight float64, limits map[time.Duration]float64) error {
	if !u.tally.lookup && u.source.limits.PerSecond == 0 {
		return nil
	}
	if perMinute := limits[time.Minute]; perMinute > 0 && !u.tally.lookup {
		// A heavy check takes several turns, so that a backlog waits and is not refused.
		for range int(weight / perMinute * 60 * u.source.limits.PerSecond) {
			u.source.bookTurn(u.Now())
		}
	}
	return u.client.update(ctx, "weight/"+u.source.service, func(stored []byte) (_ []byte, expires time.Time, _ error) {
		counts := map[time.Duration]periodWeight{}
		_ = json.Unmarshal(stored, &counts) // a count that cannot be read starts again
		var refusal *Error
		for period, limit := range limits {
			count := periodWeight{End: u.Now().Truncate(period).Add(period), Used: weight}
			if old := counts[period]; old.End.Equal(count.End) {
				count.Used += old.Used
			}
			counts[period] = count
			if count.End.After(expires) {
				expires = count.End
			}
			if over := u.overweight(count, limit); over != nil && (refusal == nil || over.RetryAt.After(refusal.RetryAt)) {
				refusal = over
			}
		}
		if refusal != nil {
			return nil, expires, refusal
		}
		encoded, err := json.Marshal(counts)
		return encoded, expires, err
	})
}

// overweight returns the refusal of a request that would bring a period to count, or nil.
func (u *Upstream) overweight(count periodWeight, limit float64) *Error {
	text := "the service's limit of %.0f weighted calls is used up; it is renewed at %s"
	allowed := limit
	if u.tally.lookup {
		text = "lookups have used their share of the service's limit of %.0f weighted calls, " +
			"and the rest is kept for checks; it is renewed at %s"
		allowed *= lookupShare
	}
	if count.Used <= allowed {
		return nil
	}
	detail := fmt.Sprintf(text, limit, count.End.Format(time.RFC3339))
	return &Error{RetryAt: count.End, Narrow: true, Outage: !u.tally.lookup, Detail: detail}
}
