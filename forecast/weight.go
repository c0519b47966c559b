package forecast

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// lookupShare is the part of each of a service's limits that lookups and previews
// may use. The rest is kept for checks.
const lookupShare = 0.75

// periodWeight is the weight that lookups have used in one period of a limit.
type periodWeight struct {
	End  time.Time
	Used float64
}

// Weigh is for a service that limits requests by their weight. It is called before
// a request, with the most weight that the service allows in each period, such as
// a UTC minute. It returns an error if a lookup or preview would take more than
// three quarters of a limit, counting every client of the store. A check is never
// refused.
func (u *Upstream) Weigh(ctx context.Context, weight float64, limits map[time.Duration]float64) error {
	key := "weight/" + u.source.Name
	for done := !u.tally.lookup; !done; {
		now := u.Now()
		stored, err := u.client.store.Load(ctx, key, now)
		if err != nil {
			return err
		}
		var before map[time.Duration]periodWeight
		_ = json.Unmarshal(stored, &before) // a count that cannot be read starts again
		after, expires, refusal := addWeight(before, weight, limits, now)
		if refusal != nil {
			return refusal
		}
		encoded, err := json.Marshal(after)
		if err != nil {
			return err
		}
		if done, err = u.client.store.Swap(ctx, key, stored, encoded, now, expires); err != nil {
			return err
		}
	}
	return nil
}

// addWeight returns the counts with a request added and the end of the longest
// period, or else the refusal that lasts longest.
func addWeight(before map[time.Duration]periodWeight, weight float64, limits map[time.Duration]float64, now time.Time) (after map[time.Duration]periodWeight, expires time.Time, refusal *Error) {
	after = make(map[time.Duration]periodWeight, len(limits))
	for period, limit := range limits {
		count := periodWeight{End: now.Truncate(period).Add(period), Used: weight}
		if old := before[period]; old.End.Equal(count.End) {
			count.Used += old.Used
		}
		if after[period] = count; count.End.After(expires) {
			expires = count.End
		}
		if count.Used > limit*lookupShare && (refusal == nil || count.End.After(refusal.RetryAt)) {
			refusal = &Error{RetryAt: count.End, Narrow: true, Detail: fmt.Sprintf(
				"lookups have used their share of the service's limit of %.0f weighted calls, and the rest is kept for checks; it is renewed at %s",
				limit, count.End.Format(time.RFC3339))}
		}
	}
	return after, expires, refusal
}
