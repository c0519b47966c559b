// Package wakemcp lets an agent park wakes, as tools on an mcp-go server:
// register_wake, find_windows, preview_wake, wake_status, list_wakes,
// update_wake, cancel_wake and list_wake_metrics.
//
// The tools only keep and read wakes. Some engine on the same store must run,
// or nothing is ever checked. No tool takes a URL or a secret, so a prompt
// cannot redirect events.
package wakemcp

import (
	"context"
	"reflect"

	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
	"github.com/weatherwake/weatherwake/webhook"
)

// Add puts the tools on s. They check their own arguments, more forgivingly
// than [server.WithInputSchemaValidation] would, so leave that off.
func Add(s *server.MCPServer, engine *wake.Engine) {
	t := tools{engine}
	t.register().Add(s)
	t.windows().Add(s)
	t.preview().Add(s)
	t.status().Add(s)
	t.list().Add(s)
	t.update().Add(s)
	t.cancel().Add(s)
	t.reference().Add(s)
}

type tools struct{ engine *wake.Engine }

const noAuthority = " A wake reports a forecast. It is no safety authority, and never says that work is safe."

// reading is the hints of a tool that only reads what this server holds.
func reading() mcptool.Hints { return mcptool.Hints{ReadOnly: true, Idempotent: true} }

func (t tools) register() mcptool.Tool[wake.Request, wake.Wake] {
	return mcptool.Tool[wake.Request, wake.Wake]{
		Name:  "register_wake",
		Title: "Register a wake",
		Description: "Park work until the weather suits it, then stop: do not poll. A worker watches the forecast and sends the operator's webhook " +
			"a signed wake.met when every rule holds for for_hours in a row, or wake.expired when that can no longer happen. " +
			"For a warning, such as of frost, write the rule for the bad weather, and set repeat and a lead_hours of 18 or more. " +
			"Try preview_wake first, and pass on any warnings in the reply." + noAuthority,
		Hints:  mcptool.Hints{OpenWorld: true}, // the wake goes on to call services and the webhook
		Fields: operation.RequestFields(t.engine, true),
		Run:    run(t, operation.Register),
	}
}

func (t tools) windows() mcptool.Tool[operation.WindowsArgs, wake.Windows] {
	return mcptool.Tool[operation.WindowsArgs, wake.Windows]{
		Name:  "find_windows",
		Title: "Find windows",
		Description: "Start here for 'when can we?', 'which site first?' or 'will it freeze this week?'. Ranks the windows in the forecast now, " +
			"one for each clear spell, and gives each site's chance_of_any window. Stores nothing. Takes the fields of register_wake; " +
			"for a week, set within_hours to 168." + noAuthority,
		Hints:  mcptool.Hints{ReadOnly: true, Idempotent: true, OpenWorld: true},
		Fields: operation.WindowsFields(t.engine, false),
		Run:    run(t, operation.FindWindows),
	}
}

func (t tools) preview() mcptool.Tool[operation.PreviewArgs, wake.Preview] {
	return mcptool.Tool[operation.PreviewArgs, wake.Preview]{
		Name:  "preview_wake",
		Title: "Preview a wake",
		Description: "Judge one wake against the forecast now, with the hours, and store nothing. Takes the fields of register_wake. " +
			"Gives the first window or else the closest miss and the smallest change that would open one. To compare, use find_windows." + noAuthority,
		Hints:  mcptool.Hints{ReadOnly: true, Idempotent: true, OpenWorld: true},
		Fields: operation.PreviewFields(t.engine, false),
		Shapes: mcptool.Shapes{reflect.TypeFor[webhook.Hour](): mcptool.HourSchema()},
		Run:    runShort(t, operation.Preview, shortPreview),
	}
}

func (t tools) status() mcptool.Tool[operation.IDArgs, wake.Wake] {
	return mcptool.Tool[operation.IDArgs, wake.Wake]{
		Name:  "wake_status",
		Title: "Status of a wake",
		Description: "One wake: its status, why it is still waiting, the window expected and whether its events were delivered. " +
			"Warns if no worker is running. It shows the last check and causes no new one.",
		Hints:  reading(),
		Fields: operation.IDFields(),
		Run:    runShort(t, operation.Get, shortStatus),
	}
}

func (t tools) update() mcptool.Tool[operation.UpdateArgs, wake.Wake] {
	return mcptool.Tool[operation.UpdateArgs, wake.Wake]{
		Name:  "update_wake",
		Title: "Update a wake",
		Description: "Change a pending or watching wake. Give only the fields to change, as in register_wake; a list replaces the old list. " +
			"It keeps its id, and is checked afresh. An announced window that no longer fits is revoked.",
		Hints:  mcptool.Hints{Destructive: true, OpenWorld: true},
		Fields: operation.UpdateFields(t.engine, false),
		Run:    run(t, operation.Update),
	}
}

func (t tools) cancel() mcptool.Tool[operation.IDArgs, wake.Wake] {
	return mcptool.Tool[operation.IDArgs, wake.Wake]{
		Name:        "cancel_wake",
		Title:       "Cancel a wake",
		Description: "End a pending or watching wake for good. No event is sent, so the work parked on it will not be resumed.",
		Hints:       mcptool.Hints{Destructive: true, Idempotent: true},
		Fields:      operation.IDFields(),
		Run:         run(t, operation.Cancel),
	}
}

func (t tools) list() mcptool.Tool[operation.ListArgs, wake.Page] {
	return mcptool.Tool[operation.ListArgs, wake.Page]{
		Name:        "list_wakes",
		Title:       "List wakes",
		Description: "Wakes that pass every filter given. A page may hold fewer than limit; the list goes on until next_cursor is empty.",
		Hints:       reading(),
		Fields:      operation.ListFields(),
		Run:         t.runList,
	}
}

func (t tools) runList(ctx context.Context, in operation.ListArgs) (mcptool.Reply[wake.Page], error) {
	reply, err := run(t, operation.List)(ctx, in)
	reply.Items = len(reply.Value.Items)
	reply.Fewer = func(n int) (mcptool.Reply[wake.Page], error) {
		in.Limit = n // only the engine knows the cursor for a shorter page
		return t.runList(ctx, in)
	}
	return reply, err
}

// run makes an operation a tool's Run. The text is the result as JSON, as with
// the command line's --json.
func run[In, Out any](t tools, op operation.Func[In, Out]) func(context.Context, In) (mcptool.Reply[Out], error) {
	return func(ctx context.Context, in In) (mcptool.Reply[Out], error) {
		out, err := op(ctx, t.handle(ctx), in)
		return mcptool.Reply[Out]{Value: out, JSON: true}, operation.Sort(err)
	}
}
