package shortage

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
)

// replay makes many sites out of one site's archive. Each gets the forecasts of
// a different stretch of days, at the same time of day.
type replay struct {
	archive *archive.Archive
	info    forecast.Info
	start   time.Time
	offsets []time.Duration // by site
}

func newReplay(a *archive.Archive, sites int, length time.Duration) (*replay, error) {
	first, last := a.Span()
	r := &replay{archive: a, info: forecast.Info{Name: "replay", Metrics: a.Metrics()}, start: first.Truncate(day).Add(day)}
	spareDays := int((last.Sub(r.start) - length) / day)
	if spareDays < 0 {
		return nil, fmt.Errorf("the archive is shorter than the %d days that the run needs; give fewer -wakes", length/day)
	}
	// Steps of the golden ratio give sites that register together different seasons.
	for n := range sites {
		_, part := math.Modf(float64(n) * math.Phi)
		r.offsets = append(r.offsets, time.Duration(part*float64(spareDays))*day)
	}
	return r, nil
}

const sitesPerDegree = 100

func siteNumbered(n int) forecast.Site {
	return forecast.Site{Lat: 40, Lng: float64(n) / sitesPerDegree}
}

func (r *replay) Info() forecast.Info { return r.info }

func (r *replay) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	if err := up.Spend(ctx); err != nil {
		return nil, err
	}
	offset := r.offsets[int(math.Round(req.Site.Lng*sitesPerDegree))]
	issued := r.archive.At(r.archive.Latest(up.Now().Add(offset)))
	for i := range issued.Hours {
		issued.Hours[i].Start = issued.Hours[i].Start.Add(-offset)
	}
	return &forecast.Forecast{Hours: issued.Hours, IssuedAt: issued.IssuedAt.Add(-offset), Complete: true}, nil
}
