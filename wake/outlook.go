package wake

import (
	"cmp"
	"math"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	sitesInMemory = 1200
	drawsInMemory = 16 // sites: their draws are far larger than their forecasts
)

// outlook is one forecast made ready for rules. The wakes on a site share it.
type outlook struct {
	forecast *forecast.Forecast
	zone     *time.Location
	series   *rule.Series
	owner    *outlooks

	mu      sync.Mutex
	chances map[chanceKey]float64
}

type chanceKey struct {
	question *question
	start    int64
}

type outlookKey struct {
	source, zone string
	cell         forecast.Site
}

// outlooks makes outlooks, and keeps the latest for each site.
type outlooks struct {
	model  *confidence.Model
	latest *lru.Cache[outlookKey, *outlook]
	draws  *lru.Cache[*outlook, *confidence.Outcomes]
}

func newOutlooks(model *confidence.Model) *outlooks {
	return &outlooks{model, newLRU[outlookKey, *outlook](sitesInMemory), newLRU[*outlook, *confidence.Outcomes](drawsInMemory)}
}

// shared returns the outlook for f in the named zone, or else in f's own.
func (c *outlooks) shared(f *forecast.Forecast, zone string) *outlook {
	key := outlookKey{f.Source, cmp.Or(zone, f.Zone), f.Site.Cell()}
	o, ok := c.latest.Get(key)
	if !ok || o.forecast != f {
		o = c.build(f, zone)
		c.latest.Add(key, o)
	}
	return o
}

// build is like shared, but keeps nothing.
func (c *outlooks) build(f *forecast.Forecast, zoneName string) *outlook {
	zone := zoneOrUTC(cmp.Or(zoneName, f.Zone))
	series := rule.NewSeries(f.Hours, rule.Place{Lat: f.Site.Lat, Lng: f.Site.Lng, Zone: zone})
	return &outlook{forecast: f, zone: zone, series: series, owner: c}
}

// sweep forgets the forecasts that were fetched before a time.
func (c *outlooks) sweep(before time.Time) {
	for _, key := range c.latest.Keys() {
		if o, ok := c.latest.Peek(key); ok && o.forecast.FetchedAt.Before(before) {
			c.latest.Remove(key)
		}
	}
	c.draws.Purge()
}

func knownZone(name string) bool {
	_, err := forecast.LoadZone(name)
	return err == nil
}

func zoneOrUTC(name string) *time.Location {
	if zone, err := forecast.LoadZone(name); err == nil {
		return zone
	}
	return time.UTC
}

// chance returns the chance that the plan's window from start holds.
func (o *outlook) chance(p *plan, start time.Time) float64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	key := chanceKey{p.question, start.Unix()}
	if chance, ok := o.chances[key]; ok {
		return chance
	}
	draws, ok := o.owner.draws.Get(o)
	if !ok {
		draws = o.owner.model.Outcomes(o.series, o.forecast.FetchedAt)
		o.owner.draws.Add(o, draws)
	}
	if o.chances == nil {
		o.chances = map[chanceKey]float64{}
	}
	o.chances[key] = draws.Chance(p.rules, p.ForHours, start)
	return o.chances[key]
}

// statedChance returns the chance as it is shown, with its basis, or nil if the
// plan's rules have no error model.
func (o *outlook) statedChance(p *plan, start time.Time) (chance *float64, basis string) {
	if p.unmodelled != nil {
		return nil, ""
	}
	return new(math.Round(o.chance(p, start)*1000) / 1000), o.owner.model.Basis()
}
