package backtest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

func TestLearningSeesNoHourBeforeItHasEnded(t *testing.T) {
	made := open(t, "../../fixtures/archive")
	var issuances []archive.Issuance
	for i := 0; i < 100; i += 2 {
		issuances = append(issuances, made.At(i))
	}
	// replay makes the wind stronger from some hour on.
	replay := func(from time.Time) *backtest.Report {
		truth, _ := made.Truth(0)
		for i := range truth[:320] {
			if gust, _ := truth[i].Value(rule.WindGust); !truth[i].Start.Before(from) {
				truth[i].Set(rule.WindGust, gust+12)
			}
		}
		spec := wake.Spec{Rules: calm, ForHours: 3, Confidence: 0.9, LeadHours: 4} // so that reports are used too
		return run(t, backtest.Config{Archive: archiveOf(t, truth[:320], issuances...), Spec: spec, Learn: true})
	}
	first, _ := made.Span()
	want := replay(first.AddDate(1, 0, 0))
	if days := want.Learned.Days(); days < 9 || !strings.Contains(want.Basis, "Learned from") {
		t.Errorf("%d days were learned, on the basis %q", days, want.Basis)
	}
	// A day is learned as its last hour ends, so that hour is the closest call.
	for _, hour := range []int{3*24 + 23, 6 * 24} {
		from := first.Truncate(24 * time.Hour).Add(time.Duration(hour) * time.Hour)
		earlier := func(r *backtest.Report) []backtest.Wake {
			return slices.DeleteFunc(slices.Clone(r.Wakes), func(w backtest.Wake) bool { return !w.SettledAt.Before(from.Add(time.Hour)) })
		}
		got := replay(from)
		if diff := cmp.Diff(earlier(want), earlier(got)); diff != "" || len(earlier(got)) == 0 || cmp.Equal(want.Wakes, got.Wakes) {
			t.Errorf("the truth from %s must change later decisions, and those alone: %s", from, diff)
		}
	}
}

func TestLearningRefuses(t *testing.T) {
	forecasts := []archive.Issuance{issued(0, "...."), issued(72, "....")}
	measured := archiveOf(t, gusts(0, "...."), forecasts...)
	for _, c := range []struct {
		cfg  backtest.Config
		want string
	}{
		{backtest.Config{Archive: archiveOf(t, nil, forecasts...)}, "needs measured hours"},
		{backtest.Config{Archive: measured, CrossValidate: true}, "starts from the built-in model"},
		{backtest.Config{Archive: measured, Calibration: new(confidence.Learner).Model("Mine.")}, "starts from the built-in model"},
	} {
		c.cfg.Spec.Rules, c.cfg.Learn = calm, true
		_, err := backtest.Run(t.Context(), c.cfg)
		if bad, ok := errors.AsType[*wake.FieldError](err); !ok || bad.Field != "learn" || !strings.Contains(bad.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
