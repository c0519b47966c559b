package lookup

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
)

// The length of a place's name in a search, in characters.
const (
	MinNameLength = 2
	MaxNameLength = 100
)

// Places is the result of a search.
type Places struct {
	Origin
	Places []Place // best first; empty if nothing matches

	// Unmatched is the query's qualifier, such as "Texas", if there are places
	// but none is known to fit it.
	Unmatched string
}

// Hint warns, in a sentence, if no place is known to fit the query's qualifier.
func (p Places) Hint() string {
	if p.Unmatched == "" {
		return ""
	}
	return fmt.Sprintf("No match is known to be in %q. Check the region and country of these.", p.Unmatched)
}

// Places finds places by name. The name may be qualified, as in "Salem,
// Oregon". countryCode, if not empty, is two letters and limits the search.
//
// A search is no forecast, so it goes to any source that can search, whether
// or not [forecast.Auto] would ask that source for weather.
func (s *Service) Places(ctx context.Context, query, countryCode string) (Places, error) {
	query = strings.Join(strings.Fields(query), " ")
	if n := utf8.RuneCountInString(query); n < MinNameLength || n > MaxNameLength {
		return Places{}, badField("query", "must have %d to %d characters, not %d", MinNameLength, MaxNameLength, n)
	}
	country := strings.ToUpper(strings.TrimSpace(countryCode))
	switch {
	case country == "UK": // reserved for the United Kingdom, and what most people write
		country = "GB"
	case country != "" && (len(country) != 2 || strings.Trim(country, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != ""):
		return Places{}, badField("country_code", "%.20q is not a code of two letters, such as NO or US", countryCode)
	}

	var sources []forecast.Source
	for _, source := range s.client.Sources() {
		if _, ok := source.(PlaceSource); ok && source.Info().Unavailable == "" {
			sources = append(sources, source)
		}
	}
	if len(sources) == 0 {
		return Places{}, forecast.Errorf(forecast.Permanent, "no source that is set up can search for places; use coordinates")
	}
	key := "places/" + country + "/" + strings.ToLower(query)
	return bestAnswer(ctx, s, key, sources, func(source forecast.Source) (Places, shortfall, error) {
		found, err := request(ctx, s, source, Query{}, key, keepPlaces, func(up *forecast.Upstream) (*Places, error) {
			return source.(PlaceSource).Places(ctx, up, query, country)
		})
		found.Places = slices.Clone(found.Places)
		for i := range found.Places {
			found.Places[i].Zone = feed.Zone(found.Places[i].Zone) // one that cannot be loaded would spoil the place's id
		}
		return found, 0, err
	})
}
