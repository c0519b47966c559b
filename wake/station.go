package wake

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/readings"
)

// Upload stores one reading of an instrument of your own. Readings may come late, twice
// or in any order, up to 7 days after they were made. An hour counts as measured once
// a later reading has come. Bad input is a [*FieldError], and stores nothing.
func (e *Engine) Upload(ctx context.Context, station string, reading readings.Reading) error {
	if e.refusal != nil {
		return e.refusal
	}
	return e.judge.Stations.Upload(ctx, e.owner, station, reading)
}

// Stations lists the owner's instruments, by name. The engine that [New] returns lists
// everyone's, and then the airports. It makes no upstream call.
func (e *Engine) Stations(ctx context.Context) ([]Station, error) {
	if e.refusal != nil {
		return nil, e.refusal
	}
	return e.judge.Stations.List(ctx, e.owner)
}

// Station describes one of the owner's instruments. A name that has sent nothing is a
// [*FieldError], as it is for the other methods that take one.
func (e *Engine) Station(ctx context.Context, name string) (Station, error) {
	if e.refusal != nil {
		return Station{}, e.refusal
	}
	return e.judge.Stations.Station(ctx, e.owner, name)
}

// StationHours returns what an instrument measured in the hours that start in [from, until).
func (e *Engine) StationHours(ctx context.Context, name string, from, until time.Time) ([]forecast.Observation, error) {
	if e.refusal != nil {
		return nil, e.refusal
	}
	return e.judge.Stations.Hours(ctx, e.owner, name, from, until)
}

// ConfirmStation says that what is in doubt about an instrument is real, as the low
// readings of a sheltered anemometer are.
func (e *Engine) ConfirmStation(ctx context.Context, name string) error {
	if e.refusal != nil {
		return e.refusal
	}
	return e.judge.Stations.Confirm(ctx, e.owner, name)
}

// ForgetStation drops what an instrument has taught, as after it is moved. Its hours stay.
func (e *Engine) ForgetStation(ctx context.Context, name string) error {
	if e.refusal != nil {
		return e.refusal
	}
	return e.judge.Stations.Forget(ctx, e.owner, name)
}

// LearnStation learns from an instrument's stored hours at once, by the past forecasts
// for its site, which [archive.Backfill] fetches. That replaces what it has taught about
// the archive's source. progress may be nil.
func (e *Engine) LearnStation(ctx context.Context, name string, past *archive.Archive, progress func(done, total int)) error {
	if e.refusal != nil {
		return e.refusal
	}
	if progress == nil {
		progress = func(int, int) {}
	}
	return e.judge.Stations.LearnHistory(ctx, e.owner, name, past, progress)
}
