package openmeteo

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/forecast/lookup"
)

// maxQualifier is the most words that are tried as a region and country with no
// comma before them, at two requests each. "in New South Wales Australia" has five.
const maxQualifier = 5

const placesCredit = "Places from GeoNames, https://www.geonames.org/, by way of Open-Meteo.com, CC BY 4.0, https://open-meteo.com/"

var commas = strings.NewReplacer(";", ",", "，", ",")

var _ lookup.PlaceSource = (*Source)(nil)

// Places implements [lookup.PlaceSource]. The names are from GeoNames.
func (s *Source) Places(ctx context.Context, up *forecast.Upstream, query, countryCode string) (*lookup.Places, error) {
	query = strings.Join(strings.Fields(query), " ")
	name, qualifier, qualified := strings.Cut(commas.Replace(query), ",")
	name = strings.TrimSpace(name)
	var found []place
	var err error
	if qualified {
		found, err = s.search(ctx, up, query, countryCode)
	}
	// A qualifier that the service applied itself may have left only one spelling's matches.
	if err == nil && name != "" && (len(found) == 0 || len(spellings(name)) > 1) {
		var bare []place
		bare, err = s.searchSpellings(ctx, up, name, countryCode)
		found = union(found, bare)
	}
	if err != nil || len(found) > 0 {
		return ranked(found, qualifier), err
	}
	return s.searchFirstWords(ctx, up, name, qualifier, countryCode)
}

// searchFirstWords searches for ever fewer of the words of a name that found
// nothing. The other words may be a region, or the rest of a name that mixes
// spaces and hyphens, as "La Roche-sur-Yon" does. A match must bear that out.
func (s *Source) searchFirstWords(ctx context.Context, up *forecast.Upstream, name, qualifier, countryCode string) (*lookup.Places, error) {
	best, words := ranked(nil, ""), nameWords(name)
	for cut := len(words) - 1; cut > 0 && cut >= len(words)-maxQualifier; cut-- {
		found, err := s.searchSpellings(ctx, up, strings.Join(words[:cut], " "), countryCode)
		if err != nil {
			return nil, err
		}
		for end := len(words); end > cut; end-- {
			whole := fold(strings.Join(words[:end], " "))
			if same := slices.DeleteFunc(slices.Clone(found), func(p place) bool { return fold(p.Name) != whole }); len(same) > 0 {
				return ranked(same, strings.Join(words[end:], " ")+qualifier), nil
			}
		}
		region := strings.Join(words[cut:], " ")
		if qualifier == "" && slices.ContainsFunc(found, func(p place) bool { return p.fit(region)%wholeFit > 0 }) {
			best = ranked(found, region)
			if best.Unmatched == "" {
				break
			}
		}
	}
	return best, nil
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
	var body named[json.RawMessage]
	if err := get(ctx, s, up, placesAPI, query, &body); err != nil {
		return nil, err
	}
	// With no match there are no results, but nor is there anything foreign.
	if body == nil || len(body) > 0 && body["results"] == nil && body["generationtime_ms"] == nil {
		return nil, feed.Malformed("it is not a list of places")
	}
	found, err := field[feed.List[place]](body, "results")
	return slices.DeleteFunc(found, func(p place) bool {
		return p.Name == "" || p.site().Validate() != nil || countryCode != "" && p.CountryCode != countryCode
	}), err
}

// ranked puts first the places that best fit the qualifier, and otherwise keeps
// the service's order.
func ranked(found []place, qualifier string) *lookup.Places {
	fits := make(map[place]int, len(found))
	for _, p := range found {
		fits[p] = p.fit(qualifier)
	}
	slices.SortStableFunc(found, func(a, b place) int { return cmp.Compare(fits[b], fits[a]) })
	answer := &lookup.Places{Origin: lookup.Origin{Attribution: placesCredit}}
	if len(found) > 0 && fits[found[0]] < wholeFit {
		answer.Unmatched = strings.TrimSpace(qualifier)
	}
	for _, p := range found {
		answer.Places = append(answer.Places, lookup.Place{
			Place: forecast.Place{Site: p.site(), Zone: feed.Zone(p.Timezone)},
			Name:  p.Name, Region: p.Admin1, Country: p.Country, CountryCode: p.CountryCode, Population: p.Population,
		})
	}
	return answer
}

// wholeFit is added to the score of a place that accounts for all of a qualifier.
const wholeFit = 1000

// filler matches what is left of a folded qualifier when it names nothing more.
var filler = regexp.MustCompile(`^( (in|near|the|of|state|province|county|\d+))* +$`)

// fit scores the words of the qualifier that name the place's region or country.
// So "West Virginia" fits that state better than Virginia, and "Washington" fits
// the state better than a county of that name.
func (p place) fit(qualifier string) int {
	qualifier = fold(qualifier)
	rest := qualifier
	longest := func(labels ...string) int {
		var best string
		for _, label := range labels {
			if label = fold(label); strings.Contains(qualifier, label) && len(label) > len(best) {
				best = label
			}
		}
		rest = strings.Replace(rest, cmp.Or(best, " "), " ", 1)
		return len(strings.Fields(best))
	}
	region := longest(p.Admin1, regionCodes[p.Admin1])
	country := longest(append([]string{p.Country, p.CountryCode}, countryNames[p.CountryCode]...)...)
	score := 2*(region+country) + longest(p.Admin2)
	if name := []rune(p.Admin1); region == 0 && len(name) > 4 {
		score += longest(string(name[:3]), string(name[:4])) // as in "Ore." and "Mass."
	}
	if filler.MatchString(rest) {
		return wholeFit + score
	}
	if after, ok := strings.CutPrefix(qualifier, " in "); ok {
		return p.fit(after) // it was not India or Indiana
	}
	return score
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
	"US": {"USA", "America", "United States of America"}, "GB": {"UK", "Britain", "Great Britain"}, "AE": {"UAE"},
	"NL": {"Netherlands", "Holland"}, "CZ": {"Czech Republic", "Czechia"}, "TR": {"Turkey", "Türkiye"}, "KR": {"Korea"},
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
	"West Virginia": "WV", "Wisconsin": "WI", "Wyoming": "WY", "Washington, D.C.": "DC",

	"Alberta": "AB", "British Columbia": "BC", "Manitoba": "MB", "New Brunswick": "NB",
	"Newfoundland and Labrador": "NL", "Northwest Territories": "NT", "Nova Scotia": "NS", "Nunavut": "NU",
	"Ontario": "ON", "Prince Edward Island": "PE", "Quebec": "QC", "Saskatchewan": "SK", "Yukon": "YT",

	"Australian Capital Territory": "ACT", "New South Wales": "NSW", "Northern Territory": "NT",
	"Queensland": "QLD", "South Australia": "SA", "Tasmania": "TAS", "Victoria": "VIC", "Western Australia": "WA",
}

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
