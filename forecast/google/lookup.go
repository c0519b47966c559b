package google

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	maxDays  = 10
	maxPages = 10 // of days or of alerts
)

var (
	_ lookup.CurrentSource = (*Source)(nil)
	_ lookup.DailySource   = (*Source)(nil)
	_ lookup.AlertSource   = (*Source)(nil)
)

// Current implements [lookup.CurrentSource].
func (s *Source) Current(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*lookup.Current, error) {
	var body struct {
		CurrentTime time.Time
		TimeZone    struct{ ID string }
		conditions
	}
	if err := get(ctx, s, up, call{path: "currentConditions", site: site}, "", &body); err != nil {
		return nil, err
	}
	if body.CurrentTime.IsZero() {
		return nil, feed.Malformed("it has no currentTime")
	}
	values, err := body.values()
	if err != nil {
		return nil, err
	}
	return &lookup.Current{
		Origin: lookup.Origin{Zone: feed.Zone(body.TimeZone.ID)},
		Time:   toSecond(body.CurrentTime), Values: values, Summary: body.WeatherCondition.Description.Text,
		Precip: feed.Value(&values, rule.Precip), PrecipPeriod: time.Hour,
	}, nil
}

func toSecond(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// Daily implements [lookup.DailySource]. The service has ten days, each of which
// runs from 07:00 to 07:00.
func (s *Source) Daily(ctx context.Context, up *forecast.Upstream, site forecast.Site, days int) (*lookup.Daily, error) {
	// One more is asked for, because until 07:00 the first is yesterday.
	c := call{"forecast/days", site, url.Values{
		"days": {strconv.Itoa(min(days+1, maxDays))}, "pageSize": {strconv.Itoa(maxDays)},
	}}
	found, token := &lookup.Daily{}, ""
	for range maxPages {
		var page struct {
			paging
			ForecastDays feed.List[day]
		}
		if err := get(ctx, s, up, c, token, &page); err != nil {
			return nil, err
		}
		if err := vetPage(page.paging, page.ForecastDays); err != nil {
			return nil, err
		}
		found.Zone = cmp.Or(found.Zone, feed.Zone(page.TimeZone.ID))
		last := yesterday(up.Now(), found.Zone)
		had := len(found.Days)
		for _, d := range page.ForecastDays {
			summed, err := d.sum()
			if err != nil {
				return nil, err
			}
			if n := len(found.Days); summed.Date != last && n < days && (n == 0 || summed.Date > found.Days[n-1].Date) {
				found.Days = append(found.Days, summed)
			}
		}
		if len(found.Days) == 0 {
			return nil, feed.Malformed("it has no days")
		}
		token = page.NextPageToken
		if token == "" || len(found.Days) == days {
			return found, nil
		}
		if len(found.Days) == had {
			break
		}
	}
	return nil, feed.Malformed("its pages do not end")
}

// yesterday returns the date before today's in a zone, or "" if that is unknown.
func yesterday(now time.Time, zone string) string {
	local, err := forecast.LoadZone(zone)
	if zone == "" || err != nil {
		return ""
	}
	return now.In(local).AddDate(0, 0, -1).Format(time.DateOnly)
}

type day struct {
	Interval                           interval
	DisplayDate                        struct{ Year, Month, Day int }
	MaxTemperature, MinTemperature     measure
	DaytimeForecast, NighttimeForecast conditions
	SunEvents                          struct{ SunriseTime, SunsetTime time.Time }
}

func (d *day) sum() (lookup.Day, error) {
	if d.DisplayDate.Year == 0 {
		return lookup.Day{}, feed.Malformed("a day has no date")
	}
	d.DaytimeForecast.Temperature, d.NighttimeForecast.Temperature = d.MaxTemperature, d.MinTemperature
	light, errLight := d.DaytimeForecast.values()
	dark, errDark := d.NighttimeForecast.values()
	// A figure for the whole day is unknown if either half is.
	both := func(m rule.Metric, join func(a, b float64) *float64) *float64 {
		a, okA := light.Value(m)
		b, okB := dark.Value(m)
		if !okA || !okB {
			return nil
		}
		return join(a, b)
	}
	higher := func(a, b float64) *float64 { return new(max(a, b)) }
	condition, _ := light.Category(rule.Condition)
	summary := d.DaytimeForecast.WeatherCondition.Description.Text
	if night, _ := dark.Category(rule.Condition); rule.SeverityOf(night) > rule.SeverityOf(condition) {
		condition, summary = night, d.NighttimeForecast.WeatherCondition.Description.Text
	}
	date := time.Date(d.DisplayDate.Year, time.Month(d.DisplayDate.Month), d.DisplayDate.Day, 0, 0, 0, 0, time.UTC)
	return lookup.Day{
		Date:  date.Format(time.DateOnly),
		Start: d.Interval.StartTime, End: d.Interval.EndTime,
		High: feed.Value(&light, rule.Temperature), Low: feed.Value(&dark, rule.Temperature),
		Precip:            both(rule.Precip, func(a, b float64) *float64 { return feed.Plausible(rule.Precip, a+b) }),
		PrecipProbability: both(rule.PrecipProbability, higher),
		WindSpeed:         both(rule.WindSpeed, higher),
		WindGust:          both(rule.WindGust, higher),
		WindDirection:     feed.Value(&light, rule.WindDirection),
		UVIndex:           feed.Value(&light, rule.UVIndex),
		Sunrise:           toSecond(d.SunEvents.SunriseTime), Sunset: toSecond(d.SunEvents.SunsetTime),
		Condition: condition, Summary: summary,
	}, cmp.Or(errLight, errDark)
}

// Alerts implements [lookup.AlertSource]. The service has them for about fifty countries.
func (s *Source) Alerts(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*lookup.Alerts, error) {
	found, token := &lookup.Alerts{}, ""
	for range maxPages {
		var page struct {
			paging
			RegionCode    string
			WeatherAlerts feed.List[alert]
		}
		if err := get(ctx, s, up, call{path: "publicAlerts", site: site}, token, &page); err != nil {
			return nil, err
		}
		if page.RegionCode == "" && page.WeatherAlerts == nil {
			return nil, feed.Malformed("it has neither a region nor a list of alerts")
		}
		for _, a := range page.WeatherAlerts {
			found.Alerts = append(found.Alerts, lookup.Alert{
				Event: cmp.Or(a.AlertTitle.Text, a.EventType), Severity: lookup.ParseSeverity(a.Severity),
				Area: a.AreaName, Description: a.Description, Instruction: strings.Join(a.Instruction, "\n"),
				Sender: cmp.Or(a.DataSource.Name, a.DataSource.Publisher), SenderURL: a.DataSource.AuthorityURI,
				Onset: a.StartTime, Ends: a.ExpirationTime,
			})
		}
		if page.NextPageToken == "" {
			return found, nil
		}
		if page.NextPageToken == token {
			break
		}
		token = page.NextPageToken
	}
	return nil, feed.Malformed("its pages do not end")
}

type alert struct {
	AlertTitle                                 struct{ Text string }
	EventType, AreaName, Description, Severity string
	Instruction                                feed.List[string]
	StartTime, ExpirationTime                  time.Time
	DataSource                                 struct{ Publisher, Name, AuthorityURI string }
}
