package wake_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestGuard(t *testing.T) {
	working := calmDuring(10, 16)
	for name, tt := range map[string]struct {
		weather weather
		spec    wake.Spec
		story   string
		status  wake.Status
	}{
		"a window that holds ends with no further event": {working, wake.Spec{}, "1 met at 4 for 10", wake.Met},
		"a gust in the hours left interrupts, once":      {working.until(11.5, calmDuring(10, 14)), wake.Spec{}, "1 met at 4 for 10; 2 interrupted at 12 for 10", wake.Met},
		"so does a gust in the present hour":             {working.until(11.5, calmDuring(10, 12, 13, 16)), wake.Spec{}, "1 met at 4 for 10; 2 interrupted at 12 for 10", wake.Met},
		"a gust in an hour that is over does not":        {working.until(11.5, calmDuring(12, 16)), wake.Spec{}, "1 met at 4 for 10", wake.Met},
		"nor does one after the window":                  {calmDuring(10, 20).until(11.5, working), wake.Spec{}, "1 met at 4 for 10", wake.Met},
		"nor does a missing value":                       {working.until(11.5, func(_, _ float64) float64 { return math.NaN() }), wake.Spec{}, "1 met at 4 for 10", wake.Met},
		"before the start, the window is revoked": {
			working.until(7.5, calmDuring(20, 26)), wake.Spec{},
			"1 met at 4 for 10; 2 revoked at 8 for 10; 3 met at 14 for 20", wake.Met,
		},
		"hours that a rule reads after the window count": {
			calmDuring(10, 19).until(11.5, working), wake.Spec{Rules: []string{"wind_gust_kmh < 30 during start..end+3h"}},
			"1 met at 4 for 10; 2 interrupted at 12 for 10", wake.Met,
		},
		"a repeating wake announces the calm after the interruption": {
			calmDuring(10, 30).until(11.5, calmDuring(10, 14, 15, 30)), wake.Spec{Repeat: true},
			"1 met at 4 for 10; 2 interrupted at 12 for 10; 3 met at 12 for 15; 4 expired at 42: completed", wake.Expired,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tt.weather)
			tt.spec.Guard, tt.spec.ForHours = true, 6
			id := r.register(tt.spec)
			r.runTo(50)
			equal(t, "story", r.story(), tt.story)
			w := r.get(id)
			equal(t, "status", w.Status, tt.status)
			equal(t, "whether the status shows an interruption", !w.InterruptedAt.IsZero(), strings.Contains(tt.story, "interrupted"))
		})
	}
}

func TestGuardChecksHourlyUntilTheWindowEnds(t *testing.T) {
	r := newRig(t, calmDuring(4, 7))
	id := r.register(wake.Spec{Guard: true})
	r.runTo(6.5)
	w := r.get(id)
	equal(t, "status", w.Status, wake.Watching)
	equal(t, "watch, which guard implies", w.Condition.Watch, true)
	contains(t, "waiting", w.Waiting, "as long as its rules reach")
	r.runTo(9)
	equal(t, "checks", strings.Join(r.checks, " "), "0 1 2 3 3.83 4 5 6 6.83")
}

func TestInterruptionSaysWhatFails(t *testing.T) {
	r := newRig(t, calmDuring(4, 10).until(5.5, calmDuring(6, 8, 9, 10)))
	r.register(wake.Spec{Guard: true, ForHours: 6})
	r.runTo(12)
	event := r.events[1]
	equal(t, "type", event.Type, webhook.Interrupted)
	equal(t, "the hours at fault", event.Closest.Failures[0].Hours, []time.Time{hour(8)})
}

