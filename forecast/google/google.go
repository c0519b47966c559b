// Package google reads the Weather API of Google Maps Platform. It needs a key,
// and each request is billed.
//
// A fetch is one request for every 24 hours ahead, and one more if it needs past
// hours, of which the service has 24. The source also gives current conditions,
// daily forecasts and alerts.
package google

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// Config configures a [Source].
type Config struct {
	// APIKey is the key of a project that has billing and the Weather API enabled.
	// Without one the source is [forecast.Info.Unavailable].
	APIKey string

	// BaseURL is a scheme and host to use in place of https://weather.googleapis.com.
	BaseURL string
}

// Source is Google's Weather API.
type Source struct {
	base string
	key  feed.Key
	info forecast.Info
}

// New returns a source. It makes no request.
func New(cfg Config) (*Source, error) {
	base, badURL := feed.BaseURL(cfg.BaseURL)
	key, badKey := feed.ParseKey(cfg.APIKey)
	if err := cmp.Or(badURL, badKey); err != nil {
		return nil, fmt.Errorf("google: %w", err)
	}
	info := forecast.Info{
		Name:        "google",
		Attribution: "Source: Includes weather data from Google and, in Japan and South Korea, from Weathernews Inc.",
		Terms: "Billed by the request beyond a free allowance. Forecasts may be stored for an hour at most, " +
			"and not used in an app whose main purpose is to give weather information.",
		Metrics: rule.MetricsOf(rule.Precip, rule.Condition, rule.PrecipType),
		Horizon: maxHours * time.Hour,
		Past:    pageHours * time.Hour,
		Zones:   true,
		Paged:   true,
		Keep:    time.Hour,
		Rate:    feed.Rate(base, 50),
		AtOnce:  16,
	}
	for _, r := range new(conditions).readings() {
		info.Metrics |= rule.MetricsOf(r.metric)
	}
	if key.Secret() == "" {
		info.Unavailable = "needs an API key (GOOGLE_MAPS_API_KEY)"
	}
	return &Source{base: cmp.Or(base, "https://weather.googleapis.com"), key: key, info: info}, nil
}

// Info implements [forecast.Source].
func (s *Source) Info() forecast.Info { return s.info }

// call is a request to one endpoint.
type call struct {
	path  string
	site  forecast.Site
	query url.Values
}

// paging is the part of a reply that all lists share.
type paging struct {
	TimeZone      struct{ ID string }
	NextPageToken string
}

// vetPage refuses a page that has neither its list nor a zone. It is not the end
// of the list, though it would read as that.
func vetPage[T any](p paging, list feed.List[T]) error {
	if list == nil && p.TimeZone.ID == "" {
		return feed.Malformed("a page is blank")
	}
	return nil
}

// get decodes one page into v. The first page has no token.
func get[T any](ctx context.Context, s *Source, up *forecast.Upstream, c call, token string, v *T) (err error) {
	defer func() { err = s.key.Hide(err) }()
	if s.info.Unavailable != "" {
		return forecast.Errorf(forecast.Permanent, "%s", s.info.Unavailable)
	}
	query := url.Values{
		"location.latitude":  {feed.Coordinate(c.site.Lat)},
		"location.longitude": {feed.Coordinate(c.site.Lng)},
	}
	maps.Copy(query, c.query)
	if token != "" {
		query.Set("pageToken", token)
	}
	reply, err := up.Get(ctx, s.base+"/v1/"+c.path+":lookup?"+query.Encode(), http.Header{"X-Goog-Api-Key": {s.key.Secret()}})
	switch {
	case err != nil:
		return err
	case reply.Status != http.StatusOK:
		return failure(reply, c.path, up.Now())
	default:
		return feed.Decode(reply, v)
	}
}

func failure(reply *forecast.Reply, path string, now time.Time) *forecast.Error {
	var body struct {
		Error struct {
			Message string
			Details feed.List[struct {
				Reason   string
				Metadata struct {
					QuotaUnit string `json:"quota_unit"`
				}
			}]
		}
	}
	_ = json.Unmarshal(reply.Body, &body) // gateways answer in HTML, and then the status says all
	detail, daily := body.Error.Message, false
	for _, d := range body.Error.Details {
		if d.Reason != "" {
			detail, daily = d.Reason+": "+detail, strings.HasPrefix(d.Metadata.QuotaUnit, "1/d/")
			break
		}
	}

	failed := reply.Failure(detail)
	switch {
	case reply.Status == http.StatusNotFound && strings.Contains(detail, "not supported for this location"):
		failed.Kind = forecast.NoCoverage
	case reply.Status == http.StatusTooManyRequests && daily:
		failed.Detail = "the day's quota for " + path + " is spent until midnight Pacific time"
		// Quotas are per endpoint. Only the one that every check depends on is worth
		// holding up the rest.
		failed.Narrow = path != hoursPath
		if pacific, err := forecast.LoadZone("America/Los_Angeles"); err == nil {
			y, m, d := now.In(pacific).Date()
			failed.RetryAt = time.Date(y, m, d+1, 0, 0, 0, 0, pacific).UTC()
		}
	}
	return failed
}
