package openmeteo

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
)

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
