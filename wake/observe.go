package wake

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/observe"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// Observe stores up to 20,000 hours that an instrument of your own measured. The
// same owner's wakes that name it as their Station take their outcomes and past
// hours from it, and learn from it. A value that is sent again replaces the old
// one. Bad input is a [*FieldError], and stores nothing.
func (e *Engine) Observe(ctx context.Context, station string, hours []forecast.Observation) (Observed, error) {
	if e.refusal != nil {
		return Observed{}, e.refusal
	}
	return e.judge.Stations.Observe(ctx, e.owner, station, hours)
}

// TrackRecord counts the outcomes of the wakes that are still kept: of those with
// a tag, if tag is not empty, and of those at a site, if site is not nil. It reads
// each of them, and makes no upstream call.
func (e *Engine) TrackRecord(ctx context.Context, tag string, site *forecast.Site) (TrackRecord, error) {
	each := func(visit func(store.Wake) error) error { return e.eachRow(ctx, Query{Tag: tag}, visit) }
	return e.judge.TrackRecord(ctx, each, site)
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
	row, err := e.row(ctx, id)
	if err != nil {
		return Measured{}, err
	}
	r, err := record.Decode(row, e.rules)
	if err != nil {
		return Measured{}, err
	}
	m, traces, err := e.judge.Traces(ctx, r, from, until)
	return Measured{m.Station, observe.Rounded(m.DistanceKM), m.Hours, traces}, err
}
