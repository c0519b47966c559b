package wake_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake"
)

func downDuring(from, to float64, kind forecast.Kind) func(float64, *forecast.Forecast) error {
	return func(now float64, _ *forecast.Forecast) error {
		if now >= from && now < to {
			return forecast.Errorf(kind, "down")
		}
		return nil
	}
}

func TestTimelines(t *testing.T) {
	never, unknown := calmDuring(), weather(func(_, _ float64) float64 { return math.NaN() })
	for _, tc := range []struct {
		name    string
		spec    wake.Spec
		weather weather
		meddle  func(float64, *forecast.Forecast) error
		story   string
		checks  string // the hours at which it looked; empty for any
		status  wake.Status
	}{
		{
			name: "a window now", weather: calmDuring(0, 3),
			story: "1 met at 0 for 0", checks: "0", status: wake.Met,
		},
		{
			name: "a window later fires at the lead", weather: calmDuring(14, 20),
			story: "1 met at 8 for 14", checks: "0 3 6 8", status: wake.Met,
		},
		{
			name: "a run too short", spec: wake.Spec{WithinHours: 12}, weather: calmDuring(2, 4, 5, 7),
			story: "1 expired at 9: no_window", checks: "0 3 6 8.83", status: wake.Expired,
		},
		{
			name: "a window that would end too late", spec: wake.Spec{WithinHours: 12}, weather: calmDuring(10, 20),
			story: "1 expired at 9: no_window", status: wake.Expired,
		},
		{
			name: "the last check catches a late change", spec: wake.Spec{WithinHours: 12}, weather: never.until(8, calmDuring(9, 12)),
			story: "1 met at 8.83 for 9", status: wake.Met,
		},
		{
			name: "a deadline between hours", spec: wake.Spec{ExpiresAt: hour(12.9)}, weather: never,
			story: "1 expired at 9: no_window", status: wake.Expired,
		},
		{
			name: "confirmations", spec: wake.Spec{Confirmations: 3}, weather: calmDuring(0, 10),
			story: "1 met at 2 for 2", checks: "0 1 2", status: wake.Met,
		},
		{
			name: "confirmations gathered on the way", spec: wake.Spec{Confirmations: 2}, weather: calmDuring(14, 20),
			story: "1 met at 8 for 14", checks: "0 3 6 8", status: wake.Met,
		},
		{
			name: "many confirmations start in time", spec: wake.Spec{Confirmations: 8, LeadHours: 2}, weather: calmDuring(9, 12),
			story: "1 met at 7 for 9", checks: "0 1 2 3 4 5 6 7", status: wake.Met,
		},
		{
			name: "a run that does not overlap starts the count again", spec: wake.Spec{Confirmations: 2},
			weather: calmDuring(2, 5).until(1, calmDuring(5, 8)),
			story:   "1 met at 2 for 5", status: wake.Met,
		},
		{
			name: "a run too short to confirm does not hide the next", spec: wake.Spec{Confirmations: 4, ForHours: 1}, weather: calmDuring(2, 3, 4, 5),
			story: "1 met at 3 for 4", checks: "0 1 2 3", status: wake.Met,
		},
		{
			name: "a repeat starts on the next run's count in time", spec: wake.Spec{Repeat: true, Confirmations: 2, ForHours: 1, LeadHours: 1, WithinHours: 9},
			weather: calmDuring(3, 4, 5, 6),
			story:   "1 met at 2 for 3; 2 met at 4 for 5; 3 expired at 8: completed", status: wake.Expired,
		},
		{
			name: "or at once", spec: wake.Spec{Repeat: true, Confirmations: 3, ForHours: 1, WithinHours: 9},
			weather: calmDuring(2, 3, 4, 5),
			story:   "1 met at 2 for 2; 2 met at 4 for 4; 3 expired at 8: completed", status: wake.Expired,
		},
		{
			name: "a failed fetch neither confirms nor resets", spec: wake.Spec{Confirmations: 2}, weather: calmDuring(5, 10),
			meddle: downDuring(1, 2, forecast.Permanent),
			story:  "1 met at 4 for 5", checks: "0 1 4", status: wake.Met,
		},
		{
			name: "an older issuance neither confirms nor resets", spec: wake.Spec{Confirmations: 2},
			weather: calmDuring(5, 10).until(1, never).until(2, calmDuring(5, 10)),
			meddle: func(now float64, f *forecast.Forecast) error {
				if now >= 1 && now < 2 {
					f.IssuedAt = hour(-2)
				}
				return nil
			},
			story: "1 met at 2 for 5", checks: "0 1 1.5 2", status: wake.Met,
		},
		{
			name: "an old copy does not outrank the undated forecasts after it", weather: never.until(1, calmDuring(5, 10)),
			meddle: func(now float64, f *forecast.Forecast) error {
				if f.IssuedAt = (time.Time{}); now < 1 {
					f.IssuedAt = hour(-3)
				}
				return nil
			},
			story: "1 met at 3 for 5", checks: "0 3", status: wake.Met,
		},
		{
			name: "an old copy does not fire after an undated forecast", spec: wake.Spec{WithinHours: 12},
			weather: never.until(3, calmDuring(5, 10)).until(3.25, never),
			meddle: func(now float64, f *forecast.Forecast) error {
				if f.IssuedAt = (time.Time{}); now == 3 {
					f.IssuedAt = hour(-3)
				}
				return nil
			},
			story: "1 expired at 9: no_window", status: wake.Expired,
		},
		{
			name: "the same fetch does not confirm", spec: wake.Spec{Confirmations: 2}, weather: calmDuring(5, 10),
			meddle: func(now float64, f *forecast.Forecast) error {
				f.Expires = hour(now + 2)
				return nil
			},
			story: "1 met at 2 for 5", status: wake.Met,
		},
		{
			name: "seen too late to confirm", spec: wake.Spec{Confirmations: 2, WithinHours: 12}, weather: never.until(8, calmDuring(9, 12)),
			story: "1 expired at 9: unconfirmed", status: wake.Expired,
		},
		{
			name: "the source is down to the end", spec: wake.Spec{WithinHours: 12}, weather: never, meddle: downDuring(5, 99, forecast.Transient),
			story: "1 expired at 9: no_forecast", status: wake.Expired,
		},
		{
			name: "the source was down for a while", spec: wake.Spec{WithinHours: 12}, weather: never, meddle: downDuring(1, 5, forecast.Transient),
			story: "1 expired at 9: no_window", status: wake.Expired,
		},
		{
			name: "the source was down as the first starts passed", spec: wake.Spec{WithinHours: 12}, weather: never, meddle: downDuring(0, 4, forecast.Transient),
			story: "1 expired at 9: no_forecast", status: wake.Expired,
		},
		{
			name: "not before", spec: wake.Spec{NotBefore: hour(20.5)}, weather: calmDuring(0, 99),
			story: "1 met at 15 for 21", checks: "14.5 15", status: wake.Met,
		},
		{
			name: "notice passes over a window too soon", spec: wake.Spec{MinNoticeHours: 12}, weather: calmDuring(2, 14, 30, 40),
			story: "1 met at 12 for 30", status: wake.Met,
		},
		{
			name: "notice brings expiry forward", spec: wake.Spec{MinNoticeHours: 12, WithinHours: 24}, weather: never,
			story: "1 expired at 9: no_window", status: wake.Expired,
		},
		{
			name: "a span waits for the forecast to reach it", spec: wake.Spec{Rules: []string{"wind_gust_kmh < 30 during start..end+160h missing ok"}, LeadHours: 48, NotBefore: hour(10)},
			weather: calmDuring(0, 999),
			story:   "1 met at 6 for 10", status: wake.Met,
		},
		{
			name: "watch settles when the window starts", spec: wake.Spec{Watch: true}, weather: calmDuring(5, 10),
			story: "1 met at 0 for 5", checks: "0 3 4.83", status: wake.Met,
		},
		{
			name: "met, revoked, met again", spec: wake.Spec{Watch: true}, weather: calmDuring(5, 10).until(2, calmDuring(20, 30)),
			story: "1 met at 0 for 5; 2 revoked at 3 for 5; 3 met at 14 for 20", status: wake.Met,
		},
		{
			name: "a window that slips is announced again at once", spec: wake.Spec{Watch: true}, weather: calmDuring(5, 10).until(2, calmDuring(6, 10)),
			story: "1 met at 0 for 5; 2 revoked at 3 for 5; 3 met at 3 for 6", status: wake.Met,
		},
		{
			name: "revoked for good", spec: wake.Spec{Watch: true, WithinHours: 12}, weather: calmDuring(5, 10).until(2, never),
			story: "1 met at 0 for 5; 2 revoked at 3 for 5; 3 expired at 9: no_window", status: wake.Expired,
		},
		{
			name: "watch goes on inside the notice", spec: wake.Spec{Watch: true, MinNoticeHours: 12, WithinHours: 18}, weather: calmDuring(15, 18).until(14, never),
			story: "1 met at 0 for 15; 2 revoked at 14.8 for 15; 3 expired at 14.8: no_window", status: wake.Expired,
		},
		{
			name: "missing values and failed fetches do not revoke", spec: wake.Spec{Watch: true}, weather: calmDuring(5, 10).until(2, unknown),
			meddle: downDuring(4, 99, forecast.Transient),
			story:  "1 met at 0 for 5", status: wake.Met,
		},
		{
			name: "three nights fire three times", spec: wake.Spec{Repeat: true, ForHours: 1, LeadHours: 18, WithinHours: 96},
			weather: calmDuring(22, 30, 46, 54, 70, 78),
			story:   "1 met at 4 for 22; 2 met at 28 for 46; 3 met at 52 for 70; 4 expired at 95: completed", status: wake.Expired,
		},
		{
			name: "a run that grows, moves and splits is announced once", spec: wake.Spec{Repeat: true, ForHours: 1},
			weather: calmDuring(5, 8).until(2, calmDuring(4, 12)).until(8, calmDuring(4, 10, 11, 20)),
			story:   "1 met at 0 for 5; 2 expired at 47: completed", status: wake.Expired,
		},
		{
			name: "a run that shows before one announced is news", spec: wake.Spec{Repeat: true, ForHours: 1, LeadHours: 24},
			weather: calmDuring(20, 22).until(2, calmDuring(10, 12, 20, 22)),
			story:   "1 met at 0 for 20; 2 met at 3 for 10; 3 expired at 47: completed", status: wake.Expired,
		},
		{
			name: "a repeat that never fires", spec: wake.Spec{Repeat: true, WithinHours: 12}, weather: never,
			story: "1 expired at 9: no_window", status: wake.Expired,
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := newRig(t, tc.weather)
			r.source.meddle = tc.meddle
			id := r.register(tc.spec)
			r.runTo(100)
			equal(t, "events", r.story(), tc.story)
			equal(t, "status", r.get(id).Status, tc.status)
			if tc.checks != "" {
				equal(t, "checks", strings.Join(r.checks, " "), tc.checks)
			}
		})
	}
}

