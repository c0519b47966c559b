package spec

import (
	"time"

	"github.com/weatherwake/weatherwake/forecast"
)

// Observed tells what Engine.Observe kept.
type Observed struct {
	Station string    `json:"station"`
	Hours   int       `json:"hours"`
	From    time.Time `json:"from,omitzero"`
	Until   time.Time `json:"until,omitzero"`    // the end of the last hour
	TooOld  int       `json:"too_old,omitempty"` // hours left out, as over two years old
}

// Result tells how a window, or one of its rules, turned out.
type Result string

// The results.
const (
	Held    Result = "held"
	Failed  Result = "failed"
	Unknown Result = "unknown"
)

// Outcome tells whether an announced window held, by what a station measured.
type Outcome struct {
	Result     Result   `json:"result"`
	Reason     string   `json:"reason,omitempty"` // why it is unknown, which later hours may change
	Station    string   `json:"station,omitempty"`
	DistanceKM *float64 `json:"distance_km,omitempty"` // nil for an instrument of your own

	Start  time.Time     `json:"start"`
	End    time.Time     `json:"end"`
	Stated *float64      `json:"confidence,omitempty"` // as announced
	Rules  []RuleOutcome `json:"rules,omitempty"`      // those that an instrument can test
}

// RuleOutcome tells how one rule fared. Its figures are in the rule's unit.
type RuleOutcome struct {
	Rule   string   `json:"rule"`
	Result Result   `json:"result"`
	Worst  *float64 `json:"worst,omitempty"` // the value nearest to failing, or furthest past the limit
	Limit  *float64 `json:"limit,omitempty"`
	By     *float64 `json:"by,omitempty"` // how far Worst is from Limit
}

// TrackRecord sets the chances that were stated beside how often the windows held.
type TrackRecord struct {
	All   Tally   `json:"all"`
	Sites []Tally `json:"sites"` // those with the most windows first
	Tags  []Tally `json:"tags"`
}

// Tally counts the outcomes of the announced windows that have passed.
type Tally struct {
	Site    *forecast.Site `json:"location,omitempty"` // set with Station in [TrackRecord.Sites]
	Station string         `json:"station,omitempty"`
	Tag     string         `json:"tag,omitempty"` // set in [TrackRecord.Tags]

	Windows int `json:"windows"`
	Held    int `json:"held"`
	Failed  int `json:"failed"`
	Unknown int `json:"unknown"`

	// Scored counts the windows that held or failed, with every rule measured.
	// Stated is their mean chance, and HeldShare the share of them that held.
	Scored    int      `json:"scored"`
	Stated    *float64 `json:"stated,omitempty"`
	HeldShare *float64 `json:"held_share,omitempty"`
}
