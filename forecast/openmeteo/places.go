package openmeteo

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/forecast/lookup"
)

// maxQualifier is the most words that are tried as a region with no comma before
// it, at a request each. "New South Wales" has three.
const maxQualifier = 3

var _ lookup.PlaceSource = (*Source)(nil)

// Places implements [lookup.PlaceSource]. The names are from GeoNames.
func (s *Source) Places(ctx context.Context, up *forecast.Upstream, query, countryCode string) (_ []lookup.Place, err error) {
	defer func() { err = s.key.Hide(err) }()
	query = strings.Join(strings.Fields(query), " ")
	found, err := s.search(ctx, up, query, countryCode)
	if err != nil {
		return nil, err
	}
	if name, qualifier, ok := strings.Cut(query, ","); ok {
		if name = strings.TrimSpace(name); len(found) == 0 && name != "" {
			found, err = s.search(ctx, up, name, countryCode)
		}
		return ranked(found, qualifier), err
	}
	if len(found) > 0 {
		return ranked(found, ""), nil
	}

	// With no comma we only guess that the last words are a region, so a match
	// must bear that out.
	words := strings.Fields(query)
	for cut := len(words) - 1; cut > 0 && cut >= len(words)-maxQualifier; cut-- {
		if found, err = s.search(ctx, up, strings.Join(words[:cut], " "), countryCode); err != nil {
			return nil, err
		}
		qualifier := strings.Join(words[cut:], " ")
		if slices.ContainsFunc(found, func(p place) bool { return p.fit(qualifier) > 0 }) {
			return ranked(found, qualifier), nil
		}
	}
	return nil, nil
}

// place is a match. The service leaves out what is zero, even a coordinate.
type place struct {
	Name, Timezone, Country string
	CountryCode             string `json:"country_code"`
	Admin1, Admin2          string
	Latitude, Longitude     float64
	Population              int
}

func (p place) site() forecast.Site { return forecast.Site{Lat: p.Latitude, Lng: p.Longitude} }

func (s *Source) search(ctx context.Context, up *forecast.Upstream, name, countryCode string) ([]place, error) {
	query := url.Values{"name": {name}, "count": {"100"}, "language": {"en"}} // it has no paging, and 100 is the most
	if countryCode != "" {
		query.Set("countryCode", countryCode)
	}
	var body struct{ Results feed.List[place] } // absent if nothing matches
	err := get(ctx, s, up, placesAPI, query, &body)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(body.Results, func(p place) bool {
		return p.Name == "" || p.site().Validate() != nil || countryCode != "" && p.CountryCode != countryCode
	}), nil
}

// ranked puts first the places that best fit the qualifier, and otherwise keeps
// the service's order.
func ranked(found []place, qualifier string) []lookup.Place {
	fits := make(map[place]int, len(found))
	for _, p := range found {
		fits[p] = p.fit(qualifier)
	}
	slices.SortStableFunc(found, func(a, b place) int { return cmp.Compare(fits[b], fits[a]) })
	var places []lookup.Place
	for _, p := range found {
		places = append(places, lookup.Place{
			Place: forecast.Place{Site: p.site(), Zone: feed.Zone(p.Timezone)},
			Name:  p.Name, Region: p.Admin1, Country: p.Country, CountryCode: p.CountryCode, Population: p.Population,
		})
	}
	return places
}

// fit scores the words of the qualifier that name the place's region or country.
// So "West Virginia" fits that state better than Virginia, and "Washington" fits
// the state better than a county of that name.
func (p place) fit(qualifier string) int {
	qualifier = fold(qualifier)
	longest := func(labels ...string) (words int) {
		for _, label := range labels {
			if label = fold(label); strings.Contains(qualifier, label) {
				words = max(words, len(strings.Fields(label)))
			}
		}
		return words
	}
	region := longest(p.Admin1, regionCodes[p.Admin1])
	country := longest(append([]string{p.Country, p.CountryCode}, countryNames[p.CountryCode]...)...)
	return 2*(region+country) + longest(p.Admin2)
}

// fold returns the words of s in lower case, with no accents or full stops, and
// with a space on both sides of each.
func fold(s string) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case r == '.' || unicode.Is(unicode.Mn, r):
			return -1
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		default:
			return ' '
		}
	}, norm.NFD.String(s))
	return " " + strings.Join(strings.Fields(s), " ") + " "
}

// countryNames holds common names that are neither a country's own nor its code.
var countryNames = map[string][]string{
	"US": {"USA", "America"}, "GB": {"UK", "Britain"}, "AE": {"UAE"}, "NL": {"Netherlands", "Holland"},
	"CZ": {"Czech Republic", "Czechia"}, "TR": {"Turkey", "Türkiye"}, "KR": {"Korea"},
}

// regionCodes holds the postal abbreviations of the US, Canada and Australia.
var regionCodes = map[string]string{
	"Alabama": "AL", "Alaska": "AK", "Arizona": "AZ", "Arkansas": "AR", "California": "CA", "Colorado": "CO",
	"Connecticut": "CT", "Delaware": "DE", "District of Columbia": "DC", "Florida": "FL", "Georgia": "GA",
	"Hawaii": "HI", "Idaho": "ID", "Illinois": "IL", "Indiana": "IN", "Iowa": "IA", "Kansas": "KS",
	"Kentucky": "KY", "Louisiana": "LA", "Maine": "ME", "Maryland": "MD", "Massachusetts": "MA",
	"Michigan": "MI", "Minnesota": "MN", "Mississippi": "MS", "Missouri": "MO", "Montana": "MT",
	"Nebraska": "NE", "Nevada": "NV", "New Hampshire": "NH", "New Jersey": "NJ", "New Mexico": "NM",
	"New York": "NY", "North Carolina": "NC", "North Dakota": "ND", "Ohio": "OH", "Oklahoma": "OK",
	"Oregon": "OR", "Pennsylvania": "PA", "Rhode Island": "RI", "South Carolina": "SC", "South Dakota": "SD",
	"Tennessee": "TN", "Texas": "TX", "Utah": "UT", "Vermont": "VT", "Virginia": "VA", "Washington": "WA",
	"West Virginia": "WV", "Wisconsin": "WI", "Wyoming": "WY",

	"Alberta": "AB", "British Columbia": "BC", "Manitoba": "MB", "New Brunswick": "NB",
	"Newfoundland and Labrador": "NL", "Northwest Territories": "NT", "Nova Scotia": "NS", "Nunavut": "NU",
	"Ontario": "ON", "Prince Edward Island": "PE", "Quebec": "QC", "Saskatchewan": "SK", "Yukon": "YT",

	"Australian Capital Territory": "ACT", "New South Wales": "NSW", "Northern Territory": "NT",
	"Queensland": "QLD", "South Australia": "SA", "Tasmania": "TAS", "Victoria": "VIC", "Western Australia": "WA",
}
