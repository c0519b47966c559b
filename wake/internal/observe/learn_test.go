package observe_test

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

// archived is a source that gives an archive's latest issuance.
type archived struct{ *archive.Archive }

func (a archived) Info() forecast.Info { return forecast.Info{Name: "archived", Metrics: a.Metrics()} }

func (a archived) Fetch(_ context.Context, up *forecast.Upstream, _ forecast.Request) (*forecast.Forecast, error) {
	is := a.At(a.Latest(up.Now()))
	return &forecast.Forecast{Hours: is.Hours, IssuedAt: is.IssuedAt, Complete: true}, nil
}

func TestALiveEngineLearnsWhatTheBacktestDoes(t *testing.T) {
	past := must(archive.Open(t.Context(), "../../../fixtures/archive"))
	spec := wake.Spec{Site: past.At(0).Site, Rules: []string{"temperature_c > -40"}}
	report := must(backtest.Run(t.Context(), backtest.Config{Archive: past, Spec: spec, Every: 6 * time.Hour, Learn: true}))

	truth, db := past.Observations(), memory.New()
	observer := &airports{stations: []forecast.Station{{ID: "KTST", Site: &spec.Site}}, measure: func(_ string, o *forecast.Observation) {
		i := slices.IndexFunc(truth, func(measured forecast.Observation) bool { return measured.Hour.Start.Equal(o.Hour.Start) })
		if *o = (forecast.Observation{}); i >= 0 {
			*o = truth[i]
		}
	}}
	w := waketest.New(t, waketest.Config{
		Start: report.Wakes[0].RegisteredAt, Engine: wake.Config{Store: db},
		Forecast: forecast.Config{Sources: []forecast.Source{archived{past}}, Observers: []forecast.Observer{observer}},
	})
	for _, replayed := range report.Wakes {
		w.Clock.Advance(replayed.RegisteredAt.Sub(w.Clock.Now()))
		w.MustRegister(spec)
		w.Advance(2 * time.Hour)
	}

	stored := must(db.Load(t.Context(), "station/1/airport/KTST/learned/archived", w.Clock.Now()))
	var live confidence.Learner
	if err := live.UnmarshalBinary(stored); err != nil {
		t.Fatal(err)
	}
	var got, want bytes.Buffer
	must(live.Model("Learned.").WriteTo(&got))
	must(report.Learned.Model("Learned.").WriteTo(&want))
	if diff := cmp.Diff(want.String(), got.String()); diff != "" || live.Days() != report.Learned.Days() || live.Days() < 30 {
		t.Errorf("the engine learned from %d days, and the backtest from %d (-backtest +engine):\n%s", live.Days(), report.Learned.Days(), diff)
	}
	if t.Logf("%d days in %d bytes", live.Days(), len(stored)); len(stored) > 256<<10 {
		t.Error("what is learned is over 256 KiB")
	}
}

func windier(_ string, o *forecast.Observation) {
	for _, m := range []rule.Metric{rule.WindSpeed, rule.WindGust} {
		v, _ := o.Hour.Value(m)
		o.Hour.Set(m, 3*v)
	}
}

// waitingWake keeps the site's forecast coming, and is never met.
func waitingWake(station string) wake.Spec {
	spec := lift(station, "temperature_c > 45")
	spec.WithinHours = 20 * 24
	return spec
}

func TestWhatOneWorkerLearnsAnotherStates(t *testing.T) {
	db, observer := memory.New(), &airports{stations: []forecast.Station{rdu}, measure: windier}
	first := newWorldOn(t, db, time.Time{}, observer)
	before := first.preview(lift(""))
	first.MustRegister(waitingWake(""))
	first.pass(10*day + 3*time.Hour)

	second := newWorldOn(t, db, first.Clock.Now(), observer)
	second.MustRegister(lift(""))
	second.Advance(0)
	after := second.Events()[0]
	expectWords(t, before.Basis, "Nothing has been measured here")
	expectWords(t, after.Basis, "KRDU", "17 km", "10 days")
	if *after.Confidence > *before.Confidence-0.1 {
		t.Errorf("the station is three times as windy as forecast, but the chance went from %v to %v", *before.Confidence, *after.Confidence)
	}
	if off := second.preview(lift("none")); off.Basis != before.Basis {
		t.Errorf("with no station, the basis is %q", off.Basis)
	}
	if searches, polls := observer.searches.Load(), observer.polls.Load(); searches != 2 || polls > 12 {
		t.Errorf("ten days took %d searches and %d requests for hours, want one a week and one a day", searches, polls)
	}
}

func TestACalibrationOfTheUsersOwnIsKept(t *testing.T) {
	w := waketest.New(t, waketest.Config{
		Engine:   wake.Config{Calibration: new(confidence.Learner).Model("Our own.")},
		Forecast: forecast.Config{Observers: []forecast.Observer{&airports{stations: []forecast.Station{rdu}, measure: windier}}},
	})
	w.MustRegister(waitingWake(""))
	w.Advance(3 * day)
	if basis := must(w.Preview(t.Context(), lift(""))).Basis; basis != "Our own." {
		t.Errorf("the basis is %q", basis)
	}
}

