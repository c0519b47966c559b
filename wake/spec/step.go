package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/webhook"
)

// Step is a later part of a job. Its spans count from its own start and end.
type Step struct {
	Label    string   `json:"label,omitempty"`
	Rules    []string `json:"rules"`
	ForHours int      `json:"for_hours,omitempty"` // 1 by default

	// Location is by default that of the step before, and so then is Timezone. A
	// wake may have 8 sites.
	Location forecast.Location `json:"location,omitzero"`
	Timezone string            `json:"timezone,omitempty"`

	// The step starts from MinWaitHours to MaxWaitHours after the step before it ends.
	// MaxWaitHours is by default the least wait, and at most 384.
	MinWaitHours int `json:"min_wait_hours,omitempty"`
	MaxWaitHours int `json:"max_wait_hours,omitempty"`

	// Alongside starts the step with the one before it, in place of a wait.
	Alongside bool `json:"alongside,omitempty"`
}

// UnmarshalJSON refuses a field that a step does not have, so that a misspelt wait
// is not taken for none.
func (s *Step) UnmarshalJSON(data []byte) error {
	type fields Step
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode((*fields)(s))
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Invalidf("then", `%s cannot be a JSON %s; write it as in {"rules":["precip_mm <= 0"],"for_hours":4}`,
			cmp.Or(mismatch.Field, "a step"), mismatch.Value)
	}
	if err != nil {
		return Invalidf("then", "%v; a step has rules, for_hours, label, location, timezone, min_wait_hours, "+
			"max_wait_hours and alongside", err)
	}
	return nil
}

func wireSteps(steps []Step) (wire []webhook.Step) {
	for _, s := range steps {
		step := webhook.Step{
			Alongside: s.Alongside, ForHours: s.ForHours, Label: s.Label, Rules: s.Rules, Timezone: s.Timezone,
			MinWaitHours: s.MinWaitHours, MaxWaitHours: s.MaxWaitHours,
		}
		if l := s.Location; l.Latitude != nil && l.Longitude != nil {
			step.Location = &webhook.Location{Latitude: *l.Latitude, Longitude: *l.Longitude}
		}
		wire = append(wire, step)
	}
	return wire
}

// StepsOf returns the later steps of a condition, as a [Spec] has them.
func StepsOf(c webhook.Condition) (steps []Step) {
	for _, s := range c.Then {
		step := Step{
			Alongside: s.Alongside, ForHours: s.ForHours, Label: s.Label, Rules: slices.Clone(s.Rules), Timezone: s.Timezone,
			MinWaitHours: s.MinWaitHours, MaxWaitHours: s.MaxWaitHours,
		}
		if l := s.Location; l != nil {
			step.Location = forecast.Location{Latitude: new(l.Latitude), Longitude: new(l.Longitude)}
		}
		steps = append(steps, step)
	}
	return steps
}