func TestConfidence(t *testing.T) {
	// Gusts just under the limit for hours 1 to 4, and far under it from 20.
	marginal := weather(func(_, h float64) float64 {
		if h >= 1 && h < 4 {
			return 29
		}
		return gale
	})
	thenCalm := weather(func(now, h float64) float64 {
		if h >= 20 {
			return 5
		}
		return marginal(now, h)
	})
	for _, tc := range []struct {
		name        string
		spec        wake.Spec
		weather     weather
		from, to    float64 // the bounds of the window's start
		least, most float64 // of its stated chance
	}{
		{"without a target, the first window", wake.Spec{}, thenCalm, 1, 1, 0.01, 0.7},
		{"with one, the first that reaches it", wake.Spec{Confidence: 0.9}, thenCalm, 20, 24, 0.9, 0.999},
		{"or else the likeliest", wake.Spec{Confidence: 0.9}, marginal, 1, 1, 0.01, 0.7},
	} {
		r := newRig(t, tc.weather)
		r.register(tc.spec)
		r.runTo(48)
		e := r.events[0]
		if e.Window == nil || e.Window.Start.Before(hour(tc.from)) || e.Window.Start.After(hour(tc.to)) || *e.Confidence < tc.least || *e.Confidence > tc.most || e.Basis == "" {
			t.Errorf("%s: %s, with confidence %v on the basis %q", tc.name, r.story(), e.Confidence, e.Basis)
		}
	}

	r := newRig(t, marginal)
	r.register(wake.Spec{Confidence: 0.9, RequireConfidence: true})
	r.runTo(48)
	equal(t, "when it is required", r.story(), "1 expired at 45: low_confidence")
}

