// Package wakemcp lets an agent park wakes and be woken by them, as tools on an
// mcp-go server: register_wake, wait_for_wake, find_windows, preview_wake,
// wake_status, list_wakes, update_wake, cancel_wake, wake_track_record and
// list_wake_metrics. See [WithTasks] for waking.
//
// The tools only keep and read wakes. Some engine on the same store must run,
// or nothing is ever checked. No tool takes a URL or a secret, so a prompt
// cannot redirect events.
package wakemcp

import (
	"context"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
	"github.com/weatherwake/weatherwake/webhook"
)

// Instructions tell a model how the tools fit together. Give them to [server.WithInstructions].
const Instructions = "To wait on weather, never poll. Try the rules with preview_wake, and park them with register_wake. " +
	"Wait when the next step is yours: call wait_for_wake, and if it becomes a background task, end your turn; the event wakes you. " +
	"Leave when the next step is a person's or a program's, or when wait_for_wake returns with no event: " +
	"the operator's worker tells the wake's targets, and you can call again in a later conversation. " + webhook.Notice

// Add puts the tools on s. They check their own arguments, more forgivingly
// than [server.WithInputSchemaValidation] would, so leave that off.
func Add(s *server.MCPServer, engine *wake.Engine) {
	t := tools{engine}
	t.register().Add(s)
	t.wait().Add(s)
	t.windows().Add(s)
	t.preview().Add(s)
	t.status().Add(s)
	t.list().Add(s)
	t.update().Add(s)
	t.cancel().Add(s)
	t.record().Add(s)
	t.reference().Add(s)
}

type tools struct{ engine *wake.Engine }

const noAuthority = " A wake reports a forecast, and never says that work is safe."

// reading is the hints of a tool that only reads what this server holds.
func reading() mcptool.Hints { return mcptool.Hints{ReadOnly: true, Idempotent: true} }

func (t tools) register() mcptool.Tool[wake.Request, wakeReply] {
	return mcptool.Tool[wake.Request, wakeReply]{
		Name:  "register_wake",
		Title: "Register a wake",
		Description: "Park work until the weather suits it, or be warned of bad weather; never poll. A worker makes the event wake.met " +
			"when every rule holds for for_hours in a row, or wake.expired when that can no longer happen. " +
			"wait_for_wake gives you the event, and so do the targets in notify. For work, start from a recipe, or write such as " +
			`{"rules":["wind_gust_kmh < 30"],"for_hours":3,"watch":true,"confidence":0.8}. ` +
			"To warn of bad weather, set hazard and describe that weather: " +
			`{"hazard":true,"rules":["temperature_c <= 2"],"within_hours":720}. ` +
			"Try preview_wake first, and pass on any warnings in the reply." + noAuthority,
		Hints:  mcptool.Hints{OpenWorld: true}, // the wake goes on to call services and targets
		Fields: operation.RequestFields(t.engine, true),
		Run:    runAs(t, operation.Register, shortWake),
	}
}

func (t tools) windows() mcptool.Tool[operation.WindowsArgs, windowsReply] {
	return mcptool.Tool[operation.WindowsArgs, windowsReply]{
		Name:  "find_windows",
		Title: "Find windows",
		Description: "Start here for 'when can we?', 'which site first?' or 'will it freeze this week?'. " +
			"Ranks the windows in the forecast now, one for each clear spell, and gives each site's chance_of_any window. " +
			"Stores nothing. Its fields are as in register_wake; " +
			"for a week, set within_hours to 168, and for bad weather set hazard." + noAuthority,
		Hints:    mcptool.Hints{ReadOnly: true, Idempotent: true, OpenWorld: true},
		Fields:   operation.WindowsFields(t.engine, false),
		Unlisted: idleInASearch(),
		Run: runAs(t, operation.FindWindows,
			func(found wake.Windows) windowsReply { return windowsReply{windowsAnswer(found), found} }),
	}
}

// idleInASearch names the options that find_windows accepts and has no use for.
func idleInASearch() []string {
	names := []string{"label"} // each location has its own
	for _, o := range wake.Options() {
		if o.WakeOnly {
			names = append(names, o.Name)
		}
	}
	return names
}

func (t tools) preview() mcptool.Tool[operation.PreviewArgs, previewReply] {
	return mcptool.Tool[operation.PreviewArgs, previewReply]{
		Name:  "preview_wake",
		Title: "Preview a wake",
		Description: "Judge one wake against the forecast now, and store nothing. Takes the fields of register_wake. " +
			"Gives the first window, or else the closest miss and the smallest change that would open one, " +
			"with a table of what the rules read." + noAuthority,
		Hints: mcptool.Hints{ReadOnly: true, Idempotent: true, OpenWorld: true},
		Fields: operation.PreviewFields(t.engine, false).With(api.Fields{
			"fields": {Doc: `Adds hours, with these metrics, such as ["wind_gust_kt"], or ["all"].`},
		}),
		Run: run(t, preview),
	}
}

func preview(ctx context.Context, engine *wake.Engine, in operation.PreviewArgs) (previewReply, error) {
	asks := func(word string) bool {
		return slices.ContainsFunc(in.Fields, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), word) })
	}
	withHours := len(in.Fields) > 1 || len(in.Fields) == 1 && !asks("none")
	if asks("all") || !withHours {
		in.Fields = nil
	}
	p, err := operation.Preview(ctx, engine, in)
	if err != nil {
		return previewReply{}, err
	}
	return newPreviewReply(engine, p, withHours), nil
}

