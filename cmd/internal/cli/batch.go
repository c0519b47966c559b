package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/cmd/internal/wakesheet"
	"github.com/weatherwake/weatherwake/wake"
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
	runWhenGiven(cmd, "from", onEngine(a, printBatch, func(ctx context.Context, engine *wake.Engine, _ []string) (batch, error) {
		return a.registerSheet(ctx, engine, *path, request)
	}))
}

func (a *app) addListCSV(cmd *cobra.Command, q *wake.Query) {
	cmd.Flags().Bool("csv", false, "write every wake that the other flags select as CSV, which register --from can read")
	cmd.MarkFlagsMutuallyExclusive("csv", "limit")
	runWhenGiven(cmd, "csv", func(cmd *cobra.Command, _ []string) error {
		if a.json {
			return badInput(errors.New("give --csv or --json, and not both"))
		}
		engine, err := a.openEngine(cmd.Context())
		if err != nil {
			return err
		}
		return wakesheet.Write(a.Stdout, engine.All(cmd.Context(), *q))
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
	path = cmd.Flags().String("from", "", "a CSV `file`, or - for standard input, with a row for each site and a wake's fields as columns; flags give the defaults")
	for _, other := range []string{"lat", "lng", "location-id"} {
		cmd.MarkFlagsMutuallyExclusive("from", other)
	}
	return path
}

func (a *app) readSheet(path string, request *wake.Request, check func(wake.Spec) error) ([]wakesheet.Row, error) {
	in := a.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, badInput(err)
		}
		defer file.Close()
		in = file
	}
	var failure error // of the store, and no fault of the sheet
	rows, unread, err := wakesheet.Read(in, *request, func(spec wake.Spec) error {
		err := check(spec)
		if err != nil && !isBadInput(err) {
			failure = err
		}
		return err
	})
	if err != nil && failure == nil {
		return nil, badInput(fmt.Errorf("%s was not loaded:\n%s", path, err.Error()))
	}
	if len(unread) > 0 {
		render.Field(a.Stderr, "", "These columns are no fields of a wake, and were not read: "+strings.Join(unread, ", "))
	}
	return rows, failure
}

// batch is what register --from prints.
type batch struct {
	Created  int         `json:"created"`
	Existing int         `json:"existing"` // rows whose key already had a wake
	Items    []wake.Wake `json:"items"`
}

func printBatch(w io.Writer, b batch) {
	render.Page(w, wake.Page{Items: b.Items})
	fmt.Fprintf(w, "Registered %d. Already there: %d.\n", b.Created, b.Existing)
	// Warnings that differ only in their figures, as those on the budget do from
	// row to row, are shown once.
	const mostWarnings = 10
	var kinds []string
	count, latest := map[string]int{}, map[string]string{}
	for _, k := range b.Items {
		for _, warning := range k.Warnings {
			kind := figures.ReplaceAllString(warning, "")
			if count[kind]++; count[kind] == 1 {
				kinds = append(kinds, kind)
			}
			latest[kind] = fmt.Sprintf("%s (Wakes with such a warning: %d. This one is for %s.)", warning, count[kind], k.ID)
		}
	}
	for _, kind := range kinds[:min(len(kinds), mostWarnings)] {
		render.Field(w, "Warning     ", latest[kind])
	}
}

var figures = regexp.MustCompile(`[0-9]+`)

// registerSheet checks every row of a sheet, and only then stores them.
func (a *app) registerSheet(ctx context.Context, engine *wake.Engine, path string, request *wake.Request) (b batch, _ error) {
	rows, err := a.readSheet(path, request, func(spec wake.Spec) error { return engine.Validate(ctx, spec) })
	if err != nil {
		return b, err
	}
	for _, row := range rows {
		k, err := engine.Register(ctx, row.Spec)
		if err != nil {
			return b, fmt.Errorf("stopped at row %d, with the %d rows above it stored (if they have keys, loading the sheet again adds only the rest): %s", row.Line, len(b.Items), err.Error())
		}
		if b.Items = append(b.Items, k); k.Created {
			b.Created++
		} else {
			b.Existing++
		}
	}
	return b, nil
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
