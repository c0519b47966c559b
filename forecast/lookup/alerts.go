package lookup

import (
	"cmp"
	"context"
	"slices"

	"github.com/weatherwake/weatherwake/forecast"
)

// Alerts returns the warnings that have not ended, the most severe first. An
// empty list means that a source covers the site and has none. No coverage and
// a failed request are errors.
func (s *Service) Alerts(ctx context.Context, q Query) (Alerts, error) {
	sources, err := sourcesFor[AlertSource](s, &q, "alerts")
	if err != nil {
		return Alerts{}, err
	}
	key := "alerts/" + q.Site.String()
	return bestAnswer(ctx, s, key, sources, func(source forecast.Source) (Alerts, shortfall, error) {
		cached, fetchedAt, err := request(ctx, s, source, key, keepWeather, func(up *forecast.Upstream) (*Alerts, int, error) {
			all, err := source.(AlertSource).Alerts(ctx, up, q.Site)
			if err != nil {
				return nil, 0, err
			}
			slices.SortStableFunc(all.Alerts, func(a, b Alert) int {
				return cmp.Or(cmp.Compare(b.Severity, a.Severity), a.Onset.Compare(b.Onset))
			})
			bytes := 0
			for _, a := range all.Alerts {
				bytes += itemBytes + len(a.Headline) + len(a.Area) + len(a.Description) + len(a.Instruction)
			}
			return all, bytes, nil
		})
		if err != nil {
			return Alerts{}, 0, err
		}
		now := s.clock.Now()
		answer := Alerts{
			Origin: q.origin(source, cached.Origin, fetchedAt), Updated: cached.Updated,
			Alerts: slices.DeleteFunc(slices.Clone(cached.Alerts), func(a Alert) bool { return !a.Ends.IsZero() && !a.Ends.After(now) }),
		}
		if age := now.Sub(cached.Updated); !cached.Updated.IsZero() && age > staleAfter {
			answer.Age = age
		}
		return answer, 0, nil
	})
}
