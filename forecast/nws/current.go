package nws

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	maxStations = 3
	recent      = 2 * time.Hour // most stations report hourly, and reports lag

	recentReports = int(recent / (5 * time.Minute))

	temperature        rule.Metrics = 1 << rule.Temperature
	temperatureAndWind              = temperature | 1<<rule.WindSpeed
)

var _ lookup.CurrentSource = (*Source)(nil)

// Current implements [lookup.CurrentSource]. It gives the newest recent report
// with a temperature and a wind, from the nearest of three stations that has one.
// Failing that, it gives the nearest with a recent temperature, or else the newest.
func (s *Source) Current(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*lookup.Current, error) {
	stations, zone, err := s.stations(ctx, up, site)
	if err != nil {
		return nil, err
	}
	var best *lookup.Current
	for _, id := range stations {
		report, failed := s.latestReport(ctx, up, id)
		if failed != nil {
			err = failed
			if !mayBeLocal(failed) {
				break
			}
			continue
		}
		now := up.Now()
		if isRecent(report, now, 0) && !isRecent(report, now, temperatureAndWind) {
			var earlier *lookup.Current
			earlier, failed = s.newestWithWind(ctx, up, id)
			report = cmp.Or(earlier, report)
		}
		report.Zone = zone
		if isRecent(report, now, temperatureAndWind) {
			return report, nil
		}
		if best == nil || !isRecent(best, now, temperature) && (isRecent(report, now, temperature) || report.Time.After(best.Time)) {
			best = report
		}
		if failed != nil && !mayBeLocal(failed) {
			break
		}
	}
	if best == nil {
		return nil, err
	}
	return best, nil
}

// isRecent reports whether a report is recent and has all of the metrics.
func isRecent(report *lookup.Current, now time.Time, metrics rule.Metrics) bool {
	return now.Sub(report.Time) <= recent && metrics&^report.Values.Metrics() == 0
}

// newestWithWind looks back through a station's recent reports, since the latest
// is often a five-minute one with no wind. It returns nil if none has a wind.
func (s *Source) newestWithWind(ctx context.Context, up *forecast.Upstream, id string) (*lookup.Current, error) {
	reply, err := s.get(ctx, up, "/stations/"+id+"/observations?limit="+strconv.Itoa(recentReports))
	if err != nil || reply.Status == http.StatusNotFound {
		return nil, err
	}
	var body struct {
		Features feed.List[struct{ Properties observation }]
	}
	if err := decode(reply, &body); err != nil {
		return nil, err
	}
	var newest *lookup.Current
	for _, f := range body.Features {
		report, err := f.Properties.current(id)
		if err != nil {
			return nil, err
		}
		if isRecent(report, up.Now(), temperatureAndWind) && (newest == nil || report.Time.After(newest.Time)) {
			newest = report
		}
	}
	return newest, nil
}

// stations returns the ids of the nearest stations, at least one, and the site's zone.
func (s *Source) stations(ctx context.Context, up *forecast.Upstream, site forecast.Site) (ids []string, zone string, err error) {
	key := "stations:" + feed.Point(site)
	if zone, list, ok := strings.Cut(up.Recall(ctx, key), " "); ok {
		return strings.Split(list, " "), zone, nil
	}
	reply, at, err := s.getInCell(ctx, up, site, "/stations")
	if err != nil {
		return nil, "", err
	}
	var body struct {
		Features feed.List[struct {
			Properties struct{ StationIdentifier string }
		}]
	}
	if err := decode(reply, &body); err != nil {
		return nil, "", err
	}
	if body.Features == nil {
		return nil, "", feed.Malformed("it has no list of stations")
	}
	for _, f := range body.Features {
		if id := f.Properties.StationIdentifier; isCode(id) && len(ids) < maxStations {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, "", forecast.Errorf(forecast.NoCoverage, "no station reports near %s", feed.Point(site))
	}
	up.Remember(ctx, key, at.zone+" "+strings.Join(ids, " "), feed.Day)
	return ids, at.zone, nil
}

func (s *Source) latestReport(ctx context.Context, up *forecast.Upstream, id string) (*lookup.Current, error) {
	reply, err := s.get(ctx, up, "/stations/"+id+"/observations/latest")
	if err != nil {
		return nil, err
	}
	var body struct{ Properties observation }
	if reply.Status != http.StatusNotFound {
		if err := decode(reply, &body); err != nil {
			return nil, err
		}
	}
	if body.Properties.Timestamp.IsZero() {
		return nil, forecast.Errorf(forecast.Transient, "station %s has no recent report", id)
	}
	return body.Properties.current(id)
}

type observation struct {
	Timestamp       time.Time
	TextDescription string

	Temperature, Dewpoint, WindChill, HeatIndex         reading
	WindSpeed, WindGust, WindDirection                  reading
	RelativeHumidity, Visibility, PrecipitationLastHour reading
}

type reading struct {
	UnitCode       string
	Value          *float64
	QualityControl string
}

// trusted returns the value, unless quality control rejected it.
func (r reading) trusted() *float64 {
	if r.QualityControl == "X" || r.QualityControl == "B" {
		return nil
	}
	return r.Value
}

func (o observation) current(station string) (*lookup.Current, error) {
	feelsLike := o.WindChill
	if feelsLike.trusted() == nil {
		feelsLike = o.HeatIndex
	}
	if speed := o.WindSpeed.trusted(); speed != nil && *speed == 0 {
		o.WindDirection = reading{} // a calm is reported as 0°, which is not north
	}
	var values rule.Hour
	for m, r := range map[rule.Metric]reading{
		rule.Temperature: o.Temperature, rule.FeelsLike: feelsLike, rule.DewPoint: o.Dewpoint,
		rule.WindSpeed: o.WindSpeed, rule.WindGust: o.WindGust, rule.WindDirection: o.WindDirection,
		rule.Humidity: o.RelativeHumidity, rule.Visibility: o.Visibility, rule.Precip: o.PrecipitationLastHour,
	} {
		if err := feed.Set(&values, m, r.trusted(), unitOf(r.UnitCode)); err != nil {
			return nil, err
		}
	}
	values.SetCategory(rule.Condition, conditionOf(o.TextDescription))
	return &lookup.Current{
		Time: o.Timestamp.UTC(), Station: station, Values: values, Summary: o.TextDescription,
		Precip: feed.Value(&values, rule.Precip), PrecipPeriod: time.Hour,
	}, nil
}