func TestStandingWake(t *testing.T) {
	nights := calmDuring(26, 29, 50, 53, 74, 77)
	for name, tt := range map[string]struct {
		weather weather
		spec    wake.Spec
		story   string
	}{
		"each run is announced with its whole lead, while another is watched": {
			nights, wake.Spec{LeadHours: 48},
			"1 met at 0 for 26; 2 met at 2 for 50; 3 met at 26 for 74; 4 expired at 93: completed",
		},
		"any of the watched windows can be revoked": {
			nights.until(10, calmDuring(26, 29, 74, 77)), wake.Spec{LeadHours: 48},
			"1 met at 0 for 26; 2 met at 2 for 50; 3 revoked at 12 for 50; 4 met at 26 for 74; 5 expired at 93: completed",
		},
		"a run that moves is revoked and announced again": {
			calmDuring(26, 32).until(22, calmDuring(28, 32)), wake.Spec{},
			"1 met at 20 for 26; 2 revoked at 24 for 26; 3 met at 24 for 28; 4 expired at 93: completed",
		},
		"a window is watched past the last moment to announce another": {
			calmDuring(92, 95).until(85, calmDuring()), wake.Spec{LeadHours: 30, MinNoticeHours: 24},
			"1 met at 62 for 92; 2 revoked at 87 for 92; 3 expired at 87: completed",
		},
		"confirmations are counted for the next run meanwhile": {
			calmDuring(8, 11, 13, 16), wake.Spec{Confirmations: 2},
			"1 met at 2 for 8; 2 met at 7 for 13; 3 expired at 93: completed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tt.weather)
			tt.spec.Repeat, tt.spec.Watch, tt.spec.WithinHours = true, true, 96
			r.register(tt.spec)
			r.runTo(100)
			equal(t, "story", r.story(), tt.story)
		})
	}
}

func TestStandingWakeShowsItsSoonestWindow(t *testing.T) {
	r := newRig(t, calmDuring(26, 29, 50, 53))
	id := r.register(wake.Spec{Repeat: true, Watch: true, LeadHours: 48, WithinHours: 96})
	for _, step := range []struct {
		at   float64
		want string
	}{{10, "watching 26"}, {30, "watching 50"}, {60, "pending"}} {
		r.runTo(step.at)
		w := r.get(id)
		got := string(w.Status)
		if w.Window != nil {
			got += " " + since(w.Window.Start)
		}
		equal(t, fmt.Sprint("at hour ", step.at), got, step.want)
	}
}

func TestOneWakeCoversASeason(t *testing.T) {
	const days = 400
	everyFiftyDays := func(_, h float64) float64 { return calmDuring(100, 103)(0, math.Mod(h, 50*24)) }
	r := newRig(t, everyFiftyDays)
	r.source.info.Horizon = 24 * time.Hour
	r.register(wake.Spec{Repeat: true, Guard: true, WithinHours: days * 24})
	r.runTo(days*24 + 1)
	equal(t, "windows announced", strings.Count(r.story(), " met "), days/50)
	equal(t, "the last event", r.events[len(r.events)-1].Reason, webhook.Completed)

	for want, spec := range map[string]wake.Spec{
		"400 days":      {Repeat: true, WithinHours: days*24 + 1},
		"is 400 days":   {Repeat: true, ExpiresAt: r.clock.Now().AddDate(0, 0, days+1)},
		"with repeat":   {WithinHours: 91 * 24},
		"limit is 90 d": {ExpiresAt: r.clock.Now().AddDate(0, 0, 91)},
	} {
		_, err := r.Register(t.Context(), lift(spec))
		contains(t, "the refusal", fmt.Sprint(err), want)
	}
}

// alerting is the rig's source, with official warnings as well.
type alerting struct {
	*source
	alerts func(now float64) ([]lookup.Alert, error)
	asked  []string
}

func (a *alerting) Alerts(ctx context.Context, up *forecast.Upstream, _ forecast.Site) (*lookup.Alerts, error) {
	if err := up.Spend(ctx); err != nil {
		return nil, err
	}
	a.asked = append(a.asked, since(up.Now()))
	found, err := a.alerts(up.Now().Sub(origin).Hours())
	return &lookup.Alerts{Alerts: found}, err
}

func (a *alerting) install(r *rig, cfg *forecast.Config) {
	a.source, cfg.Sources = r.source, []forecast.Source{a}
}

// alertsFrom returns the list that was issued last, or no alerts before the first.
func alertsFrom(issued map[float64][]lookup.Alert) func(float64) ([]lookup.Alert, error) {
	return func(now float64) (list []lookup.Alert, err error) {
		latest := math.Inf(-1)
		for at, alerts := range issued {
			if at <= now && at > latest {
				latest, list = at, alerts
			}
		}
		return list, nil
	}
}

