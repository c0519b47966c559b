package lookup

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/internal/astro"
	"github.com/weatherwake/weatherwake/rule"
)

// Daily returns every day that a source forecasts, from the one under way.
// days (1 to [MaxDays]) is how many are needed: a source that cannot reach so
// far is a last resort. So is a forecast made over a day ago, which is marked as
// stale.
//
// The dates are the site's own, whatever the query's Timezone, unless nothing
// else tells the site's zone.
func (s *Service) Daily(ctx context.Context, q Query, days int) (Daily, error) {
	if days < 1 || days > MaxDays {
		return Daily{}, badField("days", "is %d; it must be from 1 to %d", days, MaxDays)
	}
	sources, err := sourcesFor[forecast.Source](s, &q, "forecasts")
	if err != nil {
		return Daily{}, err
	}
	sources = prefer(sources, func(info forecast.Info) bool { return info.Horizon >= time.Duration(days-1)*day })
	key := "daily/" + q.Site.String()
	return bestAnswer(ctx, s, key, sources, func(source forecast.Source) (Daily, shortfall, error) {
		daily, err := s.daily(ctx, source, q, key)
		if err != nil {
			return Daily{}, 0, err
		}
		now := s.clock.Now()
		first := slices.IndexFunc(daily.Days, func(d Day) bool { return d.End.After(now) })
		if first < 0 {
			return Daily{}, 0, unusable(source, "the forecast is stale: it has no day from today on")
		}
		age := now.Sub(daily.Days[0].End) // at least, as that day was under way when it was made
		coming := daily.Days[first:min(len(daily.Days), first+MaxDays)]
		answer := Daily{Origin: q.complete(source, daily.Origin), Days: coming, Stale: age > day}
		switch {
		case !slices.ContainsFunc(answer.Days, known):
			return answer, noValues, nil
		case answer.Stale:
			return answer, shortfall(age), nil
		default:
			return answer, shortfall(max(0, days-len(answer.Days))), nil
		}
	})
}

// known reports whether anything is said of the day's weather.
func known(d Day) bool {
	return d.Condition != "" || cmp.Or(d.High, d.Low, d.Precip, d.PrecipProbability, d.WindSpeed, d.WindGust, d.UVIndex) != nil
}

// daily returns one source's days, in a slice of their own.
func (s *Service) daily(ctx context.Context, source forecast.Source, q Query, key string) (Daily, error) {
	forecaster, ok := source.(DailySource)
	if !ok {
		f, err := s.forecast(ctx, source, q.Site, MaxDays*24, 0)
		if err != nil {
			return Daily{}, err
		}
		hourly := Hourly{Origin: originOf(f), Hours: since(f.Hours, s.clock.Now())}
		hourly.Zone = feed.Zone(q.Zone, f.Zone, q.Timezone)
		return Daily{Origin: hourly.Origin, Days: hourly.Days(q.Site)}, nil
	}
	daily, err := request(ctx, s, source, Query{}, key, keepWeather, func(up *forecast.Upstream) (*Daily, error) {
		return forecaster.Daily(ctx, up, q.Site, MaxDays)
	})
	if err != nil {
		return Daily{}, err
	}
	daily.Zone, daily.Days = feed.Zone(daily.Zone, q.Zone, q.Timezone), slices.Clone(daily.Days)
	for i := range daily.Days {
		if err := daily.Days[i].complete(daily.Location()); err != nil {
			return Daily{}, unusable(source, "the reply has a bad date: %w", err)
		}
	}
	return daily, nil
}

// complete fills in a day's bounds, and drops what cannot be true.
func (d *Day) complete(zone *time.Location) error {
	date, err := time.Parse(time.DateOnly, d.Date)
	if err != nil {
		return err
	}
	if d.Start.IsZero() || d.End.IsZero() {
		d.Start, d.End = midnight(date, zone), midnight(date.Add(day), zone)
	}
	if feed.Polar(d.Sunrise, d.Sunset) {
		d.Sunrise, d.Sunset = time.Time{}, time.Time{}
	}
	d.Precip = plausible(rule.Precip, d.Precip)
	d.High, d.Low = plausible(rule.Temperature, d.High), plausible(rule.Temperature, d.Low)
	d.WindSpeed, d.WindGust = plausible(rule.WindSpeed, d.WindSpeed), plausible(rule.WindGust, d.WindGust)
	d.WindDirection = plausible(rule.WindDirection, d.WindDirection)
	d.PrecipProbability = plausible(rule.PrecipProbability, d.PrecipProbability)
	d.UVIndex = plausible(rule.UVIndex, d.UVIndex)
	return nil
}

