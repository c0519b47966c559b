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

	// An hour's outcomes depend on the forecast this far to either side.
	drawContext = 6 * time.Hour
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

// stretch is the hours of an outlook that start from one time up to another.
type stretch struct {
	*outlook
	from, until time.Time
}

type outlookKey struct {
	source, zone string
	cell         forecast.Site
}

// outlooks makes outlooks, and keeps the latest for each site.
type outlooks struct {
	model  *confidence.Model
	latest *lru.Cache[outlookKey, *outlook]
	draws  *lru.Cache[stretch, *confidence.Outcomes]
}

func newOutlooks(model *confidence.Model) *outlooks {
	return &outlooks{model, newLRU[outlookKey, *outlook](sitesInMemory), newLRU[stretch, *confidence.Outcomes](drawsInMemory)}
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
	return &outlook{forecast: f, zone: zone, series: rule.NewSeries(f.Hours, placeOf(f, zone)), owner: c}
}

func placeOf(f *forecast.Forecast, zone *time.Location) rule.Place {
	return rule.Place{Lat: f.Site.Lat, Lng: f.Site.Lng, Zone: zone}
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

// phase returns how long after the hour the forecast's hours begin. It is not
// zero for every source.
func (o *outlook) phase() time.Duration {
	first, _ := o.series.Bounds()
	return first.Sub(first.Truncate(time.Hour))
}

// chance returns the chance that the plan's window from start holds.
func (o *outlook) chance(p *plan, start time.Time) float64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	key := chanceKey{p.question, start.Unix()}
	if chance, ok := o.chances[key]; ok {
		return chance
	}
	if o.chances == nil {
		o.chances = map[chanceKey]float64{}
	}
	o.chances[key] = o.stretchFor(p, start).outcomes().Chance(p.rules, p.ForHours, start)
	return o.chances[key]
}

// stretchFor returns the hours to draw for a window. A wake with a target
// confidence weighs many windows, and any other only the one that it announces.
func (o *outlook) stretchFor(p *plan, start time.Time) stretch {
	first, end := o.series.Bounds()
	if p.Confidence > 0 {
		return stretch{o, first, end}
	}
	from := start.Add(-hours(p.needs.Before) - drawContext)
	for from.After(first) && len(o.series.Hours(from, from.Add(time.Hour))) == 0 {
		from = from.Add(-time.Hour) // or a gap would pass for the forecast's start
	}
	return stretch{o, from, start.Add(hours(p.ForHours+p.needs.After) + drawContext)}
}

func (s stretch) outcomes() *confidence.Outcomes {
	draws, ok := s.owner.draws.Get(s)
	if !ok {
		series := rule.NewSeries(s.series.Hours(s.from, s.until), placeOf(s.forecast, s.zone))
		draws = s.owner.model.Outcomes(series, s.forecast.FetchedAt)
		s.owner.draws.Add(s, draws)
	}
	return draws
}

// statedChance returns the chance as it is shown, with its basis, or nil if the
// plan's rules have no error model.
func (o *outlook) statedChance(p *plan, start time.Time) (chance *float64, basis string) {
	if p.unmodelled != nil {
		return nil, ""
	}
	return new(math.Round(o.chance(p, start)*1000) / 1000), o.owner.model.Basis()
}
