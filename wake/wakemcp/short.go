package wakemcp

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/webhook"
)

// previewBytes is the size that a preview's text aims to stay under.
const previewBytes = 1950

// previewText is a preview as a model reads it. It stays JSON, with the members
// of the structured content, because programs parse it. The fields here come
// first, and hide the longer ones of the same name.
type previewText struct {
	Answer  string       `json:"answer"`
	Window  *wake.Window `json:"window"`
	Closest *missText    `json:"closest,omitempty"`
	wake.Preview
	Hours []webhook.Hour `json:"hours,omitempty"` // only if fields or units asked for them
	Table []string       `json:"table,omitempty"`
}

type missText struct {
	Summary    string              `json:"summary"`
	Start      time.Time           `json:"start"`
	End        time.Time           `json:"end"`
	Suggestion *webhook.Suggestion `json:"suggestion,omitempty"`
}

func shortPreview(engine *wake.Engine, in operation.PreviewArgs, p wake.Preview) previewText {
	text := previewText{Preview: p}
	if w := p.Window; w != nil {
		text.Window = &wake.Window{Start: w.Start, End: w.End, ClearUntil: w.ClearUntil}
	}
	if m := p.Closest; m != nil {
		text.Closest = &missText{m.Summary, m.Start, m.End, m.Suggestion}
	}
	text.Answer = answer(text.Window, p.Condition, p.Timezone, p.Confidence, p.ChanceOfAny)
	if p.Window == nil && len(p.Unreached) > 0 {
		text.Answer += " The forecast does not yet reach every hour."
	}
	if len(in.Fields) > 0 || in.Units != "" {
		text.Hours = p.Hours
		return text
	}
	rest, _ := textutil.JSON(text) // a failure shows when the reply is encoded
	text.Table = newTable(engine, p).within(previewBytes - len(rest))
	return text
}

// answer says in a sentence or two whether there is a window, and how likely.
func answer(w *wake.Window, c webhook.Condition, zone string, chance, ofAny *float64) string {
	text := fmt.Sprintf("The forecast shows no window of %d h by %s.", c.ForHours, localTime(c.ExpiresAt, zone))
	if w != nil {
		text = fmt.Sprintf("A window of %d h opens %s, and the rules hold until %s.", c.ForHours, localTime(w.Start, zone), localTime(w.ClearUntil, zone))
	}
	if ofAny != nil {
		text += " Chance that some window comes by the deadline: " + summary.Percent(*ofAny) + "."
	}
	if chance != nil {
		text += " Chance that this one holds: " + summary.Percent(*chance) + "."
	}
	return text
}

func localTime(t time.Time, zone string) string {
	return t.In(predict.ZoneOrUTC(zone)).Format("Mon 2 Jan 15:04 MST")
}

// statusText is a wake with a sentence or two in front.
type statusText struct {
	Answer string `json:"answer"`
	wake.Wake
}

func shortStatus(_ *wake.Engine, _ operation.IDArgs, w wake.Wake) statusText {
	parts := []string{"The wake is " + string(w.Status) + "."}
	switch {
	case w.Reason != "":
		parts[0] = fmt.Sprintf("The wake expired (%s).", w.Reason)
	case w.Status == wake.Cancelled:
	case w.Status == wake.Met && !w.InterruptedAt.IsZero():
		parts[0] = "The wake was interrupted " + localTime(w.InterruptedAt, w.Timezone) + ": the forecast no longer met the rules for the rest of its window."
	case w.Window != nil || w.ChanceOfAny != nil:
		parts = append(parts, answer(w.Window, w.Condition, w.Timezone, w.Confidence, w.ChanceOfAny))
	default:
		parts = append(parts, w.Waiting)
	}
	if w.LastError != nil && w.Window != nil {
		parts = append(parts, "The last check got no forecast.")
	}
	return statusText{strings.TrimSpace(strings.Join(parts, " ")), w}
}

// runShort is like run, with a text that shorten makes from the result.
func runShort[In, Out, Text any](t tools, op operation.Func[In, Out], shorten func(*wake.Engine, In, Out) Text) func(context.Context, In) (mcptool.Reply[Out], error) {
	return func(ctx context.Context, in In) (mcptool.Reply[Out], error) {
		reply, err := run(t, op)(ctx, in)
		if err == nil {
			reply.TextJSON, err = textutil.JSON(shorten(t.engine, in, reply.Value))
		}
		return reply, err
	}
}