func alert(severity lookup.Severity, onset, ends float64) []lookup.Alert {
	return []lookup.Alert{{Severity: severity, Onset: hour(onset), Ends: hour(ends)}}
}

func downFrom(from, until float64, otherwise func(float64) ([]lookup.Alert, error)) func(float64) ([]lookup.Alert, error) {
	return func(now float64) ([]lookup.Alert, error) {
		if now >= from && now < until {
			return nil, forecast.Errorf(forecast.Transient, "503")
		}
		return otherwise(now)
	}
}

var unlessWarned = []string{"wind_gust_kmh < 30", "warning not_in SEVERE,EXTREME"}

func TestOfficialWarnings(t *testing.T) {
	type issued = map[float64][]lookup.Alert
	const severe = lookup.SeveritySevere
	quiet := alertsFrom(nil)
	for name, tt := range map[string]struct {
		alerts func(float64) ([]lookup.Alert, error)
		spec   wake.Spec
		story  string
	}{
		"none is issued":                    {quiet, wake.Spec{}, "1 met at 0 for 4"},
		"one in force delays the window":    {alertsFrom(issued{0: alert(severe, 0, 5.5)}), wake.Spec{}, "1 met at 0 for 6"},
		"one before the start revokes":      {alertsFrom(issued{1.1: alert(severe, 5, 6)}), wake.Spec{}, "1 met at 0 for 4; 2 revoked at 1.25 for 4; 3 met at 1.25 for 6"},
		"one during the window interrupts":  {alertsFrom(issued{5.1: alert(severe, 5.1, 6)}), wake.Spec{}, "1 met at 0 for 4; 2 interrupted at 5.25 for 4"},
		"a lesser one does not":             {alertsFrom(issued{5.1: alert(lookup.SeverityModerate, 5.1, 9)}), wake.Spec{}, "1 met at 0 for 4"},
		"nor does one for after the window": {alertsFrom(issued{5.1: alert(severe, 8, 12)}), wake.Spec{}, "1 met at 0 for 4"},
		"until it is extended into it": {
			alertsFrom(issued{5.1: alert(severe, 8, 12), 6.6: alert(severe, 7.5, 12)}), wake.Spec{}, "1 met at 0 for 4; 2 interrupted at 6.75 for 4",
		},
		"one with no end holds until it is withdrawn": {
			alertsFrom(issued{0: {{Severity: severe}}, 8: nil}), wake.Spec{}, "1 met at 9 for 9",
		},
		"issued, extended and cancelled, for a standing wake": {
			alertsFrom(issued{5.1: alert(severe, 5.1, 7), 6.1: alert(severe, 5.1, 14), 8: nil}), wake.Spec{Repeat: true},
			"1 met at 0 for 4; 2 interrupted at 5.25 for 4; 3 met at 5.25 for 7; 4 revoked at 6.25 for 7; 5 met at 8 for 8; 6 expired at 20: completed",
		},
		"a failed request is no all-clear": {downFrom(0, 99, quiet), wake.Spec{}, "1 expired at 20: no_forecast"},
		"nor does it interrupt":            {downFrom(5, 99, quiet), wake.Spec{}, "1 met at 0 for 4; 2 no_forecast at 7.75 for 4"},
		"a warning is seen once requests work again": {
			downFrom(5, 6, alertsFrom(issued{5.1: alert(severe, 5.1, 9)})), wake.Spec{}, "1 met at 0 for 4; 2 interrupted at 6.2 for 4",
		},
		"missing ok goes on without warnings": {
			downFrom(0, 99, quiet), wake.Spec{Rules: []string{"wind_gust_kmh < 30", "warning not_in SEVERE,EXTREME missing ok"}}, "1 met at 0 for 4",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, calmDuring(4, 24), (&alerting{alerts: tt.alerts}).install, noRetryWait)
			if tt.spec.Guard, tt.spec.ForHours, tt.spec.WithinHours = true, 4, 24; tt.spec.Rules == nil {
				tt.spec.Rules = unlessWarned
			}
			r.register(tt.spec)
			r.runTo(25)
			equal(t, "story", r.story(), tt.story)
		})
	}
}

