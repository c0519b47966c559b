package cli

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/cmd/internal/httpserve"
	"github.com/weatherwake/weatherwake/forecast/forecastmcp"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/version"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakehttp"
	"github.com/weatherwake/weatherwake/wake/wakemcp"
)

func (a *app) serveCommand() *cobra.Command {
	var addr string
	var withWorker bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the wake and weather tools over MCP",
		Long: `Serve the wake and weather tools over MCP, on standard input and output unless
--http is given. With --http it also serves a plain JSON API, which
/v1/openapi.json describes.

The server alone checks nothing: run a worker on the same store, or pass
--with-worker. It reads no .env unless --env-file names one, because an MCP
client starts it in a folder that the operator did not choose.`,
		Example:     "  weatherwake serve --env-file ~/.weatherwake/env\n  weatherwake serve --http 127.0.0.1:8080 --with-worker",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{noEnvFile: "its working folder is not the operator's choice"},
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), addr, withWorker) },
	}
	cmd.Flags().StringVar(&addr, "http", "", "serve MCP at /mcp, the JSON API at /v1 and /calendar.ics on this `address`")
	cmd.Flags().BoolVar(&withWorker, "with-worker", false, "also check and deliver, for as long as the server runs")
	return cmd
}

func (a *app) serve(ctx context.Context, addr string, withWorker bool) error {
	cfg, err := a.engineConfig(ctx)
	if err == nil && withWorker {
		err = a.checkTargets()
	}
	if err != nil {
		return err
	}
	engine, err := wake.New(cfg)
	if err != nil {
		return err
	}
	lookups, err := lookup.New(lookup.Config{Forecast: cfg.Forecast, Clock: a.Clock})
	if err != nil {
		return err
	}

	var worker errgroup.Group
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if withWorker {
		worker.Go(func() error { return engine.Run(ctx) })
	}
	if addr == "" {
		err = a.serveStdio(ctx, engine, lookups)
	} else {
		err = a.serveHTTP(ctx, addr, a.publicRoutes(engine, withWorker), engine, lookups)
	}
	stop()
	return errors.Join(err, worker.Wait())
}

func newTools(wakes wakemcp.Config, lookups *lookup.Service) (*server.MCPServer, error) {
	tools := server.NewMCPServer("weatherwake", version.String(),
		server.WithToolCapabilities(false),
		server.WithInstructions(wakemcp.Instructions),
		wakemcp.WithTasks(),
	)
	forecastmcp.Add(tools, lookups)
	return tools, wakemcp.Mount(tools, wakes)
}

func (a *app) serveHTTP(ctx context.Context, addr string, mux *http.ServeMux, engine *wake.Engine, lookups *lookup.Service) error {
	guard, listener, err := a.listen(addr)
	if err != nil {
		return err
	}
	limiter := api.NewLimiter()
	tools, toolsErr := guard.WrapForOwners(func(owner api.OwnerFunc) (http.Handler, error) {
		cfg := wakemcp.Config{Engine: engine}
		if owner != nil {
			cfg.Owner = func(ctx context.Context, _ mcp.CallToolRequest) (string, error) { return api.Owner(ctx), nil }
		}
		return a.toolsOverHTTP(cfg, lookups, limiter)
	})
	routes, apiErr := guard.WrapForOwners(func(owner api.OwnerFunc) (http.Handler, error) {
		return wakehttp.New(wakehttp.Config{Engine: engine, Owner: owner, Logger: a.log})
	})
	calendar, calendarErr := a.calendar(guard, engine)
	if err := errors.Join(toolsErr, apiErr, calendarErr); err != nil {
		return errors.Join(err, listener.Close())
	}
	mux.Handle("/mcp", tools)
	mux.Handle("/mcp/{$}", tools) // some clients add a slash, and follow no redirect
	mux.Handle("/v1/", routes)
	mux.Handle("GET /calendar.ics", calendar)
	return httpserve.Serve(ctx, listener, mux, a.log)
}

func (a *app) toolsOverHTTP(wakes wakemcp.Config, lookups *lookup.Service, limiter *api.Limiter) (http.Handler, error) {
	tools, err := newTools(wakes, lookups)
	// Clients try GET for a stream, and take the mux's 405 to mean that there is none.
	posts := http.NewServeMux()
	handler := server.NewStreamableHTTPServer(tools,
		server.WithStateLess(true), // so that any server on the store can take any request
		server.WithMaxRequestBodyBytes(api.MaxBody),
		server.WithDisableLocalhostProtection(true), // the guard's knows the operator's host names
		server.WithStreamableHTTPLogger(a.log),
	)
	posts.Handle("POST /", limiter.Wrap(wakemcp.TasksOverHTTP(handler), callsASearch))
	return posts, err
}

// callsASearch reports whether an MCP request calls a tool that asks the sources.
func callsASearch(body []byte) bool {
	var request struct{ Params struct{ Name string } }
	_ = json.Unmarshal(body, &request) // the server refuses what is malformed
	tool := request.Params.Name
	return tool == "find_windows" || tool == "preview_wake" || strings.HasPrefix(tool, "weather_")
}
