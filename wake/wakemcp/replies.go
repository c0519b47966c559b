package wakemcp

import (
	"encoding/json"
	"slices"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	// maxReply is the size of a reply that lists nothing, unless more is asked for.
	maxReply = 4000

	// A preview's table gets the finest rows that keep the reply under previewTarget.
	previewTarget = 1950
)

type wakeReply struct {
	answer
	wake.Wake
	Shortened string `json:"shortened,omitempty"`
}

// shortWake leaves out as much of a wake's history as it must to fit [maxReply].
// The caller's resume value is never cut.
func shortWake(w wake.Wake) wakeReply {
	reply := wakeReply{answer: wakeAnswer(w), Wake: w}
	for _, keep := range []int{6, 3, 1, 0} {
		if size(reply) <= maxReply {
			break
		}
		reply.Shortened = "Only the latest sightings, events and attempts are here. wake_status with full has all."
		reply.Closest = shortMiss(w.Closest, keep)
		reply.Sightings = last(w.Sightings, keep)
		reply.Delivery.Events = slices.Clone(last(w.Delivery.Events, keep))
		for i, event := range reply.Delivery.Events {
			reply.Delivery.Events[i].Attempts = last(event.Attempts, 1)
		}
	}
	return reply
}

// shortMiss keeps the first few of the rules that fail, and of the hours in which they do.
func shortMiss(m *webhook.Miss, keep int) *webhook.Miss {
	if m == nil {
		return nil
	}
	short := *m
	short.Failures = slices.Clone(first(m.Failures, keep))
	for i, failure := range short.Failures {
		short.Failures[i].Hours = first(failure.Hours, keep)
	}
	return &short
}

// previewReply hides the members of a preview that hold hours.
type previewReply struct {
	answer
	Window *windowReply `json:"window"`
	wake.Preview
	Hours            []webhook.Hour `json:"hours,omitempty"`
	UncorrectedHours []webhook.Hour `json:"uncorrected_hours,omitempty"`
	Table            []string       `json:"table,omitempty"`
}

type windowReply struct {
	wake.Window
	Hours []webhook.Hour `json:"hours,omitempty"`
}

func shortWindow(w *webhook.Window) *windowReply {
	if w == nil {
		return nil
	}
	return &windowReply{Window: wake.Window{Start: w.Start, End: w.End, ClearUntil: w.ClearUntil}}
}

func newPreviewReply(engine *wake.Engine, p wake.Preview, withHours bool) previewReply {
	reply := previewReply{Preview: p, Window: shortWindow(p.Window)}
	var window *wake.Window
	var more string
	if p.Window != nil {
		window = &reply.Window.Window
	} else if len(p.Unreached) > 0 {
		more = "The forecast does not yet reach every hour."
	}
	if p.Worst != nil {
		more = "At its worst: " + p.Worst.Text + ", " + localTime(p.Worst.At, p.Timezone) + "."
	}
	reply.answer = say(p.Source, outlook(window, p.Condition, p.Timezone, p.Confidence, p.ChanceOfAny),
		planOf(p.Steps, p.Timezone), likelier(p.Likeliest, p.Confidence, p.Timezone), more)
	if withHours {
		reply.Hours, reply.UncorrectedHours = p.Hours, p.UncorrectedHours
		if p.Window != nil {
			reply.Window.Hours = p.Window.Hours
		}
		return reply
	}
	for _, keep := range []int{6, 3, 1, 0} {
		if size(reply) > previewTarget {
			reply.Closest = shortMiss(p.Closest, keep)
		}
	}
	reply.Table = newTable(engine, p).within(previewTarget - size(reply))
	if size(reply) > maxReply {
		reply.Table = nil
	}
	return reply
}

type windowsReply struct {
	answer
	wake.Windows
}

type pageReply struct {
	answer
	wake.Page
}

type recordReply struct {
	answer
	wake.TrackRecord
}

func size[Reply any](reply Reply) int {
	encoded, _ := json.Marshal(reply) // as mcp-go will, which also reports a failure
	return len(encoded)
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }
func last[T any](items []T, n int) []T  { return items[max(0, len(items)-n):] }
