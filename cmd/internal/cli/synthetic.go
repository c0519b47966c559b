package cli

import (
	"context"
	"math"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
)

// madeUp is the source that the programs call "synthetic": the same made-up day
// everywhere and always, for trying the whole chain with no network. Afternoons
// are gusty, and it rains from 15:00 to 17:00 UTC.
type madeUp struct{}

const madeUpHours = 7 * 24

func (madeUp) Info() forecast.Info {
	info := synthetic.New().Info()
	sample := madeUpHour(time.Time{})
	info.Metrics, info.Horizon, info.Zones = sample.Metrics(), madeUpHours*time.Hour, true
	return info
}

func (madeUp) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	issuance := synthetic.Issuance{IssuedAt: up.Now().Truncate(time.Hour), Zone: "UTC"}
	for i := -24; i < madeUpHours; i++ {
		issuance.Hours = append(issuance.Hours, madeUpHour(issuance.IssuedAt.Add(time.Duration(i)*time.Hour)))
	}
	return synthetic.New(issuance).Fetch(ctx, up, req)
}

func madeUpHour(start time.Time) rule.Hour {
	afternoon := (1 - math.Cos(2*math.Pi*float64(start.Hour()-3)/24)) / 2 // 0 at 03:00, 1 at 15:00
	wet, condition, precipType := 0.0, "PARTLY_CLOUDY", "NONE"
	if start.Hour() == 15 || start.Hour() == 16 {
		wet, condition, precipType = 1, "RAIN_SHOWERS", "RAIN"
	}
	h := rule.Hour{Start: start}
	for metric, value := range map[rule.Metric]float64{
		rule.WindGust: 12 + 28*afternoon, rule.WindSpeed: 6 + 16*afternoon, rule.WindDirection: 240,
		rule.Temperature: 9 + 11*afternoon, rule.FeelsLike: 8 + 11*afternoon, rule.DewPoint: 7, rule.Humidity: 87 - 44*afternoon,
		rule.Precip: 1.5 * wet, rule.PrecipProbability: 5 + 75*wet, rule.ThunderProbability: 20 * wet, rule.Snow: 0,
		rule.CloudCover: 30 + 60*wet, rule.Visibility: 16 - 10*wet,
	} {
		h.Set(metric, math.Round(value*10)/10)
	}
	h.SetCategory(rule.Condition, condition)
	h.SetCategory(rule.PrecipType, precipType)
	return h
}
