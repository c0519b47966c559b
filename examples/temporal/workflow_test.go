package main

import (
	"context"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/testsuite"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestLift(t *testing.T) {
	start := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	met := webhook.Event{Type: webhook.Met, WakeID: "ours", Window: &webhook.Window{Start: start.Add(4 * time.Hour)}}
	for name, c := range map[string]struct {
		event webhook.Event
		after time.Duration
		want  string
	}{
		"met in time":                {met, time.Hour, "schedule"},
		"met after the window began": {met, 5 * time.Hour, "too_late"},
		"expired, and days late":     {webhook.Event{Type: webhook.Expired, WakeID: "ours"}, 5 * 24 * time.Hour, "give_up"},
		"another run's event":        {webhook.Event{Type: webhook.Expired, WakeID: "theirs"}, time.Hour, "no_event"},
	} {
		t.Run(name, func(t *testing.T) {
			env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
			env.SetStartTime(start)
			env.RegisterActivityWithOptions(func(context.Context, wake.Request) (wake.Wake, error) {
				return wake.Wake{ID: "ours", Condition: webhook.Condition{ExpiresAt: start.Add(48 * time.Hour)}}, nil
			}, activity.RegisterOptions{Name: "Register"})
			env.RegisterDelayedCallback(func() { env.SignalWorkflow(signalName, c.event) }, c.after)
			env.ExecuteWorkflow(Lift, wake.Request{})

			var got Outcome
			if err := env.GetWorkflowResult(&got); err != nil || got.Action != c.want {
				t.Errorf("got %+v, %v; want %s", got, err, c.want)
			}
		})
	}
}
