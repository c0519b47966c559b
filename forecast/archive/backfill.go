package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

const maxBackfillDays = 3660

// PastSource is a source that keeps what it forecast, which [Backfill] needs.
type PastSource interface {
	forecast.Source

	// PastForecasts returns the hours between from and until as they were forecast
	// 1 to days whole days ahead. In item i, each hour comes from a model run that
	// began at least i+1 days before the hour ended. A source with several models
	// gives Members in place of Hours.
	PastForecasts(
		ctx context.Context, up *forecast.Upstream, site forecast.Site, from, until time.Time, days int,
	) ([]forecast.Forecast, error)
}

// BackfillConfig tells [Backfill] what to build, and where.
type BackfillConfig struct {
	// RecordConfig names the folder, the site and the client, whose observers give
	// the truth. Its Source must be a [PastSource], and its Hours at most 160.
	RecordConfig

	// Days is how many whole UTC days before today to cover, up to 3,660. Required.
	Days int

	// Station is the ICAO id of the airport that gives the truth, or "none". The
	// default is the one that the folder has already, or else the nearest within 25 km.
	Station string

	// Progress, if set, is called as each month's forecasts or truth are done.
	Progress func(done, total int)
}

// Backfilled tells what a folder covers after [Backfill].
type Backfilled struct {
	From    time.Time `json:"from"`
	Until   time.Time `json:"until"` // excluded
	Source  string    `json:"source"`
	Station string    `json:"station,omitempty"` // empty if no station gives the truth
	Written int       `json:"files_written"`     // the other files were there already
}

