package openmeteo

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
)

var (
	_ lookup.CurrentSource    = (*Source)(nil)
	_ lookup.HistorySource    = (*Source)(nil)
	_ lookup.AirQualitySource = (*Source)(nil)
)

// originOf describes a reply in local time from the service's own choice of model.
func originOf(ctx context.Context, up *forecast.Upstream, site forecast.Site, r *reply) lookup.Origin {
	return lookup.Origin{Zone: rememberZone(ctx, up, site, r), Attribution: creditFor(site, bestMatch)}
}

// getCurrent asks for the current section of a product, in local time.
func (s *Source) getCurrent(
	ctx context.Context, up *forecast.Upstream, e endpoint, site forecast.Site, variables string,
) (*reply, time.Time, error) {
	query := about(site, "auto")
	query.Set("current", variables)
	r := new(reply)
	if err := get(ctx, s, up, e, query, r); err != nil {
		return nil, time.Time{}, err
	}
	at, err := r.now()
	if err == nil && at.IsZero() {
		err = feed.Malformed("it has no current values")
	}
	return r, at, err
}

// Current implements [lookup.CurrentSource]. The values are a model's, not observed.
func (s *Source) Current(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*lookup.Current, error) {
	r, at, err := s.getCurrent(ctx, up, forecastAPI, site, names(observed))
	if err != nil {
		return nil, err
	}
	now := &lookup.Current{Origin: originOf(ctx, up, site, r), Time: at}
	for _, v := range observed {
		value, err := field[*float64](r.Current, v.name)
		if err := cmp.Or(err, v.in(r.CurrentUnits).set(&now.Values, value)); err != nil {
			return nil, err
		}
		if v.metric == rule.Condition {
			now.Summary = meaningOf(value).words
		}
	}
	seconds, err := field[int32](r.Current, "interval")
	if err != nil {
		return nil, err
	}
	if seconds > 0 { // an amount means nothing without its period, which is usually 15 minutes
		now.Precip, now.PrecipPeriod = feed.Value(&now.Values, rule.Precip), time.Duration(seconds)*time.Second
	}
	return now, nil
}

// AirQuality implements [lookup.AirQualitySource].
func (s *Source) AirQuality(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*lookup.AirQuality, error) {
	air := new(lookup.AirQuality)
	fields := map[string]**float64{
		"us_aqi": &air.USAQI, "european_aqi": &air.EuropeanAQI, "pm2_5": &air.PM25, "pm10": &air.PM10, "ozone": &air.Ozone,
		"nitrogen_dioxide": &air.NitrogenDioxide, "sulphur_dioxide": &air.SulphurDioxide, "carbon_monoxide": &air.CarbonMonoxide,
	}
	variables := slices.Sorted(maps.Keys(fields))
	r, at, err := s.getCurrent(ctx, up, airQualityAPI, site, strings.Join(variables, ","))
	if err != nil {
		return nil, err
	}
	air.Time, air.Zone, air.Attribution = at, rememberZone(ctx, up, site, r), airCredit
	for _, name := range variables {
		value, err := field[*float64](r.Current, name)
		if err != nil {
			return nil, err
		}
		if value == nil || *value < 0 {
			continue
		}
		// The two spellings are the Greek letter and the micro sign.
		unit := r.CurrentUnits.get(name)
		if !strings.HasSuffix(name, "_aqi") && unit != "" && unit != "\u03bcg/m³" && unit != "\u00b5g/m³" {
			return nil, forecast.Errorf(forecast.Permanent, "the reply gives %s in the unknown unit %q", name, unit)
		}
		*fields[name] = value
	}
	return air, nil
}

// History implements [lookup.HistorySource]. It is a reanalysis, not station data.
func (s *Source) History(
	ctx context.Context, up *forecast.Upstream, site forecast.Site, from, until time.Time,
) (*lookup.Hourly, error) {
	// The dates may be read as local ones, so they allow for any offset, as far as
	// the archive goes.
	date := func(t time.Time) string { return t.UTC().Format(time.DateOnly) }
	query := about(site, "GMT")
	query.Set("start_date", max(date(from.Add(-12*time.Hour)), "1940-01-01"))
	query.Set("end_date", min(date(until.Add(14*time.Hour)), date(up.Now())))
	query.Set("hourly", names(archived))
	r, zone, err := s.getHourly(ctx, up, archiveAPI, forecast.Request{Site: site}, query)
	if err != nil {
		return nil, err
	}
	past, err := r.forecast(archived, nil)
	if err != nil {
		return nil, err
	}
	return &lookup.Hourly{Origin: lookup.Origin{Zone: zone}, Hours: past.Hours}, nil
}
