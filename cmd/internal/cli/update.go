package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/wake"
)

func (a *app) updateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update ID",
		Short: "Change a live wake, which keeps its id",
		Long: `Change a live wake, which keeps its id and is checked afresh. An announced window
that no longer fits is revoked.

Give only the flags to change. A repeated flag, such as --rule, replaces the whole
list. --watch=false turns an option off, and --clear restores any default.`,
		Example: `  weatherwake update wk_0sf3k9x2m4c7q8v1t5b6n0ra --not-before 2027-03-08T07:00:00Z --expires-at 2027-03-12T17:00:00Z
  weatherwake update wk_0sf3k9x2m4c7q8v1t5b6n0ra --for-hours 2 --clear not-before`,
		Args: cobra.ExactArgs(1),
	}
	request := addWakeFlags(cmd)
	cleared := cmd.Flags().StringSlice("clear", nil,
		"return the `field` with this name, such as not-before, to its default; repeat for more")
	cmd.RunE = onEngine(a, render.Wake, func(ctx context.Context, engine *wake.Engine, args []string) (wake.Wake, error) {
		patch, err := patchOf(cmd, request, *cleared)
		if err != nil {
			return wake.Wake{}, badInput(err)
		}
		return engine.Patch(ctx, args[0], patch)
	})
	return cmd
}

// isBlank reports whether a flag was given with no text.
func isBlank(f *pflag.Flag) bool { return f.Changed && strings.TrimSpace(f.Value.String()) == "" }

// patchOf returns the changes that the flags ask for, and a null for each field to
// be cleared.
func patchOf(cmd *cobra.Command, request *wake.Request, cleared []string) (json.RawMessage, error) {
	text, err := json.Marshal(request)
	if err != nil { // no other field can fail
		return nil, errors.New(`--resume is not JSON; give a value such as {"run":"a1"}, or "a1" with its quotes`)
	}
	var given map[string]json.RawMessage
	if err := json.Unmarshal(text, &given); err != nil {
		return nil, err
	}
	changes := map[string]json.RawMessage{}
	for _, o := range wake.Options() {
		switch flag := cmd.Flags().Lookup(o.Flag); {
		case isBlank(flag) && o.Name != "label": // an unset variable in a script must not reset the deadline
			return nil, fmt.Errorf("--%s is blank; give it a value, or restore its default with --clear %[1]s", o.Flag)
		case flag.Changed:
			changes[o.Field()] = given[o.Field()]
		}
	}
	for _, name := range cleared {
		if changes[fieldOf(name)] != nil {
			return nil, fmt.Errorf("--clear names %q, which is also given a value; do one or the other", name)
		}
		changes[fieldOf(name)] = nil
	}
	if len(changes) == 0 {
		return nil, errors.New("there is nothing to change; give a flag such as --expires-at, or --clear")
	}
	return json.Marshal(changes)
}

// fieldOf returns the request's field that a flag sets. A field's own name will do too.
func fieldOf(flag string) string {
	flag = strings.ReplaceAll(strings.ToLower(strings.Trim(flag, "- ")), "_", "-")
	for _, o := range wake.Options() {
		if o.Flag == flag {
			return o.Field()
		}
	}
	return strings.ReplaceAll(flag, "-", "_")
}
