package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakecsv"
)

// runWhenGiven makes a command run in another way if a flag is given.
func runWhenGiven(cmd *cobra.Command, flag string, run func(*cobra.Command, []string) error) {
	usual := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f := cmd.Flags().Lookup(flag); f.Changed && (f.Value.Type() != "bool" || f.Value.String() == "true") {
			return run(cmd, args)
		}
		return usual(cmd, args)
	}
}

func (a *app) addRegisterFrom(cmd *cobra.Command, request *wake.Request) {
	path := addFromFlag(cmd)
	runWhenGiven(cmd, "from", onEngine(a, printBatch, func(ctx context.Context, engine *wake.Engine, _ []string) (wakecsv.Batch, error) {
		sheet, err := a.readSheet(ctx, *path, request)
		if err != nil {
			return wakecsv.Batch{}, err
		}
		batch, err := sheet.Register(ctx, engine)
		return batch, sheetError(*path, err)
	}))
}

// addCSVFlag gives a command --csv, which runs write in place of the command.
func (a *app) addCSVFlag(cmd *cobra.Command, usage string, write func(context.Context, *wake.Engine) error) {
	cmd.Flags().Bool("csv", false, usage)
	runWhenGiven(cmd, "csv", func(cmd *cobra.Command, _ []string) error {
		if a.json {
			return badInput(errors.New("give --csv or --json, and not both"))
		}
		engine, err := a.openEngine(cmd.Context())
		if err != nil {
			return err
		}
		return write(cmd.Context(), engine)
	})
}

func (a *app) addCancelTag(cmd *cobra.Command) {
	tags := cmd.Flags().StringArray("tag", nil, "cancel every live wake with this `tag`, in place of one id")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		// A blank tag, as from an unset variable, would select every wake.
		if len(args)+len(*tags) != 1 || (len(args) == 0 && strings.TrimSpace((*tags)[0]) == "") {
			return errors.New("give either one id or one --tag that is not blank")
		}
		return nil
	}
	runWhenGiven(cmd, "tag", onEngine(a, printCancelled, func(ctx context.Context, engine *wake.Engine, _ []string) (cancelled, error) {
		return cancelTagged(ctx, engine, (*tags)[0])
	}))
}

// addFromFlag adds --from to a command that has a wake's flags.
func addFromFlag(cmd *cobra.Command) (path *string) {
	path = cmd.Flags().String("from", "", "a CSV or .xlsx `file`, or - for standard input, "+
		"with a row for each site and a wake's fields as columns; flags give the defaults")
	for _, other := range []string{"lat", "lng", "location-id"} {
		cmd.MarkFlagsMutuallyExclusive("from", other)
	}
	return path
}

// readSheet reads a sheet, looks up the places that it names, and prints its notes.
func (a *app) readSheet(ctx context.Context, path string, request *wake.Request) (*wakecsv.Sheet, error) {
	in := a.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, badInput(err)
		}
		defer file.Close()
		in = file
	}
	sheet, err := wakecsv.Read(in, *request)
	if err != nil {
		return nil, sheetError(path, err)
	}
	if slices.ContainsFunc(sheet.Rows, func(r wakecsv.Row) bool { return r.Place != "" }) {
		lookups, err := a.openLookups(ctx)
		if err != nil {
			return nil, err
		}
		if err := sheet.FindPlaces(ctx, lookups); err != nil {
			return nil, sheetError(path, err)
		}
	}
	for _, note := range sheet.Notes {
		render.Field(a.Stderr, "", note)
	}
	return sheet, nil
}

func sheetError(path string, err error) error {
	if is[*wakecsv.Error](err) {
		return badInput(fmt.Errorf("%s was not loaded:\n%w", path, err))
	}
	return err
}

func printBatch(w io.Writer, b wakecsv.Batch) {
	render.Page(w, wake.Page{Items: b.Items})
	fmt.Fprintf(w, "Registered %d. Already there: %d.\n", b.Created, b.Existing)
	for _, warning := range b.Warnings() {
		render.Field(w, "Warning     ", warning)
	}
}

// cancelled is what cancel --tag prints.
type cancelled struct {
	Cancelled int `json:"cancelled"`
}

func printCancelled(w io.Writer, c cancelled) { fmt.Fprintf(w, "Cancelled: %d\n", c.Cancelled) }

// cancelTagged cancels the live wakes that have a tag.
func cancelTagged(ctx context.Context, engine *wake.Engine, tag string) (c cancelled, _ error) {
	for k, err := range engine.All(ctx, wake.Query{Tag: tag}) {
		if err == nil && k.Status.Live() {
			if _, err = engine.Cancel(ctx, k.ID); err == nil {
				c.Cancelled++
			}
		}
		// A wake may settle, or be pruned, between the listing and its turn.
		if err != nil && !is[*wake.SettledError](err) && !errors.Is(err, wake.ErrNotFound) {
			return c, fmt.Errorf("after cancelling %d: %w", c.Cancelled, err)
		}
	}
	return c, nil
}
