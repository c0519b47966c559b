package backtest

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

// parseJob parses the later steps of a condition, and adds their needs to the first's.
func (t *trial) parseJob(c webhook.Condition) error {
	t.job = rule.Job{{Rules: t.rules, ForHours: c.ForHours}}
	for i, s := range c.Then {
		rules, err := rule.ParseSet(s.Rules)
		if err != nil {
			return badField("then", "step %d: %w", i+2, err)
		}
		if unjudged := rules.Unjudged(t.Archive.Metrics()); len(unjudged) > 0 {
			return badField("then", "the archive cannot judge %q; it holds %s", unjudged[0], t.Archive.Metrics())
		}
		t.job = append(t.job, rule.Step{
			Rules: rules, ForHours: s.ForHours, MinWait: s.MinWaitHours, MaxWait: s.MaxWaitHours, Alongside: s.Alongside,
		})
		offset, _ := t.job.Offset(i + 1)
		needs := rules.Needs(s.ForHours)
		t.needs.Metrics, t.needs.Zone = t.needs.Metrics|needs.Metrics, t.needs.Zone || needs.Zone
		t.needs.Before, t.needs.After = max(t.needs.Before, needs.Before-offset),
			max(t.needs.After, offset+s.ForHours+needs.After-c.ForHours)
	}
	return nil
}

func (t *trial) isJob() bool { return len(t.job) > 1 }

// judgeFrom returns what tells whether the window, or some plan, held from a start.
func (t *trial) judgeFrom(truth *rule.Series, deadline time.Time) func(start time.Time) rule.Verdict {
	if t.isJob() {
		return t.job.Planner(slices.Repeat([]*rule.Series{truth}, len(t.job)), deadline).Judge
	}
	return func(start time.Time) rule.Verdict { return t.rules.Judge(truth, start, t.Spec.ForHours) }
}

// judgePlan tells whether every step held where it was announced.
func (t *trial) judgePlan(truth *rule.Series, starts []time.Time) (verdict rule.Verdict) {
	for i, s := range t.job {
		step := s.Rules.Judge(truth, starts[i], s.ForHours)
		if step == rule.Fails {
			return step
		}
		verdict = max(verdict, step)
	}
	return verdict
}