func TestLocalTime(t *testing.T) {
	for _, tc := range []struct {
		name, siteZone, timezone, from, rule string
		phase                                time.Duration
		want                                 string
	}{
		{"the site's zone", "America/Denver", "", "2026-07-01T07:00:00Z", "local_time in 06:00..18:00", 0, "2026-07-01T12:00:00Z"},
		{"the wake's zone", "America/Denver", "Europe/Oslo", "2026-07-01T07:00:00Z", "local_time in 06:00..18:00", 0, "2026-07-01T07:00:00Z"},
		{"the clocks go forward", "America/New_York", "", "2027-03-13T20:00:00Z", "local_time in 06:00..09:00", 0, "2027-03-14T10:00:00Z"},
		{"the clocks go back", "America/New_York", "", "2026-10-31T20:00:00Z", "local_time in 06:00..09:00", 0, "2026-11-01T11:00:00Z"},
		{"an hour that comes twice", "America/New_York", "", "2026-10-31T20:00:00Z", "local_time in 01:00..03:00", 0, "2026-11-01T05:00:00Z"},
		{"a half-hour zone", "Asia/Kolkata", "", "2027-03-01T00:00:00Z", "local_time in 09:00..18:00", 0, "2027-03-01T04:00:00Z"},
		{"hours that start at half past", "Asia/Kolkata", "", "2027-03-01T00:00:00Z", "local_time in 09:00..18:00", 30 * time.Minute, "2027-03-01T03:30:00Z"},
	} {
		r := newRig(t, calmDuring())
		r.source.zone, r.source.phase = tc.siteZone, tc.phase
		from, err := time.Parse(time.RFC3339, tc.from)
		r.ok(err)
		r.clock.Advance(from.Sub(origin))
		r.register(wake.Spec{Rules: []string{tc.rule}, Timezone: tc.timezone})
		r.runTo(from.Sub(origin).Hours() + 48)
		equal(t, tc.name, r.events[0].Window.Start.Format(time.RFC3339), tc.want)
	}
}

