package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/forecast/confidence"
)

type calibrated struct {
	File      string   `json:"file"`
	Basis     string   `json:"basis"`
	Metrics   []string `json:"metrics"`  // of the archive, that get a chance
	BuiltIn   []string `json:"built_in"` // those of them that could not be fitted
	Issuances int      `json:"issuances"`
}

func (a *app) calibrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "calibrate",
		Short:   "Fit the confidence to an archive of your own site's forecasts",
		Example: "  weatherwake calibrate --archive raleigh --out raleigh.json\n  weatherwake calibrate --lat 35.7796 --lng -78.6382",
		Args:    cobra.NoArgs,
	}
	var cfg confidence.FitConfig
	past := addPastFlags(cmd)
	location := addLocationFlags(cmd)
	station := addTruthStationFlag(cmd)
	out := cmd.Flags().StringP("out", "o", "calibration.json", "the `file` to write, for WEATHERWAKE_CALIBRATION")
	cmd.Flags().StringVar(&cfg.Basis, "basis", "", "the `sentence` shown beside each confidence (default names the source, site and dates)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := outsideArchive("--out", *out, past.dir); err != nil {
			return err
		}
		if cfg.Archive, err = past.open(cmd.Context(), a, *location, *station); err != nil {
			return err
		}
		model, err := confidence.Fit(cmd.Context(), cfg)
		if cmd.Context().Err() != nil {
			return cmd.Context().Err()
		}
		if err != nil {
			return badInput(err)
		}
		if err := replaceFile(*out, model); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
		defer past.printCaveat(a)
		if len(cfg.Archive.Observations()) == 0 {
			a.log.Warn("the archive has no truth file, so the fit is against each hour's last forecast; " +
				"instruments will bear out less than it states")
		}
		builtIn := cfg.Archive.Metrics() & model.Metrics() &^ model.Fitted()
		result := calibrated{*out, model.Basis(), (model.Fitted() | builtIn).Names(), builtIn.Names(), cfg.Archive.Len()}
		return show(a, result, func(w io.Writer, c calibrated) {
			render.Field(w, "Fitted  ", model.Fitted().String())
			if builtIn != 0 {
				render.Field(w, "Kept    ", "the built-in model for "+builtIn.String()+", of which the truth has too little")
			}
			render.Field(w, "Basis   ", c.Basis)
			render.Field(w, "Use     ", "WEATHERWAKE_CALIBRATION="+c.File)
		})
	}
	return cmd
}
