package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/internal/version"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakemcp"
)

// register parks the scenario's wakes over MCP, and hangs up.
func (r *run) register(ctx context.Context) error {
	tools := server.NewMCPServer("weatherwake", version.String())
	wakemcp.Add(tools, r.engine)
	agent, err := client.NewInProcessClient(tools)
	if err != nil {
		return err
	}
	defer agent.Close()
	if err := agent.Start(ctx); err != nil {
		return err
	}
	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "demo-agent", Version: version.String()}
	if _, err := agent.Initialize(ctx, hello); err != nil {
		return err
	}
	for _, job := range r.Wakes {
		result, err := agent.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "register_wake", Arguments: job.Register}})
		if err != nil {
			return err
		}
		if result.IsError {
			return fmt.Errorf("register_wake: %s", mcp.GetTextFromContent(result.Content[0]))
		}
		var w wake.Wake
		if err := json.Unmarshal(result.RawStructuredContent, &w); err != nil {
			return fmt.Errorf("read the reply to register_wake: %w", err)
		}
		r.wakes = append(r.wakes, w)
		r.result.Wakes = append(r.result.Wakes, Outcome{Label: w.Label})
		r.receiver.failFor(w.ID, job.Outage)

		wish := fmt.Sprintf("%d h of %s", w.Condition.ForHours, strings.Join(w.Condition.Rules, " and "))
		if n := w.Condition.Confirmations; n > 1 {
			wish += fmt.Sprintf(", seen on %d checks in a row", n)
		}
		if w.Condition.Hazard {
			wish = "warn of " + strings.Join(w.Condition.Rules, " and ")
		}
		for _, step := range w.Condition.Then {
			wish += fmt.Sprintf(", then %q after %d to %d h", step.Label, step.MinWaitHours, step.MaxWaitHours)
		}
		r.say("agent", "register_wake %q: %s", w.Label, wish)
	}
	r.say("agent", "hangs up; a wake fires once its window is within %d h", r.wakes[0].Condition.LeadHours)
	return nil
}
