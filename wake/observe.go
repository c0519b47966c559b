package wake

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/observe"
)

// Observed tells what [Engine.Observe] kept.
type Observed struct {
	Station string    `json:"station"`
	Hours   int       `json:"hours"`
	From    time.Time `json:"from,omitzero"`
	Until   time.Time `json:"until,omitzero"`    // the end of the last hour
	TooOld  int       `json:"too_old,omitempty"` // hours left out, as older than any wake that is kept
}

// Observe stores up to 10,000 hours that an instrument of your own measured. The
// same owner's wakes that name it as their Station take their outcomes and past
// hours from it, and learn from it. A value that is sent again replaces the old
// one. Bad input is a [*FieldError], and stores nothing.
func (e *Engine) Observe(ctx context.Context, station string, hours []forecast.Observation) (Observed, error) {
	if e.scope.Err != nil {
		return Observed{}, publicError(e.scope.Err)
	}
	receipt, err := e.judge.Stations.Observe(ctx, e.scope.Owner, station, hours)
	return Observed(receipt), publicError(err)
}

// Outcome tells whether an announced window held, by what a station measured.
type Outcome struct {
	Result     string   `json:"result"`           // "held", "failed" or "unknown"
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
	Result string   `json:"result"`
	Worst  *float64 `json:"worst,omitempty"` // the value nearest to failing, or furthest past the limit
	Limit  *float64 `json:"limit,omitempty"`
	By     *float64 `json:"by,omitempty"` // how far Worst is from Limit
}

func outcomeOf(o *observe.Outcome) *Outcome {
	if o == nil {
		return nil
	}
	out := &Outcome{Result: o.Result, Reason: o.Reason, Station: o.Station, DistanceKM: o.DistanceKM, Start: o.Start, End: o.End, Stated: o.Stated}
	for _, r := range o.Rules {
		out.Rules = append(out.Rules, RuleOutcome(r))
	}
	return out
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

// TrackRecord counts the outcomes of the wakes that are still kept: of those with
// a tag, if tag is not empty, and of those at a site, if site is not nil. It reads
// each of them, and makes no upstream call.
func (e *Engine) TrackRecord(ctx context.Context, tag string, site *forecast.Site) (TrackRecord, error) {
	r, err := e.judge.TrackRecord(ctx, func(visit func(store.Wake) error) error { return e.manager.Each(ctx, tag, visit) }, site)
	out := TrackRecord{Tally(r.All), make([]Tally, len(r.Sites)), make([]Tally, len(r.Tags))}
	for i := range r.Sites {
		out.Sites[i] = Tally(r.Sites[i])
	}
	for i := range r.Tags {
		out.Tags[i] = Tally(r.Tags[i])
	}
	return out, publicError(err)
}

// Measured is what a wake's station measured, for drawing over a [Chart].
type Measured struct {
	Station    string   // empty if the wake has none
	DistanceKM *float64 // nil for an instrument of your own
	Hours      []forecast.Observation
	Traces     []rule.Trace // one for each rule, in order; none if there are no hours
}

// Measured returns what the station of a wake measured in the hours that start
// in [from, until). It makes no upstream call.
func (e *Engine) Measured(ctx context.Context, id string, from, until time.Time) (Measured, error) {
	w, err := e.manager.Record(ctx, id)
	if err != nil {
		return Measured{}, publicError(err)
	}
	m, traces, err := e.judge.Traces(ctx, w, from, until)
	return Measured{m.Station, observe.Rounded(m.DistanceKM), m.Hours, traces}, err
}
