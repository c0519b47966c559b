package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

func (a *app) backtestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backtest",
		Short: "Try a wake on past forecasts, and count the false and the missed",
		Example: `  weatherwake backtest --archive fixtures/archive --rule 'wind_gust_kmh < 30' \
    --rule 'precip_mm <= 0' --for-hours 3 --confidence 0.95
  weatherwake backtest --lat 35.7796 --lng -78.6382 --rule 'wind_speed_kmh < 20' --for-hours 3`,
		Args: cobra.NoArgs,
	}
	cfg := backtest.Config{Every: 6 * time.Hour}
	var perWake string
	past := addPastFlags(cmd)
	cmd.Flags().Var((*interval)(&cfg.Every), "every", "register a wake at each multiple of this `interval` in UTC")
	cmd.Flags().StringVar(&perWake, "per-wake", "", "write a JSON line for each wake to this `file`; - prints them in place of the report")
	cmd.Flags().BoolVar(&cfg.CrossValidate, "cross-validate", false,
		"give each month a calibration fitted on the archive's other months")
	cmd.Flags().BoolVar(&cfg.Learn, "learn", false,
		"start from the built-in model, and learn from the truth as its hours pass, as a worker does")
	request := addWakeFlags(cmd)
	// These are accepted, so that a register command can be pasted, but mean nothing here.
	for _, name := range []string{"source", "resume", "key", "label", "expires-at", "not-before"} {
		cmd.Flags().Lookup(name).Hidden = true
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := outsideArchive("--per-wake", perWake, past.dir); err != nil {
			return err
		}
		location := request.Location
		if location.ID == "" {
			request.Location = forecast.Location{Latitude: new(0.0), Longitude: new(0.0)} // the archive has the site
		}
		if cfg.Spec, err = request.Spec(); err != nil {
			return err
		}
		if cfg.Calibration, err = a.calibration(); err != nil {
			return err
		}
		if cfg.Archive, err = past.open(cmd.Context(), a, location, request.Station); err != nil {
			return err
		}
		report, err := a.runBacktest(cmd.Context(), cfg)
		if err != nil {
			return err
		}
		defer past.printCaveat(a)
		return a.showBacktest(report, perWake)
	}
	return cmd
}

func (a *app) showBacktest(report *backtest.Report, perWake string) error {
	if perWake == "" {
		return show(a, report, printReport)
	}
	var lines bytes.Buffer
	for _, w := range report.Wakes {
		if err := json.NewEncoder(&lines).Encode(w); err != nil {
			return err
		}
	}
	if perWake == "-" {
		for _, caveat := range report.Caveats {
			a.log.Warn(caveat)
		}
		_, err := lines.WriteTo(a.Stdout)
		return err
	}
	if err := os.WriteFile(perWake, lines.Bytes(), 0o644); err != nil {
		return fmt.Errorf("--per-wake: %w", err)
	}
	return show(a, report, printReport)
}

func (a *app) runBacktest(ctx context.Context, cfg backtest.Config) (*backtest.Report, error) {
	progress, clearBar := a.progressBar("replaying")
	defer clearBar()
	cfg.Progress = progress
	return backtest.Run(ctx, cfg)
}

func printReport(w io.Writer, r *backtest.Report) {
	render.Field(w, "", fmt.Sprintf("%s, for %d h", strings.Join(r.Rules, "; "), r.ForHours))
	if r.Hazard != nil {
		printHazard(w, r)
	} else {
		printPolicies(w, r)
	}
	for _, caveat := range r.Caveats {
		render.Field(w, "", caveat)
	}
	if len(r.StandIn) > 0 {
		render.Field(w, "", "No truth file has "+strings.Join(r.StandIn, ", ")+
			", so each hour's last forecast stands in. That flatters every policy.")
	}
	if r.InGaps > 0 {
		render.Field(w, "", fmt.Sprintf("%d of the wakes fell in gaps of over a day in the archive, "+
			"and were decided on stale forecasts. That distorts these figures.", r.InGaps))
	}
	if r.Chosen.Unscored > 0 {
		render.Field(w, "", fmt.Sprintf("The archive cannot tell whether %d of the wakes were right, so they are unscored.",
			r.Chosen.Unscored))
	}
}

