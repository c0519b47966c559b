package predict

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
)

// maxLocalVersions bounds the versions of one forecast that are kept for sharing.
const maxLocalVersions = 16

// Stations tells what a wake's station adds to a forecast.
type Stations interface {
	Local(ctx context.Context, p *decision.Plan, f *forecast.Forecast, use Use) Local
}

// Use is what a forecast is wanted for.
type Use int

// The uses of a forecast.
const (
	ForCheck   Use = iota // there are many, so they may read the store a minute late
	ForPreview            // it reads the store as it is
	ForStatus             // so does this, and it makes no upstream call
)

// Local is what a station adds to a forecast. The zero Local adds nothing.
type Local struct {
	Model *confidence.Model // nil if nothing has been learned
	Basis string            // empty for the model's own
	Past  *PastHours        // nil unless the rules read hours that the station measured
}

// PastHours are hours that have ended, as measured and as last forecast.
type PastHours struct{ Measured, Forecast []rule.Hour }

// With returns the forecast with what a station adds. The wakes that have the
// same station share the result.
func (f *Forecast) With(local Local) *Forecast {
	if local == (Local{}) {
		return f
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if ready := f.versions[local]; ready != nil {
		return ready
	}
	ready := &Forecast{Forecast: f.Forecast, Fetched: f.Fetched, cache: f.cache, model: cmp.Or(local.Model, f.model), basis: local.Basis}
	if local.Past != nil {
		ready.measured = alignedTo(f.Fetched.Hours[0].Start, local.Past.Measured)
		ready.Series = rule.NewSeries(withPast(f.Fetched.Hours, local.Past.Forecast, ready.measured), placeOf(f.Fetched, f.Location))
	}
	if f.versions == nil || len(f.versions) >= maxLocalVersions {
		f.versions = map[Local]*Forecast{}
	}
	f.versions[local] = ready
	return ready
}

// alignedTo moves whole hours to the minute on which a source's hours begin,
// which for some is half past.
func alignedTo(first time.Time, hours []rule.Hour) []rule.Hour {
	hours = slices.Clone(hours)
	for i := range hours {
		hours[i].Start = hours[i].Start.Add(first.Sub(first.Truncate(time.Hour)))
	}
	return hours
}

// withPast returns a forecast's hours with the earlier ones before them. A
// measured value takes the place of any forecast of it.
func withPast(forecast, earlier, measured []rule.Hour) []rule.Hour {
	first := forecast[0].Start
	byStart := map[int64]rule.Hour{}
	for _, h := range earlier {
		if h.Start.Before(first) && h.Start.Sub(first)%time.Hour == 0 {
			byStart[h.Start.Unix()] = h
		}
	}
	for _, h := range forecast {
		byStart[h.Start.Unix()] = h
	}
	for _, read := range measured {
		h := byStart[read.Start.Unix()]
		h.Start = read.Start
		for m := range read.Metrics().All() {
			v, _ := read.Value(m)
			h.Set(m, v)
		}
		byStart[read.Start.Unix()] = h
	}
	return slices.SortedFunc(maps.Values(byStart), func(a, b rule.Hour) int { return a.Start.Compare(b.Start) })
}

func useOf(q forecast.Query) Use {
	if q.Preview {
		return ForPreview
	}
	return ForCheck
}

// withStation adds to a forecast what the plan's station knows.
func (f *Fetcher) withStation(ctx context.Context, p *decision.Plan, ready *Forecast, use Use) *Forecast {
	if f.Stations == nil {
		return ready
	}
	return ready.With(f.Stations.Local(ctx, p, ready.Fetched, use))
}
