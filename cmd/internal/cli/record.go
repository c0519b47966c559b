package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/wake"
)

type recorded struct {
	File     string    `json:"file"`
	IssuedAt time.Time `json:"issued_at"`
	Source   string    `json:"source"`
	Hours    int       `json:"hours"`
}

func (a *app) recordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record",
		Short: "Add a site's current forecast to an archive, hourly from cron, or its past with --backfill",
		Example: `  weatherwake record --archive raleigh --lat 35.7796 --lng -78.6382
  weatherwake record --archive raleigh --lat 35.7796 --lng -78.6382 --backfill 365d`,
		Args: cobra.NoArgs,
	}
	var dir string
	var backfill days
	addArchiveFlag(cmd, &dir)
	_ = cmd.MarkFlagRequired("archive") // the flag exists
	location := addLocationFlags(cmd)
	source := cmd.Flags().String("source", forecast.Auto, "a source's `name`; auto keeps to the one that the archive began with")
	hours := new(72)
	cmd.Flags().Var(number[int]{&hours}, "hours", "keep this many `hours` ahead, up to 384")
	cmd.Flags().Var(&backfill, "backfill", "fetch this many `days` of past forecasts and measurements, such as 365d, "+
		"in place of the current forecast")
	station := addTruthStationFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		place, err := location.Place()
		if err != nil {
			return &wake.FieldError{Field: "location", Err: err}
		}
		if *hours < 1 {
			return badInput(fmt.Errorf("--hours is %d; it must be from 1 to 384", *hours))
		}
		cfg := archive.RecordConfig{
			Dir: dir, Site: place.Site, Zone: place.Zone, Source: strings.ToLower(strings.TrimSpace(*source)),
			Hours: *hours, Clock: a.Clock,
		}
		if backfill > 0 {
			done, err := a.backfill(cmd.Context(), archive.BackfillConfig{RecordConfig: cfg, Days: int(backfill), Station: *station})
			if err != nil {
				return err
			}
			return show(a, done, printBackfilled)
		}
		if *station != "" {
			return badInput(errors.New("--station gives the truth of a backfill; add --backfill, or leave it out"))
		}
		db, _, err := a.openStore(cmd.Context())
		if err != nil {
			return err
		}
		if cfg.Forecast, err = a.newClient(db); err != nil {
			return err
		}
		is, path, err := archive.Record(cmd.Context(), cfg)
		if errors.Is(err, archive.ErrRefused) {
			return badInput(err)
		}
		if err != nil {
			return err
		}
		return show(a, recorded{path, is.IssuedAt, is.Source, len(is.Hours)}, func(w io.Writer, r recorded) {
			render.Field(w, "", fmt.Sprintf("Recorded %d hours from %s in %s", r.Hours, r.Source, r.File))
		})
	}
	return cmd
}
