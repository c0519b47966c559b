package forecastmcp

import (
	"context"
	"fmt"
	"strings"

	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
)

type searchArgs struct {
	Query       string `json:"query"`
	CountryCode string `json:"country_code,omitempty"`
	Limit       int    `json:"limit,omitempty"`
	Offset      int    `json:"offset,omitempty"`
	formatArg
}

type searchReply struct {
	Items []placeItem `json:"items"`
	position
	Source      string `json:"source"`
	Attribution string `json:"attribution"`
	Hint        string `json:"hint,omitempty"`
}

type placeItem struct {
	LocationID  string  `json:"location_id"`
	Name        string  `json:"name"`
	AdminRegion string  `json:"admin_region"`
	Country     string  `json:"country"`
	CountryCode string  `json:"country_code"`
	Latitude    float64 `json:"latitude"`
	Longitude   float64 `json:"longitude"`
	Timezone    string  `json:"timezone"`
	Population  int     `json:"population,omitempty"`
}

func (t tools) search() mcptool.Tool[searchArgs, searchReply] {
	return mcptool.Tool[searchArgs, searchReply]{
		Name:  "weather_search_locations",
		Title: "Search for places",
		Description: "Find places by name. Each match has the location_id that the other tools take. " +
			"Many places share a name: check region and country, and ask the user if in doubt.",
		Fields: api.Fields{
			"query": {Doc: `A name, such as "Oslo" or "Salem, Oregon".`,
				Min: new(float64(lookup.MinNameLength)), Max: new(float64(lookup.MaxNameLength))},
			"country_code": {Doc: "Two letters, such as NO."},
			"limit":        api.Count("", 1, 50, 10),
			"offset":       offsetField(),
		},
		Run: t.runSearch,
	}
}

func (t tools) runSearch(ctx context.Context, in searchArgs) (none mcptool.Reply[searchReply], _ error) {
	found, err := t.svc.Places(ctx, in.Query, in.CountryCode)
	if err != nil {
		return none, err
	}
	asked := page{offset: in.Offset, limit: in.Limit, argument: "offset"}
	return list(found.Places, asked, func(places []lookup.Place, at position) (searchReply, string) {
		out := searchReply{
			Items: convert(places, newPlaceItem), position: at, Source: found.Source, Attribution: found.Attribution, Hint: found.Hint(),
		}
		if at.Total == 0 {
			out.Hint = "No place matches. Try the bare name, with no region or country, another spelling, or a larger town nearby."
		}
		matches := table([]string{"Place", "Region", "Country", "Time zone", "location_id"}, out.Items, func(p placeItem) []string {
			return []string{mcptool.Escape(p.Name), mcptool.Escape(p.AdminRegion),
				mcptool.Escape(p.Country), p.Timezone, "`" + p.LocationID + "`"}
		})
		body := strings.TrimSpace(mcptool.Escape(out.Hint) + "\n\n" + matches)
		return out, fmt.Sprintf("# Places matching \"%s\"\n\n%s%s\n\nSource: %s. %s",
			mcptool.Escape(in.Query), body, at, out.Source, mcptool.Escape(out.Attribution))
	}), nil
}

func newPlaceItem(p lookup.Place) placeItem {
	return placeItem{
		LocationID: p.ID(), Name: p.Name, AdminRegion: p.Region, Country: p.Country, CountryCode: p.CountryCode,
		Latitude: p.Site.Lat, Longitude: p.Site.Lng, Timezone: p.Zone, Population: p.Population,
	}
}