func printSteps(w io.Writer, steps []backtest.Step) {
	if len(steps) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%-28s %7s %6s %9s %8s\n", fmt.Sprintf("All %d starts", steps[0].Cases), "Brier", "Skill", "Missed %", "False %")
	for _, s := range steps {
		name := textutil.Line(strings.TrimSpace(s.Name+" "+s.Model), 28)
		fmt.Fprintf(w, "%-28s %7.4f %6.3f %9.1f %8.1f\n", name, s.Brier, s.Skill, s.MissedPct, s.FalsePct)
	}
}

func printPolicies(w io.Writer, r *backtest.Report) {
	render.Field(w, "", fmt.Sprintf("%d wakes from %s to %s, on %d forecasts",
		r.Chosen.Wakes, r.From.Format(time.DateOnly), r.Until.Format(time.DateOnly), r.Issuances))

	fmt.Fprintf(w, "\n%-22s %7s %8s %9s %7s %8s\n", "Policy", "Met %", "False %", "Missed %", "Calls", "Wait, h")
	policy := func(name string, s backtest.Score) {
		fmt.Fprintf(w, "%-22s %7.1f %8.1f %9.1f %7.1f %8.1f\n", name, s.MetPct, s.FalsePct, s.MissedPct, s.Calls, s.WaitHours)
	}
	policy("polling every 15 min", r.Polling)
	policy("the default", r.Default)
	policy("as you chose", r.Chosen)
	if likeliest := r.Chosen.LikeliestFalsePct; likeliest != nil {
		fmt.Fprintf(w, "%-22s %7s %8.1f\n", "  taking the likeliest", "", *likeliest)
	}
	printSteps(w, r.Steps)

	fmt.Fprintf(w, "\n%-8s %6s %14s %7s %8s %9s\n", "Month", "Wakes", "Window came %", "Met %", "False %", "Missed %")
	for _, m := range r.Months {
		fmt.Fprintf(w, "%-8s %6d %14.1f %7.1f %8.1f %9.1f\n", m.Month, m.Wakes, m.WindowPct, m.MetPct, m.FalsePct, m.MissedPct)
	}
	if gap := r.Chosen.CalibrationGap; gap != nil {
		fmt.Fprintf(w, "\n%-13s %6s %7s %6s\n", "Confidence", "Wakes", "Stated", "Held")
		for _, b := range r.Reliability {
			fmt.Fprintf(w, "%.2f to %.2f  %6d %7.2f %6.2f\n", b.From, b.Until, b.Wakes, b.Stated, b.Held)
		}
		render.Field(w, "", fmt.Sprintf("Calibration gap %.3f. %s", *gap, r.Basis))
	}

	fmt.Fprintln(w)
	render.Field(w, "", "False: met, for a window that did not hold. Missed: expired, although one held. "+
		"Calls and wait are means for a wake.")
	if s := r.Spells; s.Spells+s.Warnings > 0 {
		render.Field(w, "", fmt.Sprintf("Taken as a warning, it warned of %.1f%% of %d real spells, "+
			"and %.1f%% of its %d warnings met no spell.",
			s.WarnedPct, s.Spells, s.FalsePct, s.Warnings))
	}
}

func printHazard(w io.Writer, r *backtest.Report) {
	h := r.Hazard
	render.Field(w, "", fmt.Sprintf("Covered from %s to %s, on %d forecasts, with %.1f calls a day",
		r.From.Format(time.DateOnly), r.Until.Format(time.DateOnly), r.Issuances, h.CallsPerDay))
	fmt.Fprintf(w, "\nDays warned of   %.1f%% of %d\n", h.DaysWarnedPct, h.Days)
	fmt.Fprintf(w, "False warnings   %.1f%% of %d\n", h.FalsePct, h.Warnings)
	fmt.Fprintf(w, "Notice           %.0f h, as a median\n", h.NoticeHours)
	fmt.Fprintf(w, "Messages         %.1f for each of %d real spells\n", h.MessagesPerSpell, h.Spells)
	printSteps(w, r.Steps)
	fmt.Fprintln(w)
	render.Field(w, "", r.Basis)
}
