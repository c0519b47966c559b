// Package wakemcp lets an agent park wakes, as six tools on an mcp-go server:
// register_wake, preview_wake, wake_status, list_wakes, cancel_wake and
// list_wake_metrics.
//
// The tools only keep and read wakes. Some engine on the same store must run,
// or nothing is ever checked. No tool takes a URL or a secret, so a prompt
// cannot redirect events.
package wakemcp

import (
	"context"
	"errors"
	"reflect"

	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// Add puts the tools on s. They check their own arguments, more forgivingly
// than [server.WithInputSchemaValidation] would, so leave that off.
func Add(s *server.MCPServer, engine *wake.Engine) {
	t := tools{engine}
	t.register().Add(s)
	t.preview().Add(s)
	t.status().Add(s)
	t.list().Add(s)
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
			"Try preview_wake first, and pass on any warnings in the reply." + noAuthority,
		Hints:  mcptool.Hints{OpenWorld: true}, // the wake goes on to call services and the webhook
		Fields: t.requestFields(true),
		Run:    withSpec(t.engine.Register),
	}
}

func (t tools) preview() mcptool.Tool[wake.Request, wake.Preview] {
	return mcptool.Tool[wake.Request, wake.Preview]{
		Name:  "preview_wake",
		Title: "Preview a wake",
		Description: "Judge a wake against the forecast now, and store nothing. Takes the fields of register_wake. " +
			"Gives the first window before the deadline or, if window is null, the closest miss and the smallest change that would open one." + noAuthority,
		Hints:  mcptool.Hints{ReadOnly: true, Idempotent: true, OpenWorld: true},
		Fields: t.requestFields(false),
		Shapes: mcptool.Shapes{reflect.TypeFor[webhook.Hour](): mcptool.HourSchema()},
		Run:    withSpec(t.engine.Preview),
	}
}

func withSpec[Out any](use func(context.Context, wake.Spec) (Out, error)) func(context.Context, wake.Request) (mcptool.Reply[Out], error) {
	return func(ctx context.Context, in wake.Request) (mcptool.Reply[Out], error) {
		spec, err := in.Spec()
		if err != nil {
			return mcptool.Reply[Out]{}, advise(err)
		}
		return answer(use(ctx, spec))
	}
}

type idArgs struct {
	WakeID string `json:"wake_id"`
}

func idFields() mcptool.Fields {
	return mcptool.Fields{"wake_id": {Doc: "From register_wake or list_wakes."}}
}

func (t tools) status() mcptool.Tool[idArgs, wake.Wake] {
	return mcptool.Tool[idArgs, wake.Wake]{
		Name:  "wake_status",
		Title: "Status of a wake",
		Description: "One wake: its status, why it is still waiting, the window expected and whether its events were delivered. " +
			"Warns if no worker is running. It shows the last check and causes no new one.",
		Hints:  reading(),
		Fields: idFields(),
		Run: func(ctx context.Context, in idArgs) (mcptool.Reply[wake.Wake], error) {
			return answer(t.engine.Get(ctx, in.WakeID))
		},
	}
}

func (t tools) cancel() mcptool.Tool[idArgs, wake.Wake] {
	return mcptool.Tool[idArgs, wake.Wake]{
		Name:        "cancel_wake",
		Title:       "Cancel a wake",
		Description: "End a pending or watching wake for good. No event is sent, so the work parked on it will not be resumed.",
		Hints:       mcptool.Hints{Destructive: true, Idempotent: true},
		Fields:      idFields(),
		Run: func(ctx context.Context, in idArgs) (mcptool.Reply[wake.Wake], error) {
			return answer(t.engine.Cancel(ctx, in.WakeID))
		},
	}
}

type listArgs struct {
	Status wake.Status `json:"status,omitempty"`
	Limit  int         `json:"limit,omitempty"`
	Cursor string      `json:"cursor,omitempty"`
}

func (t tools) list() mcptool.Tool[listArgs, wake.Page] {
	return mcptool.Tool[listArgs, wake.Page]{
		Name:        "list_wakes",
		Title:       "List wakes",
		Description: "Wakes, newest first. A page may hold fewer than limit; the list goes on until next_cursor is empty.",
		Hints:       reading(),
		Fields: mcptool.Fields{
			"status": {Enum: []string{string(wake.Pending), string(wake.Watching), string(wake.Met), string(wake.Expired), string(wake.Cancelled)}},
			"limit":  mcptool.Count("", 1, 500, 20),
			"cursor": {Doc: "The last reply's next_cursor."},
		},
		Run: t.runList,
	}
}

func (t tools) runList(ctx context.Context, in listArgs) (mcptool.Reply[wake.Page], error) {
	reply, err := answer(t.engine.List(ctx, wake.Query{Status: in.Status, Limit: in.Limit, Cursor: in.Cursor}))
	reply.Items = len(reply.Value.Items)
	reply.Fewer = func(n int) (mcptool.Reply[wake.Page], error) {
		in.Limit = n // only the engine knows the cursor for a shorter page
		return t.runList(ctx, in)
	}
	return reply, err
}

// answer hands on what the engine returned, as the command line's --json does.
func answer[Out any](out Out, err error) (mcptool.Reply[Out], error) {
	return mcptool.Reply[Out]{Value: out, JSON: true}, advise(err)
}

// advise adds what to do next to the errors that are particular to wakes.
func advise(err error) error {
	if bad, ok := errors.AsType[*wake.FieldError](err); ok {
		if bad.Field == "rules" || bad.Field == "source" {
			return mcptool.Advise(err, "Nothing was stored. list_wake_metrics has the grammar, and what each source can judge.")
		}
		return mcptool.Refuse(err)
	}
	if _, ok := errors.AsType[*wake.ConflictError](err); ok {
		return mcptool.Advise(err, "Nothing was stored. wake_status shows the wake that has the key.")
	}
	if _, ok := errors.AsType[*wake.SettledError](err); ok {
		return mcptool.Advise(err, "Its event stands. wake_status shows whether it was delivered.")
	}
	switch {
	case errors.Is(err, wake.ErrNotFound):
		return mcptool.Advise(err, "list_wakes shows the wakes in this store.")
	case errors.Is(err, wake.ErrFull):
		return mcptool.Advise(err, "Nothing was stored. Cancel wakes that are no longer needed, or tell the operator.")
	}
	return err
}
