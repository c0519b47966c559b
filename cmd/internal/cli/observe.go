package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/readings/readingscsv"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

type observed struct {
	wake.Observed
	Metrics     []string `json:"metrics"`
	DaysLearned int      `json:"days_learned,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
	readingscsv.File
	Read []forecast.Observation `json:"read,omitempty"` // under --dry-run
}

func (a *app) observeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "observe FILE",
		Short: "Send in what an instrument of your own measured, from CSV, a workbook or JSON lines",
		Long: `Send in what an instrument of your own measured, from CSV, a workbook or JSON lines. A FILE of - is standard input.

The files of Ecowitt, Ambient Weather, Davis, Campbell, HOBO, Weather Underground and Home Assistant are known.
In any other, name each column for its metric and unit, such as wind_speed_kmh, or say what it means:

  --column 'Luft=temperature_c'          a metric with its unit
  --column 'Regen=precip_mm:total'       a running total; or :last_hour, or :each for the row's own rain
  --column 'Zeit=time:day_first'         when the row was read; "start" if its period begins then
  --column '4=ignore'                    a column may be given by its number

A history is learned from at once, by the past forecasts for the site of a wake that names the station, or of --lat and --lng.`,
		Example: "  weatherwake observe --station north-mast --timezone Europe/Oslo mast.csv",
		Args:    cobra.ExactArgs(1),
	}
	station := cmd.Flags().String("station", "", "the instrument's `name`, which wakes give as their station")
	timezone := cmd.Flags().String("timezone", "", "the IANA `zone` of times that have no offset")
	columns := cmd.Flags().StringArray("column", nil, "what a column holds, as `HEADING=MEANING`; may be repeated")
	location := addLocationFlags(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "print the hours that the file gives, and store nothing")
	_ = cmd.MarkFlagRequired("station") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file, err := a.readInstrument(args[0], *timezone, *columns)
		if err != nil {
			return badInput(err)
		}
		result := observed{File: file, Metrics: metricsOf(file.Hours)}
		if len(file.Hours) == 0 {
			return badInput(errors.New(strings.Join(append([]string{"the readings give no hour a value."}, result.leftOut()...), " ")))
		}
		if *dryRun {
			result.Station, result.Read = *station, file.Hours
			return show(a, result, printObserved)
		}
		engine, err := a.openEngine(cmd.Context())
		if err != nil {
			return err
		}
		if err := a.storeHours(cmd.Context(), engine, &result, *station, *location); err != nil {
			return err
		}
		return show(a, result, printObserved)
	}
	return cmd
}

// storeHours stores a file's hours, and learns at once from any history among them.
func (a *app) storeHours(ctx context.Context, engine *wake.Engine, result *observed, name string, location forecast.Location) (err error) {
	if result.Observed, err = engine.Observe(ctx, name, result.File.Hours); err != nil {
		return err
	}
	station, err := engine.Station(ctx, name)
	if err == nil && station.Unlearned && cmp.Or(location, locationOf(ctx, engine, station)) != (forecast.Location{}) {
		if err := a.learnStation(ctx, engine, name, location); err != nil {
			result.Warnings = append(result.Warnings, "The hours are stored, but could not be learned from: "+err.Error()+".")
		}
		station, err = engine.Station(ctx, name)
	}
	station.Problem = "" // a history need not reach the present
	result.DaysLearned, result.Warnings = station.DaysLearned, append(result.Warnings, stationProblems(station)...)
	return err
}

func (a *app) readInstrument(path, timezone string, columns []string) (file readingscsv.File, err error) {
	var options readingscsv.Options
	for _, text := range columns {
		column, err := readingscsv.ParseColumn(text)
		if err != nil {
			return file, fmt.Errorf("--column: %w", err)
		}
		options.Columns = append(options.Columns, column)
	}
	if strings.TrimSpace(timezone) != "" {
		if options.Zone, err = forecast.LoadZone(timezone); err != nil {
			return file, fmt.Errorf("--timezone: %w", err)
		}
	}
	input, name := a.Stdin, "standard input"
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return file, err
		}
		defer opened.Close()
		input, name = opened, path
	}
	if file, err = readingscsv.Read(input, options); err != nil {
		return file, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

func metricsOf(hours []forecast.Observation) []string {
	var all rule.Metrics
	for i := range hours {
		all |= hours[i].Hour.Metrics()
	}
	return all.Names()
}

func printObserved(w io.Writer, o observed) {
	for _, hour := range o.Read {
		line, _ := hour.MarshalJSON() // cannot fail
		fmt.Fprintf(w, "%s\n", line)
	}
	if o.Observed.Hours > 0 {
		render.Field(w, "", fmt.Sprintf("Stored %d h of %s for %s, from %s to %s.",
			o.Observed.Hours, strings.Join(o.Metrics, ", "), o.Station, render.Time(o.From, "UTC"), render.Time(o.Until, "UTC")))
	}
	if o.DaysLearned > 0 {
		fmt.Fprintf(w, "Days learned: %d.\n", o.DaysLearned)
	}
	for _, note := range append(o.leftOut(), o.Warnings...) {
		render.Field(w, "", note)
	}
}

// leftOut tells, a sentence for each cause, what the file held and no hour got.
func (o observed) leftOut() (notes []string) {
	if o.TooOld > 0 {
		notes = append(notes, fmt.Sprintf("Left out %d h that are over two years old.", o.TooOld))
	}
	if o.PartialHours > 0 {
		notes = append(notes, fmt.Sprintf("Left out gusts or amounts in %d h, "+
			"as the rows must cover 55 minutes of an hour to give those.", o.PartialHours))
	}
	if o.OutOfRange > 0 {
		notes = append(notes, fmt.Sprintf("Left out values that no instrument could read: %d.", o.OutOfRange))
	}
	if len(o.IgnoredColumns) > 0 {
		notes = append(notes, "Not read: "+strings.Join(o.IgnoredColumns, ", ")+".")
	}
	if len(o.WithoutUnit) > 0 {
		notes = append(notes, "These lack only a unit, which --column can give: "+strings.Join(o.WithoutUnit, ", ")+".")
	}
	if o.UnplacedRows > 0 {
		notes = append(notes, fmt.Sprintf("Left out rows that could be from before or after the clocks went back: %d. "+
			"If the instrument keeps standard time, give a fixed zone such as Etc/GMT+5.", o.UnplacedRows))
	}
	return notes
}

func (a *app) outcomesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "outcomes",
		Short:   "Show how often announced windows held, by site and tag, beside the chance stated",
		Example: "  weatherwake outcomes\n  weatherwake outcomes --tag cranes --json",
		Args:    cobra.MatchAll(cobra.NoArgs, noBlankFilter("tag")),
	}
	tag := cmd.Flags().String("tag", "", "count only the wakes with this `tag`")
	location := addLocationFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var site *forecast.Site
		if *location != (forecast.Location{}) {
			place, err := location.Place()
			if err != nil {
				return &wake.FieldError{Field: "location", Err: err}
			}
			site = &place.Site
		}
		engine, err := a.openEngine(cmd.Context())
		if err != nil {
			return err
		}
		record, err := engine.TrackRecord(cmd.Context(), *tag, site)
		if err != nil {
			return err
		}
		return show(a, record, render.TrackRecord)
	}
	return cmd
}
