package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/caarlos0/env/v11"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakecsv"
)

func (a *app) windowsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "windows",
		Short: "Rank the windows at one or more sites, and store nothing",
		Example: `  weatherwake windows --site Yard=35.78,-78.64 --site Port=34.23,-77.95 \
    --rule 'wind_gust_kmh < 30' --for-hours 4 --within-hours 168 --source synthetic
  weatherwake windows --from sites.csv --recipe crane-lift --order likeliest`,
		Args: cobra.NoArgs,
	}
	request := addWakeFlags(cmd)
	sites := cmd.Flags().StringArray("site", nil,
		"a `site` as LABEL=LAT,LNG or LABEL=LOCATION_ID, in place of --lat and --lng; repeat for more")
	from := addFromFlag(cmd)
	for _, other := range []string{"from", "lat", "lng", "location-id", "label"} {
		cmd.MarkFlagsMutuallyExclusive("site", other)
	}
	var limit *int
	cmd.Flags().Var(number[int]{&limit}, "limit", "the `number` of windows to list (default 5)")
	order := cmd.Flags().String("order", "soonest", "the `order` of the windows: soonest or likeliest")
	complete(cmd, "order", "soonest", "likeliest")

	search := func(ctx context.Context, engine *wake.Engine, _ []string) (_ wake.Windows, err error) {
		q := wake.WindowQuery{Likeliest: strings.EqualFold(*order, "likeliest")}
		switch {
		case !q.Likeliest && !strings.EqualFold(*order, "soonest"):
			return wake.Windows{}, badInput(fmt.Errorf("--order is %q; it must be soonest or likeliest", *order))
		case limit != nil && *limit == 0:
			return wake.Windows{}, badInput(errors.New("--limit is 0; it must be at least 1"))
		case limit != nil:
			q.Limit = *limit
		}
		if *from != "" {
			q.Specs, err = a.sitesOfSheet(ctx, engine, *from, request)
		} else {
			q.Specs, err = specsAt(*sites, request)
		}
		if err != nil {
			return wake.Windows{}, err
		}
		return engine.FindWindows(ctx, q)
	}
	cmd.RunE = onEngine(a, func(w io.Writer, found wake.Windows) { render.Windows(w, found, a.colour()) }, search)
	const csvUsage = "write the windows as CSV: all of them, unless --limit is given"
	a.addCSVFlag(cmd, csvUsage, func(ctx context.Context, engine *wake.Engine) error {
		limit = cmp.Or(limit, new(wake.MaxWindows))
		found, err := search(ctx, engine, nil)
		if err != nil {
			return err
		}
		for _, warning := range found.Warnings {
			fmt.Fprintln(a.Stderr, warning)
		}
		return wakecsv.WriteWindows(a.Stdout, found)
	})
	return cmd
}

// sitesOfSheet returns a spec for each row. Nothing is stored, so keys do not
// matter, and a site that no source serves is left for the search to report.
func (a *app) sitesOfSheet(ctx context.Context, engine *wake.Engine, path string, request *wake.Request) ([]wake.Spec, error) {
	sheet, err := a.readSheet(ctx, path, request)
	if err != nil {
		return nil, err
	}
	specs, err := sheet.Specs(ctx, func(ctx context.Context, spec wake.Spec) error {
		spec.Key = ""
		err := engine.Validate(ctx, spec)
		if bad, ok := errors.AsType[*wake.FieldError](err); ok && bad.Field == "source" {
			return nil
		}
		return err
	})
	return specs, sheetError(path, err)
}

// specsAt returns a spec for each --site, or else for the flags' own location.
func specsAt(sites []string, request *wake.Request) (specs []wake.Spec, _ error) {
	if len(sites) == 0 {
		spec, err := request.Spec()
		return []wake.Spec{spec}, err
	}
	var err error
	for _, site := range sites {
		if request.Label, request.Location, err = parseSite(site); err != nil {
			return nil, badInput(fmt.Errorf("--site %q must be LABEL=LAT,LNG or LABEL=LOCATION_ID, such as Yard=35.78,-78.64: %w",
				site, err))
		}
		spec, err := request.Spec()
		if err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func parseSite(text string) (label string, l forecast.Location, err error) {
	if i := strings.LastIndex(text, "="); i >= 0 {
		label, text = strings.TrimSpace(text[:i]), text[i+1:]
	}
	lat, lng, _ := strings.Cut(text, ",")
	if (number[float64]{&l.Latitude}).Set(lat) != nil || (number[float64]{&l.Longitude}).Set(lng) != nil {
		l = forecast.Location{ID: strings.TrimSpace(text)}
	}
	_, err = l.Place()
	return label, l, err
}

func (a *app) previewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preview",
		Short: "Show what a wake would see now, and store none",
		Example: `  weatherwake preview --lat 35.7796 --lng -78.6382 --rule 'wind_gust_kmh < 30' \
    --rule 'precip_mm <= 0' --for-hours 3 --source synthetic`,
		Args: cobra.NoArgs,
	}
	request := addWakeFlags(cmd)
	draw := func(w io.Writer, p wake.Preview) { render.Preview(w, p, a.colour()) }
	cmd.RunE = onEngine(a, draw, func(ctx context.Context, engine *wake.Engine, _ []string) (wake.Preview, error) {
		spec, err := request.Spec()
		if err != nil {
			return wake.Preview{}, err
		}
		return engine.Preview(ctx, spec)
	})
	return cmd
}

func (a *app) colour() bool {
	vars := env.ToMap(a.Environ)
	return isTerminal(a.Stdout) && vars["NO_COLOR"] == "" && vars["TERM"] != "dumb"
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
