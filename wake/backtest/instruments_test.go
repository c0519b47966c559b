//go:build integration

package backtest_test

import (
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

// No figure of the built-in model was taken from this autumn.
func TestChancesAgainstAnAirportsInstruments(t *testing.T) {
	a := open(t, testenv.RecordedPath(t, "instruments/lga-2023"))
	const dry = "precip_mm <= 0"

	t.Run("learning closes the gap", func(t *testing.T) {
		cfg := backtest.Config{Archive: a, Spec: wake.Spec{Rules: []string{"wind_speed_kmh < 14", dry}, ForHours: 2, Confidence: 0.95}}
		builtIn := *run(t, cfg).Chosen.CalibrationGap
		cfg.Learn = true
		if learned := *run(t, cfg).Chosen.CalibrationGap; learned > 0.08 || learned > builtIn/2 {
			t.Errorf("the gap is %.3f, and with learning %.3f", builtIn, learned)
		}
	})

	t.Run("unreported gusts flatter no rule", func(t *testing.T) {
		peaks := map[time.Time]float64{}
		for _, o := range a.Observations() {
			gust, _ := o.Hour.Value(rule.WindGust)
			wind, _ := o.Hour.Value(rule.WindSpeed)
			peaks[o.Hour.Start] = max(gust, 1.3*wind)
		}
		r := run(t, backtest.Config{Archive: a, Learn: true, Spec: wake.Spec{Rules: []string{"wind_gust_kmh < 20"}, ForHours: 2, Confidence: 0.95}})
		var met, stated, held float64
		for _, w := range r.Wakes {
			if w.WindowStart == nil || w.RegisteredAt.Before(r.From.AddDate(0, 0, 14)) {
				continue
			}
			if met, stated = met+1, stated+*w.Confidence; max(peaks[*w.WindowStart], peaks[w.WindowStart.Add(time.Hour)]) < 20 {
				held++
			}
		}
		if t.Logf("%.0f wakes stated %.3f, and %.3f held", met, stated/met, held/met); met < 100 || stated > held {
			t.Error("the rule is overstated, or has too few wakes to tell")
		}
	})
}
