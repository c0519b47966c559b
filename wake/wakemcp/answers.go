package wakemcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// answer begins every reply. Some clients show a model only the text, and others
// only the structured content, so both are the same JSON.
type answer struct {
	Answer string `json:"answer"`
}

// say joins sentences about weather from a source.
func say(source string, sentences ...string) answer {
	if source == "synthetic" {
		sentences = append(sentences, mcptool.MadeUp)
	}
	sentences = slices.DeleteFunc(sentences, func(s string) bool { return s == "" })
	return answer{strings.Join(sentences, " ")}
}

// outlook tells whether there is a window, and how likely it is.
func outlook(w *wake.Window, c webhook.Condition, zone string, chance, ofAny *float64) string {
	if c.Hazard {
		return hazardOutlook(w, zone, chance, ofAny)
	}
	text := fmt.Sprintf("The forecast shows no window of %d h by %s.", c.ForHours, localTime(c.ExpiresAt, zone))
	if w != nil {
		text = fmt.Sprintf("A window of %d h opens %s, and the rules hold until %s.",
			c.ForHours, localTime(w.Start, zone), localTime(w.ClearUntil, zone))
	}
	if ofAny != nil {
		text += " Chance that some window comes by the deadline: " + summary.Percent(*ofAny) + "."
	}
	if chance != nil {
		text += " Chance that this one holds: " + summary.Percent(*chance) + "."
	}
	return text
}

func hazardOutlook(spell *wake.Window, zone string, chance, ofAny *float64) string {
	text := "The forecast shows no such weather."
	if spell != nil {
		text = fmt.Sprintf("Such weather is expected from %s to %s.", localTime(spell.Start, zone), localTime(spell.End, zone))
	}
	if chance = cmp.Or(chance, ofAny); chance != nil {
		text += " Chance that it comes: " + summary.Percent(*chance) + "."
	}
	return text
}

// planOf tells when each later step of a job starts.
func planOf(steps []webhook.StepWindow, zone string) string {
	if len(steps) < 2 {
		return ""
	}
	var starts []string
	for i, step := range steps[1:] {
		name := cmp.Or(textutil.Line(step.Label, 30), fmt.Sprint("step ", i+2))
		starts = append(starts, name+" "+localTime(step.Start, zone))
	}
	return "Then: " + strings.Join(starts, "; ") + ". The chance is of the whole plan."
}

func likelier(best *webhook.Likeliest, chance *float64, zone string) string {
	if !summary.ClearlyLikelier(best, chance) {
		return ""
	}
	return fmt.Sprintf("The window from %s is likelier, at %s.", localTime(best.Start, zone), summary.Percent(best.Confidence))
}

func wakeAnswer(w wake.Wake) answer {
	state, detail := "The wake is "+string(w.Status)+".", ""
	switch {
	case w.Reason != "":
		state = fmt.Sprintf("The wake expired (%s).", w.Reason)
	case w.Status == wake.Cancelled:
	case w.Status == wake.Met && !w.InterruptedAt.IsZero():
		state = "The wake was interrupted " + localTime(w.InterruptedAt, w.Timezone) +
			": the forecast no longer met the rules for the rest of its window."
	case w.Window != nil || w.ChanceOfAny != nil && w.TooSoon == nil:
		detail = outlook(w.Window, w.Condition, w.Timezone, w.Confidence, w.ChanceOfAny)
	default:
		detail = w.Waiting
	}
	if w.LastError != nil && w.Window != nil {
		detail += " The last check got no forecast."
	}
	if w.Created {
		state = "The wake is registered. To be woken by it, call wait_for_wake."
	}
	return say(cmp.Or(w.Source, w.Condition.Source), state, detail, planOf(w.Steps, w.Timezone),
		likelier(w.Likeliest, w.Confidence, w.Timezone))
}

func windowsAnswer(found wake.Windows) answer {
	var source, blind string
	for _, site := range found.Sites {
		if site.Error != "" {
			blind = "Some sites had no forecast, and may have windows."
		}
		if source != "synthetic" {
			source = site.Source
		}
	}
	if len(found.Items) == 0 {
		return say(source, "The forecast shows no window by the deadline. Each site has its closest miss.", blind)
	}
	best := found.Items[0]
	text := fmt.Sprintf("The first in this order opens %s at %s.", best.StartLocal, best.Label)
	if best.Confidence != nil {
		text += " Chance that it holds: " + summary.Percent(*best.Confidence) + "."
	}
	return say(source, text, blind)
}

func pageAnswer(page wake.Page) answer {
	if page.NextCursor != "" {
		return answer{fmt.Sprintf("Wakes on this page: %d. For more, give next_cursor as cursor.", len(page.Items))}
	}
	return answer{fmt.Sprintf("Wakes on this page: %d. There are no more.", len(page.Items))}
}

func recordAnswer(all wake.Tally) answer {
	if all.Windows == 0 {
		return answer{"No announced window has passed at a site with a station yet."}
	}
	text := fmt.Sprintf("Announced windows that have passed: %d. By instruments, %d held, %d failed and %d are unknown.",
		all.Windows, all.Held, all.Failed, all.Unknown)
	if all.Stated != nil && all.HeldShare != nil {
		text += fmt.Sprintf(" Of the %d with every rule measured, %.0f%% held, against a stated %.0f%%.",
			all.Scored, 100**all.HeldShare, 100**all.Stated)
	}
	return answer{text}
}

func localTime(t time.Time, zoneName string) string {
	zone, err := forecast.LoadZone(zoneName)
	if err != nil {
		zone = time.UTC
	}
	return t.In(zone).Format("Mon 2 Jan 15:04 MST")
}
