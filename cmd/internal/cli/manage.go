package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakecsv"
)

// question asks an engine for one value.
type question[T any] = func(ctx context.Context, engine *wake.Engine, args []string) (T, error)

// onEngine returns the RunE of a command that asks an engine for one value and
// shows it.
func onEngine[T any](a *app, text func(io.Writer, T), ask question[T]) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		engine, err := a.openEngine(cmd.Context())
		if err != nil {
			return err
		}
		value, err := ask(cmd.Context(), engine, args)
		if err != nil {
			return err
		}
		return show(a, value, text)
	}
}

func (a *app) registerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "register",
		Short: "Park a wake for a worker to check",
		Example: `  weatherwake register --lat 35.7796 --lng -78.6382 --rule 'wind_gust_kmh < 30' \
    --rule 'precip_mm <= 0' --for-hours 3 --key lift-42 --resume '{"run":"42"}'`,
		Args: cobra.NoArgs,
	}
	request := addWakeFlags(cmd)
	cmd.RunE = onEngine(a, render.Wake, func(ctx context.Context, engine *wake.Engine, _ []string) (wake.Wake, error) {
		spec, err := request.Spec()
		if err != nil {
			return wake.Wake{}, err
		}
		return engine.Register(ctx, spec)
	})
	a.addRegisterFrom(cmd, request)
	return cmd
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status ID",
		Short:   "Show a wake, why it is waiting, and its deliveries",
		Example: "  weatherwake status wk_0sf3k9x2m4c7q8v1t5b6n0ra --json",
		Args:    cobra.ExactArgs(1),
		RunE: onEngine(a, render.Wake, func(ctx context.Context, engine *wake.Engine, args []string) (wake.Wake, error) {
			return engine.Get(ctx, args[0])
		}),
	}
}

func (a *app) listCommand() *cobra.Command {
	var q wake.Query
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List and find wakes",
		Example: "  weatherwake list --status pending\n  weatherwake list --tag crane --order soonest",
		Args:    cobra.MatchAll(cobra.NoArgs, noBlankFilter("tag", "key")),
		RunE: onEngine(a, render.Page, func(ctx context.Context, engine *wake.Engine, _ []string) (wake.Page, error) {
			if q.Limit == 0 {
				return wake.Page{}, badInput(errors.New("--limit is 0; it must be from 1 to 500"))
			}
			return engine.List(ctx, q)
		}),
	}
	cmd.Flags().StringVar((*string)(&q.Status), "status", "", "only this `status`: pending, watching, met, expired or cancelled")
	cmd.Flags().IntVar(&q.Limit, "limit", 50, "the most to list, up to 500")
	cmd.Flags().StringVar(&q.Cursor, "cursor", "", "go on from the `cursor` that the page before gave")
	cmd.Flags().StringVar(&q.Tag, "tag", "", "only wakes with this `tag`")
	cmd.Flags().StringVar(&q.Key, "key", "", "only wakes with this idempotency `key`")
	cmd.Flags().StringVar(&q.Search, "search", "", "only wakes whose label holds this `text`, in any case")
	cmd.Flags().StringVar((*string)(&q.Order), "order", "newest", "the `order`: newest, or soonest window")
	complete(cmd, "order", "newest", "soonest")
	complete(cmd, "status", "pending", "watching", "met", "expired", "cancelled")
	const csvUsage = "write every wake that the other flags select as CSV, which register --from can read"
	a.addCSVFlag(cmd, csvUsage, func(ctx context.Context, engine *wake.Engine) error {
		return wakecsv.Write(a.Stdout, engine.All(ctx, q))
	})
	cmd.MarkFlagsMutuallyExclusive("csv", "limit")
	return cmd
}

// noBlankFilter keeps an unset variable in a script from selecting every wake.
func noBlankFilter(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, _ []string) error {
		for _, name := range names {
			if isBlank(cmd.Flags().Lookup(name)) {
				return fmt.Errorf("--%s is blank; give it a value, or leave it out to take every wake", name)
			}
		}
		return nil
	}
}

func (a *app) cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cancel ID",
		Short:   "Cancel a wake, with no event",
		Example: "  weatherwake cancel wk_0sf3k9x2m4c7q8v1t5b6n0ra",
		Args:    cobra.ExactArgs(1),
		RunE: onEngine(a, render.Wake, func(ctx context.Context, engine *wake.Engine, args []string) (wake.Wake, error) {
			return engine.Cancel(ctx, args[0])
		}),
	}
	a.addCancelTag(cmd)
	return cmd
}
