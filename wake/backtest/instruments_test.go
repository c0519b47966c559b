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

	t.Run("learning closes the gap", func(t *testing.T) {
		cfg := backtest.Config{Archive: a, Brief: true, Spec: wake.Spec{Rules: []string{"wind_speed_kmh < 14", dry}, ForHours: 2, Confidence: 0.95}}
		builtIn := *run(t, cfg).Chosen.CalibrationGap
		cfg.Learn = true
		if learned := *run(t, cfg).Chosen.CalibrationGap; learned > 0.08 || learned > builtIn/2 {
			t.Errorf("the gap is %.3f, and with learning %.3f", builtIn, learned)
		}
	})

	t.Run("unreported gusts flatter no rule", func(t *testing.T) {
		// The truth lies between these two readings of a gust that was not reported.
		peaks, estimates := map[time.Time]float64{}, map[time.Time]float64{}
		for _, o := range a.Observations() {
			gust, _ := o.Hour.Value(rule.WindGust)
			wind, _ := o.Hour.Value(rule.WindSpeed)
			peaks[o.Hour.Start], estimates[o.Hour.Start] = max(gust, 1.3*wind), max(gust, 1.5*wind+4)
		}
		r := run(t, backtest.Config{Archive: a, Learn: true, Brief: true, Spec: wake.Spec{Rules: []string{"wind_gust_kmh < 20"}, ForHours: 2, Confidence: 0.95}})
		var met, stated, held, leastHeld float64
		for _, w := range r.Wakes {
			if w.WindowStart == nil || w.RegisteredAt.Before(r.From.AddDate(0, 0, 14)) {
				continue
			}
			if met, stated = met+1, stated+*w.Confidence; max(peaks[*w.WindowStart], peaks[w.WindowStart.Add(time.Hour)]) < 20 {
				held++
			}
			if max(estimates[*w.WindowStart], estimates[w.WindowStart.Add(time.Hour)]) < 20 {
				leastHeld++
			}
		}
		if t.Logf("%.0f wakes stated %.3f, and %.3f to %.3f held", met, stated/met, leastHeld/met, held/met); met < 50 ||
			stated > held || stated < leastHeld || held-stated > 0.2*met {
			t.Error("the rule is flattered or understated, or has too few wakes to tell")
		}
	})
}

func TestSureWakesHoldWithNothingLearnedAtABiasedSite(t *testing.T) {
	for _, biased := range []string{"humidity=10", "wind=5", "night=-5"} {
		a := airport(t, "lga-2023", biased)
		var sure, held float64
		for _, j := range []job{typicalJobs()[0], typicalJobs()[2]} { // the others are never sure
			for _, b := range run(t, backtest.Config{Archive: a, Spec: j.spec(), Brief: true}).Reliability {
				if b.From >= target {
					sure, held = sure+float64(b.Wakes), held+float64(b.Wakes)*b.Held
				}
			}
		}
		if t.Logf("%s: %.0f of %.0f held", biased, held, sure); sure == 0 || held < 0.93*sure {
			t.Errorf("%s: under 93%% held", biased)
		}
	}
}

func TestTheFrostsOfAColdHollowAreFoundAfterTwoWeeks(t *testing.T) {
	a, frost := airport(t, "lga", "night=-5"), []string{"temperature_c <= 2"}
	rules, err := rule.ParseSet(frost)
	if err != nil {
		t.Fatal(err)
	}
	happened, _ := a.Truth(0)
	truth := rule.NewSeries(happened, rule.Place{})
	found := func(learn bool) float64 {
		r := run(t, backtest.Config{Archive: a, Spec: wake.Spec{Rules: frost}, Learn: learn, Brief: true})
		var came, met float64
		for _, w := range r.Wakes {
			_, froze := rules.Find(truth, rule.Search{Earliest: w.RegisteredAt, Deadline: w.RegisteredAt.Add(48 * time.Hour)})
			if froze && w.RegisteredAt.After(r.From.AddDate(0, 0, 14)) {
				came++
				if w.WindowStart != nil {
					met++
				}
			}
		}
		t.Logf("learning %t: it fired for %.0f of the %.0f wakes that had a frost, and %.1f%% of all were false", learn, met, came, r.Chosen.FalsePct)
		return met / came
	}
	if raw, corrected := found(false), found(true); corrected < 0.9 || corrected <= raw {
		t.Errorf("it found %.3f of the frosts, and uncorrected %.3f", corrected, raw)
	}
}
