package wake

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// Targets returns, in order, the names that this handle may give in [Spec.Notify]:
// the engine's own, and those that workers have published.
func (e *Engine) Targets(ctx context.Context) ([]string, error) {
	if e.refusal != nil {
		return nil, e.refusal
	}
	return e.targets.Names(ctx, e.db, e.owner, e.now())
}

// SendTest makes one attempt to hand a target a wake.test event, which resumes
// nothing. A target that this engine does not deliver to is a [*FieldError].
func (e *Engine) SendTest(ctx context.Context, target string) error {
	event := webhook.Event{Type: webhook.Test, WebhookID: "msg_test_" + strings.ToLower(rand.Text()), Label: "WeatherWake"}
	event.Summary = summary.Of(&event, nil, summary.Details{})
	_, notifier, err := e.notifier(ctx, target)
	if err != nil {
		return err
	}
	return e.sendNow(ctx, notifier, event)
}

// notifier returns a target that the handle may use, and its name as stored.
func (e *Engine) notifier(ctx context.Context, target string) (string, Notifier, error) {
	if e.refusal != nil {
		return "", nil, e.refusal
	}
	names, err := deliver.CanonicalTargets([]string{target})
	if err != nil || len(names) != 1 {
		return "", nil, spec.Invalidf("notify", "must be the name of one target")
	}
	notifier, err := e.targets.Notifier(ctx, store.Route{Owner: e.owner, Target: names[0]})
	if errors.Is(err, deliver.ErrElsewhere) {
		err = spec.Invalidf("notify", "names %q, which is not a target that this process can send to", names[0])
	}
	return names[0], notifier, err
}

// sendNow makes one attempt with an event that is about no one wake, and is not stored.
func (e *Engine) sendNow(ctx context.Context, notifier Notifier, event webhook.Event) error {
	event.Timestamp, event.Owner, event.Notice = e.now().Truncate(time.Second), e.owner, webhook.Notice
	body, err := event.Encode()
	if err != nil {
		return err
	}
	return notifier.Notify(ctx, webhook.Message{ID: event.WebhookID, Body: body})
}

// targetWarning warns of a wake that has nowhere to send its events.
func (e *Engine) targetWarning(ctx context.Context, p *decision.Plan, now time.Time) []string {
	if len(p.Targets()) > 0 {
		return nil
	}
	choice, _ := e.targets.Choose(ctx, e.db, p.Owner, nil, now)
	if !choice.None {
		return nil
	}
	return []string{"No target is set up, so no message or webhook will be sent until the operator adds one."}
}

// MissingTarget is a target that some wakes need, and that neither this engine nor
// any running worker has for their owner.
type MissingTarget struct {
	Name, Owner string
	Wakes       int // that are live
	Events      int // that are pending
}

// MissingTargets finds the wakes and events that have nowhere to go, as after a
// target was renamed. It reads every live wake, so it suits a check-up and not a probe.
func (e *Engine) MissingTargets(ctx context.Context) ([]MissingTarget, error) {
	served, err := e.targets.Served(ctx, e.db, e.now())
	if err != nil {
		return nil, err
	}
	var missing []MissingTarget
	count := func(r store.Route, wakes, events int) {
		if !e.sees(r.Owner) || served(r) {
			return
		}
		name := deliver.TargetName(r.Target)
		i := slices.IndexFunc(missing, func(m MissingTarget) bool { return m.Name == name && m.Owner == r.Owner })
		if i < 0 {
			i, missing = len(missing), append(missing, MissingTarget{Name: name, Owner: r.Owner})
		}
		missing[i].Wakes += wakes
		missing[i].Events += events
	}
	err = e.eachLive(ctx, "", func(r *record.Wake) {
		names := r.Plan.Targets()
		if len(names) == 0 {
			names = []string{""}
		}
		for _, name := range names {
			count(store.Route{Owner: r.Plan.Owner, Target: name}, 1, 0)
		}
	})
	if err != nil {
		return nil, err
	}
	err = record.EachEventPage(ctx, e.db, store.EventQuery{State: store.Pending}, func(page []store.Event) error {
		for _, event := range page {
			count(store.Route{Owner: event.Owner, Target: event.Target}, 0, 1)
		}
		return nil
	})
	return missing, err
}
