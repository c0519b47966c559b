package spec

import (
	"time"

	"github.com/weatherwake/weatherwake/forecast"
)

// Station is an instrument of your own, or an airport that wakes have needed.
type Station struct {
	Name    string         `json:"name"`
	Owner   string         `json:"owner,omitempty"`
	Airport bool           `json:"airport,omitempty"`
	Site    *forecast.Site `json:"location,omitempty"` // of an instrument, that of the last wake to name it
	Metrics []string       `json:"metrics,omitempty"`  // all that it has measured

	FirstHour   time.Time `json:"first_hour,omitzero"` // the start of the first UTC day that is kept
	LastReading time.Time `json:"last_reading,omitzero"`
	Problem     string    `json:"problem,omitempty"` // why it gives no hours at present

	DaysLearned int  `json:"days_learned"`
	Unlearned   bool `json:"unlearned,omitempty"` // it has a history that Engine.LearnStation could learn from

	Biases []Bias  `json:"biases,omitempty"`
	Doubts []Doubt `json:"doubts,omitempty"`
}

// Bias is how much more an instrument read than was forecast, on average, when it was last compared.
type Bias struct {
	Metric string  `json:"metric"`
	Bias   float64 `json:"bias"` // in the metric's unit
	Hours  int     `json:"hours"`
}

// Doubt is a sign that one of an instrument's sensors is wrong. Until its owner confirms
// that it is real, the sensor changes no chance, and no window counts as held by it.
type Doubt struct {
	Metric    string    `json:"metric,omitempty"` // empty if it is about the clock
	Text      string    `json:"text"`             // follows the name, as in "reads 28% of the forecast's wind"
	Since     time.Time `json:"since,omitzero"`   // zero if no earlier hours are known to be right
	Confirmed bool      `json:"confirmed,omitempty"`
}
