package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/wake"
)

const defaultBackfillDays = 365

const backfillCaveat = "A backfilled archive has leads in whole days only, " +
	"so its forecasts are up to 32 hours older than a live check's. " +
	"It overstates the errors of the next hours, and cannot show what checking again gains."

// days is a flag for a number of whole days. It is zero until it is given.
type days int

func (d *days) Set(text string) error {
	digits, unit := strings.ToLower(strings.TrimSpace(text)), ""
	if i := strings.IndexFunc(digits, func(r rune) bool { return r < '0' || r > '9' }); i >= 0 {
		digits, unit = digits[:i], strings.TrimSpace(digits[i:])
	}
	n, err := strconv.ParseInt(digits, 10, 20)
	scale := map[string]int{"": 1, "d": 1, "day": 1, "days": 1, "w": 7, "y": 365}[unit]
	if err != nil || n < 1 || scale == 0 {
		return errors.New("expected a number of whole days, weeks or years, such as 90d, 8w or 1y")
	}
	*d = days(int(n) * scale)
	return nil
}

func (d *days) String() string {
	if *d == 0 {
		return ""
	}
	return strconv.Itoa(int(*d)) + "d"
}

func (*days) Type() string { return "days" }

// pastFlags choose the past that a command reads: an archive, or a site whose
// archive is to be built.
type pastFlags struct {
	dir  string
	days days
}

func addPastFlags(cmd *cobra.Command) *pastFlags {
	p := &pastFlags{}
	addArchiveFlag(cmd, &p.dir)
	cmd.Flags().Var(&p.days, "backfill", "with --lat and --lng, "+
		"first fetch this many `days` of past forecasts and measurements (default 365d without --archive)")
	return p
}

func addTruthStationFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("station", "", "the `name` of your instrument, "+
		"or the ICAO id of the airport whose history a backfill fetches, or none (default the nearest within 25 km)")
}

// open returns the archive, after fetching what it lacks if the flags ask for that.
func (p *pastFlags) open(ctx context.Context, a *app, location forecast.Location, stationName string) (*archive.Archive, error) {
	id, isAirport := forecast.AirportID(stationName)
	if stationName != "" && (!isAirport || stationName != id) && !strings.EqualFold(stationName, forecast.NoStation) {
		engine, err := a.openEngine(ctx)
		if err != nil {
			return nil, err
		}
		if station, err := engine.Station(ctx, stationName); err == nil {
			return p.openForInstrument(ctx, a, engine, station, location)
		}
	}
	if p.dir != "" && p.days == 0 {
		return a.openArchive(ctx, p.dir)
	}
	if location == (forecast.Location{}) {
		return nil, badInput(errors.New("give --archive with a folder of past forecasts, or --lat and --lng to fetch them"))
	}
	place, err := location.Place()
	if err != nil {
		return nil, &wake.FieldError{Field: "location", Err: err}
	}
	if stationName, err = forecast.ParseStationName(stationName); err != nil {
		return nil, &wake.FieldError{Field: "station", Err: err}
	}
	p.days = cmp.Or(p.days, defaultBackfillDays)
	if p.dir == "" {
		name := strings.TrimSuffix(fmt.Sprintf("%s_%s_%s", place.Site.Cell(), &p.days, strings.ToUpper(stationName)), "_")
		if p.dir, err = a.settings.DataPath(filepath.Join("archives", strings.Replace(name, ",", "_", 1))); err != nil {
			return nil, err
		}
	}
	done, err := a.backfill(ctx, archive.BackfillConfig{
		RecordConfig: archive.RecordConfig{Dir: p.dir, Site: place.Site, Zone: place.Zone}, Days: int(p.days), Station: stationName,
	})
	if err != nil {
		return nil, err
	}
	if stationName != forecast.NoStation {
		done.printContents(a.Stderr)
	}
	return a.openArchive(ctx, p.dir)
}

// printCaveat says what the archive cannot show, if it was backfilled.
func (p *pastFlags) printCaveat(a *app) {
	if archive.IsBackfilled(p.dir) {
		render.Field(a.Stderr, "", backfillCaveat)
	}
}

type backfilled struct {
	Archive string `json:"archive"`
	archive.Backfilled
	Caveat string `json:"caveat"`
}

func (a *app) backfill(ctx context.Context, cfg archive.BackfillConfig) (backfilled, error) {
	db, _, err := a.openStore(ctx)
	if err != nil {
		return backfilled{}, err
	}
	if cfg.Forecast, err = a.newClient(db); err != nil {
		return backfilled{}, err
	}
	progress, clearBar := a.progressBar("backfilling")
	defer clearBar()
	cfg.Clock, cfg.Progress = a.Clock, progress
	done, err := archive.Backfill(ctx, cfg)
	switch {
	case errors.Is(err, archive.ErrRefused):
		err = badInput(err)
	case err != nil:
		err = fmt.Errorf("%w; what was fetched is kept in %s, and the same command goes on from there", err, cfg.Dir)
	}
	return backfilled{cfg.Dir, done, backfillCaveat}, err
}

func (b backfilled) printContents(w io.Writer) {
	truth := "and what " + b.Station + " measured."
	if b.Station == "" {
		truth = "but no measurements: observations are off, or no station reports within 25 km. " +
			"Name one with --station, or add a *-truth.jsonl file."
	}
	render.Field(w, "", fmt.Sprintf("%s holds forecasts from %s for %s to %s, %s", b.Archive, b.Source,
		b.From.Format(time.DateOnly), b.Until.AddDate(0, 0, -1).Format(time.DateOnly), truth))
}

func printBackfilled(w io.Writer, b backfilled) {
	b.printContents(w)
	render.Field(w, "", b.Caveat)
}
