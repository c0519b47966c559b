package forecast

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// borrowable are the metrics that one source's supplements add to any other's forecast.
const borrowable rule.Metrics = 1<<rule.SeaLevel | 1<<rule.PM25 | 1<<rule.USAQI | 1<<rule.EuropeanAQI

// supplement is one of [Info.Supplements], and the metrics to take from it.
type supplement struct {
	*sourceState
	gives rule.Metrics
}

// setSupplements gives each source its own supplements, and lends it those of the
// sources that [Auto] may use.
func (c *Client) setSupplements() {
	own := map[string][]supplement{}
	for name, s := range c.states {
		for _, extra := range s.Supplements {
			own[name] = append(own[name], supplement{s.newState(extra), extra.Info().Metrics})
		}
	}
	for name, s := range c.states {
		s.supplements = own[name]
		has := s.Metrics
		for _, lender := range c.auto {
			for _, lent := range own[lender.Info().Name] {
				c.borrowed |= lent.gives & borrowable
				lent.gives &= borrowable &^ has
				if lent.gives != 0 {
					s.supplements, has = append(s.supplements, lent), has|lent.gives
				}
			}
		}
	}
}

// Borrowed returns the metrics, such as air quality, that the client can add to any
// source's forecast from another's service.
func (c *Client) Borrowed() rule.Metrics { return c.borrowed }

// Attribution returns the credit to show beside the given metrics of a source's
// forecast for a site, or "" if the client has no such source.
func (c *Client) Attribution(source string, site Site, metrics rule.Metrics) string {
	s := c.states[source]
	if s == nil {
		return ""
	}
	credit := s.attributionAt(site)
	for _, extra := range s.supplements {
		if extra.gives&metrics != 0 {
			credit = addCredit(credit, extra.attributionAt(site))
		}
	}
	return credit
}

func (s *sourceState) attributionAt(site Site) string {
	if s.AttributionAt != nil {
		return s.AttributionAt(site)
	}
	return s.Attribution
}

func addCredit(credit, more string) string {
	if strings.Contains(credit, more) {
		return credit
	}
	return credit + "; " + more
}

// ownScope returns the part of a scope that the source itself is asked for.
func (s *sourceState) ownScope(scope Scope) Scope {
	for _, extra := range s.supplements {
		scope.Metrics &^= extra.gives
	}
	return scope
}

// supplemented returns f with the scope's metrics that come from supplements, which
// get fetches. After an error the result lacks only that supplement's metrics.
func (s *sourceState) supplemented(
	f *Forecast, scope Scope, get func(*sourceState, Scope) (*Forecast, error),
) (_ *Forecast, failure error) {
	for _, extra := range s.supplements {
		wanted := scope
		wanted.Metrics &= extra.gives
		if wanted.Metrics == 0 {
			continue
		}
		more, err := get(extra.sourceState, wanted)
		if cause, ok := errors.AsType[*Error](err); ok && cause.Kind == NoCoverage {
			more, err = &Forecast{Warning: cause.Error()}, nil
		}
		failure = cmp.Or(failure, err)
		if more != nil {
			f = f.with(more, extra.gives)
		}
	}
	return f, failure
}

// with returns a copy of f whose hours also have the given metrics of more. Some
// sources' hours begin at half past, and take the values of the hour under way.
func (f *Forecast) with(more *Forecast, metrics rule.Metrics) *Forecast {
	merged := *f
	merged.Hours = slices.Clone(f.Hours)
	merged.Scope.Metrics |= metrics
	merged.Warning = cmp.Or(f.Warning, more.Warning)
	merged.Attribution = addCredit(f.Attribution, more.Attribution)
	for i := range merged.Hours {
		h := &merged.Hours[i]
		at, found := slices.BinarySearchFunc(more.Hours, h.Start.Truncate(time.Hour), func(h rule.Hour, t time.Time) int {
			return h.Start.Compare(t)
		})
		if !found {
			continue
		}
		for m := range (more.Hours[at].Metrics() & metrics).All() {
			v, _ := more.Hours[at].Value(m)
			h.Set(m, v)
		}
	}
	return &merged
}
