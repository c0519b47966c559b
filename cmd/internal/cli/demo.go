package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/demo"
	"github.com/weatherwake/weatherwake/cmd/internal/httpserve"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

func (a *app) demoCommand() *cobra.Command {
	var addr string
	cmd := &cobra.Command{
		Use:   "demo [SCENARIO]",
		Short: "Play the whole chain, with no key and no network",
		Long: `Play the whole chain, with no key and no network.

The clock and the forecasts are made up, and the rest is the real code. It works
in a temporary folder, and reads no settings but those that guard --http.

Scenarios: ` + strings.Join(demo.Scenarios(), ", ") + ". The default is all.",
		Example:   "  weatherwake demo\n  weatherwake demo flapping --json\n  weatherwake demo --http 127.0.0.1:8080",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: demo.Scenarios(),
		// In place of the root's, so that a broken setting cannot stop the demo.
		PersistentPreRun: func(*cobra.Command, []string) { a.parsed = true },
		RunE: func(cmd *cobra.Command, args []string) error {
			names, err := chooseScenarios(args)
			if err != nil {
				return err
			}
			if addr == "" {
				return a.playDemo(cmd.Context(), names)
			}
			if err := a.loadSettings(cmd); err != nil {
				return badInput(err)
			}
			return a.serveDemo(cmd.Context(), names, addr)
		},
	}
	cmd.Flags().StringVar(&addr, "http", "", "afterwards, keep the status page up at this `address`")
	return cmd
}

func chooseScenarios(args []string) ([]string, error) {
	all := demo.Scenarios()
	if len(args) == 0 {
		return all, nil
	}
	name := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(args[0]), "_", " ")), "-")
	if !slices.Contains(all, name) {
		return nil, badInput(fmt.Errorf("there is no scenario named %q; there are %s", textutil.Line(args[0], 40), strings.Join(all, ", ")))
	}
	return []string{name}, nil
}

type demoReport struct {
	Scenarios []demo.Result `json:"scenarios"`
}

func (a *app) showDemo(results []demo.Result) error {
	return show(a, demoReport{results}, func(w io.Writer, r demoReport) { demo.Print(w, r.Scenarios) })
}

func (a *app) playDemo(ctx context.Context, names []string) error {
	d, err := demo.Open(ctx)
	if err != nil {
		return err
	}
	results, err := d.Play(ctx, names...)
	// Closed before printing, because a closed pipe would end the process there.
	if err := errors.Join(err, d.Close()); err != nil {
		return err
	}
	return a.showDemo(results)
}

func (a *app) serveDemo(ctx context.Context, names []string, addr string) error {
	guard, listener, err := a.listen(addr) // first, so that a bad address is refused at once
	if err != nil {
		return err
	}
	defer listener.Close()
	d, err := demo.Open(ctx)
	if err != nil {
		return err
	}
	defer d.Close()
	results, err := d.Play(ctx, names...)
	if err == nil {
		err = a.showDemo(results)
	}
	if err != nil {
		return err
	}
	page, err := d.StatusPage(ctx, a.log)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", guard.Wrap(page))
	fmt.Fprintf(a.Stderr, "\nThe status page is at http://%s/ until you press Ctrl-C.\n", listener.Addr())
	return httpserve.Serve(ctx, listener, mux, a.log)
}
