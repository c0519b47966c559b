package openmeteo

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/weatherwake/weatherwake/forecast"
)

// searchSpellings finds a name whether its words are joined by spaces or by
// hyphens, which the service tells apart.
func (s *Source) searchSpellings(ctx context.Context, up *forecast.Upstream, name, countryCode string) ([]place, error) {
	var all []place
	for _, spelling := range spellings(name) {
		found, err := s.search(ctx, up, spelling, countryCode)
		if err != nil {
			return nil, err
		}
		all = union(all, found)
	}
	return all, nil
}

// spellings returns a name as typed, with only spaces and with only hyphens.
func spellings(name string) []string {
	all, words := []string{name}, nameWords(name)
	for _, joint := range []string{" ", "-"} {
		if spelling := strings.Join(words, joint); len(words) > 1 && spelling != name {
			all = append(all, spelling)
		}
	}
	return all
}

func nameWords(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || unicode.Is(unicode.Pd, r) })
}

// union merges the matches of two searches. The service's order holds only within
// a search, so if each adds a place, the largest come first.
func union(first, second []place) []place {
	if len(first) == 0 {
		return second
	}
	all := slices.Concat(first, slices.DeleteFunc(second, func(p place) bool { return slices.Contains(first, p) }))
	if len(all) > len(first) {
		slices.SortStableFunc(all, func(a, b place) int { return cmp.Compare(b.Population, a.Population) })
	}
	return all
}
