package wakemcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
)

// Config describes the tools for [Mount].
type Config struct {
	// Engine keeps the wakes. It need not be running. Required.
	Engine *wake.Engine

	// Tools names the tools to mount. The default is all of them.
	Tools []string

	// Owner tells whose call it is, from the credential that the transport left in
	// the context or the request's Header. The call then sees only that owner's
	// wakes. An error, whose text is not shown, or an empty owner fails the call.
	//
	// If Owner is nil, every call sees all that Engine does.
	Owner func(context.Context, mcp.CallToolRequest) (string, error)
}

// Mount is like [Add], for some of the tools or for callers who are owners.
func Mount(s *server.MCPServer, cfg Config) error {
	if cfg.Engine == nil {
		return errors.New("wakemcp: Config.Engine is required")
	}
	scratch := server.NewMCPServer("", "")
	Add(scratch, cfg.Engine)
	all := scratch.ListTools()
	names := slices.Sorted(maps.Keys(all))
	for _, name := range cfg.Tools {
		if all[name] == nil {
			return fmt.Errorf("wakemcp: Config.Tools names %q; the tools are %s", name, strings.Join(names, ", "))
		}
	}
	for _, name := range names {
		if len(cfg.Tools) == 0 || slices.Contains(cfg.Tools, name) {
			s.AddTool(all[name].Tool, cfg.asOwner(all[name].Handler))
		}
	}
	return nil
}

type handleKey struct{}

// asOwner leaves the caller's handle in the context, for [tools.handle].
func (cfg Config) asOwner(next server.ToolHandlerFunc) server.ToolHandlerFunc {
	if cfg.Owner == nil {
		return next
	}
	return func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		handle, err := operation.OwnerHandle(cfg.Engine, func(req mcp.CallToolRequest) (string, error) { return cfg.Owner(ctx, req) }, req)
		if err != nil {
			return mcptool.Failed(err), nil
		}
		return next(context.WithValue(ctx, handleKey{}, handle), req)
	}
}

// handle returns the engine as the caller may see it.
func (t tools) handle(ctx context.Context) *wake.Engine {
	if handle, ok := ctx.Value(handleKey{}).(*wake.Engine); ok {
		return handle
	}
	return t.engine
}
