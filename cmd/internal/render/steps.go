package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/weatherwake/weatherwake/webhook"
)

// steps prints the plan of a job.
func steps(w io.Writer, planned []webhook.StepWindow, zone string) {
	for i, step := range planned {
		row(w, fmt.Sprintf("Step %d", i+1), strings.TrimSpace(window(step.Start, step.End, step.End, zone)+"  "+step.Label))
	}
}

func laterStep(s webhook.Step) string {
	text := fmt.Sprintf("%d h of %s", s.ForHours, strings.Join(s.Rules, "; "))
	if l := s.Location; l != nil {
		text += fmt.Sprintf(", at %v, %v", l.Latitude, l.Longitude)
	}
	switch {
	case s.Alongside:
		text += ", alongside"
	case s.MaxWaitHours > 0:
		text += fmt.Sprintf(", after %d to %d h", s.MinWaitHours, s.MaxWaitHours)
	}
	return text
}
