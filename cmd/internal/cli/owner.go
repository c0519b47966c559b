package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

// addOwnerFlag lets each of the commands that work on wakes act as one owner.
func (a *app) addOwnerFlag(commands []*cobra.Command) {
	onWakes := []string{"preview", "windows", "register", "status", "list", "update", "cancel", "redeliver",
		"discard", "digest", "observe", "outcomes", "stations", "backtest", "calibrate"}
	for _, cmd := range commands {
		if slices.Contains(onWakes, cmd.Name()) {
			const usage = "act as the owner with this `name`, who sees only its own wakes (default the operator, who sees all)"
			cmd.Flags().Func("owner", usage, func(name string) error {
				a.owner = &name // even if it is empty, as from an unset variable: that is refused
				return nil
			})
		}
	}
}