func TestPolarNightNeverHasDaylight(t *testing.T) {
	r := newRig(t, calmDuring())
	solstice := time.Date(2026, 12, 21, 0, 0, 0, 0, time.UTC).Sub(origin)
	r.clock.Advance(solstice)
	r.register(wake.Spec{Site: forecast.Site{Lat: 78.2, Lng: 15.6}, Rules: []string{"sun_elevation_deg > 0"}, ForHours: 1})
	r.runTo(solstice.Hours() + 48)
	equal(t, "reason", string(r.events[0].Reason), "no_window")
}

func TestLocalTimeIsNotGuessed(t *testing.T) {
	r := newRig(t, calmDuring())
	r.source.zone = ""
	id := r.register(wake.Spec{Rules: []string{"local_time in 00:00..12:00"}})
	r.runTo(1)
	contains(t, "the reason for waiting", r.get(id).Waiting, "no time zone")
}

func TestWakesOnASiteComeToShareFetches(t *testing.T) {
	r := newRig(t, calmDuring())
	for _, h := range []float64{0, 1, 2.5} {
		r.runTo(h)
		r.register(wake.Spec{ExpiresAt: hour(48)})
	}
	r.runTo(12)
	equal(t, "checks", strings.Join(r.checks, " "), "0 1 2.5 3 3 3 6 6 6 9 9 9 12 12 12")
	equal(t, "fetches", len(r.source.requests), 7)
}

func TestAHundredLikeWakesCostWhatOneDoes(t *testing.T) {
	fetches := func(wakes int) int {
		r := newRig(t, calmDuring(30, 40))
		r.source.meddle = downDuring(5, 7, forecast.Transient)
		for range wakes {
			r.register(wake.Spec{})
		}
		r.runTo(48)
		equal(t, "events", len(r.events), wakes)
		return len(r.source.requests)
	}
	equal(t, "fetches", fetches(100), fetches(1))
}

func TestAWakeFetchesWhatItNeeds(t *testing.T) {
	for _, tc := range []struct {
		name  string
		paged bool
		spec  wake.Spec
		want  string
	}{
		{"to the deadline", false, wake.Spec{}, "wind_gust_kmh from 0 to 48"},
		{"with its spans", false, wake.Spec{Rules: []string{"precip_mm <= 0 during start-6h..end+4h"}}, "precip_mm from -6 to 52"},
		{"where pages cost, only what it can act on", true, wake.Spec{}, "wind_gust_kmh from 0 to 12"},
	} {
		r := newRig(t, calmDuring(), func(r *rig, _ *forecast.Config) { r.source.info.Paged = tc.paged })
		r.register(tc.spec)
		r.runTo(0)
		req := r.source.requests[0]
		equal(t, tc.name, req.Metrics.String()+" from "+since(req.From)+" to "+since(req.Until), tc.want)
	}
}

