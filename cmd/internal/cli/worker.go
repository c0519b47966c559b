package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/cmd/internal/httpserve"
	"github.com/weatherwake/weatherwake/cmd/internal/metrics"
	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/statuspage"
)

func (a *app) workerCommand() *cobra.Command {
	var once bool
	var addr string
	cmd := &cobra.Command{
		Use:     "worker",
		Short:   "Check wakes and deliver their events",
		Example: "  weatherwake worker --http 127.0.0.1:8080\n  weatherwake worker --once",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.engineConfig(cmd.Context())
			if err != nil {
				return err
			}
			if err := a.checkTargets(); err != nil {
				return err
			}
			if once {
				return a.workOnce(cmd.Context(), cfg)
			}
			return a.work(cmd.Context(), cfg, addr, nil)
		},
	}
	cmd.Flags().BoolVar(&once, "once", false, "do all that is due, deliveries included, and exit: "+
		"with 1 if every check or every delivery failed")
	cmd.Flags().StringVar(&addr, "http", "", "serve the status page, /calendar.ics, /healthz, /readyz and /metrics at this `address`")
	cmd.MarkFlagsMutuallyExclusive("once", "http")
	return cmd
}

// tally is what one run of worker --once did.
type tally struct {
	Checks        int `json:"checks"`
	Deferred      int `json:"deferred"` // by the budget
	UpstreamCalls int `json:"upstream_calls"`
	Events        int `json:"events"`
	Delivered     int `json:"delivered"`
	NotDelivered  int `json:"not_delivered"`

	FailedChecks int `json:"failed_checks"` // that got no forecast, for a cause other than the budget
	GivenUp      int `json:"given_up"`      // of those not delivered

	forecasts int // checks that got one
}

// failure tells why the run needs a person, if it does. One source or target that
// fails among others is left to the retries.
func (t *tally) failure() error {
	switch {
	case t.FailedChecks > 0 && t.forecasts == 0:
		return errors.New("no check got a forecast; 'weatherwake doctor' tells why")
	case t.NotDelivered > 0 && t.Delivered == 0:
		return errors.New("no event was delivered; 'weatherwake doctor --send-test' tells why")
	case t.GivenUp > 0:
		return errors.New("a target refused an event for good; mend it, then run 'weatherwake redeliver --failed'")
	}
	return nil
}

func (t *tally) hooks() wake.Hooks {
	var mu sync.Mutex
	count := func(n *int, happened bool) {
		if happened {
			*n++
		}
	}
	return wake.Hooks{
		CheckedContext: func(_ context.Context, r wake.CheckReport) {
			mu.Lock()
			defer mu.Unlock()
			t.UpstreamCalls += r.Calls
			count(&t.Checks, r.Looked)
			count(&t.Deferred, r.Error != nil && r.Error.Kind == "over_budget")
			count(&t.forecasts, r.Looked && r.Error == nil)
			count(&t.FailedChecks, r.Error != nil && r.Error.Kind != "over_budget")
			count(&t.Events, r.Event != "")
		},
		AttemptedContext: func(_ context.Context, r wake.AttemptReport) {
			mu.Lock()
			defer mu.Unlock()
			count(&t.Delivered, r.State == store.Delivered)
			count(&t.NotDelivered, r.State != store.Delivered)
			count(&t.GivenUp, r.State == store.Failed)
		},
	}
}

func (a *app) workOnce(ctx context.Context, cfg wake.Config) error {
	var done tally
	cfg.Hooks = done.hooks()
	engine, err := wake.New(cfg)
	if err != nil {
		return err
	}
	if err := engine.Tick(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	err = show(a, done, func(w io.Writer, t tally) {
		fmt.Fprintf(w, "checks %d, deferred %d, upstream calls %d, events %d, delivered %d, not delivered %d\n",
			t.Checks, t.Deferred, t.UpstreamCalls, t.Events, t.Delivered, t.NotDelivered)
	})
	return cmp.Or(err, done.failure())
}

// work runs a worker, and at addr, if that is set, the page. forms may be nil.
func (a *app) work(ctx context.Context, cfg wake.Config, addr string, forms *statuspage.Forms) error {
	meters := metrics.New()
	cfg.Hooks = meters.Hooks()
	engine, err := wake.New(cfg)
	if err != nil {
		return err
	}
	g, ctx := errgroup.WithContext(ctx)
	if addr != "" {
		guard, listener, err := a.listen(addr)
		if err != nil {
			return err
		}
		page, pageErr := a.page(guard, engine, forms)
		calendar, calendarErr := a.calendar(guard, engine)
		if err := errors.Join(pageErr, calendarErr); err != nil {
			return errors.Join(err, listener.Close())
		}
		mux := a.publicRoutes(engine, true)
		mux.Handle("GET /{$}", page)
		if forms != nil {
			mux.Handle("POST /{$}", page)
			fmt.Fprintf(a.Stdout, "Open http://%s/ in your browser. Wakes are checked until you press Ctrl-C.\n",
				browsable(listener.Addr()))
		}
		mux.Handle("GET /calendar.ics", calendar)
		mux.Handle("GET /metrics", guard.Wrap(meters.Handler(engine, a.Clock)))
		g.Go(func() error { return httpserve.Serve(ctx, listener, mux, a.log) })
	}
	a.log.Info("worker started", "store", cfg.StoreName)
	g.Go(func() error { return engine.Run(ctx) })
	return g.Wait()
}

// listen opens an address whose handlers are to be wrapped in the guard.
func (a *app) listen(addr string) (*api.Guard, net.Listener, error) {
	owners, err := a.settings.Owners()
	if err != nil {
		return nil, nil, badInput(err)
	}
	guard := &api.Guard{
		Token: a.settings.HTTPToken, Owners: owners,
		Hosts: settings.List(a.settings.HTTPHosts), HostsSetting: "WEATHERWAKE_HTTP_HOSTS",
	}
	listener, err := guard.Listen(addr)
	switch {
	case errors.Is(err, api.ErrNeedsToken):
		return nil, nil, badInput(errors.New("--http: listening off loopback needs WEATHERWAKE_HTTP_TOKEN or WEATHERWAKE_OWNER_TOKENS; " +
			"set one, or use an address such as 127.0.0.1:8080"))
	case is[*net.AddrError](err):
		return nil, nil, badInput(fmt.Errorf("--http: %w", err))
	case err != nil:
		return nil, nil, err
	}
	a.log.Info("listening", "url", "http://"+listener.Addr().String())
	return guard, listener, nil
}
