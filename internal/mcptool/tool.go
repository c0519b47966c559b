// Package mcptool turns a typed Go function into a tool of an mcp-go server.
//
// It owns what every tool has in common: schemas, forgiving but strict
// decoding of arguments, the wording of failures and the cap on text.
package mcptool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/internal/unescaped"
)

// Tool is a tool whose arguments are the struct In and whose structured
// content is the struct Out.
type Tool[In, Out any] struct {
	Name, Title, Description string

	Hints  Hints
	Fields Fields // what each argument means and may hold
	Shapes Shapes // the schemas of types in Out that encode themselves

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
	input := inputSchema[In](t.Fields)
	s.AddTool(mcp.Tool{
		Name:            t.Name,
		Title:           t.Title,
		Description:     t.Description,
		RawInputSchema:  must(unescaped.JSON(input)),
		RawOutputSchema: must(unescaped.JSON(outputSchema[Out](t.Shapes))),
		Annotations: mcp.ToolAnnotation{
			Title:           t.Title,
			ReadOnlyHint:    &t.Hints.ReadOnly,
			DestructiveHint: &t.Hints.Destructive,
			IdempotentHint:  &t.Hints.Idempotent,
			OpenWorldHint:   &t.Hints.OpenWorld,
		},
	}, func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result, err := t.call(ctx, input, req)
		if err != nil {
			// A model sees a failed result, but never a protocol error.
			result = mcp.NewToolResultError(explain(err))
		}
		return result, nil
	})
}

func (t Tool[In, Out]) call(ctx context.Context, input *jsonschema.Schema, req mcp.CallToolRequest) (_ *mcp.CallToolResult, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = Advise(fmt.Errorf("%s broke down: %w", t.Name, cause), adviceBug)
		default: // any other value might hold a secret
			err = Advise(errors.New(t.Name+" broke down"), adviceBug)
		}
	}()

	// The parsed arguments have been through float64; the raw ones have not.
	raw := req.Params.RawArguments
	if len(raw) == 0 {
		if raw, err = unescaped.JSON(req.Params.Arguments); err != nil {
			return nil, Invalid("arguments", "%v", err)
		}
	}
	if isNull(raw) {
		raw = json.RawMessage("{}")
	}
	clean, err := conform(input, raw, "")
	if err != nil {
		return nil, err
	}
	var in In
	if err := json.Unmarshal(clean, &in); err != nil {
		return nil, Invalid("arguments", "%v", err)
	}
	reply, err := t.Run(ctx, in)
	if err != nil {
		return nil, err
	}
	return reply.result()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("mcptool: %v", err))
	}
	return v
}
