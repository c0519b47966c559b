package webhook

import "time"

// Step is a later part of a job, as it was asked for.
type Step struct {
	Alongside    bool      `json:"alongside,omitempty"` // it starts with the step before
	ForHours     int       `json:"for_hours"`
	Label        string    `json:"label,omitempty"`
	Location     *Location `json:"location,omitempty"` // nil for that of the step before
	MaxWaitHours int       `json:"max_wait_hours,omitempty"`
	MinWaitHours int       `json:"min_wait_hours,omitempty"`
	Rules        []string  `json:"rules"`
	Timezone     string    `json:"timezone,omitempty"`
}

// StepWindow is when one step of a job is planned.
type StepWindow struct {
	End   time.Time `json:"end"`
	Label string    `json:"label"`
	Start time.Time `json:"start"`
}
