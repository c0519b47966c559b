package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/demo"
	"github.com/weatherwake/weatherwake/internal/plain"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [SCENARIO]",
		Short: "Play the whole chain, with no key and no network",
		Long: `Play the whole chain, with no key and no network.

The clock and the forecasts are made up, and the rest is the real code. It works
in a temporary folder, and reads no settings.

Scenarios: ` + strings.Join(demo.Scenarios(), ", ") + ". The default is all.",
		Example:   "  weatherwake demo\n  weatherwake demo flapping --json",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: demo.Scenarios(),
		// In place of the root's, so that a broken setting cannot stop the demo.
		PersistentPreRun: func(*cobra.Command, []string) { a.parsed = true },
		RunE: func(cmd *cobra.Command, args []string) error {
			names, err := chooseScenarios(args)
			if err != nil {
				return err
			}
			_, err = a.playDemo(cmd.Context(), names)
			return err
		},
	}
	return cmd
}

func chooseScenarios(args []string) ([]string, error) {
	all := demo.Scenarios()
	if len(args) == 0 {
		return all, nil
	}
	name := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(args[0]), "_", " ")), "-")
	if !slices.Contains(all, name) {
		return nil, badInput(fmt.Errorf("there is no scenario named %q; there are %s", plain.Line(args[0], 40), strings.Join(all, ", ")))
	}
	return []string{name}, nil
}

type demoReport struct {
	Scenarios []demo.Result `json:"scenarios"`
}

func (a *app) playDemo(ctx context.Context, names []string) (*demo.Demo, error) {
	d, err := demo.Open(ctx)
	if err != nil {
		return nil, err
	}
	a.onClose(func() { _ = d.Close() }) // at worst a temporary folder is left
	var report demoReport
	for _, name := range names {
		result, err := d.Play(ctx, name)
		if err != nil {
			return nil, err
		}
		report.Scenarios = append(report.Scenarios, result)
	}
	return d, show(a, report, func(w io.Writer, r demoReport) { demo.Print(w, r.Scenarios) })
}
