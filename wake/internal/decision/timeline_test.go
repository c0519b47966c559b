package decision_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

var origin = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func hour(h int) time.Time { return origin.Add(timeutil.Hours(h)) }

// issue is the forecast from some hour on, with a character for each hour from the
// origin: # where the rule holds, + where it only just holds, ~ where it only just
// fails, ? where the value is missing, and anything else where it fails. With no hours, the source is down.
type issue struct {
	at    int
	hours string
}

// Chance makes an issue the chances of its own windows.
func (i issue) Chance(p *decision.Plan, start time.Time) float64 {
	chance := 1.0
	for h := range p.ForHours {
		chance = min(chance, map[byte]float64{'#': 0.99, '+': 0.55, '~': 0.1}[i.mark(int(start.Sub(origin).Hours())+h)])
	}
	return chance
}

func (i issue) ChanceOfAny(p *decision.Plan, q rule.Search) (chance float64) {
	for start := timeutil.RoundUp(q.Earliest, time.Hour); start.Before(q.Deadline); start = start.Add(time.Hour) {
		chance = max(chance, i.Chance(p, start))
	}
	return chance
}

func (issue) Basis() string { return "" }

func (i issue) mark(h int) byte {
	if h < 0 || h >= len(i.hours) {
		return '.'
	}
	return i.hours[h]
}

func (i issue) input(now time.Time) decision.Input {
	if i.hours == "" {
		return decision.Input{Failure: &decision.Failure{Kind: decision.Transient, Message: "down"}}
	}
	hours := make([]rule.Hour, 72)
	for h := range hours {
		hours[h].Start = hour(h)
		if gust, holds := map[byte]float64{'#': 10, '+': 29}[i.mark(h)]; holds {
			hours[h].Set(rule.WindGust, gust)
		} else if i.mark(h) != '?' {
			hours[h].Set(rule.WindGust, 50)
		}
	}
	series := rule.NewSeries(hours, rule.Place{Zone: time.UTC})
	return decision.Input{Forecast: &decision.Forecast{Source: "test", FetchedAt: now, Series: series, Location: time.UTC}, Chances: i}
}

// play checks a wake whenever it is due, until it settles. Each event is told with
// its time, and with the hour at which its window starts or with its reason.
func play(t *testing.T, s spec.Spec, issues []issue) string {
	t.Helper()
	set, err := rule.ParseSet([]string{"wind_gust_kmh < 30"})
	if err != nil {
		t.Fatal(err)
	}
	s.ForHours, s.Confirmations, s.ExpiresAt = 2, max(s.Confirmations, 1), hour(36)
	s.LeadHours, s.Watch = max(s.LeadHours, s.MinNoticeHours+6), s.Watch || s.Guard
	p := &decision.Plan{Spec: s, ParsedRules: &decision.ParsedRules{Set: set, Needs: set.Needs(2)}, CreatedAt: origin}
	var story []string
	for state, checks := p.Start(origin), 0; state.Status.Live(); checks++ {
		if checks > 500 {
			t.Fatalf("the wake never settles; so far: %v", story)
		}
		now, current := state.Due, issues[0]
		for _, i := range issues {
			if !hour(i.at).After(now) {
				current = i
			}
		}
		before := slices.Clone(state.Announced)
		result := p.Decide(state, current.input(now), now)
		if !slices.EqualFunc(before, state.Announced, func(a, b decision.Announcement) bool { return a.Window == b.Window && a.Watched == b.Watched }) {
			t.Fatalf("at %v the decision changed the state that it was given", now)
		}
		state = result.State
		about := string(state.Reason)
		if result.About != nil {
			about = fmt.Sprint(result.About.Start.Sub(origin).Hours())
		}
		if result.Event != "" {
			story = append(story, fmt.Sprintf("%.0f %s %s", now.Sub(origin).Hours(), strings.TrimPrefix(string(result.Event), "wake."), about))
		}
	}
	return strings.Join(story, ", ")
}