func TestExpiryNeedsNoCallAndExplainsTheWholeWait(t *testing.T) {
	r := newRig(t, func(_, h float64) float64 {
		if h >= 9 && h < 12 {
			return map[float64]float64{9: 20, 10: 33, 11: 25}[h]
		}
		return gale
	})
	id := r.register(wake.Spec{})
	r.runTo(1)
	const miss = "Mon 1 Mar 09:00-12:00 UTC fails only on gusts: 33 km/h at 10:00, limit 30"
	contains(t, "the reason for waiting", r.get(id).Waiting, miss)

	r.runTo(45)
	fetches := len(r.source.requests)
	r.runTo(46)
	equal(t, "fetches", len(r.source.requests), fetches)
	closest := r.events[0].Closest
	contains(t, "the event's closest miss", closest.Summary, miss)
	equal(t, "by how much", *closest.Failures[0].By, 3)
	equal(t, "the status's closest miss", r.get(id).Closest, closest)

	// The suggestion is good: it opens the window that it says.
	again := newRig(t, r.source.weather)
	again.register(wake.Spec{Rules: []string{closest.Suggestion.Rule}})
	again.runTo(48)
	equal(t, "with the suggestion", again.story(), "1 met at 3 for 9")
}

func TestAnUnconfirmedWindowIsNotBlamedOnTheWeather(t *testing.T) {
	r := newRig(t, calmDuring(1, 4))
	r.register(wake.Spec{Confirmations: 3})
	r.runTo(48)
	equal(t, "story", r.story(), "1 expired at 45: unconfirmed")
	equal(t, "closest miss", r.events[0].Closest, nil)
}

func TestOnlyAWakeThatHadTimeToLookBlamesTheForecast(t *testing.T) {
	for within, want := range map[float64]string{3: "1 expired at 2: no_window", 4: "1 expired at 2: no_forecast"} {
		r := newRig(t, calmDuring(0, 99))
		r.register(wake.Spec{WithinHours: within})
		r.clock.Advance(2 * time.Hour)
		r.runTo(2)
		equal(t, "story", r.story(), want)
	}
}

func TestAWakeWithNoRoomOnTheHourIsWarned(t *testing.T) {
	r := newRig(t, calmDuring(0, 99))
	r.runTo(0.25)
	for _, tc := range []struct {
		spec wake.Spec
		want int
	}{
		{wake.Spec{WithinHours: 3}, 1},
		{wake.Spec{WithinHours: 3.75}, 0},
		{wake.Spec{WithinHours: 4, Confirmations: 2}, 1},
		{wake.Spec{WithinHours: 5, Confirmations: 2}, 0},
	} {
		w, err := r.Register(t.Context(), lift(tc.spec))
		r.ok(err)
		p, err := r.Preview(t.Context(), lift(tc.spec))
		r.ok(err)
		equal(t, "warnings from registering and from a preview", []int{len(w.Warnings), len(p.Warnings)}, []int{tc.want, tc.want})
	}
}

func TestEventsNameRulesThatWereNotJudged(t *testing.T) {
	r := newRig(t, calmDuring(0, 99))
	r.register(wake.Spec{Rules: []string{"wind_gust_kmh < 30", "ceiling_m > 300 missing ok"}})
	r.runTo(0)
	equal(t, "unchecked", r.events[0].Unchecked, []string{"ceiling_m > 300 missing ok"})

	r = newRig(t, calmDuring())
	id := r.register(wake.Spec{WithinHours: 200})
	r.runTo(0)
	equal(t, "unreached", r.get(id).Unreached, []string{"wind_gust_kmh < 30"})
}

func TestCancel(t *testing.T) {
	r := newRig(t, calmDuring(5, 10))
	watching, met := r.register(wake.Spec{Watch: true}), r.register(wake.Spec{})
	r.runTo(1)
	for range 2 {
		w, err := r.Cancel(t.Context(), " "+strings.ToUpper(watching)+"\n")
		r.ok(err)
		equal(t, "status", w.Status, wake.Cancelled)
	}
	_, err := r.Cancel(t.Context(), met)
	if settled, ok := errors.AsType[*wake.SettledError](err); !ok || settled.Status != wake.Met {
		t.Errorf("cancelling a met wake: %v", err)
	}
	for _, id := range []string{"", "wk_0", "\x00", "msg_1"} {
		if _, err := r.Cancel(t.Context(), id); !errors.Is(err, wake.ErrNotFound) {
			t.Errorf("cancelling %q: %v", id, err)
		}
	}
	r.runTo(48)
	equal(t, "checks", strings.Join(r.checks, " "), "0 0")
}
