package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

type place struct {
	LocationID string  `json:"location_id"`
	Name       string  `json:"name"`
	Region     string  `json:"admin_region"`
	Country    string  `json:"country"`
	Latitude   float64 `json:"latitude"`
	Longitude  float64 `json:"longitude"`
	Timezone   string  `json:"timezone"`
}

type placePage struct {
	Items []place `json:"items"`
	api.Page
	Attribution string `json:"attribution"`
	Hint        string `json:"hint,omitempty"`
}

func (a *app) placesCommand() *cobra.Command {
	var country string
	var limit, offset int
	cmd := &cobra.Command{
		Use:     "places QUERY",
		Short:   "Find a place's id, for --location-id",
		Example: "  weatherwake places 'Salem, Oregon'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if limit < 1 || limit > 50 || offset < 0 {
				return badInput(fmt.Errorf("--limit is %d and --offset %d; they must be from 1 to 50, and 0 or more", limit, offset))
			}
			lookups, err := a.openLookups(cmd.Context())
			if err != nil {
				return err
			}
			found, err := lookups.Places(cmd.Context(), strings.Join(args, " "), country)
			if is[*lookup.FieldError](err) {
				return badInput(err)
			} else if err != nil {
				return err
			}
			return show(a, pageOfPlaces(found, offset, limit), printPlaces)
		},
	}
	cmd.Flags().StringVar(&country, "country-code", "", "only in the country with this two-letter `code`")
	cmd.Flags().IntVar(&limit, "limit", 10, "the most to list, up to 50")
	cmd.Flags().IntVar(&offset, "offset", 0, "how many to skip")
	return cmd
}

func pageOfPlaces(found lookup.Places, offset, limit int) placePage {
	places, at := api.CutPage(found.Places, offset, limit, 0)
	page := placePage{Items: []place{}, Page: at, Attribution: found.Attribution, Hint: found.Hint()}
	for _, p := range places {
		page.Items = append(page.Items, place{p.ID(), p.Name, p.Region, p.Country, p.Site.Lat, p.Site.Lng, p.Zone})
	}
	return page
}

func printPlaces(w io.Writer, page placePage) {
	if page.Total == 0 {
		fmt.Fprintln(w, "No place matches. Try the bare name, without its region or country.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tREGION\tCOUNTRY\tLOCATION ID")
	for _, p := range page.Items {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", textutil.Line(p.Name, 40), textutil.Line(p.Region, 30),
			textutil.Line(p.Country, 30), textutil.Line(p.LocationID, 80))
	}
	_ = table.Flush() // like the other prints
	if page.Hint != "" {
		fmt.Fprintln(w, page.Hint)
	}
	if page.HasMore {
		fmt.Fprintf(w, "%d in all; for more, add --offset %d\n", page.Total, *page.NextOffset)
	}
	fmt.Fprintln(w, page.Attribution)
}

func (a *app) openLookups(ctx context.Context) (*lookup.Service, error) {
	cfg, err := a.engineConfig(ctx)
	if err != nil {
		return nil, err
	}
	return lookup.New(lookup.Config{Forecast: cfg.Forecast, Clock: a.Clock})
}
