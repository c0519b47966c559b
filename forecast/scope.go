package forecast

import (
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// Scope is a set of metrics over a stretch of time.
type Scope struct {
	Metrics rule.Metrics `json:"metrics"`
	From    time.Time    `json:"from"`  // may be past, for a source that has past hours
	Until   time.Time    `json:"until"` // excluded; may lie beyond the horizon
}

// Union returns the smallest scope that holds both. A zero time sets no bound.
func (s Scope) Union(other Scope) Scope {
	s.Metrics |= other.Metrics
	if s.From.IsZero() || !other.From.IsZero() && other.From.Before(s.From) {
		s.From = other.From
	}
	if other.Until.After(s.Until) {
		s.Until = other.Until
	}
	return s
}

func (s Scope) holds(other Scope) bool {
	return other.Metrics&^s.Metrics == 0 && !other.From.Before(s.From) && !other.Until.After(s.Until)
}
