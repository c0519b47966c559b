package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/forecast/confidence"
)

type calibrated struct {
	File      string   `json:"file"`
	Basis     string   `json:"basis"`
	Metrics   []string `json:"metrics"`
	Issuances int      `json:"issuances"`
}

func (a *app) calibrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "calibrate",
		Short:   "Fit the confidence to an archive of your own site's forecasts",
		Example: "  weatherwake calibrate --archive raleigh --out raleigh.json",
		Args:    cobra.NoArgs,
	}
	var cfg confidence.FitConfig
	dir := addArchiveFlag(cmd)
	out := cmd.Flags().StringP("out", "o", "calibration.json", "the `file` to write, for WEATHERWAKE_CALIBRATION")
	cmd.Flags().StringVar(&cfg.Basis, "basis", "", "the `sentence` shown beside each confidence (default names the source, site and dates)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := outsideArchive("--out", *out, *dir); err != nil {
			return err
		}
		if cfg.Archive, err = a.openArchive(cmd.Context(), *dir); err != nil {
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
		result := calibrated{File: *out, Basis: model.Basis(), Issuances: cfg.Archive.Len()}
		for m := range model.Metrics().All() {
			result.Metrics = append(result.Metrics, m.String())
		}
		return show(a, result, func(w io.Writer, c calibrated) {
			render.Field(w, "Fitted  ", strings.Join(c.Metrics, ", "))
			render.Field(w, "Basis   ", c.Basis)
			render.Field(w, "Use     ", "WEATHERWAKE_CALIBRATION="+c.File)
		})
	}
	return cmd
}

// replaceFile writes a file whole or not at all, since a worker may be starting
// on the one that is there.
func replaceFile(path string, content io.WriterTo) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; name one", path)
	}
	draft, err := os.Create(fmt.Sprintf("%s.%d.tmp", path, os.Getpid()))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) // it is gone already, unless something failed
	_, err = content.WriteTo(draft)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
