package wake

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	maxSteps     = 12 // the first included
	maxJobSites  = 8
	maxWaitHours = rule.MaxSpanHours
)

// canonicalSteps checks a spec's later steps, but for their rules, and fills in their defaults.
func canonicalSteps(s *Spec) error {
	switch {
	case len(s.Then) == 0:
		s.Then = nil
		return nil
	case len(s.Then) >= maxSteps:
		return spec.Invalidf("then", "has %d steps; the limit is %d after the first", len(s.Then), maxSteps-1)
	case s.Hazard:
		return spec.Invalidf("then", "cannot be combined with hazard; register a wake for each warning")
	}
	s.Then = slices.Clone(s.Then)
	sites := map[forecast.Site]bool{s.Site: true}
	for i := range s.Then {
		if err := canonicalStep(&s.Then[i], sites); err != nil {
			return decision.InStep(i+1, err)
		}
	}
	if len(sites) > maxJobSites {
		return spec.Invalidf("then", "makes %d sites; the limit is %d", len(sites), maxJobSites)
	}
	return nil
}

func canonicalStep(s *Step, sites map[forecast.Site]bool) error {
	if s.Location != (forecast.Location{}) {
		place, err := s.Location.Place()
		if err != nil {
			return spec.Invalid("location", err)
		}
		s.Location, s.Timezone = forecast.Location{Latitude: &place.Site.Lat, Longitude: &place.Site.Lng}, cmp.Or(s.Timezone, place.Zone)
		sites[place.Site] = true
	}
	s.ForHours, s.MaxWaitHours = cmp.Or(s.ForHours, 1), cmp.Or(s.MaxWaitHours, s.MinWaitHours)
	if s.Alongside && s.MaxWaitHours != 0 {
		return spec.Invalidf("alongside", "starts the step with the one before, so it takes no wait; leave one out")
	}
	return cmp.Or(
		between("for_hours", s.ForHours, 1, rule.MaxForHours),
		between("min_wait_hours", s.MinWaitHours, 0, maxWaitHours),
		between("max_wait_hours", s.MaxWaitHours, s.MinWaitHours, maxWaitHours),
		checkText("label", s.Label),
		canonicalize("timezone", &s.Timezone, canonicalZone),
	)
}

// eachLaterStep returns the first error that check has for a step after the first.
func eachLaterStep(p *decision.Plan, check func(step *decision.Plan) error) error {
	for i := range p.Then {
		if err := check(p.Step(i + 1)); err != nil {
			return decision.InStep(i+1, err)
		}
	}
	return nil
}

// ofEachStep joins the warnings that warn has for a plan's steps.
func ofEachStep(p *decision.Plan, warn func(step *decision.Plan) []string) []string {
	warnings := warn(p.Step(0))
	for i := range p.Then {
		warnings = appendNew(warnings, warn(p.Step(i+1))...)
	}
	return warnings
}

// appendSteps reads one step, or a list of them.
func appendSteps(steps []Step, text string) ([]Step, error) {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "{") {
		text = "[" + text + "]"
	}
	var more []Step
	err := json.Unmarshal([]byte(text), &more)
	if bad, ok := errors.AsType[*FieldError](err); ok {
		return nil, bad.Err
	} else if err != nil {
		return nil, errors.New(`must be a step in JSON, such as {"rules":["precip_mm <= 0"],"for_hours":4}, or a list of steps`)
	}
	return append(steps, more...), nil
}