// Days sums the hours up by their dates in the answer's zone. An hour belongs
// to the date on which it starts. site is for working out sunrise and sunset.
func (h Hourly) Days(site forecast.Site) []Day {
	zone := h.Location()
	var days []Day
	for rest := h.Hours; len(rest) > 0; {
		date := dateOf(rest[0].Start.In(zone))
		start, end := midnight(date, zone), midnight(date.Add(day), zone)
		n := max(1, startingFrom(rest, end))
		d := summarise(rest[:n])
		d.Date, d.Start, d.End = date.Format(time.DateOnly), start, end
		if first := rest[0].Start; first.Sub(start) >= time.Hour {
			d.Start, d.Partial = first, true
		}
		if last := rest[n-1].Start.Add(time.Hour); last.Before(end) {
			d.End, d.Partial = last, true
		}
		d.Sunrise, d.Sunset = sunEvents(site, start, end)
		days, rest = append(days, d), rest[n:]
	}
	return days
}

func summarise(hours []rule.Hour) Day {
	return Day{
		High:              combine(hours, rule.Temperature, math.Max),
		Low:               combine(hours, rule.Temperature, math.Min),
		Precip:            combine(hours, rule.Precip, func(a, b float64) float64 { return a + b }),
		PrecipProbability: combine(hours, rule.PrecipProbability, math.Max),
		WindSpeed:         combine(hours, rule.WindSpeed, math.Max),
		WindGust:          combine(hours, rule.WindGust, math.Max),
		WindDirection:     prevailingWind(hours),
		UVIndex:           combine(hours, rule.UVIndex, math.Max),
		Condition:         dayCondition(hours),
	}
}

// allHave reports whether the hours have no gap, and each has a value for m.
func allHave(hours []rule.Hour, m rule.Metric) bool {
	for i := range hours {
		if !hours[i].Metrics().Has(m) || i > 0 && hours[i].Start.Sub(hours[i-1].Start) > time.Hour {
			return false
		}
	}
	return true
}

// combine joins the hours' values. It is unknown if any hour is, since a part
// would pass for a drier, calmer or milder day.
func combine(hours []rule.Hour, m rule.Metric, join func(a, b float64) float64) *float64 {
	if !allHave(hours, m) {
		return nil
	}
	joined, _ := hours[0].Value(m)
	for i := 1; i < len(hours); i++ {
		v, _ := hours[i].Value(m)
		joined = join(joined, v)
	}
	return &joined
}

// prevailingWind adds the winds as vectors, so that 350° and 10° make north. It is
// unknown if they cancel out, or any hour is.
func prevailingWind(hours []rule.Hour) *float64 {
	if !allHave(hours, rule.WindDirection) {
		return nil
	}
	var east, north, all float64
	for i := range hours {
		degrees, _ := hours[i].Value(rule.WindDirection)
		speed, ok := hours[i].Value(rule.WindSpeed)
		if !ok {
			speed = 1
		}
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		east, north, all = east+speed*sin, north+speed*cos, all+speed
	}
	if math.Hypot(east, north) <= all/100 {
		return nil
	}
	return new(math.Mod(math.Round(math.Atan2(east, north)*180/math.Pi)+360, 360))
}

// dayCondition returns the commonest condition of the gravest kind in the hours, so
// that a day with an hour of thunder is not called clear. Nor is one with an
// hour that is unknown.
func dayCondition(hours []rule.Hour) string {
	var best string
	counts := map[string]int{}
	for i := range hours {
		name, ok := hours[i].Category(rule.Condition)
		if !ok {
			continue
		}
		counts[name]++
		worse := cmp.Compare(rule.SeverityOf(name), rule.SeverityOf(best))
		if best == "" || cmp.Or(worse, counts[name]-counts[best]) > 0 {
			best = name
		}
	}
	if rule.SeverityOf(best) == rule.SeverityDry && !allHave(hours, rule.Condition) {
		return ""
	}
	return best
}

// sunEvents returns when the sun's upper edge rises and sets in [start, end),
// to the minute. Either is zero if it does not.
func sunEvents(site forecast.Site, start, end time.Time) (rise, set time.Time) {
	const (
		horizon = -0.833 // degrees: refraction, and half the sun's width
		step    = 10 * time.Minute
	)
	height := func(t time.Time) float64 { return astro.SunElevation(t, site.Lat, site.Lng) - horizon }
	before := height(start)
	for t := start; t.Before(end); t = t.Add(step) {
		after := height(t.Add(step))
		if (before < 0) != (after < 0) {
			crossing := t.Add(time.Duration(float64(step) * before / (before - after))).Round(time.Minute)
			if before < 0 {
				rise = crossing
			} else {
				set = crossing
			}
		}
		before = after
	}
	return rise, set
}
