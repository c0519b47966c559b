package wakemcp_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/wake/wakemcp"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

func TestMountOffersOnlyTheNamedTools(t *testing.T) {
	engine := waketest.New(t, waketest.Config{}).Engine
	for _, tc := range []struct {
		tools        []string
		mounted, err string
	}{
		{[]string{"wake_status", "list_wakes"}, "[list_wakes wake_status]", "<nil>"},
		{[]string{"list_wakes", "status"}, "[]", `names "status"; the tools are cancel_wake, `},
	} {
		s := server.NewMCPServer("host", "1")
		err := wakemcp.Mount(s, wakemcp.Config{Engine: engine, Tools: tc.tools})
		if mounted := fmt.Sprint(slices.Sorted(maps.Keys(s.ListTools()))); mounted != tc.mounted || !strings.Contains(fmt.Sprint(err), tc.err) {
			t.Errorf("%v mounted %s, with the error %v", tc.tools, mounted, err)
		}
	}
}

func TestACallWithNoOwnerIsRefused(t *testing.T) {
	engine := waketest.New(t, waketest.Config{}).Engine
	for _, failure := range []error{nil, errors.New("hunter2 is no session")} {
		s := server.NewMCPServer("host", "1")
		nobody := func(context.Context, mcp.CallToolRequest) (string, error) { return "", failure }
		if err := wakemcp.Mount(s, wakemcp.Config{Engine: engine, Owner: nobody}); err != nil {
			t.Fatal(err)
		}
		for name, tool := range s.ListTools() {
			result := must(tool.Handler(t.Context(), mcp.CallToolRequest{}))
			if code := fmt.Sprint(result.Meta.AdditionalFields["code"]); code != "unauthorized" || strings.Contains(fmt.Sprint(result.Content), "hunter2") {
				t.Errorf("%s gave the code %s and %v", name, code, result.Content)
			}
		}
	}
}
