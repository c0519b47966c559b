package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// tellChecks counts the checks of the last tick, and tells what they changed.
func (r *run) tellChecks(ctx context.Context) error {
	health, err := r.engine.Health(ctx)
	if err != nil {
		return err
	}
	usage, res := health.Checks, &r.result
	res.CallsPerDay, res.BusiestDay = usage.PerDay, max(res.BusiestDay, usage.Used)

	looked, calls, reports := 0, 0, map[string]wake.CheckReport{}
	for _, report := range r.checked {
		reports[report.WakeID], calls = report, calls+report.Calls
		if report.Looked {
			looked++
		}
	}
	r.checked, res.Checks, res.UpstreamCalls = nil, res.Checks+looked, res.UpstreamCalls+calls
	if looked > 0 && !r.Phone {
		text := textutil.Count(looked, "check") + ", " + textutil.Count(calls, "upstream call")
		if r.CallsPerDay > 0 {
			text += fmt.Sprintf(" (%d of today's %d spent)", usage.Used, usage.PerDay)
		}
		r.say("worker", "%s", text)
	}

	for i, was := range r.wakes {
		if r.wakes[i], err = r.engine.Get(ctx, was.ID); err != nil {
			return err
		}
		if report, ok := reports[was.ID]; ok && !r.Phone {
			r.tellCheck(was, r.wakes[i], report, usage.ResetsAt)
		}
		r.tellStation(was, r.wakes[i])
	}
	return nil
}

func (r *run) tellCheck(was, w wake.Wake, report wake.CheckReport, nextDay time.Time) {
	switch {
	case report.Error != nil && report.Error.Kind == forecast.OverBudget.String():
		r.result.Deferred++
		if !w.NextCheck.Before(nextDay) {
			r.result.ToNextDay++
		}
		r.say("worker", "%s: no budget left; waits for %s UTC", w.Label, w.NextCheck.Format("15:04"))
	case report.Event == webhook.Met:
		r.say("worker", "%s: window at hour %d; sends %s", w.Label, r.hour(w.Window.Start), report.Event)
	case w.Window == nil:
	case was.Window == nil:
		r.say("worker", "%s: sees a window at hour %d", w.Label, r.hour(w.Window.Start))
	case !w.Window.Start.Equal(was.Window.Start):
		r.say("worker", "%s: the window moves to hour %d", w.Label, r.hour(w.Window.Start))
	}
}

// tellDeliveries tells what the receiver has heard and resumed, in the order of
// the wakes: that in which they arrived is a matter of chance.
func (r *run) tellDeliveries(ctx context.Context) error {
	heard, resumed, err := r.receiver.news(ctx)
	if err != nil {
		return err
	}
	for i, w := range r.wakes {
		o := &r.result.Wakes[i]
		for _, x := range heard {
			event, err := webhook.Message{Body: x.body}.Event()
			if err != nil {
				return err
			}
			if event.WakeID != w.ID {
				continue
			}
			id, note := x.header.Get("Webhook-Id"), ""
			if slices.ContainsFunc(o.Deliveries, func(d Delivery) bool { return d.WebhookID == id }) {
				note = ", for the same webhook-id"
			}
			o.Deliveries, r.lastHeard = append(o.Deliveries, Delivery{id, x.reply}), x
			if r.Phone {
				r.say("phone", "%s", event.Summary)
			} else {
				r.say("receiver", "%s: %s%s", w.Label, x.reply, note)
			}
		}
		for _, event := range resumed {
			if event.WakeID == w.ID && !r.Phone {
				o.Resumes++
				r.say("receiver", "%s: resumes %s", w.Label, event.Resume)
			}
		}
	}
	return nil
}
