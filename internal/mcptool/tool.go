// Package mcptool turns a typed Go function into a tool of an mcp-go server.
//
// It owns what every tool has in common: schemas, the wording of failures and
// the cap on text. Package api decodes the arguments.
package mcptool

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

// Tool is a tool whose arguments are the struct In and whose structured
// content is the struct Out.
type Tool[In, Out any] struct {
	Name, Title, Description string

	Hints  Hints
	Fields api.Fields // what each argument means and may hold

	// Unlisted arguments are accepted, but left out of the schema.
	Unlisted []string

	// Terse leaves the optional members out of the reply's schema, where another tool has them.
	Terse bool

	Run func(context.Context, In) (Reply[Out], error)
}

// Hints are a tool's annotations. All four are always sent, because a client
// assumes the worst of one that is absent.
type Hints struct {
	ReadOnly, Destructive, Idempotent, OpenWorld bool
}

// Add puts the tool on s. It panics if the tool's types and Fields make no
// schema, which no input can cause.
func (t Tool[In, Out]) Add(s *server.MCPServer) {
	schema := api.Schema[In](t.Fields)
	s.AddTool(mcp.Tool{
		Name:            t.Name,
		Title:           t.Title,
		Description:     t.Description,
		RawInputSchema:  must(textutil.JSON(inputSchema(schema, t.Unlisted))),
		RawOutputSchema: must(textutil.JSON(outputSchema[Out](t.Terse))),
		Annotations: mcp.ToolAnnotation{
			Title:           t.Title,
			ReadOnlyHint:    &t.Hints.ReadOnly,
			DestructiveHint: &t.Hints.Destructive,
			IdempotentHint:  &t.Hints.Idempotent,
			OpenWorldHint:   &t.Hints.OpenWorld,
		},
	}, func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result, err := t.call(ctx, schema, req)
		if err != nil {
			// A model sees a failed result, but never a protocol error.
			result = Failed(err)
		}
		return result, nil
	})
}

func (t Tool[In, Out]) call(ctx context.Context, schema *jsonschema.Schema, req mcp.CallToolRequest) (_ *mcp.CallToolResult, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = api.Bug(fmt.Errorf("%s broke down: %w", t.Name, cause))
		default: // any other value might hold a secret
			err = api.Bug(errors.New(t.Name + " broke down"))
		}
	}()

	// The parsed arguments have been through float64; the raw ones have not.
	raw := req.Params.RawArguments
	if len(raw) == 0 {
		if raw, err = textutil.JSON(req.Params.Arguments); err != nil {
			return nil, api.Invalid("arguments", "%v", err)
		}
	}
	in, err := api.Decode[In](schema, raw)
	if err != nil {
		return nil, err
	}
	reply, err := t.Run(ctx, in)
	if err != nil {
		return nil, err
	}
	return reply.result()
}

// Failed words a failure for a model: what happened, what to do, and the code.
// Programs find the code and the field in the result's _meta.
func Failed(err error) *mcp.CallToolResult {
	p := api.ErrorOf(err)
	what := strings.TrimSuffix(textutil.Line(p.Error(), api.MaxText), ".")
	result := mcp.NewToolResultError("Error: " + what + ".\n" + p.Advice + "\ncode: " + string(p.Code))
	result.Meta = &mcp.Meta{AdditionalFields: map[string]any{"code": p.Code}}
	if p.Field != "" {
		result.Meta.AdditionalFields["field"] = p.Field
	}
	return result
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("mcptool: %v", err))
	}
	return v
}
