package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/wake"
)

// queued is what redeliver and the receiver's retry print.
type queued struct {
	Queued int `json:"queued"`
}

func printQueued(w io.Writer, q queued) { fmt.Fprintf(w, "Queued again: %d\n", q.Queued) }

// idOrFailed gives a command one argument, or --failed in its place.
func idOrFailed(cmd *cobra.Command, usage string) {
	failed := cmd.Flags().Bool("failed", false, usage)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if *failed && len(args) == 0 || !*failed && len(args) == 1 {
			return nil
		}
		return errors.New("give either one id or --failed")
	}
}

func (a *app) redeliverCommand() *cobra.Command {
	var failed bool
	var which wake.Undelivered
	var notify []string
	cmd := &cobra.Command{
		Use:   "redeliver [ID]",
		Short: "Have a worker send events again",
		Long: `Have a worker send events again, with their original ids and bytes.

A webhook id queues that event, even if it was delivered. A wake's id queues
those of its events that are not delivered. With --notify, the events that are
not delivered go to other targets in place of their own.`,
		Example: "  weatherwake redeliver wk_0sf3k9x2m4c7q8v1t5b6n0ra\n  weatherwake redeliver --failed\n" +
			"  weatherwake redeliver --target old_phone --notify phone",
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), noBlankFilter("target"), func(_ *cobra.Command, args []string) error {
			switch {
			case which.Target != "" && notify == nil:
				return errors.New("--target needs --notify, to say where its events go")
			case which.Target == "" && failed == (len(args) == 1):
				return errors.New("give either one id or --failed")
			}
			return noBlankID(args)
		}),
		RunE: onEngine(a, printQueued, func(ctx context.Context, engine *wake.Engine, args []string) (q queued, err error) {
			which.ID = strings.Join(args, "")
			switch {
			case notify != nil:
				q.Queued, err = engine.Forward(ctx, which, notify...)
			case failed:
				q.Queued, err = engine.RedeliverFailed(ctx)
			default:
				q.Queued, err = engine.Redeliver(ctx, which.ID)
			}
			return q, err
		}),
	}
	cmd.Flags().BoolVar(&failed, "failed", false, "every event that has failed")
	cmd.Flags().StringArrayVar(&notify, "notify", nil, "send them to the target with this `name` instead; repeat for more")
	cmd.Flags().StringVar(&which.Target, "target", "", "with --notify, only the events for the target with this `name`")
	cmd.MarkFlagsMutuallyExclusive("failed", "notify")
	return cmd
}

// noBlankID keeps an unset variable in a script from selecting every wake's events.
func noBlankID(args []string) error {
	if len(args) == 1 && strings.TrimSpace(args[0]) == "" {
		return errors.New("the id is blank")
	}
	return nil
}

func (a *app) discardCommand() *cobra.Command {
	type discarded struct {
		Discarded int `json:"discarded"`
	}
	text := func(w io.Writer, d discarded) { fmt.Fprintf(w, "Discarded: %d\n", d.Discarded) }
	var which wake.Undelivered
	cmd := &cobra.Command{
		Use:   "discard [ID]",
		Short: "Give up on events that are pending or have failed",
		Long: `Give up on events that are pending or have failed: those of a wake, one by its
webhook id, or a target's. They then raise no alert, and are pruned in time.
Until then, redeliver with a webhook id brings one back.`,
		Example: "  weatherwake discard wk_0sf3k9x2m4c7q8v1t5b6n0ra\n  weatherwake discard --target old_phone",
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), noBlankFilter("target"), func(_ *cobra.Command, args []string) error {
			return noBlankID(args)
		}),
		RunE: onEngine(a, text, func(ctx context.Context, engine *wake.Engine, args []string) (discarded, error) {
			which.ID = strings.Join(args, "")
			n, err := engine.Discard(ctx, which)
			return discarded{n}, err
		}),
	}
	cmd.Flags().StringVar(&which.Target, "target", "", "only the events for the target with this `name`")
	return cmd
}