func TestAStationThatIsDownFarOrSilentChangesOnlyTheBasis(t *testing.T) {
	play := func(observer *airports, station string) (events []webhook.Event, basis string) {
		w := newWorld(t, observer)
		w.SetDuring(0, 80, rule.WindSpeed, 40)
		spec := lift(station)
		spec.WithinHours, spec.Confidence = 120, 0.8
		w.MustRegister(spec)
		w.pass(5 * day)
		events = w.Events()
		basis = events[0].Basis
		for i := range events {
			e := &events[i]
			e.WakeID, e.WebhookID, e.Basis, e.Condition.Station = "", "", "", ""
		}
		return events, basis
	}
	want, _ := play(nil, "")

	down := func() *airports {
		a := &airports{stations: []forecast.Station{rdu}}
		a.down.Store(true)
		return a
	}
	at := func(lat float64) *airports {
		return &airports{stations: []forecast.Station{{ID: "KFAR", Site: &forecast.Site{Lat: lat, Lng: raleigh.Lng}}}, measure: windier}
	}
	for name, c := range map[string]struct {
		observer       *airports
		station, basis string
	}{
		"down":                 {down(), "", "Nothing has been measured here"},
		"named and down":       {down(), "krdu", "KRDU could not be read"},
		"26 km away":           {at(raleigh.Lat + 0.234), "", "Nothing has been measured here"},
		"named and far":        {at(raleigh.Lat + 2), "KFAR", "KFAR (222 km away) is over the limit"},
		"silent":               {&airports{stations: []forecast.Station{rdu}, measure: func(_ string, o *forecast.Observation) { *o = forecast.Observation{} }}, "", "KRDU has reported nothing"},
		"unknown":              {at(0), "KXYZ", "KXYZ has reported nothing"},
		"an instrument unsent": {at(0), "mast-2", "no hours have been sent for mast-2"},
		"observations off":     {nil, "KRDU", "observations are off"},
	} {
		got, basis := play(c.observer, c.station)
		if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(basis, c.basis) {
			t.Errorf("%s: the basis is %q, want %q, and the events differ by:\n%s", name, basis, c.basis, diff)
		}
		if c.observer != nil && c.observer.searches.Load()+c.observer.polls.Load() > 5*24 {
			t.Errorf("%s: the observer was asked more than hourly", name)
		}
	}
}

func TestAHungObserverDelaysNoCheck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		observer := &airports{hang: true}
		w := newWorld(t, observer)
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		nextSecond := func() {
			synctest.Wait()
			w.Clock.Advance(time.Second)
			synctest.Wait()
		}
		w.MustRegister(lift(""))
		running.Go(func() { _ = w.Run(ctx) })
		if nextSecond(); observer.searches.Load() != 1 {
			t.Fatal("the worker has not asked the observer")
		}
		w.MustRegister(lift("KRDU"))
		if nextSecond(); len(w.Events()) != 2 {
			t.Errorf("while the observer hangs, %d of 2 events were delivered", len(w.Events()))
		}
	})
}

func TestTheNearestStationAtTheSitesHeightIsChosen(t *testing.T) {
	valley := forecast.Station{ID: "KLOW", Site: &forecast.Site{Lat: raleigh.Lat + 0.01, Lng: raleigh.Lng}, Elevation: new(100.0)}
	mute := forecast.Station{ID: "KMUT", Site: &forecast.Site{Lat: raleigh.Lat + 0.05, Lng: raleigh.Lng}}
	ridge := forecast.Station{ID: "KTOP", Site: &forecast.Site{Lat: raleigh.Lat + 0.1, Lng: raleigh.Lng}, Elevation: new(750.0)}
	observer := &airports{stations: []forecast.Station{ridge, mute, valley}, measure: func(id string, o *forecast.Observation) {
		if id == mute.ID {
			*o = forecast.Observation{}
		}
	}}
	w := &world{waketest.New(t, waketest.Config{Forecast: forecast.Config{Sources: []forecast.Source{hill{}}, Observers: []forecast.Observer{observer}}}), t}
	low := lift("KLOW", "temperature_c > 45") // so that the valley's hours are in the store too
	low.WithinHours = 100
	w.MustRegister(low)
	w.MustRegister(waitingWake(""))
	w.pass(day)
	k := w.MustRegister(lift("", "temperature_c > 5"))
	w.pass(day)
	expectWords(t, w.status(k).Basis, "KTOP (11 km away)")
	if o := w.status(k).Outcome; o.Station != "KTOP" || o.Result != "held" {
		t.Errorf("got %+v", o)
	}
}

// hill is a source whose sites lie at 900 m.
type hill struct{}

func (hill) Info() forecast.Info {
	return forecast.Info{Name: "hill", Metrics: rule.MetricsOf(rule.Temperature)}
}

func (hill) Fetch(_ context.Context, up *forecast.Upstream, _ forecast.Request) (*forecast.Forecast, error) {
	f := &forecast.Forecast{Elevation: new(900.0)}
	for i := range 72 {
		f.Hours = append(f.Hours, hourOf(up.Now().Truncate(time.Hour).Add(time.Duration(i)*time.Hour), map[rule.Metric]float64{rule.Temperature: 15}).Hour)
	}
	return f, nil
}
