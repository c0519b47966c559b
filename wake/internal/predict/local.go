package predict

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
)

// maxVersions bounds the versions of one forecast that are kept for sharing.
const maxVersions = 16

// Stations tells what a wake's station adds to a forecast. The query is the one
// that fetched the forecast, or nil for a kept one, for which nothing is asked upstream.
type Stations interface {
	Local(ctx context.Context, p *decision.Plan, f *forecast.Forecast, q *forecast.Query) Local
}

// Local is what a station adds to a forecast. The zero Local adds nothing.
type Local struct {
	Model *confidence.Model // nil if nothing has been learned
	Basis string            // empty for the model's own
	Past  *PastHours        // nil unless the wake reads hours that the station measured
	Doubt string            // why the station cannot be trusted for what the rules read; usually empty
	Lack  string            // which past hours the station has not given; usually empty
}

// PastHours are hours that have ended, as measured and as last forecast.
type PastHours struct {
	Measured, Forecast []rule.Hour

	// No forecast stands in for the Owed metrics in the hours that start before Due.
	Owed rule.Metrics
	Due  time.Time
}

// version names one of the forms of a forecast that wakes can share.
type version struct {
	local     Local
	corrected bool
	alerts    string // the warnings that it has, if any
}

// version returns a form of the forecast, which it builds only once.
func (f *Forecast) version(key version, build func() *Forecast) *Forecast {
	f.mu.Lock()
	defer f.mu.Unlock()
	ready := f.versions[key]
	if ready == nil {
		if f.versions == nil || len(f.versions) >= maxVersions {
			f.versions = map[version]*Forecast{}
		}
		ready = build()
		f.versions[key] = ready
	}
	return ready
}

// With returns the forecast with what a station adds for a plan. A plan that names
// its station is judged on hours that are corrected to it. The nearest airport, which
// nobody chose, changes only the chances: its wind is not the site's.
func (f *Forecast) With(p *decision.Plan, local Local) *Forecast {
	if local == (Local{}) {
		return f
	}
	corrected := p.Station != "" && local.Model != nil && local.Model.Fitted() != 0
	return f.version(version{local: local, corrected: corrected}, func() *Forecast {
		ready := &Forecast{
			Forecast: f.Forecast, Fetched: f.Fetched, input: f.input,
			cache: f.cache, model: cmp.Or(local.Model, f.model), basis: local.Basis, Doubt: local.Doubt, Lack: local.Lack,
		}
		if local.Past != nil {
			ready.addPast(local.Past)
		}
		if corrected {
			ready.Uncorrected = ready.Series
			ready.Series = rule.NewSeries(ready.Prediction().Expected(), placeOf(f.Fetched, f.Location))
		}
		return ready
	})
}

// addPast puts the earlier hours before the forecast's. A measured value takes the
// place of any forecast of it.
func (f *Forecast) addPast(past *PastHours) {
	input, first := *f.input, f.input.Hours[0].Start
	earlier := slices.DeleteFunc(slices.Clone(past.Forecast), func(h rule.Hour) bool {
		return !h.Start.Before(first) || h.Start.Sub(first)%time.Hour != 0
	})
	input.Hours = slices.Concat(earlier, input.Hours)
	for i := 0; i < len(input.Hours) && input.Hours[i].Start.Before(past.Due); i++ {
		for m := range past.Owed.All() {
			input.Hours[i].Set(m, math.NaN())
		}
	}
	f.input, f.measured = &input, alignedTo(first, past.Measured)
	f.Series = f.Prediction().Forecast()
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

// withStation adds to a forecast what the plan's station knows.
func (f *Fetcher) withStation(ctx context.Context, p *decision.Plan, ready *Forecast, q *forecast.Query) *Forecast {
	if f.Stations == nil {
		return ready
	}
	return ready.With(p, f.Stations.Local(ctx, p, ready.Fetched, q))
}

// StationWarnings returns what is wrong with the station, as far as the rules go.
func (f *Forecast) StationWarnings() []string {
	return slices.DeleteFunc([]string{f.Doubt, f.Lack}, func(warning string) bool { return warning == "" })
}
