// Package tooltest calls a server's tools as a client would, and holds every
// result to what all tools promise.
package tooltest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/internal/mcptool"
)

// Client is a client connected to a server in the same process.
type Client struct {
	*client.Client
	Server *server.MCPServer
}

// Connect returns a client of a new server, to which add gives its tools.
func Connect(t testing.TB, add func(*server.MCPServer)) *Client {
	t.Helper()
	s := server.NewMCPServer("test", "0")
	add(s)
	c, err := client.NewInProcessClient(s)
	if err != nil {
		t.Fatal(err)
	}
	Start(t, c)
	return &Client{c, s}
}

// Start opens a session over any transport, until the test ends.
func Start(t testing.TB, c *client.Client) {
	t.Helper()
	t.Cleanup(func() { _ = c.Close() })
	if err := c.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "test", Version: "0"}
	if _, err := c.Initialize(t.Context(), hello); err != nil {
		t.Fatal(err)
	}
}

// Tools returns the server's tools by name.
func (c *Client) Tools() map[string]mcp.Tool {
	tools := map[string]mcp.Tool{}
	for name, t := range c.Server.ListTools() {
		tools[name] = t.Tool
	}
	return tools
}

// Request returns a call whose arguments are sent exactly as written.
func Request(tool, arguments string) mcp.CallToolRequest {
	return mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, RawArguments: json.RawMessage(arguments)}}
}

// Result is a successful call's text and structured content.
type Result struct {
	Text string
	JSON json.RawMessage
}

// OK makes a call that must succeed, with content that fits the output schema.
func (c *Client) OK(t testing.TB, tool, arguments string) Result {
	t.Helper()
	result, text := c.call(t, tool, arguments)
	if result.IsError {
		t.Fatalf("%s %.200s failed: %s", tool, arguments, text)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(c.Server.GetTool(tool).Tool.RawOutputSchema, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(result.StructuredContent)
	}
	if err != nil {
		t.Fatalf("%s does not fit its output schema: %v", tool, err)
	}
	return Result{text, result.RawStructuredContent}
}

// Fail makes a call that must fail with all of wants in its text, and returns the text.
func (c *Client) Fail(t testing.TB, tool, arguments string, wants ...string) string {
	t.Helper()
	result, text := c.call(t, tool, arguments)
	if !result.IsError {
		t.Fatalf("%s %.200s succeeded: %.500s", tool, arguments, text)
	}
	Result{Text: text}.Says(t, wants...)
	return text
}

func (c *Client) call(t testing.TB, tool, arguments string) (*mcp.CallToolResult, string) {
	t.Helper()
	result, err := c.CallTool(t.Context(), Request(tool, arguments))
	if err != nil {
		t.Fatalf("%s %.200s: %v", tool, arguments, err)
	}
	text := mcp.GetTextFromContent(result.Content[0])
	if text == "" || len(text) > mcptool.MaxText {
		t.Errorf("%s gave %d bytes of text, want 1 to %d", tool, len(text), mcptool.MaxText)
	}
	return result, text
}

// Says checks that the text holds all of wants.
func (r Result) Says(t testing.TB, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(r.Text, want) {
			t.Errorf("the text lacks %q:\n%.3000s", want, r.Text)
		}
	}
}

// At returns the structured content at a path such as "items.0.name", as JSON,
// or "" if there is none.
func (r Result) At(path string) string {
	value := r.JSON
	for step := range strings.SplitSeq(path, ".") {
		var (
			members map[string]json.RawMessage
			items   []json.RawMessage
			index   int
		)
		switch {
		case json.Unmarshal(value, &members) == nil:
			value = members[step]
		case json.Unmarshal(value, &items) == nil && json.Unmarshal([]byte(step), &index) == nil && index < len(items):
			value = items[index]
		default:
			return ""
		}
	}
	return string(value)
}

// Want maps paths, as [Result.At] takes them, to the JSON expected there.
type Want map[string]string

// Has checks the structured content.
func (r Result) Has(t testing.TB, want Want) {
	t.Helper()
	for path, value := range want {
		if got := r.At(path); got != value {
			t.Errorf("%s = %.300s, want %s", path, got, value)
		}
	}
}

// Decode reads the structured content into a T.
func Decode[T any](t testing.TB, r Result) T {
	t.Helper()
	var v T
	if err := json.Unmarshal(r.JSON, &v); err != nil {
		t.Fatal(err)
	}
	return v
}
