package forecast_test

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

func TestMembersAreBlendedAndShared(t *testing.T) {
	s := newSource("a")
	s.meddle = func(ctx context.Context, up *forecast.Upstream, f *forecast.Forecast) error {
		warmer := slices.Clone(f.Hours[:3])
		for i := range warmer {
			warmer[i].Set(rule.Temperature, 9)
		}
		f.Hours, f.Members = nil, []forecast.Member{{Model: "long", Hours: f.Hours}, {Model: "short", Hours: warmer}}
		return up.Spend(ctx)
	}
	r := newRig(t, s)
	q := r.query(rule.MetricsOf(rule.Temperature), 24)
	fetched, shared := r.expect(r.client(), q, 1), r.expect(r.client(), q, 0)
	same := func(a, b forecast.Member) bool {
		return a.Model == b.Model && slices.EqualFunc(a.Hours, b.Hours, rule.Hour.Equal)
	}
	if len(shared.Members) != 2 || !slices.EqualFunc(fetched.Members, shared.Members, same) {
		t.Errorf("another process got the members %+v", shared.Members)
	}
	if v, _ := shared.Hours[0].Value(rule.Temperature); v != 8 || len(shared.Hours) != 24 {
		t.Errorf("the blend has %d hours and begins at %v °C, want 24 and 8", len(shared.Hours), v)
	}
}

func TestASupplementCostsAndFailsOnlyWhereItIsRead(t *testing.T) {
	air := rule.MetricsOf(rule.USAQI)
	lender, other, extra := newSource("lender"), newSource("other"), newSource("lender-air")
	extra.info.Metrics, extra.info.Attribution = air, "Air"
	lender.info.Supplements = []forecast.Source{extra}
	other.info.Metrics, other.info.Attribution = gusts, "Wind"
	r := newRig(t, other, lender)
	c := r.client()

	q := r.query(gusts|air, 24)
	q.Unread = air
	r.expect(c, q, 1)
	q.Unread = 0
	f := r.expect(c, q, 1)
	if f.Hours[23].Metrics() != gusts|air || f.Attribution != "Wind; Air" || c.Attribution("other", site, air) != f.Attribution {
		t.Errorf("got %v, credited to %q", f.Hours[23].Metrics(), f.Attribution)
	}
	if kept, err := r.client().Kept(t.Context(), "other", site); err != nil || kept.Hours[0].Metrics() != gusts|air {
		t.Errorf("kept %+v, %v", kept, err)
	}

	r.clock.Advance(time.Hour)
	extra.meddle = func(context.Context, *forecast.Upstream, *forecast.Forecast) error {
		return forecast.Errorf(forecast.Permanent, "gone")
	}
	if partial, _, err := c.Forecast(t.Context(), r.query(gusts|air, 24)); err == nil || partial.Hours[0].Metrics() != gusts {
		t.Errorf("with the supplement gone, got %+v, %v", partial, err)
	}
	r.expect(c, r.query(gusts, 24), 0)

	r.cfg.Auto = []string{"other"}
	if got := r.client().Borrowed(); got != 0 {
		t.Errorf("borrows %v from a source that auto may not use", got)
	}
}

func TestAskSpendsTheOwnersShare(t *testing.T) {
	r := newRig(t, newSource("a"))
	c, q := r.client(), r.query(gusts, 24)
	q.Share, _ = budget.New(budget.Config{Name: "acme", PerDay: 5, Counter: r.cfg.Store})
	spent := 0
	for range 21 {
		calls, _ := c.Ask(t.Context(), q, func(_ forecast.Source, up *forecast.Upstream) error { return up.Spend(t.Context()) })
		spent += calls
	}
	if spent != 5 {
		t.Errorf("a share of 5 spent %d calls", spent)
	}
}

func TestTheLongerOfTwoWaitsStands(t *testing.T) {
	s := newSource("a")
	r := newRig(t, s)
	wait := func(d time.Duration) error { return &forecast.Error{RetryAt: noon.Add(d)} }
	_ = r.client().Lookup(t.Context(), s, func(*forecast.Upstream) error {
		_ = r.client().Lookup(t.Context(), s, func(*forecast.Upstream) error { return wait(time.Hour) })
		return wait(time.Minute)
	})
	r.clock.Advance(2 * time.Minute)
	r.expectFailure(r.client(), r.query(gusts, 24), 0, forecast.Transient, "no requests until 2027-03-01T13:00:00Z")
}

