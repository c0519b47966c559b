package cli

import (
	"context"
	"io"
	"log/slog"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakemcp"
)

// maxLineBytes is far above any field's limit, so that a field is usually
// refused by its name.
const maxLineBytes = 16 << 20

func (a *app) serveStdio(ctx context.Context, engine *wake.Engine, lookups *lookup.Service) error {
	tools, err := newTools(wakemcp.Config{Engine: engine}, lookups)
	if err != nil {
		return err
	}
	// mcp-go cancels calls when the input ends, yet an agent may well register a
	// wake and hang up at once. Only a signal stops a call.
	tools.Use(func(next server.ToolHandlerFunc) server.ToolHandlerFunc {
		return func(_ context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) { return next(ctx, req) }
	})
	stdio := server.NewStdioServer(tools)
	stdio.SetErrorLogger(slog.NewLogLogger(a.log.Handler(), slog.LevelError))
	in, out := wakemcp.TasksOverStdio(&lineCutter{r: a.Stdin, log: a.log}, a.Stdout)
	if err := stdio.Listen(ctx, in, out); err != nil && ctx.Err() == nil {
		return err
	}
	return nil
}

// lineCutter drops what a line has beyond maxLineBytes, as mcp-go would hold it
// all. The rest is answered as a parse error, and the next line is served.
type lineCutter struct {
	r      io.Reader
	log    *slog.Logger
	length int // of the line so far
}

func (c *lineCutter) Read(p []byte) (kept int, err error) {
	for kept == 0 && err == nil && len(p) > 0 {
		var n int
		n, err = c.r.Read(p)
		for _, b := range p[:n] {
			c.length++
			if b == '\n' {
				c.length = 0
			}
			if c.length <= maxLineBytes {
				p[kept], kept = b, kept+1
			} else if c.length == maxLineBytes+1 {
				c.log.Error("refused a message over the limit", "limit_bytes", maxLineBytes)
			}
		}
	}
	return kept, err
}
