package main

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	signalName = "weatherwake" // the receiver's default

	// grace outlasts the retries of the worker and then of the receiver.
	grace = 7 * 24 * time.Hour
)

// Outcome is how a parked run went on.
type Outcome struct {
	// Action is "schedule", "too_late", "give_up" or "no_event".
	Action string          `json:"action"`
	Window *webhook.Window `json:"window,omitempty"`
	Reason webhook.Reason  `json:"reason,omitempty"`
}

// Lift parks until the forecast shows a window, or none can come.
func Lift(ctx workflow.Context, req wake.Request) (Outcome, error) {
	run := workflow.GetInfo(ctx).WorkflowExecution
	req.Key = run.RunID // a retried activity gets the same wake
	req.Resume, _ = json.Marshal(run.ID)

	var parked wake.Wake
	ctx = workflow.WithStartToCloseTimeout(ctx, time.Minute)
	if err := workflow.ExecuteActivity(ctx, (*Wakes).Register, req).Get(ctx, &parked); err != nil {
		return Outcome{}, err
	}

	// Temporal keeps a signal that comes before this wait.
	signals := workflow.GetSignalChannel(ctx, signalName)
	for limit := parked.Condition.ExpiresAt.Add(grace); ; {
		var event webhook.Event
		ok, _ := signals.ReceiveWithTimeout(ctx, limit.Sub(workflow.Now(ctx)), &event)
		switch {
		case !ok:
			return Outcome{Action: "no_event"}, ctx.Err()
		case event.WakeID != parked.ID:
			// It was meant for an earlier run with this workflow id.
		case event.Type == webhook.Expired:
			return Outcome{Action: "give_up", Reason: event.Reason}, nil
		case event.Type == webhook.Met && event.Window.Start.Before(workflow.Now(ctx)):
			return Outcome{Action: "too_late", Window: event.Window}, nil
		case event.Type == webhook.Met:
			return Outcome{Action: "schedule", Window: event.Window}, nil
		}
	}
}

// Wakes holds the activities.
type Wakes struct{ engine *wake.Engine }

// Register parks a wake for `weatherwake worker` to check.
func (w *Wakes) Register(ctx context.Context, req wake.Request) (parked wake.Wake, err error) {
	spec, err := req.Spec()
	if err == nil {
		parked, err = w.engine.Register(ctx, spec)
	}
	if _, refused := errors.AsType[*wake.FieldError](err); refused {
		err = temporal.NewNonRetryableApplicationError(err.Error(), "refused", nil)
	}
	return parked, err
}