// Backfill builds an archive for any site at once, from the forecasts that a
// source has kept and from an airport's history. It writes a file at a time,
// each whole or not at all, and a later call fetches only what is missing. It
// stops where the forecasts that [Record] added to the folder begin.
//
// Sources keep past forecasts by whole days of lead. So each issuance that
// Backfill writes holds, for every hour, the latest forecast that was surely
// published by then, which is up to 32 hours older than a live check's.
func Backfill(ctx context.Context, cfg BackfillConfig) (Backfilled, error) {
	b, err := newBackfill(cfg)
	if err != nil {
		return Backfilled{}, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err := os.MkdirAll(cfg.Dir, 0o755); err != nil {
		return Backfilled{}, err
	}
	months := b.span.months()
	done := 0
	eachMonth := func(station string, fetch func(context.Context, daySpan) ([]byte, error)) error {
		for _, month := range slices.Backward(months) {
			if err := b.fill(ctx, backfillFile{month, station}, fetch); err != nil {
				return fmt.Errorf("%s: %w", month.from.Format("January 2006"), err)
			}
			done++
			if cfg.Progress != nil {
				cfg.Progress(done, 2*len(months))
			}
		}
		return nil
	}
	err = eachMonth("", b.fetchIssuances)
	if err == nil && b.Station == "" {
		err = b.findStation(ctx)
	}
	if err == nil && b.Station != "" && b.Station != forecast.NoStation {
		b.result.Station = b.Station
		err = eachMonth(b.Station, b.fetchTruth)
	}
	return b.result, err
}

// backfill is one run of [Backfill].
type backfill struct {
	BackfillConfig
	source    PastSource
	observer  forecast.Observer // nil if the client has none
	span      daySpan
	files     []backfillFile // those that the folder held at the start
	elevation *float64       // of the site, once a reply has told it
	result    Backfilled
}

func newBackfill(cfg BackfillConfig) (b *backfill, err error) {
	cfg.Hours, cfg.Clock = cmp.Or(cfg.Hours, defaultRecordHours), cmp.Or(cfg.Clock, clockwork.NewRealClock())
	switch {
	case cfg.Days < 1 || cfg.Days > maxBackfillDays:
		return nil, fmt.Errorf("a backfill of %d days is out of range; it must be from 1 to %d", cfg.Days, maxBackfillDays)
	case cfg.Hours > maxBackfillHours:
		return nil, fmt.Errorf("hours is %d; a backfill reaches %d at most", cfg.Hours, maxBackfillHours)
	}
	b = &backfill{BackfillConfig: cfg, files: backfillFiles(cfg.Dir)}
	if err := cmp.Or(b.chooseSource(), b.checkStation()); err != nil {
		return nil, err
	}
	today := cfg.Clock.Now().UTC().Truncate(day)
	b.span = daySpan{today.AddDate(0, 0, -cfg.Days), today}
	if recorded, ok := firstRecorded(cfg.Dir); ok && recorded.Before(today) {
		if b.span.until = recorded.Truncate(day); !b.span.until.After(b.span.from) {
			since := recorded.Format(time.DateOnly)
			return nil, fmt.Errorf("%s has recorded forecasts from %s on; ask for more days, or use another folder", cfg.Dir, since)
		}
	}
	b.result = Backfilled{From: b.span.from, Until: b.span.until, Source: b.source.Info().Name}
	return b, nil
}

func (b *backfill) chooseSource() error {
	if b.Forecast == nil {
		return errors.New("RecordConfig.Forecast is required")
	}
	for _, s := range b.Forecast.Sources() {
		past, ok := s.(PastSource)
		if name := s.Info().Name; ok && (b.Source == "" || b.Source == forecast.Auto || b.Source == name) {
			b.source, b.Source = past, name
			_, err := b.sources() // refuses a folder of another site
			return err
		}
	}
	return fmt.Errorf("%s keeps no past forecasts; open-meteo does", cmp.Or(b.Source, forecast.Auto))
}

// checkStation settles the station as far as that needs no request.
func (b *backfill) checkStation() (err error) {
	if b.Forecast != nil && len(b.Forecast.Observers()) > 0 {
		b.observer = slices.MaxFunc(b.Forecast.Observers(), func(p, q forecast.Observer) int {
			return cmp.Compare(p.Info().Horizon, q.Info().Horizon)
		})
	}
	if b.Station, err = forecast.ParseStationName(b.Station); err != nil {
		return fmt.Errorf("station: %w", err)
	}
	id, isAirport := forecast.AirportID(b.Station)
	switch {
	case b.Station == forecast.NoStation, b.Station == "" && b.observer == nil:
		b.Station = forecast.NoStation
		return nil
	case b.Station != "" && !isAirport:
		return fmt.Errorf("station is %q, but only an airport has a history to fetch; "+
			"give an ICAO id such as KJFK, or none and a *-truth.jsonl file of your own", b.Station)
	case b.observer == nil:
		return fmt.Errorf("station is %s, but observations are off", id)
	}
	for _, f := range b.files {
		if id = cmp.Or(id, f.station); f.station != "" && f.station != id {
			return fmt.Errorf("%s holds what %s measured, not %s; keep each station in a folder of its own", b.Dir, f.station, id)
		}
	}
	b.Station = id
	return nil
}

func (b *backfill) findStation(ctx context.Context) error {
	southWest, northEast := b.Site.StationBox()
	found, err := b.Forecast.Stations(ctx, southWest, northEast)
	if err != nil {
		return fmt.Errorf("search for a station: %w", err)
	}
	if near := forecast.NearStations(found, b.Site, b.elevation); len(near) > 0 {
		b.Station = near[0].ID
	}
	return nil
}

// fill writes a file, unless the folder has its days already.
func (b *backfill) fill(ctx context.Context, f backfillFile, fetch func(context.Context, daySpan) ([]byte, error)) error {
	if slices.ContainsFunc(b.files, func(held backfillFile) bool { return held.holds(f) }) {
		return nil
	}
	lines, err := fetch(ctx, f.daySpan)
	if err == nil {
		err = f.write(b.Dir, lines, b.files)
	}
	if err == nil {
		b.result.Written++
	}
	return err
}

func (b *backfill) fetchIssuances(ctx context.Context, span daySpan) ([]byte, error) {
	ahead := time.Duration(b.Hours) * time.Hour
	past, err := b.pastForecasts(ctx, span.from, span.until.Add(ahead), leadDays(ahead))
	if err != nil || len(past) == 0 {
		return nil, err
	}
	b.elevation = past[0].Elevation
	byModel := leadsByModel(past)
	var lines []line
	for at := span.from; at.Before(span.until); at = at.Add(issueEvery) {
		is := Issuance{IssuedAt: at, Site: b.Site, Source: b.Source, Zone: cmp.Or(b.Zone, past[0].Zone)}
		for _, model := range slices.Sorted(maps.Keys(byModel)) {
			if hours := publishedBy(at, at.Add(ahead), byModel[model]); len(hours) > 0 {
				is.Members = append(is.Members, forecast.Member{Model: model, Hours: hours})
			}
		}
		if len(is.Members) > 0 {
			lines = append(lines, linesOf(is)...)
		}
	}
	return jsonLines(lines)
}

// pastForecasts asks the source, and waits out a limit that is renewed within a minute.
func (b *backfill) pastForecasts(ctx context.Context, from, until time.Time, days int) (past []forecast.Forecast, err error) {
	ask := func(up *forecast.Upstream) (err error) {
		past, err = b.source.PastForecasts(ctx, up, b.Site, from, until, days)
		return err
	}
	err = b.Forecast.Lookup(ctx, b.source, ask)
	refusal, ok := errors.AsType[*forecast.Error](err)
	if !ok || refusal.RetryAt.IsZero() || b.Clock.Until(refusal.RetryAt) > time.Minute {
		return past, err
	}
	select {
	case <-b.Clock.After(b.Clock.Until(refusal.RetryAt)):
	case <-ctx.Done():
	}
	err = b.Forecast.Lookup(ctx, b.source, ask)
	return past, err
}

func (b *backfill) fetchTruth(ctx context.Context, span daySpan) ([]byte, error) {
	measured, err := b.Forecast.Measurements(ctx, b.observer, b.Station, span.from, span.until)
	if err != nil {
		return nil, err
	}
	if km := b.Site.DistanceKM(*cmp.Or(measured.Station.Site, &b.Site)); km > forecast.FarStationKM {
		return nil, fmt.Errorf("%w: %s is %.0f km from the site, and the limit is %d", ErrRefused, b.Station, km, forecast.FarStationKM)
	}
	return jsonLines(measured.Hours)
}

const (
	day = 24 * time.Hour

	// issueEvery is how often the global models run.
	issueEvery = 6 * time.Hour

	// publishDelay is the longest that a model takes from its start to the end of its output.
	publishDelay = 8 * time.Hour

	// maxBackfillHours is as far ahead as a lead of 7 days reaches, once published.
	maxBackfillHours = int((7*day - publishDelay) / time.Hour)
)

// leadDays returns the shortest lead, in whole days, whose forecast is surely
// published for an hour that ends this far ahead.
func leadDays(ahead time.Duration) int { return int((ahead + publishDelay + day - 1) / day) }

// publishedBy returns the hours between now and until, each from the latest
// forecast that was published by now. Item i of byLead has a lead of i+1 days.
func publishedBy(now, until time.Time, byLead [][]rule.Hour) (hours []rule.Hour) {
	for start := now; start.Before(until); start = start.Add(time.Hour) {
		lead := leadDays(start.Add(time.Hour).Sub(now))
		if lead > len(byLead) {
			break
		}
		known := byLead[lead-1]
		i, found := slices.BinarySearchFunc(known, start, func(h rule.Hour, t time.Time) int { return h.Start.Compare(t) })
		if found && known[i].Metrics() != 0 {
			hours = append(hours, known[i])
		}
	}
	return hours
}

// leadsByModel returns each model's hours by lead. A source's only model has no name.
func leadsByModel(byLead []forecast.Forecast) map[string][][]rule.Hour {
	byModel := map[string][][]rule.Hour{}
	for lead, f := range byLead {
		for _, m := range append(f.Members, forecast.Member{Hours: f.Hours}) {
			if byModel[m.Model] == nil {
				byModel[m.Model] = make([][]rule.Hour, len(byLead))
			}
			byModel[m.Model][lead] = m.Hours
		}
	}
	return byModel
}