func noRetryWait(_ *rig, cfg *forecast.Config) { cfg.RetryWait = -1 }

func TestWarningsAreFetchedEveryQuarterHourForAllOnASite(t *testing.T) {
	service := &alerting{alerts: alertsFrom(nil)}
	r := newRig(t, calmDuring(1, 2), service.install)
	id := r.register(wake.Spec{Rules: unlessWarned, ForHours: 1, Guard: true})
	r.register(wake.Spec{Rules: unlessWarned, ForHours: 1, Guard: true})
	r.runTo(3)
	equal(t, "requests", strings.Join(service.asked, " "), "0 0.25 0.5 0.75 1 1.25 1.5 1.75")
	equal(t, "the event's first hour", r.events[0].Window.Hours[0].Categories["warning"], "NONE")
	health, err := r.Health(t.Context())
	r.ok(err)
	equal(t, "units of the budget for checks", health.Checks.Used, len(service.asked)+len(r.source.requests))
	equal(t, "status", r.get(id).Status, wake.Met)
}

func TestOneOutageDoesNotBlindAGuardToTheRest(t *testing.T) {
	spec := wake.Spec{Rules: unlessWarned, ForHours: 4, Guard: true}

	t.Run("with no warnings, a gust interrupts", func(t *testing.T) {
		r := newRig(t, calmDuring(4, 8).until(6, calmDuring(4, 7)), (&alerting{alerts: downFrom(5, 99, alertsFrom(nil))}).install, noRetryWait)
		id := r.register(spec)
		r.runTo(5.5)
		contains(t, "waiting", r.get(id).Waiting, "no official warnings could be had")
		r.runTo(9)
		equal(t, "the second event", r.events[1].Type, webhook.Interrupted)
	})
	t.Run("and does so after an update", func(t *testing.T) {
		r := newRig(t, calmDuring(4, 8).until(6, calmDuring(4, 7)), (&alerting{alerts: downFrom(5, 99, alertsFrom(nil))}).install, noRetryWait)
		id := r.register(spec)
		r.runTo(5.5)
		must(r.Update(t.Context(), id, func(s *wake.Spec) { s.WithinHours = 60 }))
		r.runTo(9)
		equal(t, "the second event", r.events[1].Type, webhook.Interrupted)
	})
	t.Run("with no forecast, a warning interrupts", func(t *testing.T) {
		service := &alerting{alerts: alertsFrom(map[float64][]lookup.Alert{6: alert(lookup.SeverityExtreme, 6, 7)})}
		r := newRig(t, calmDuring(4, 8), service.install, noRetryWait)
		r.source.meddle = func(now float64, _ *forecast.Forecast) error {
			if now >= 5 {
				return forecast.Errorf(forecast.Transient, "503")
			}
			return nil
		}
		r.register(spec)
		r.runTo(6.25)
		equal(t, "events", len(r.events), 2)
		equal(t, "the rule at fault", r.events[1].Closest.Summary != "", true)
	})
}

func TestWarningsNeedASourceThatHasThem(t *testing.T) {
	_, err := newRig(t, calmDuring()).Register(t.Context(), lift(wake.Spec{Rules: unlessWarned}))
	contains(t, "the refusal", fmt.Sprint(err), "no source has official warnings for this site")
}

func TestStatusAndPreviewExplainAWarning(t *testing.T) {
	r := newRig(t, calmDuring(0, 99), (&alerting{alerts: alertsFrom(map[float64][]lookup.Alert{0: alert(lookup.SeveritySevere, 0, 99)})}).install)
	spec := lift(wake.Spec{Rules: unlessWarned})
	preview, err := r.Preview(t.Context(), spec)
	r.ok(err)
	id := r.register(spec)
	r.runTo(1)
	for what, miss := range map[string]*webhook.Miss{"preview": preview.Closest, "status": r.get(id).Closest} {
		contains(t, what, miss.Summary, rule.Warning.Info().Word)
		equal(t, what+": missing", miss.Failures[0].Missing, false)
	}
}