func TestTimelines(t *testing.T) {
	const (
		//          0         10        20        30
		never     = ".                                   "
		atTen     = "          ####                      "
		atTwelve  = "            ####                    "
		twice     = "          ####          ####        "
		allDay    = "          ####################      "
		barely    = "          ++++          ####        "
		unknown   = "          ????                      "
		cutShort  = "          #                         "
		overnight = "  ###                               "
	)
	hazard := spec.Spec{Hazard: true, Repeat: true, Watch: true, LeadHours: 24, Confidence: 0.3}
	standing := spec.Spec{Repeat: true, Watch: true}
	for name, tc := range map[string]struct {
		spec   spec.Spec
		issues []issue
		want   string
	}{
		"it fires one lead before the window":     {spec.Spec{}, []issue{{0, atTen}}, "4 met 10"},
		"it expires when no window can fit":       {spec.Spec{}, []issue{{0, never}}, "34 expired no_window"},
		"an hour is too short":                    {spec.Spec{}, []issue{{0, cutShort}}, "34 expired no_window"},
		"a missing value is no window":            {spec.Spec{}, []issue{{0, unknown}}, "34 expired no_window"},
		"it follows a window that moves":          {spec.Spec{}, []issue{{0, atTen}, {2, atTwelve}}, "6 met 12"},
		"it blames the source, not the weather":   {spec.Spec{}, []issue{{0, ""}}, "34 expired no_forecast"},
		"notice passes over a near window":        {spec.Spec{MinNoticeHours: 14}, []issue{{0, twice}}, "4 met 24"},
		"not_before passes over an early one":     {spec.Spec{NotBefore: hour(20)}, []issue{{0, twice}}, "18 met 24"},
		"a window seen too seldom is unconfirmed": {spec.Spec{Confirmations: 3}, []issue{{0, never}, {9, atTen}, {11, never}}, "34 expired unconfirmed"},
		"the night's window is lost to quiet hours": {
			spec.Spec{NotifyBetween: "07:00..20:00"}, []issue{{0, overnight}}, "34 expired outside_notify_hours",
		},
		"confidence waits for a surer window": {spec.Spec{Confidence: 0.9}, []issue{{0, barely}}, "18 met 24"},
		"or settles for the likeliest":        {spec.Spec{Confidence: 0.995}, []issue{{0, atTen}}, "4 met 10"},
		"unless it is required":               {spec.Spec{Confidence: 0.995, RequireConfidence: true}, []issue{{0, atTen}}, "34 expired low_confidence"},
		"a watch is silent while all holds":   {spec.Spec{Watch: true}, []issue{{0, atTen}}, "4 met 10"},
		"a watch revokes, and looks again":    {spec.Spec{Watch: true}, []issue{{0, atTen}, {6, atTwelve}}, "4 met 10, 7 revoked 10, 7 met 12"},
		"a missing value revokes nothing":     {spec.Spec{Watch: true}, []issue{{0, atTen}, {6, unknown}}, "4 met 10"},
		"a watch ends as its window starts":   {spec.Spec{Watch: true}, []issue{{0, atTen}, {11, cutShort}}, "4 met 10"},
		"a guard interrupts, and settles":     {spec.Spec{Guard: true}, []issue{{0, twice}, {10, cutShort}}, "4 met 10, 11 interrupted 10"},
		"a guard says that it is blind":       {spec.Spec{Guard: true}, []issue{{0, atTen}, {6, ""}}, "4 met 10, 8 no_forecast 10"},
		"repeat fires for each run":           {spec.Spec{Repeat: true}, []issue{{0, twice}}, "4 met 10, 18 met 24, 34 expired completed"},
		"and once for a run that grows":       {spec.Spec{Repeat: true}, []issue{{0, atTen}, {8, allDay}}, "4 met 10, 34 expired completed"},
		"hours that are over raise no warning": {
			hazard, []issue{{0, never}, {5, "   ## ~~            ##"}}, "6 met 20, 34 expired completed",
		},
		"a standing wake watches while it looks": {standing, []issue{{0, twice}, {20, atTen}}, "4 met 10, 18 met 24, 21 revoked 24, 34 expired completed"},
	} {
		if got := play(t, tc.spec, tc.issues); got != tc.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, tc.want)
		}
	}
}
