package sourcetest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/sourcetest"
	"github.com/weatherwake/weatherwake/rule"
)

// mast is a whole source, for a site's own forecast of gusts.
type mast struct{ baseURL string }

type mastReply struct {
	Issued time.Time
	Gusts  []float64 // km/h, hourly from Issued
}

func (mast) Info() forecast.Info {
	return forecast.Info{
		Name: "mast", Attribution: "The site's own mast", Terms: "For use on the site.",
		Metrics: rule.MetricsOf(rule.WindGust), Horizon: 72 * time.Hour,
	}
}

func (m mast) Fetch(ctx context.Context, up *forecast.Upstream, _ forecast.Request) (*forecast.Forecast, error) {
	reply, err := up.Get(ctx, m.baseURL+"/gusts", nil)
	if err != nil {
		return nil, err
	}
	return m.read(reply)
}

func (mast) read(reply *forecast.Reply) (*forecast.Forecast, error) {
	if reply.Status != http.StatusOK {
		return nil, reply.Failure("")
	}
	var body mastReply
	if err := json.Unmarshal(reply.Body, &body); err != nil {
		return nil, forecast.Errorf(forecast.Transient, "the reply cannot be read: %w", err)
	}
	f := &forecast.Forecast{IssuedAt: body.Issued, Complete: true}
	for i, gust := range body.Gusts {
		h := rule.Hour{Start: body.Issued.Add(time.Duration(i) * time.Hour)}
		h.Set(rule.WindGust, gust)
		f.Hours = append(f.Hours, h)
	}
	return f, nil
}

func mastConfig() sourcetest.Config {
	now := time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)
	return sourcetest.Config{
		New: func(baseURL, _ string) (forecast.Source, error) { return mast{baseURL}, nil },
		Service: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(mastReply{Issued: now, Gusts: make([]float64, 72)})
		}),
		Now: now,
	}
}

// A source of your own, and what the suite needs to know about it. Its test is
// one line: sourcetest.Run(t, mastConfig()).
func Example() {
	source, _ := mastConfig().New("http://127.0.0.1:8080", "")
	fmt.Println(source.Info().Name, "forecasts", source.Info().Metrics)
	// Output: mast forecasts wind_gust_kmh
}
