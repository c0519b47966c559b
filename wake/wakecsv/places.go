package wakecsv

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

const (
	maxPlaces  = 200 // each is a request to a service
	maxMatches = 10
)

// FindPlaces looks up each row's Place. It settles the row's site if exactly one
// place has that name, region and country, and otherwise fills in its Matches.
func (s *Sheet) FindPlaces(ctx context.Context, service *lookup.Service) error {
	found := map[string][]lookup.Place{}
	for _, row := range s.Rows {
		if !row.HasSite() && row.Place != "" {
			found[row.Place] = nil
		}
	}
	if len(found) > maxPlaces {
		return faultf("it names %d places with no coordinates; the limit is %d", len(found), maxPlaces)
	}
	for name := range found {
		answer, err := service.Places(ctx, name, "")
		if _, badName := errors.AsType[*lookup.FieldError](err); err != nil && !badName {
			return fmt.Errorf("search for %.60q: %w", name, err)
		}
		found[name] = answer.Places
	}
	for i := range s.Rows {
		if row := &s.Rows[i]; !row.HasSite() && row.Place != "" {
			s.settle(row, found[row.Place])
		}
	}
	return nil
}

func (s *Sheet) settle(row *Row, found []lookup.Place) {
	parts := strings.Split(row.Place, ",")
	exact := slices.DeleteFunc(slices.Clone(found), func(p lookup.Place) bool {
		isOther := func(part string) bool {
			return !slices.Contains([]string{squeeze(p.Region), squeeze(p.Country), squeeze(p.CountryCode)}, squeeze(part))
		}
		return squeeze(p.Name) != squeeze(parts[0]) || slices.ContainsFunc(parts[1:], isOther)
	})
	// A label alone, such as Harbour, may be a town's name by chance.
	if len(exact) == 1 && (s.has("place") || len(parts) > 1) {
		row.Request.Location.ID = exact[0].ID()
		s.Notes = append(s.Notes, fmt.Sprintf("Row %d is at %s.", row.Line, describe(exact[0])))
		return
	}
	if len(exact) > 0 {
		found = exact
	}
	row.Matches = found[:min(len(found), maxMatches)]
}

func describe(p lookup.Place) string {
	parts := slices.DeleteFunc([]string{p.Name, p.Region, p.Country}, func(part string) bool { return part == "" })
	return fmt.Sprintf("%s (%s)", textutil.Line(strings.Join(parts, ", "), 120), p.ID())
}

// whichPlace asks about a row whose site is not settled.
func (r *Row) whichPlace() error {
	if len(r.Matches) == 0 {
		return fmt.Errorf("no place is known as %.60q; give its latitude and longitude", r.Place)
	}
	var matches []string
	for _, p := range r.Matches {
		matches = append(matches, describe(p))
	}
	return fmt.Errorf("which place is %.60q? Add its region or country after a comma, or put its id in the column location_id: %s",
		r.Place, strings.Join(matches, "; "))
}
