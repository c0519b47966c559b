// Package openmeteo reads Open-Meteo (open-meteo.com), which covers the world. It
// is free, with no key, for non-commercial use only.
//
// A fetch is one request, and one more if it needs waves. The source also
// finds places, and gives current conditions, daily forecasts, history and air
// quality.
package openmeteo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// Config configures a [Source]. The zero Config uses the free service.
type Config struct {
	// APIKey is the key of a paid plan. With one, the customers' hosts are used.
	APIKey string

	// BaseURL is a scheme and host to use in place of all the service's hosts.
	BaseURL string
}

// Source is Open-Meteo.
type Source struct {
	base string // empty for the service's own hosts
	key  feed.Key
	info forecast.Info
}

// New returns a source. It makes no request.
func New(cfg Config) (*Source, error) {
	base, badURL := feed.BaseURL(cfg.BaseURL)
	key, badKey := feed.ParseKey(cfg.APIKey)
	if err := cmp.Or(badURL, badKey); err != nil {
		return nil, fmt.Errorf("open-meteo: %w", err)
	}
	return &Source{base: base, key: key, info: forecast.Info{
		Name:        "open-meteo",
		Attribution: "Weather data by Open-Meteo.com, CC BY 4.0, https://open-meteo.com/",
		Terms:       "Free for non-commercial use only, with credit (CC BY 4.0). Commercial use needs a paid plan and its key.",
		Metrics:     metricsOf(land) | metricsOf(waves) | rule.MetricsOf(rule.PrecipType),
		Horizon:     forecastDays * feed.Day,
		Past:        maxPastDays * feed.Day,
		Zones:       true,
		Rate:        feed.Rate(base, 4), // 600 a minute, where our request counts as about two
	}}, nil
}

// Info implements [forecast.Source].
func (s *Source) Info() forecast.Info { return s.info }

// endpoint is one of the service's products, each of which has its own host.
type endpoint struct{ host, path string }

var (
	forecastAPI   = endpoint{"api", "/v1/forecast"}
	marineAPI     = endpoint{"marine-api", "/v1/marine"}
	archiveAPI    = endpoint{"archive-api", "/v1/archive"}
	airQualityAPI = endpoint{"air-quality-api", "/v1/air-quality"}
	placesAPI     = endpoint{"geocoding-api", "/v1/search"}
)

// bareNaN matches the invalid JSON that is written for the position of a point
// outside a model. Another model may still have supplied the values.
var bareNaN = regexp.MustCompile(`("(?:latitude|longitude|elevation)"\s*:\s*)-?nan\b`)

func get[T any](ctx context.Context, s *Source, up *forecast.Upstream, e endpoint, query url.Values, v *T) error {
	if err := s.admit(ctx, up, e, query); err != nil {
		return err
	}
	host, header := e.host, http.Header{}
	if key := s.key.Secret(); key != "" {
		host = "customer-" + host
		header.Set("X-Api-Key", key)
	}
	reply, err := up.Get(ctx, cmp.Or(s.base, "https://"+host+".open-meteo.com")+e.path+"?"+query.Encode(), header)
	if err != nil {
		return err
	}

	var refusal struct {
		Error  bool
		Reason string
	}
	if bytes.Contains(reply.Body, []byte(`"reason"`)) {
		_ = json.Unmarshal(reply.Body, &refusal) // if it is not JSON, the status or the decoder says so
	}
	switch {
	case reply.Status != http.StatusOK:
		return refused(ctx, up, e, reply, refusal.Reason)
	case refusal.Error:
		return forecast.Errorf(forecast.Transient, "%s", refusal.Reason)
	case bytes.Contains(reply.Body, []byte("nan")) && bareNaN.Match(reply.Body):
		return decodeWithoutPosition(reply, v)
	default:
		return feed.Decode(reply, v)
	}
}

// decodeWithoutPosition decodes a reply that matches bareNaN, if it has any values.
func decodeWithoutPosition[T any](sent *forecast.Reply, v *T) error {
	sent.Body = bareNaN.ReplaceAll(sent.Body, []byte("${1}null"))
	if r := new(reply); feed.Decode(sent, r) == nil && !r.hasValues() {
		return forecast.Errorf(forecast.NoCoverage, "no model covers this site")
	}
	return feed.Decode(sent, v)
}

// about starts the query for a site.
func about(site forecast.Site, zone string) url.Values {
	return url.Values{
		"latitude": {feed.Coordinate(site.Lat)}, "longitude": {feed.Coordinate(site.Lng)},
		"timezone": {zone}, "timeformat": {"unixtime"},
	}
}
