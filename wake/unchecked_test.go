package wake_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake"
)

const calmSinceYesterday = "wind_gust_kmh < 30 during start-24h..end"

func TestRegisteringAndPreviewingWarnOfWhatWillNotBeChecked(t *testing.T) {
	const thunder = "thunderstorm_probability_pct < 10 missing ok"
	for name, tc := range map[string]struct {
		rule string
		spec wake.Spec
		past time.Duration
		want string // in the warning, if there is one
	}{
		"a metric that no source has":      {rule: thunder, want: `"` + thunder + `" can never be checked`},
		"one behind a computed metric":     {rule: "dew_spread_c > 2 missing ok", want: "can never be checked, and will always pass"},
		"one side of an or":                {rule: "wind_gust_kmh < 30 or wbgt_c > 28", want: "(test) has wbgt_c"},
		"a metric that the source has":     {rule: "cloud_cover_pct < 50 missing ok"},
		"no past hours":                    {rule: calmSinceYesterday, past: -1, want: "past hours"},
		"too few":                          {rule: calmSinceYesterday, past: 7 * time.Hour, spec: wake.Spec{LeadHours: 12}, want: "past hours"},
		"a lead that makes up for them":    {rule: calmSinceYesterday, past: -1, spec: wake.Spec{LeadHours: 30}},
		"but not before the deadline":      {rule: calmSinceYesterday, past: -1, spec: wake.Spec{LeadHours: 30, WithinHours: 12}, want: "past hours"},
		"past hours that may be absent":    {rule: calmSinceYesterday + " missing ok", past: -1},
		"a range that holds no hour whole": {rule: "local_time in 07:30..08:30 during start..start+1h", want: "runs past"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, calmDuring(-100, 1000), func(r *rig, _ *forecast.Config) { r.source.info.Past, r.source.meddle = tc.past, noPast })
			r.runTo(0) // so that a worker is known to run
			tc.spec.Rules = []string{tc.rule}
			w, err := r.Register(t.Context(), lift(tc.spec))
			r.ok(err)
			p, err := r.Preview(t.Context(), lift(tc.spec))
			r.ok(err)
			for what, warnings := range map[string][]string{"registering": w.Warnings, "previewing": p.Warnings} {
				warnings = slices.DeleteFunc(warnings, func(text string) bool { return strings.Contains(text, "worker") })
				equal(t, "warnings on "+what, len(warnings), min(len(tc.want), 1))
				contains(t, "the warning on "+what, strings.Join(warnings, ""), tc.want)
			}
		})
	}
}

func TestAWakeThatNoForecastCouldJudgeExpiresWithNoForecast(t *testing.T) {
	for name, tc := range map[string]struct {
		rule    string
		weather weather
		reason  string
	}{
		"no gusts for the site": {"wind_gust_kmh < 30", func(_, _ float64) float64 { return math.NaN() }, "no_forecast"},
		"no past hours":         {calmSinceYesterday, calmDuring(-100, 1000), "no_forecast"},
		"a gale in any case":    {calmSinceYesterday, calmDuring(), "no_window"},
		"gusts that came late":  {"wind_gust_kmh < 30", weather(func(_, _ float64) float64 { return math.NaN() }).until(10, calmDuring()), "no_window"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tc.weather, func(r *rig, _ *forecast.Config) { r.source.meddle = noPast })
			id := r.register(wake.Spec{Rules: []string{tc.rule}})
			r.runTo(12)
			waiting := r.get(id).Waiting
			r.runTo(48)
			contains(t, "story", r.story(), ": "+tc.reason)
			if tc.reason == "no_forecast" {
				contains(t, "waiting", waiting, "wind_gust_kmh")
				contains(t, "the last error", r.get(id).LastError.Message, "wind_gust_kmh")
				contains(t, "the event's summary", r.events[0].Summary, "wind_gust_kmh")
			}
		})
	}
}

func TestAPreviewMovesOnToASourceThatReachesTheHours(t *testing.T) {
	for name, tc := range map[string]struct {
		days        string
		first, next meddler
		source      string
		window      bool
	}{
		"the next has a window":    {"THU,FRI", gustsFor(70), nil, "next", true},
		"the first has one itself": {"TUE,THU", gustsFor(70), nil, "test", true},
		"neither reaches":          {"THU,FRI", gustsFor(70), gustsFor(60), "test", false},
	} {
		r := twoSources(t, tc.first, tc.next)
		p, err := r.Preview(t.Context(), lift(wake.Spec{Rules: []string{"wind_gust_kmh < 30", "weekday in " + tc.days}, WithinHours: 168}))
		r.ok(err)
		equal(t, name+": source", p.Source, tc.source)
		equal(t, name+": has a window", p.Window != nil, tc.window)
	}
}

func TestAStormThatSplitsAnAnnouncedRunBeginsANewOne(t *testing.T) {
	unknown := func(_, h float64) float64 {
		if h >= 24 && h < 72 {
			return math.NaN()
		}
		return calm
	}
	const first = "1 met at 0 for 2"
	for name, tc := range map[string]struct {
		later    weather
		forHours int
		want     []float64 // the starts that are announced after the first
	}{
		"two days":                       {calmDuring(2, 24, 72, 200), 3, []float64{72}},
		"six hours":                      {calmDuring(2, 24, 30, 200), 3, []float64{30}},
		"two storms":                     {calmDuring(2, 24, 40, 60, 80, 200), 3, []float64{40, 80}},
		"from the very start":            {calmDuring(50, 200), 3, []float64{50}},
		"a start that only slips":        {calmDuring(12, 200), 3, nil},
		"a flicker":                      {calmDuring(2, 24, 25, 200), 3, nil},
		"a flicker in a day-long window": {calmDuring(2, 20, 21, 200), 24, nil},
		"hours with no values":           {unknown, 3, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, calmDuring(2, 200).until(1, tc.later))
			r.register(wake.Spec{Repeat: true, WithinHours: 120, ForHours: tc.forHours})
			r.runTo(100)
			contains(t, "story", r.story(), first)
			var starts []float64
			for _, e := range r.events[1:] {
				if e.Window != nil {
					starts = append(starts, e.Window.Start.Sub(origin).Hours())
				}
			}
			equal(t, "later windows", starts, tc.want)
		})
	}
}

func TestRepeatingTheKeyOfASettledWakeSaysThatNothingWasParked(t *testing.T) {
	r := newRig(t, calmDuring(0, 100))
	again := func(key string) string {
		w, err := r.Register(t.Context(), lift(wake.Spec{Key: key}))
		r.ok(err)
		return strings.Join(w.Warnings, " ")
	}
	_, err := r.Cancel(t.Context(), r.register(wake.Spec{Key: "a"}))
	r.ok(err)
	r.register(wake.Spec{Key: "b"})
	equal(t, "a live wake is said not to be parked", strings.Contains(again("b"), "Nothing new"), false)
	r.runTo(1)
	contains(t, "a cancelled wake", again("a"), "Nothing new was parked", "cancelled")
	contains(t, "a met wake", again("b"), "Nothing new was parked", "met")
}

func TestASpecWithNoSiteIsWarnedOf(t *testing.T) {
	w, err := newRig(t, calmDuring()).Register(t.Context(), wake.Spec{Rules: []string{"wind_gust_kmh < 30"}})
	if err != nil {
		t.Fatal(err)
	}
	contains(t, "warnings", strings.Join(w.Warnings, " "), "The site is 0,0")
}
