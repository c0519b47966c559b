package budget

import (
	"math"
	"time"

	"golang.org/x/time/rate"
)

// Smoother spaces out the requests of one process, so that a burst does not
// trip a service's rate limit. It is safe for concurrent use.
type Smoother struct{ limiter *rate.Limiter }

// NewSmoother returns a smoother that allows perSecond requests a second, and
// one second's worth at once. Zero is no limit.
func NewSmoother(perSecond float64) *Smoother {
	if perSecond <= 0 {
		return &Smoother{rate.NewLimiter(rate.Inf, 0)}
	}
	return &Smoother{rate.NewLimiter(rate.Limit(perSecond), int(math.Ceil(perSecond)))}
}

// Reserve books the next free turn, and returns how long after now it comes.
func (s *Smoother) Reserve(now time.Time) time.Duration {
	return s.limiter.ReserveN(now, 1).DelayFrom(now)
}
