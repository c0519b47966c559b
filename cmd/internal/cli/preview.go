package cli

import (
	"context"
	"io"
	"os"

	"github.com/caarlos0/env/v11"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/wake"
)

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
