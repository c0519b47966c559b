package backtest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
	"github.com/weatherwake/weatherwake/webhook"
)

var day = time.Date(2025, 3, 30, 0, 0, 0, 0, time.UTC)

func at(hours float64) time.Time { return day.Add(time.Duration(hours * float64(time.Hour))) }

// gusts returns hours from one on: "." is calm, "~" barely so, "W" windy and
// " " absent.
func gusts(from int, picture string) (hours []rule.Hour) {
	for i, c := range picture {
		if c != ' ' {
			h := rule.Hour{Start: at(float64(from + i))}
			h.Set(rule.WindGust, map[rune]float64{'.': 8, '~': 29, 'W': 70}[c])
			hours = append(hours, h)
		}
	}
	return hours
}

func issued(hour int, picture string) archive.Issuance {
	return archive.Issuance{IssuedAt: at(float64(hour)), Hours: gusts(hour, picture)}
}

func archiveOf(t *testing.T, truth []rule.Hour, issuances ...archive.Issuance) *archive.Archive {
	t.Helper()
	var forecasts, happened bytes.Buffer
	for _, is := range issuances {
		_ = json.NewEncoder(&forecasts).Encode(struct {
			IssuedAt time.Time   `json:"issued_at"`
			Lat      float64     `json:"lat"`
			Lng      float64     `json:"lng"`
			Source   string      `json:"source"`
			Hours    []rule.Hour `json:"hours"`
		}{is.IssuedAt, is.Site.Lat, is.Site.Lng, is.Source, is.Hours})
	}
	for _, h := range truth {
		_ = json.NewEncoder(&happened).Encode(h)
	}
	dir := t.TempDir()
	err := errors.Join(os.WriteFile(filepath.Join(dir, "a.jsonl"), forecasts.Bytes(), 0o644), os.WriteFile(filepath.Join(dir, "a-truth.jsonl"), happened.Bytes(), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	return open(t, dir)
}

func open(tb testing.TB, dir string) *archive.Archive {
	tb.Helper()
	a, err := archive.Open(tb.Context(), dir)
	if err != nil {
		tb.Fatal(err)
	}
	return a
}

func run(tb testing.TB, cfg backtest.Config) *backtest.Report {
	tb.Helper()
	report, err := backtest.Run(tb.Context(), cfg)
	if err != nil {
		tb.Fatal(err)
	}
	return report
}

var calm = []string{"wind_gust_kmh < 30"}

func TestScoring(t *testing.T) {
	// Five wakes of 12 hours: right, false, missed, rightly expired, and unknown.
	a := archiveOf(t,
		gusts(0, "WW..WWWWWWWW"+"WWWW.WWWWWWW"+"WWWWWWWWWW.."+"WWWWWWWWWWW."+". WWWWWWWWWW"),
		issued(0, "WW..WWWWWWWW"), issued(12, "WWWW..WWWWWW"), issued(24, "WWWWWWWWWWWW"), issued(36, "WWWWWWWWWWWW"), issued(48, "..WWWWWWWWWW"), issued(60, "W"))
	var progress [2]int
	r := run(t, backtest.Config{
		Archive: a, Every: 12 * time.Hour, Spec: wake.Spec{Rules: calm, ForHours: 2, WithinHours: 12},
		Progress: func(done, total int) { progress = [2]int{done, total} },
	})

	want := backtest.Score{Wakes: 5, Unscored: 1, MetPct: 60, FalsePct: 20, MissedPct: 20, Calls: 2.6, WaitHours: 2}
	if diff := cmp.Diff(want, r.Default); diff != "" {
		t.Error(diff)
	}
	if want.Calls = (3 + 2*41) / 5.0; r.Polling != want {
		t.Errorf("polling: got %+v", r.Polling)
	}
	stated := (*r.Wakes[0].Confidence + *r.Wakes[1].Confidence) / 2
	if gap := *r.Chosen.CalibrationGap; math.Abs(gap-math.Abs(stated-0.5)) > 0.001 {
		t.Errorf("half held of what was stated at %.3f, yet the gap is %.3f", stated, gap)
	}
	if m := r.Months; len(m) != 2 || m[0].Month != "2025-03" || m[0].Wakes != 4 || m[0].WindowPct != 50 || m[1].Wakes != 1 {
		t.Errorf("months: %+v", m)
	}
	if diff := cmp.Diff(backtest.Wake{RegisteredAt: at(24), SettledAt: at(34), Type: webhook.Expired, Calls: 5}, r.Wakes[2]); diff != "" {
		t.Error(diff)
	}
	if progress != [2]int{5, 5} || len(r.StandIn) > 0 {
		t.Errorf("progress %v, stand-in %v", progress, r.StandIn)
	}
}

func TestWakesInAGapAreCounted(t *testing.T) {
	windy := strings.Repeat("W", 72)
	a := archiveOf(t, nil, issued(0, windy), issued(12, windy), issued(72, windy), issued(96, windy))
	r := run(t, backtest.Config{Archive: a, Every: 12 * time.Hour, Spec: wake.Spec{Rules: calm, WithinHours: 12}})
	if r.Chosen.Wakes != 8 || r.InGaps != 3 { // those of hours 36, 48 and 60
		t.Errorf("%d of %d wakes", r.InGaps, r.Chosen.Wakes)
	}
}

func TestTimelines(t *testing.T) {
	windy, barely := strings.Repeat("W", 48), strings.Repeat("~", 48)
	type forecasts = []archive.Issuance
	const none = -1
	for name, c := range map[string]struct {
		spec           wake.Spec
		forecasts      forecasts
		settled, start float64
		calls          int
	}{
		"the default takes the first window":   {wake.Spec{}, forecasts{issued(0, barely[:20]+"......")}, 0, 0, 1},
		"an old issuance confirms itself":      {wake.Spec{Confirmations: 2}, forecasts{issued(0, "WWW..")}, 1, 3, 2},
		"a watched window is replaced":         {wake.Spec{Watch: true}, forecasts{issued(0, "WWWWW."), issued(2, "WWWWWW.")}, 8, 8, 10},
		"a repeat counts its first window":     {wake.Spec{Repeat: true, WithinHours: 6}, forecasts{issued(0, "W.WW.W")}, 5, 1, 4},
		"a span reads earlier issuances":       {wake.Spec{Rules: []string{calm[0] + " during start-8h..end"}, LeadHours: 1}, forecasts{issued(0, "....WWWWWW"), issued(4, "......")}, 7, 8, 6},
		"confidence waits for a surer window":  {wake.Spec{Confidence: 0.95}, forecasts{issued(0, barely[:20]+"......")}, 16, 22, 3},
		"confidence settles for the likeliest": {wake.Spec{Confidence: 0.95}, forecasts{issued(0, "WW~WWWWWW")}, 0, 2, 1},
		"confidence sleeps through a gale":     {wake.Spec{Confidence: 0.95}, forecasts{issued(0, windy)}, 47, none, 5},
		"required confidence expires":          {wake.Spec{Confidence: 0.95, RequireConfidence: true}, forecasts{issued(0, "WW~"+windy)}, 47, none, 5},
	} {
		t.Run(name, func(t *testing.T) {
			if c.spec.Rules == nil {
				c.spec.Rules = calm
			}
			w := run(t, backtest.Config{Archive: archiveOf(t, nil, append(c.forecasts, issued(48, "W"))...), Spec: c.spec, Every: 24 * time.Hour}).Wakes[0]
			start := float64(none)
			if w.WindowStart != nil {
				start = w.WindowStart.Sub(day).Hours()
			}
			if settled := w.SettledAt.Sub(day).Hours(); settled != c.settled || start != c.start || w.Calls != c.calls {
				t.Errorf("settled at %v for a window at %v, after %d calls", settled, start, w.Calls)
			}
		})
	}
}

func TestANearMissIsLookedAtAgain(t *testing.T) {
	for gust, found := range map[float64]bool{31: true, 70: false} {
		first := issued(0, strings.Repeat("W", 48))
		for i := 6; i < 12; i++ {
			first.Hours[i].Set(rule.WindGust, gust)
		}
		a := archiveOf(t, nil, first, issued(1, "WWWWW......"+strings.Repeat("W", 36)), issued(48, "W"))
		w := run(t, backtest.Config{Archive: a, Spec: wake.Spec{Rules: calm, Confidence: 0.95}}).Wakes[0]
		if (w.Type == webhook.Met) != found {
			t.Errorf("gusts of %v: %s", gust, w.Type)
		}
	}
}

func TestNoPeeking(t *testing.T) {
	made := open(t, "../../fixtures/archive")
	truth, _ := made.Truth(0)
	var honest []archive.Issuance
	for i := range 56 {
		honest = append(honest, made.At(i))
	}
	spoil := func(hours []rule.Hour) []rule.Hour {
		hours = slices.Clone(hours)
		for i := range hours {
			gust, _ := hours[i].Value(rule.WindGust)
			hours[i].Set(rule.WindGust, max(0, 55-gust))
		}
		return hours
	}
	for _, spec := range []wake.Spec{
		{Rules: []string{"wind_gust_kmh < 25", "sum precip_mm < 1 during start-6h..end"}, ForHours: 3, Confidence: 0.9},
		{Rules: []string{"wind_gust_kmh < 25"}, Confirmations: 2, Watch: true},
	} {
		replay := func(truth []rule.Hour, issuances []archive.Issuance) *backtest.Report {
			return run(t, backtest.Config{Archive: archiveOf(t, truth, issuances...), Spec: spec})
		}
		want := replay(truth[:200], honest)
		for name, other := range map[string][]rule.Hour{"another truth": spoil(truth[:200]), "no truth": nil} {
			got := replay(other, honest)
			if diff := cmp.Diff(want.Wakes, got.Wakes); diff != "" || got.Chosen.FalsePct == want.Chosen.FalsePct && other != nil {
				t.Errorf("%s must change the score alone: %s", name, diff)
			}
		}
		for _, last := range []int{8, 17, 26} {
			changed := slices.Clone(honest)
			for i := last + 1; i < len(changed); i++ {
				changed[i].Hours = spoil(changed[i].Hours)
			}
			got, moment := replay(truth[:200], changed).Wakes, changed[last+1].IssuedAt
			before := func(wakes []backtest.Wake) []backtest.Wake {
				return slices.DeleteFunc(slices.Clone(wakes), func(w backtest.Wake) bool { return !w.SettledAt.Before(moment) })
			}
			if diff := cmp.Diff(before(want.Wakes), before(got)); diff != "" || len(before(got)) == 0 || cmp.Equal(want.Wakes, got) {
				t.Errorf("forecasts from %s must change later decisions alone: %s", moment, diff)
			}
		}
	}
}

func TestCrossValidationHidesEachMonthFromItsModel(t *testing.T) {
	made := open(t, "../../fixtures/archive")
	var issuances []archive.Issuance
	for i := 0; i < made.Len(); i += 8 {
		issuances = append(issuances, made.At(i))
	}
	replay := func(marchBias float64) (march, april []backtest.Wake) {
		truth, _ := made.Truth(0)
		for i := range truth {
			if gust, _ := truth[i].Value(rule.WindGust); truth[i].Start.Month() == time.March {
				truth[i].Set(rule.WindGust, gust+marchBias)
			}
		}
		r := run(t, backtest.Config{Archive: archiveOf(t, truth, issuances...), Spec: wake.Spec{Rules: calm, Confidence: 0.9}, Every: 24 * time.Hour, CrossValidate: true})
		return r.Wakes[:r.Months[0].Wakes], r.Wakes[r.Months[0].Wakes:]
	}
	march, april := replay(0)
	sameMarch, otherApril := replay(15)
	if diff := cmp.Diff(march, sameMarch); diff != "" || cmp.Equal(april, otherApril) {
		t.Errorf("the truth of March must change April alone: %s", diff)
	}
}

func TestRunRefuses(t *testing.T) {
	a := archiveOf(t, nil, issued(0, "...."), issued(72, "...."))
	for want, cfg := range map[string]backtest.Config{
		"rules: rule 1":                   {Spec: wake.Spec{Rules: []string{"gusts"}}},
		"rules: the archive cannot judge": {Spec: wake.Spec{Rules: []string{"uv_index < 3"}}},
		"confidence: there is no error":   {Spec: wake.Spec{Rules: []string{"uv_index < 3 missing ok"}, Confidence: 0.9, RequireConfidence: true}},
		"timezone: the archive names":     {Spec: wake.Spec{Rules: []string{"weekday in SAT"}}},
		"expires_at: is one moment":       {Spec: wake.Spec{Rules: calm, ExpiresAt: at(9)}},
		"not_before: is one moment":       {Spec: wake.Spec{Rules: calm, NotBefore: at(9)}},
		"archive: it runs from":           {Spec: wake.Spec{Rules: calm, WithinHours: 73}},
		"every: is -1h":                   {Spec: wake.Spec{Rules: calm}, Every: -time.Hour},
		"limit is 200000":                 {Spec: wake.Spec{Rules: calm}, Every: time.Minute, Archive: archiveOf(t, nil, issued(0, "."), issued(4000, "."))},
	} {
		if cfg.Archive == nil {
			cfg.Archive = a
		}
		_, err := backtest.Run(t.Context(), cfg)
		if bad, ok := errors.AsType[*wake.FieldError](err); !ok || !strings.Contains(bad.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := backtest.Run(ctx, backtest.Config{Archive: a, Spec: wake.Spec{Rules: calm}}); !errors.Is(err, context.Canceled) {
		t.Errorf("once cancelled: %v", err)
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		spec := wake.Spec{Rules: []string{"wind_gust_kmh < 30", "precip_mm <= 0"}, ForHours: 3, Confidence: 0.95}
		run(b, backtest.Config{Archive: open(b, "../../fixtures/archive"), Spec: spec})
	}
}