func TestASlowPagedFetchIsBoughtOnce(t *testing.T) {
	var r *rig
	s := served(t, func(http.ResponseWriter, *http.Request) { r.clock.Advance(9 * time.Second) })
	r = newRig(t, s)
	page := s.meddle
	waited := make(chan error, 1)
	s.meddle = func(ctx context.Context, up *forecast.Upstream, f *forecast.Forecast) error {
		if s.fetches.Load() > 1 {
			return nil
		}
		for range 6 {
			if err := page(ctx, up, f); err != nil {
				return err
			}
		}
		// Another process now comes, and either waits on the clock or fetches.
		other, stop := context.WithCancel(ctx)
		go func() {
			_, _, err := r.client().Forecast(other, r.query(gusts, 24))
			stop()
			waited <- err
		}()
		_ = r.clock.BlockUntilContext(other, 1)
		stop()
		return nil
	}
	r.expect(r.client(), r.query(gusts, 24), 6)
	if err := <-waited; s.fetches.Load() != 1 {
		t.Errorf("%d fetches; the second caller got %v", s.fetches.Load(), err)
	}
}

func TestChecksStayInsideAServicesWeights(t *testing.T) {
	s := newSource("a")
	s.info.Rate = 1000
	s.meddle = func(ctx context.Context, up *forecast.Upstream, _ *forecast.Forecast) error {
		return up.Weigh(ctx, 40, map[time.Duration]float64{time.Minute: 100})
	}
	r := newRig(t, s)
	q := r.query(gusts, 24)
	for range 2 {
		q.Site.Lat++
		r.expect(r.client(), q, 0)
	}
	q.Site.Lat++
	if failure := r.expectFailure(r.client(), q, 0, forecast.Transient, "limit of 100"); !failure.RetryAt.Equal(noon.Add(time.Minute)) {
		t.Errorf("may retry at %v", failure.RetryAt)
	}
	r.clock.Advance(time.Minute)
	r.expect(r.client(), q, 0)
}

func TestConnectionsAreReusedAndNoRepeatEscapesTheBudget(t *testing.T) {
	var peers []string
	s := served(t, func(_ http.ResponseWriter, req *http.Request) {
		if peers = append(peers, req.RemoteAddr); len(peers) == 3 {
			panic(http.ErrAbortHandler)
		}
	})
	r := newRig(t, s)
	c, q := r.client(), r.query(gusts, 24)
	for _, calls := range []int{1, 1, 2} {
		q.Site.Lat++
		r.expect(c, q, calls)
	}
	if len(peers) != 4 || len(slices.Compact(peers)) != 2 {
		t.Errorf("4 requests were charged, which should take 2 connections, and the service saw %q", peers)
	}
}

// observer is a station service whose every answer costs a request.
type observer struct{}

func (observer) Info() forecast.Info { return forecast.Info{Name: "stations"} }

func (observer) Stations(ctx context.Context, up *forecast.Upstream, _, _ forecast.Site) ([]forecast.Station, error) {
	return nil, up.Spend(ctx)
}

func (observer) Measurements(context.Context, *forecast.Upstream, string, time.Time, time.Time) (forecast.Measurements, error) {
	return forecast.Measurements{}, nil
}

func TestSharesOfTheLookups(t *testing.T) {
	const observing = "observations"
	for _, tt := range []struct {
		perOwner int
		callers  []string // each spends all that it may, in turn; "" is the operator
		want     []int
	}{
		{0, []string{"acme", "birch", "", observing}, []int{50, 30, 0, 20}},
		{0, []string{observing, "acme", ""}, []int{50, 50, 0}},
		{7, []string{"acme", "birch", "", observing}, []int{7, 7, 66, 20}},
	} {
		s := newSource("a")
		r := newRig(t, s)
		r.cfg.Observers, r.cfg.MaxLookupsPerDay, r.cfg.MaxLookupsPerOwner = []forecast.Observer{observer{}}, 100, tt.perOwner
		c, got := r.client(), make([]int, len(tt.callers))
		for i, caller := range tt.callers {
			for range 200 {
				var err error
				if ctx := forecast.WithOwner(t.Context(), caller); caller == observing {
					_, err = c.Stations(t.Context(), site, site)
				} else {
					err = c.Lookup(ctx, s, func(up *forecast.Upstream) error { return up.Spend(ctx) })
				}
				if err == nil {
					got[i]++
				}
			}
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("%q spent %d, want %d", tt.callers, got, tt.want)
		}
	}
}

func TestANoticeThatNobodyAskedForIsLoggedOnce(t *testing.T) {
	s := newSource("a")
	s.info.Notice = "for hobbies only"
	r := newRig(t, s)
	var log strings.Builder
	r.cfg.Logger = slog.New(slog.NewTextHandler(&log, nil))
	for q := r.query(gusts, 24); q.Site.Lat < 40; q.Site.Lat++ {
		r.expect(r.client(), q, 1)
	}
	if strings.Count(log.String(), s.info.Notice) != 1 || r.client().Notice(t.Context(), "a") != "" {
		t.Errorf("the log is %q", &log)
	}
}
