package cli

import (
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/cmd/internal/httpserve"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/postgres"
	"github.com/weatherwake/weatherwake/webhook/resume/sqlite"
)

func (a *app) receiverCommand() *cobra.Command {
	var addr, engine string
	var owners []string
	cmd := &cobra.Command{
		Use:   "receiver [-- PROGRAM [ARG...]]",
		Short: "Verify events, store each once, and resume what was parked",
		Long: `Verify events, store each once, and resume what was parked.

It takes a POST on any path. --resume says what to do with each event: print it,
run a program with it on standard input, or pass it to the workflow engine that
the WEATHERWAKE_RESUME_ settings describe.

An owner chooses what its wake resumes, so an owner's event is passed on only if
--owner names that owner, or is '*'.`,
		Example: `  weatherwake receiver
  weatherwake receiver --resume command -- ./on-wake.sh
  WEATHERWAKE_RESUME_URL=http://127.0.0.1:7243 weatherwake receiver --resume temporal`,
		Args: func(cmd *cobra.Command, args []string) error {
			if engine = strings.ToLower(strings.TrimSpace(engine)); engine == "command" {
				return nil
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.receive(cmd.Context(), addr, engine, owners, args)
		},
	}
	cmd.Flags().StringVar(&addr, "addr", "127.0.0.1:8787", "the `address` to listen on")
	cmd.Flags().StringVar(&engine, "resume", "print", "the `engine`: "+strings.Join(engineNames(), ", "))
	cmd.Flags().StringSliceVar(&owners, "owner", nil,
		"also pass on the events of the owner with this `name`, or of all with '*'; repeatable")
	complete(cmd, "resume", engineNames()...)
	cmd.AddCommand(a.jobsCommand(), a.retryCommand())
	return cmd
}

func (a *app) receive(ctx context.Context, addr, engine string, owners, program []string) error {
	for i, owner := range owners {
		owners[i] = strings.TrimSpace(owner)
	}
	secrets, err := a.secrets()
	if err != nil {
		return err
	}
	resumer, err := a.resumer(engine, program, secrets)
	if err != nil {
		return badInput(fmt.Errorf("--resume %s: %w", textutil.Line(engine, 40), err))
	}
	worker, err := a.resumeWorker(ctx, resumer, owners...)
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

func (a *app) resumeWorker(ctx context.Context, resumer resume.Resumer, owners ...string) (*resume.Worker, error) {
	queue, err := a.openQueue(ctx)
	if err != nil {
		return nil, err
	}
	return resume.New(resume.Config{Queue: queue, Resumer: resumer, Owners: owners, Clock: a.Clock, Logger: a.log})
}

func (a *app) openQueue(ctx context.Context) (resume.Queue, error) {
	if a.settings.DatabaseURL != "" {
		pool, _, err := a.openPool(ctx)
		if err != nil {
			return nil, err
		}
		queue, err := postgres.Open(ctx, postgres.Config{Pool: pool, Schema: a.settings.DatabaseSchema})
		return queue, nameSchemaSetting(err)
	}
	path, err := a.settings.DataPath(queueFile)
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
