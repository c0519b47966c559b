package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakehttp"
)

func (a *app) stationsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stations [confirm|forget|learn NAME]",
		Short: "List the weather stations, with what each has taught and any doubt about it",
		Long: `List the weather stations, with what each has taught and any doubt about it.

  confirm NAME   what is in doubt is real, as the low wind of a sheltered site is
  forget NAME    drop what it has taught, as after it is moved; its hours stay
  learn NAME     learn from all its stored hours, by the past forecasts for its site`,
		Example: "  weatherwake stations\n  weatherwake stations confirm north-mast\n  weatherwake stations learn north-mast --lat " +
			"59.91 --lng 10.75",
		ValidArgs: []string{"confirm", "forget", "learn"},
	}
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 0 && (len(args) != 2 || !slices.Contains(cmd.ValidArgs, args[0])) {
			return errors.New("give nothing, or confirm, forget or learn and a station's name")
		}
		return nil
	}
	location := addLocationFlags(cmd)
	cmd.RunE = onEngine(a, printStations, func(ctx context.Context, engine *wake.Engine, args []string) (list stationList, err error) {
		if len(args) == 0 {
			all, err := engine.Stations(ctx)
			return stationList{append([]wake.Station{}, all...)}, err
		}
		switch args[0] {
		case "confirm":
			err = engine.ConfirmStation(ctx, args[1])
		case "forget":
			err = engine.ForgetStation(ctx, args[1])
		case "learn":
			err = a.learnStation(ctx, engine, args[1], *location)
		}
		if err != nil {
			return list, err
		}
		station, err := engine.Station(ctx, args[1])
		return stationList{[]wake.Station{station}}, err
	})
	return cmd
}

type stationList struct {
	Items []wake.Station `json:"items"`
}

func printStations(w io.Writer, list stationList) {
	if len(list.Items) == 0 {
		fmt.Fprintln(w, "No stations.")
	}
	for _, s := range list.Items {
		last := "none"
		if !s.LastReading.IsZero() {
			last = render.Time(s.LastReading, "UTC")
		}
		render.Field(w, "", fmt.Sprintf("%s. Last reading: %s. Days learned: %d.", stationName(s), last, s.DaysLearned))
		var biases []string
		for _, b := range s.Biases {
			biases = append(biases, fmt.Sprintf("%s %+.1f", b.Metric, b.Bias))
		}
		if len(biases) > 0 {
			render.Field(w, "  Bias      ", strings.Join(biases, ", ")+", against the forecast")
		}
		for _, d := range s.Doubts {
			if d.Confirmed {
				render.Field(w, "  Confirmed ", "It "+d.Text+".")
			}
		}
		for _, problem := range stationProblems(s) {
			render.Field(w, "  Warning   ", problem)
		}
	}
}

func stationName(s wake.Station) string {
	if s.Owner != "" {
		return s.Owner + "/" + s.Name
	}
	return s.Name
}

// stationProblems returns, a sentence each, what a station needs a person for.
func stationProblems(s wake.Station) (problems []string) {
	if s.Problem != "" {
		problems = append(problems, s.Problem+".")
	}
	for _, d := range s.Doubts {
		if !d.Confirmed {
			problems = append(problems, fmt.Sprintf("%s %s. Mend it or, if that is real, run 'weatherwake stations confirm'.",
				s.Name, d.Text))
		}
	}
	if s.Unlearned {
		problems = append(problems, s.Name+" has a history that it has not learned from; "+
			"run 'weatherwake stations learn' with its --lat and --lng.")
	}
	return problems
}

// learnStation fetches the past forecasts for an instrument's history, and learns from it.
func (a *app) learnStation(ctx context.Context, engine *wake.Engine, name string, location forecast.Location) error {
	station, err := engine.Station(ctx, name)
	if err != nil {
		return err
	}
	past, err := new(pastFlags).openForInstrument(ctx, a, engine, station, location)
	if err != nil {
		return err
	}
	progress, clearBar := a.progressBar("learning")
	defer clearBar()
	return engine.LearnStation(ctx, name, past, progress)
}

