// Package openmeteo reads Open-Meteo (open-meteo.com), which covers the world. It
// is free, with no key, for non-commercial use only.
//
// A fetch is one request for several models, chosen by region. The sea and air
// quality take one more each, where they are read. The source also finds places,
// and gives current conditions, daily forecasts and history.
package openmeteo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
)

// Config configures a [Source]. The zero Config uses the free service.
type Config struct {
	// APIKey is the key of a paid plan. With one, the customers' hosts are used.
	APIKey string

	// BaseURL is a scheme and host to use in place of all the service's hosts.
	BaseURL string

	// Models replaces the models that are chosen by region: up to 8 of the
	// service's names, such as "ecmwf_ifs". "best_match" alone gives one model.
	Models []string
}

// Source is Open-Meteo.
type Source struct {
	base   string // empty for the service's own hosts
	key    feed.Key
	models []string // nil to choose by region
	info   forecast.Info
}

// New returns a source. It makes no request.
func New(cfg Config) (*Source, error) {
	base, badURL := feed.BaseURL(cfg.BaseURL)
	key, badKey := feed.ParseKey(cfg.APIKey)
	models, badModel := parseModels(cfg.Models)
	if err := cmp.Or(badURL, badKey, badModel); err != nil {
		return nil, fmt.Errorf("open-meteo: %w", err)
	}
	s := &Source{base: base, key: key, models: models}
	s.info = forecast.Info{
		Name:          "open-meteo",
		Attribution:   credit,
		AttributionAt: func(site forecast.Site) string { return creditFor(site, s.modelsAt(site)...) },
		Terms: "Free for non-commercial use only, with credit (CC BY 4.0, and CC BY-SA 4.0 for Met Office data). " +
			"Commercial use needs a paid plan and its key.",
		Metrics:     metricsOf(everyday) | metricsOf(onRequest),
		Supplements: s.supplements(),
		Horizon:     forecastDays * feed.Day,
		Past:        maxPastDays * feed.Day,
		Zones:       true,
		Rate:        feed.Rate(base, 4),
	}
	if key.Secret() == "" {
		s.info.Notice = "Open-Meteo's free service is for non-commercial use only. " +
			"A business needs the key of a paid plan, or another source such as met-norway."
	}
	for _, extra := range s.info.Supplements {
		s.info.Metrics |= extra.Info().Metrics
	}
	return s, nil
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

func get[T any](ctx context.Context, s *Source, up *forecast.Upstream, e endpoint, query url.Values, v *T) (err error) {
	defer func() { err = s.key.Hide(err) }()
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
	case bytes.HasPrefix(reply.Body, []byte(`{"latitude":nan`)), bytes.HasPrefix(reply.Body, []byte(`{"latitude":-nan`)):
		return forecast.Errorf(forecast.NoCoverage, "the first model that was asked for does not cover this site")
	default:
		return feed.Decode(reply, v)
	}
}

// about starts the query for a site.
func about(site forecast.Site, zone string) url.Values {
	return url.Values{
		"latitude": {feed.Coordinate(site.Lat)}, "longitude": {feed.Coordinate(site.Lng)},
		"timezone": {zone}, "timeformat": {"unixtime"},
	}
}

// freeLimits is the weight that the free service allows an address in each UTC
// minute, hour and day. Its hosts may share these, so they are counted together.
var freeLimits = map[time.Duration]float64{time.Minute: 600, time.Hour: 5000, feed.Day: 10_000}

// limitPeriods gives the period of each limit, by the first word of its refusal.
var limitPeriods = map[string]time.Duration{"Minutely": time.Minute, "Hourly": time.Hour, "Daily": feed.Day}

// weight returns how many calls the service counts a query as. Ten variables of one
// model over fourteen days at one site are one call, which is also the least.
func weight(query url.Values) float64 {
	items := func(name string) float64 {
		if !query.Has(name) {
			return 0
		}
		return float64(1 + strings.Count(query.Get(name), ","))
	}
	past, _ := strconv.Atoi(query.Get("past_days"))
	ahead, _ := strconv.Atoi(query.Get("forecast_days"))
	days := float64(past + ahead)
	if first, err := time.Parse(time.DateOnly, query.Get("start_date")); err == nil {
		last, _ := time.Parse(time.DateOnly, query.Get("end_date"))
		days = last.Sub(first).Hours()/24 + 1
	}
	variables := (items("hourly") + items("daily") + items("current")) * max(1, items("models"))
	return items("latitude") * max(1, variables/10*max(1, days/14))
}

// waiting returns an error while the host has asked for no requests.
func (e endpoint) waiting(ctx context.Context, up *forecast.Upstream) error {
	until, err := up.BackedOff(ctx, e.host)
	if until.IsZero() {
		return err
	}
	detail := "the host " + e.host + " asked for no requests until " + until.Format(time.RFC3339)
	return &forecast.Error{RetryAt: until, Narrow: true, Outage: e == forecastAPI, Detail: detail}
}

// admit returns an error if a host has asked us to wait, or if the request would
// pass a limit of the free service.
func (s *Source) admit(ctx context.Context, up *forecast.Upstream, e endpoint, query url.Values) error {
	if err := e.waiting(ctx, up); err != nil {
		return err
	}
	if s.key.Secret() != "" || e == placesAPI { // neither is held to these limits
		return nil
	}
	return up.Weigh(ctx, weight(query), freeLimits)
}

// refused returns the error for a reply that is not a success. A host that asks
// us to wait is left alone until then, and holds up no other host.
func refused(ctx context.Context, up *forecast.Upstream, e endpoint, reply *forecast.Reply, reason string) *forecast.Error {
	failed, now := reply.Failure(reason), up.Now()
	word, _, _ := strings.Cut(reason, " ")
	switch period := limitPeriods[word]; {
	case reply.Status == http.StatusTooManyRequests && period > 0:
		failed.RetryAt = now.Truncate(period).Add(period)
	case reply.Status == http.StatusBadRequest && strings.HasPrefix(reason, "No data is available"):
		failed.Kind = forecast.NoCoverage
	case reply.Status == http.StatusForbidden && (e == archiveAPI || e == previousRunsAPI):
		failed.Detail = "of the paid plans, only Professional and above have past weather and past forecasts; Standard has not. " +
			"The service said: " + cmp.Or(reason, "nothing more")
	}
	// Any other failure of the forecast host may be an outage, which the client tracks.
	failed.Narrow = e != forecastAPI || reply.Status == http.StatusTooManyRequests
	if failed.Narrow && failed.RetryAt.After(now) {
		failed.RetryAt, failed.Outage = up.BackOff(ctx, e.host, failed.RetryAt), e == forecastAPI
	}
	return failed
}
