package wakemcp

import (
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
	"github.com/weatherwake/weatherwake/webhook"
)

const waitTool = "wait_for_wake"

type waitArgs struct {
	WakeID        string `json:"wake_id"`
	AfterSequence int    `json:"after_sequence,omitempty"`
}

type waitReply struct {
	answer
	waitArgs
	Status  wake.Status `json:"status"`
	Waiting bool        `json:"waiting" jsonschema:"There is no event yet, and one may come."`
	Event   *eventReply `json:"event"`
	AsOf    time.Time   `json:"as_of"`
}

// eventReply is an event without its window's hours.
type eventReply struct {
	webhook.Event
	Window *windowReply `json:"window"`
}

func (t tools) wait() mcptool.Tool[waitArgs, waitReply] {
	return mcptool.Tool[waitArgs, waitReply]{
		Name:  waitTool,
		Title: "Wait for a wake",
		Description: "Get a wake's next event, such as wake.met, with its resume value. " +
			"If the call becomes a background task, end your turn: the event wakes you, even days later. " +
			"Otherwise it returns at once; if it is still waiting, leave, and do not poll.",
		Hints: reading(),
		Fields: operation.IDFields().With(api.Fields{
			"after_sequence": api.Count("The sequence of the last event that you had, to wait for the one after.", 0, 1_000_000, 0),
		}),
		Run: run(t, nextEvent),
	}
}

func nextEvent(ctx context.Context, engine *wake.Engine, in waitArgs) (waitReply, error) {
	next, err := engine.NextEvent(ctx, in.WakeID, in.AfterSequence)
	if err != nil {
		return waitReply{}, err
	}
	reply := waitReply{waitArgs: waitArgs{next.WakeID, in.AfterSequence}, Status: next.Status, AsOf: next.At}
	switch e := next.Event; {
	case e != nil:
		reply.answer = say(e.Source, string(e.Type)+": "+e.Summary, whatFollows(next))
		reply.Event = &eventReply{*e, shortWindow(e.Window)}
		for _, keep := range []int{6, 3, 1, 0} {
			if size(reply) > maxReply {
				reply.Event.Closest = shortMiss(e.Closest, keep)
			}
		}
	case !next.Status.Live():
		reply.Answer = fmt.Sprintf("The wake is %s, and will send no more events.", next.Status)
	case next.Stalled:
		reply.Answer = next.Warning + " The wake is still registered: tell the user, and wait again once a worker runs."
	default:
		reply.answer, reply.Waiting = say("", "No event yet.", next.Warning), true
	}
	return reply, nil
}

func whatFollows(next wake.Next) string {
	sequence := next.Event.Sequence
	switch {
	case sequence < next.Sequence:
		return fmt.Sprintf("This is out of date: before you act, call again with after_sequence %d.", sequence)
	case next.Status.Live():
		return fmt.Sprintf("The wake is still %s: to hear of a change, call again with after_sequence %d.", next.Status, sequence)
	}
	return fmt.Sprintf("The wake is %s, and will send no more events.", next.Status)
}