// openForInstrument returns the past forecasts for an instrument's site and history,
// unless the flags choose others, with its hours as their truth.
func (p *pastFlags) openForInstrument(
	ctx context.Context, a *app, engine *wake.Engine, station wake.Station, location forecast.Location,
) (*archive.Archive, error) {
	if p.dir == "" {
		if location = cmp.Or(location, locationOf(ctx, engine, station)); location == (forecast.Location{}) {
			return nil, badInput(fmt.Errorf("no wake names %s yet, so give its site with --lat and --lng", station.Name))
		}
		first := cmp.Or(station.FirstHour, station.LastReading.AddDate(0, 0, -30))
		p.days = cmp.Or(p.days, days(a.Clock.Since(first).Hours()/24)+3) // its first hours were forecast days before
	}
	past, err := p.open(ctx, a, location, forecast.NoStation)
	if err != nil {
		return nil, err
	}
	first, last := past.Span()
	hours, err := engine.StationHours(ctx, station.Name, first, last.AddDate(0, 0, 16))
	if err == nil && len(hours) == 0 {
		err = badInput(fmt.Errorf("%s has no hours from %s to %s", station.Name, first.Format(time.DateOnly), last.Format(time.DateOnly)))
	}
	return past.WithTruth(hours), err
}

// locationOf returns where an instrument stands, as far as it or a wake that names it tells.
func locationOf(ctx context.Context, engine *wake.Engine, station wake.Station) forecast.Location {
	if station.Site != nil {
		return forecast.Location{ID: station.Site.String()}
	}
	for w, err := range engine.All(ctx, wake.Query{}) {
		if err == nil && w.Owner == station.Owner && strings.EqualFold(w.Condition.Station, station.Name) {
			return w.Request().Location
		}
	}
	return forecast.Location{}
}

// diagnoseStations asks each observer about one airport, and looks at the stations.
func (a *app) diagnoseStations(ctx context.Context, d *diagnosis, cfg wake.Config, probe bool) {
	for i, observer := range cfg.Forecast.Observers() {
		name, now, loss := observer.Info().Name, a.Clock.Now(), "airports give no outcomes and teach nothing"
		if i > 0 { // a worker reads only the first
			loss = "a backfill gets no measurements"
		}
		if !probe {
			d.add(name, verdictOK, "ready; not asked")
		} else if m, err := cfg.Forecast.Measurements(ctx, observer, "KRDU", now.Add(-12*time.Hour), now); err != nil {
			d.add(name, verdictWarn, "%v; until it answers, %s", err, loss)
		} else {
			d.add(name, verdictOK, "answered with %d hours", len(m.Hours))
		}
	}
	engine, err := wake.New(cfg)
	var stations []wake.Station
	if err == nil {
		stations, err = engine.Stations(ctx)
	}
	if err != nil {
		return // the store's finding has said so
	}
	sent := map[wakehttp.Instrument]bool{}
	for _, s := range stations {
		sent[wakehttp.Instrument{Owner: s.Owner, Name: strings.ToLower(s.Name)}] = !s.LastReading.IsZero()
		if problems := stationProblems(s); len(problems) > 0 {
			d.add("station", verdictWarn, "%s", strings.Join(problems, " "))
		} else if !s.Airport {
			d.add("station", verdictOK, "%s last read at %s", stationName(s), render.Time(s.LastReading, "UTC"))
		}
	}
	tokens, _ := a.settings.Stations() // the settings are valid
	for _, s := range tokens {
		if !sent[wakehttp.Instrument{Owner: s.Owner, Name: strings.ToLower(s.Name)}] {
			d.add("station", verdictWarn, "%s has a token, but has uploaded nothing; "+
				"point it at /upload/TOKEN of a program with --http", s.Name)
		}
	}
}
