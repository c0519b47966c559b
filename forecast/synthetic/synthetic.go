// Package synthetic is a [forecast.Source] that replays forecasts which it is
// given, for tests and demonstrations. It uses no network.
package synthetic

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// Issuance is one forecast, as it stood from IssuedAt until the next.
type Issuance struct {
	IssuedAt time.Time
	Hours    []rule.Hour
	Zone     string // an IANA name; may be empty
}

// Source gives the same forecasts for every site.
type Source struct {
	issuances []Issuance // oldest first
}

// New returns a source that replays copies of issuances, given in any order.
func New(issuances ...Issuance) *Source {
	own := slices.Clone(issuances)
	for i := range own {
		own[i].Hours = slices.Clone(own[i].Hours)
	}
	slices.SortStableFunc(own, func(a, b Issuance) int { return a.IssuedAt.Compare(b.IssuedAt) })
	return &Source{issuances: own}
}

// Info implements [forecast.Source].
func (s *Source) Info() forecast.Info {
	return forecast.Info{
		Name:        "synthetic",
		Attribution: "Synthetic data, not a real forecast",
		Terms:       "Invented data, for tests and demonstrations only.",
		Metrics:     rule.Metrics(1)<<rule.LocalTime - 1, // all that come before the computed ones
		Horizon:     16 * 24 * time.Hour,
		Zones:       slices.ContainsFunc(s.issuances, func(i Issuance) bool { return i.Zone != "" }),
	}
}

// Fetch returns the latest issuance at or before now, for one unit of budget.
func (s *Source) Fetch(ctx context.Context, up *forecast.Upstream, _ forecast.Request) (*forecast.Forecast, error) {
	if err := up.Spend(ctx); err != nil {
		return nil, err
	}
	now := up.Now()
	issued := sort.Search(len(s.issuances), func(i int) bool { return s.issuances[i].IssuedAt.After(now) })
	if issued == 0 {
		return nil, forecast.Errorf(forecast.Transient, "no forecast was issued by %s", now.UTC().Format(time.RFC3339))
	}
	latest := s.issuances[issued-1]
	return &forecast.Forecast{
		Hours:    slices.Clone(latest.Hours),
		Zone:     latest.Zone,
		IssuedAt: latest.IssuedAt,
		Complete: true,
	}, nil
}
