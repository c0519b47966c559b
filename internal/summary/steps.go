package summary

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/webhook"
)

const maxStepLabel = 30

// StepName names a step, which is counted from 0, by its number and any label.
func StepName(step int, label string) string {
	if label = textutil.Line(label, maxStepLabel); label == "" || step == 0 { // the first has the wake's
		return fmt.Sprintf("step %d", step+1)
	}
	return fmt.Sprintf("step %d (%s)", step+1, label)
}

// laterSteps returns a sentence on when the steps after the first are planned. Of a
// long job it gives the next two and the last.
func (s sentences) laterSteps() string {
	var told []string
	for i, step := range s.event.Steps {
		if i == 1 || i == 2 || i > 2 && i == len(s.event.Steps)-1 {
			told = append(told, cmp.Or(textutil.Line(step.Label, maxStepLabel), StepName(i, ""))+" from "+s.moment(step.Start))
		}
	}
	if len(told) == 0 {
		return ""
	}
	return " Then " + strings.Join(told, "; ") + "."
}

// jobLost tells that a job can no longer be done as a whole.
func (s sentences) jobLost() string {
	text := "the job from " + s.moment(s.event.Window.Start) + " " + s.site() + " no longer fits the forecast."
	if s.event.Type == webhook.Interrupted {
		text = "the rest of " + text
	}
	return text + s.failure(capitalized(s.blocker())+" now fails ")
}

// blocker names the step that the closest miss is about.
func (s sentences) blocker() string {
	e := s.event
	if e.Closest == nil || e.Closest.Step < 2 || e.Closest.Step-2 >= len(e.Condition.Then) {
		return StepName(0, "")
	}
	return StepName(e.Closest.Step-1, e.Condition.Then[e.Closest.Step-2].Label)
}