type statusArgs struct {
	operation.IDArgs
	Full bool `json:"full,omitempty"`
}

func (t tools) status() mcptool.Tool[statusArgs, wakeReply] {
	return mcptool.Tool[statusArgs, wakeReply]{
		Name:  "wake_status",
		Title: "Status of a wake",
		Description: "One wake: its status, why it is still waiting, the window expected and whether its events were delivered. " +
			"Warns if no worker is running. It shows the last check and causes no new one.",
		Hints:  reading(),
		Fields: operation.IDFields().With(api.Fields{"full": {Doc: "Keep a long history whole."}}),
		Run: run(t, func(ctx context.Context, engine *wake.Engine, in statusArgs) (wakeReply, error) {
			w, err := engine.Get(ctx, in.WakeID)
			if in.Full {
				return wakeReply{answer: wakeAnswer(w), Wake: w}, err
			}
			return shortWake(w), err
		}),
	}
}

func (t tools) update() mcptool.Tool[operation.UpdateArgs, wakeReply] {
	return mcptool.Tool[operation.UpdateArgs, wakeReply]{
		Name:  "update_wake",
		Title: "Update a wake",
		Description: "Change a pending or watching wake. Give only the fields to change, as in register_wake; " +
			"a list replaces the old list. It keeps its id, and is checked afresh. An announced window that no longer fits is revoked.",
		Hints:  mcptool.Hints{Destructive: true, OpenWorld: true},
		Fields: operation.UpdateFields(t.engine, false),
		Terse:  true,
		Run:    runAs(t, operation.Update, shortWake),
	}
}

func (t tools) cancel() mcptool.Tool[operation.IDArgs, wakeReply] {
	return mcptool.Tool[operation.IDArgs, wakeReply]{
		Name:        "cancel_wake",
		Title:       "Cancel a wake",
		Description: "End a pending or watching wake for good. No event is sent, so the work parked on it will not be resumed.",
		Hints:       mcptool.Hints{Destructive: true, Idempotent: true},
		Fields:      operation.IDFields(),
		Terse:       true,
		Run:         runAs(t, operation.Cancel, shortWake),
	}
}

func (t tools) list() mcptool.Tool[operation.ListArgs, pageReply] {
	return mcptool.Tool[operation.ListArgs, pageReply]{
		Name:        "list_wakes",
		Title:       "List wakes",
		Description: "Wakes that pass every filter given. A page may hold fewer than limit; the list goes on until next_cursor is empty.",
		Hints:       reading(),
		Fields:      operation.ListFields(),
		Run:         t.runList,
	}
}

func (t tools) runList(ctx context.Context, in operation.ListArgs) (mcptool.Reply[pageReply], error) {
	reply, err := runAs(t, operation.List, func(page wake.Page) pageReply { return pageReply{pageAnswer(page), page} })(ctx, in)
	reply.Items = len(reply.Value.Items)
	reply.Fewer = func(n int) (mcptool.Reply[pageReply], error) {
		in.Limit = n // only the engine knows the cursor for a shorter page
		return t.runList(ctx, in)
	}
	return reply, err
}

type recordArgs struct {
	Tag      string             `json:"tag,omitempty"`
	Location *forecast.Location `json:"location,omitempty"`
	Limit    int                `json:"limit,omitempty"`
}

func (t tools) record() mcptool.Tool[recordArgs, recordReply] {
	return mcptool.Tool[recordArgs, recordReply]{
		Name:        "wake_track_record",
		Title:       "Track record",
		Description: "How far to trust the stated chances: how often announced windows held, by instruments, in all, by site and by tag.",
		Hints:       reading(),
		Fields:      api.Fields{"limit": api.Count("Of sites, and of tags; those with most windows come first.", 1, 100, 7)},
		Run:         run(t, trackRecord),
	}
}

func trackRecord(ctx context.Context, engine *wake.Engine, in recordArgs) (recordReply, error) {
	var site *forecast.Site
	if in.Location != nil {
		place, err := in.Location.Place()
		if err != nil {
			return recordReply{}, api.Invalid("location", "%v", err)
		}
		site = &place.Site
	}
	record, err := engine.TrackRecord(ctx, in.Tag, site)
	record.Sites, record.Tags = first(record.Sites, in.Limit), first(record.Tags, in.Limit)
	return recordReply{recordAnswer(record.All), record}, err
}

// runFunc is the Run of a tool.
type runFunc[In, Out any] = func(context.Context, In) (mcptool.Reply[Out], error)

// run calls op on the caller's handle.
func run[In, Out any](t tools, op operation.Func[In, Out]) runFunc[In, Out] {
	return runAs(t, op, func(out Out) Out { return out })
}

// runAs is like run, and makes the reply from op's result.
func runAs[In, Result, Out any](t tools, op operation.Func[In, Result], reply func(Result) Out) runFunc[In, Out] {
	return func(ctx context.Context, in In) (mcptool.Reply[Out], error) {
		result, err := op(ctx, t.handle(ctx), in)
		if err != nil {
			return mcptool.Reply[Out]{}, operation.Sort(err)
		}
		return mcptool.Reply[Out]{Value: reply(result), JSON: true}, nil
	}
}
