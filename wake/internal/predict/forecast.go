package predict

import (
	"cmp"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/maypok86/otter/v2"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
)

const predictionsInMemory = 16

// Forecast is one forecast made ready for rules. The wakes on a site share it.
// It is a [decision.Chances].
type Forecast struct {
	decision.Forecast
	Fetched *forecast.Forecast // as the client returned it

	// Uncorrected has the forecast's own values, if Series is corrected to a station.
	Uncorrected *rule.Series

	Doubt, Lack string // as in [Local]

	job   *job // nil unless it was made by Join
	cache *Forecasts
	model *confidence.Model
	basis string // empty for the model's own

	// These are what the model is given.
	input    *forecast.Forecast // Fetched, with any past hours before it
	measured []rule.Hour

	mu       sync.Mutex
	chances  map[chanceKey]float64
	versions map[version]*Forecast
}

// Forecasts prepares forecasts, and keeps the latest for each site.
type Forecasts struct {
	model       *confidence.Model
	latest      *otter.Cache[Key, *Forecast]
	predictions *lru.Cache[*Forecast, *confidence.Prediction]
}

// Key names the prepared forecast that a group of wakes can share.
type Key struct {
	Source, Zone string
	Cell         forecast.Site
	Metrics      rule.Metrics // those asked for, since only some wakes read a supplement
}

// NewForecasts returns an empty cache whose chances come from the model.
func NewForecasts(model *confidence.Model) *Forecasts {
	// A week each for 100 sites takes about 4 MB, and as much again if it is corrected
	// to a station. A short forecast costs more than its hours.
	const maxHours, leastHours = 100 * 7 * 24, 140
	latest := NewWeighted(maxHours, func(_ Key, f *Forecast) int {
		return max(leastHours, len(f.Fetched.Hours)*(1+len(f.Fetched.Members)))
	})
	return &Forecasts{model, latest, NewLRU[*Forecast, *confidence.Prediction](predictionsInMemory)}
}

// shared returns f prepared in the named zone, or else in f's own zone.
func (c *Forecasts) shared(f *forecast.Forecast, zone string) *Forecast {
	key := Key{f.Source, cmp.Or(zone, f.Zone), f.Site.Cell(), f.Scope.Metrics}
	ready, ok := c.latest.GetIfPresent(key)
	if !ok || !same(ready.Fetched, f) {
		ready = c.Prepare(f, zone)
		c.latest.Set(key, ready)
	}
	return ready
}

// same reports whether two forecasts are one fetch. The client adds supplements to a copy.
func same(a, b *forecast.Forecast) bool {
	return a == b || a.FetchedAt.Equal(b.FetchedAt) && slices.EqualFunc(a.Hours, b.Hours, rule.Hour.Equal)
}

// Prepare is like shared, but does not keep the result.
func (c *Forecasts) Prepare(f *forecast.Forecast, zoneName string) *Forecast {
	zone := ZoneOrUTC(cmp.Or(zoneName, f.Zone))
	series := rule.NewSeries(f.Hours, placeOf(f, zone))
	return &Forecast{
		Forecast: decision.Forecast{
			Source: f.Source, Zone: f.Zone, IssuedAt: f.IssuedAt, FetchedAt: f.FetchedAt,
			Series: series, Location: zone, Absent: ^rule.MetricsIn(f.Hours),
		},
		Fetched: f, input: f, cache: c, model: c.model,
	}
}

// Sweep forgets the forecasts that were fetched before a time, and all draws.
func (c *Forecasts) Sweep(before time.Time) {
	for key, f := range c.latest.All() {
		if f.FetchedAt.Before(before) {
			c.latest.Invalidate(key)
		}
	}
	c.predictions.Purge()
}

// Input returns the forecast as the input of a decision.
func (f *Forecast) Input(calls int, anchor time.Time) decision.Input {
	return decision.Input{Forecast: &f.Forecast, Chances: f, Calls: calls, Anchor: anchor}
}

func placeOf(f *forecast.Forecast, zone *time.Location) rule.Place {
	return rule.Place{Lat: f.Site.Lat, Lng: f.Site.Lng, Zone: zone}
}

// ZoneOrUTC returns the named zone, or UTC if there is no such zone.
func ZoneOrUTC(name string) *time.Location {
	if zone, err := forecast.LoadZone(name); err == nil {
		return zone
	}
	return time.UTC
}
