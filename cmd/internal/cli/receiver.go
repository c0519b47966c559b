package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/cmd/internal/httpserve"
	"github.com/weatherwake/weatherwake/internal/plain"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/postgres"
	"github.com/weatherwake/weatherwake/webhook/resume/sqlite"
)

func (a *app) receiverCommand() *cobra.Command {
	var addr, engine string
	cmd := &cobra.Command{
		Use:   "receiver [-- PROGRAM [ARG...]]",
		Short: "Verify events, store each once, and resume what was parked",
		Long: `Verify events, store each once, and resume what was parked.

It takes a POST on any path. --resume says what to do with each event: print it,
run a program with it on standard input, or pass it to the workflow engine that
the WEATHERWAKE_RESUME_ settings describe.`,
		Example: `  weatherwake receiver
  weatherwake receiver --resume command -- ./on-wake.sh
  WEATHERWAKE_RESUME_URL=http://127.0.0.1:7243 weatherwake receiver --resume temporal`,
		Args: func(cmd *cobra.Command, args []string) error {
			if engine = strings.ToLower(strings.TrimSpace(engine)); engine == "command" {
				return nil
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.receive(cmd.Context(), addr, engine, args) },
	}
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:8787", "the `address` to listen on")
	cmd.Flags().StringVar(&engine, "resume", "print", "the `engine`: "+strings.Join(engineNames(), ", "))
	complete(cmd, "resume", engineNames()...)
	cmd.AddCommand(a.jobsCommand(), a.retryCommand())
	return cmd
}

func (a *app) receive(ctx context.Context, addr, engine string, program []string) error {
	secrets, err := a.secrets()
	if err != nil {
		return err
	}
	resumer, err := a.resumer(engine, program, secrets)
	if err != nil {
		return badInput(fmt.Errorf("--resume %s: %w", plain.Line(engine, 40), err))
	}
	worker, err := a.resumeWorker(ctx, resumer)
	if err != nil {
		return err
	}
	handler, err := webhook.NewHandler(webhook.HandlerConfig{Secrets: secrets, Guard: worker, Now: a.Clock.Now, Logger: a.log})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", addr)
	if is[*net.AddrError](err) {
		return badInput(fmt.Errorf("--addr: %w", err))
	} else if err != nil {
		return err
	}
	a.log.Info("listening", "url", "http://"+listener.Addr().String(), "resume", engine)
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error { return httpserve.Serve(ctx, listener, handler, a.log) })
	g.Go(func() error { return worker.Run(ctx) })
	return g.Wait()
}

func (a *app) resumeWorker(ctx context.Context, resumer resume.Resumer) (*resume.Worker, error) {
	queue, err := a.openQueue(ctx)
	if err != nil {
		return nil, err
	}
	return resume.New(resume.Config{Queue: queue, Resumer: resumer, Clock: a.Clock, Logger: a.log})
}

func (a *app) openQueue(ctx context.Context) (resume.Queue, error) {
	if a.settings.DatabaseURL != "" {
		pool, _, err := a.openPool(ctx)
		if err != nil {
			return nil, err
		}
		return postgres.Open(ctx, postgres.Config{Pool: pool})
	}
	path, err := a.settings.DataPath("receiver.db")
	if err != nil {
		return nil, err
	}
	queue, err := sqlite.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	a.onClose(func() { _ = queue.Close() }) // every commit is already durable
	return queue, nil
}

type jobPage struct {
	Items []resume.Job `json:"items"`
	// NextAfter is the --after for the next page, or 0 on the last.
	NextAfter int64 `json:"next_after"`
}

func (a *app) jobsCommand() *cobra.Command {
	states := []string{"pending", "resumed", "sent", "skipped", "undeliverable", "failed"}
	var filter resume.Filter
	var state string
	cmd := &cobra.Command{
		Use:     "jobs",
		Short:   "List the resume jobs, oldest first",
		Example: "  weatherwake receiver jobs --state failed",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if state = strings.ToLower(strings.TrimSpace(state)); state != "" && !slices.Contains(states, state) {
				return badInput(fmt.Errorf("--state is %q; it must be one of %s", state, strings.Join(states, ", ")))
			}
			limit := filter.Limit
			if limit < 1 || limit > 100_000 {
				return badInput(fmt.Errorf("--limit is %d; it must be from 1 to 100000", limit))
			}
			queue, err := a.openQueue(cmd.Context())
			if err != nil {
				return err
			}
			filter.State, filter.Limit = resume.State(state), limit+1
			jobs, err := queue.List(cmd.Context(), filter)
			if err != nil {
				return err
			}
			page := jobPage{Items: append([]resume.Job{}, jobs[:min(limit, len(jobs))]...)}
			if len(jobs) > limit {
				page.NextAfter = jobs[limit-1].Number
			}
			return show(a, page, printJobs)
		},
	}
	cmd.Flags().StringVar(&state, "state", "", "only this `state`: "+strings.Join(states, ", "))
	cmd.Flags().StringVar(&filter.WakeID, "wake", "", "only the jobs of the wake with this `id`")
	cmd.Flags().IntVar(&filter.Limit, "limit", 100, "the most to list")
	cmd.Flags().Int64Var(&filter.After, "after", 0, "go on after the job with this `number`")
	complete(cmd, "state", states...)
	return cmd
}

func printJobs(w io.Writer, page jobPage) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WEBHOOK ID\tTYPE\tSTATE\tATTEMPTS\tDETAIL")
	for _, j := range page.Items {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", plain.Line(j.ID, 256), plain.Line(string(j.Type), 20), j.State, j.Attempts, plain.Line(j.Detail, 200))
	}
	_ = table.Flush() // like the other prints
	if page.NextAfter != 0 {
		fmt.Fprintf(w, "For more, add --after %d\n", page.NextAfter)
	}
}

func (a *app) retryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "retry [WEBHOOK_ID]",
		Short:   "Have the receiver try failed jobs again",
		Example: "  weatherwake receiver retry --failed",
		RunE: func(cmd *cobra.Command, args []string) error {
			worker, err := a.resumeWorker(cmd.Context(), nil)
			if err != nil {
				return err
			}
			q := queued{Queued: 1}
			if len(args) == 0 {
				q.Queued, err = worker.RetryFailed(cmd.Context())
			} else if err = worker.Retry(cmd.Context(), strings.TrimSpace(args[0])); errors.Is(err, resume.ErrNotFound) {
				err = badInput(err)
			}
			if err != nil {
				return err
			}
			return show(a, q, printQueued)
		},
	}
	idOrFailed(cmd, "every job that has failed")
	return cmd
}
