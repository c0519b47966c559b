package observe_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

// hours returns the hours from one count after the world's start to another, each with one value.
func (w *world) hours(from, until int, m rule.Metric, value func(hour int) float64) (all []forecast.Observation) {
	for hour := from; hour < until; hour++ {
		all = append(all, hourOf(w.Hour(float64(hour)), map[rule.Metric]float64{m: value(hour)}))
	}
	return all
}

func always(v float64) func(int) float64 { return func(int) float64 { return v } }

func TestAnInstrumentServesOnlyItsOwner(t *testing.T) {
	w := newWorld(t, nil)
	acme, rival := w.For("acme"), w.For("rival")
	var wakes []wake.Wake
	for _, owner := range []*wake.Engine{acme, rival, w.Engine} {
		wakes = append(wakes, must(owner.Register(t.Context(), lift("Roof-Mast", "wind_speed_kmh < 20"))))
		must(owner.Register(t.Context(), waitingWake("Roof-Mast")))
	}
	w.pass(5 * day)
	breeze := func(hour int) float64 { return 25 + math.Sin(float64(hour)) }
	got := must(acme.Observe(t.Context(), " roof-mast ", w.hours(0, 120, rule.WindSpeed, breeze))) // days late, as a logger is read
	if want := (wake.Observed{Station: "roof-mast", Hours: 120, From: w.Hour(0), Until: w.Hour(120)}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}

	if err := rival.ConfirmStation(t.Context(), "roof-mast"); err == nil || len(must(rival.Stations(t.Context()))[0].Metrics) > 0 {
		t.Error("another owner reached the instrument")
	}
	if err := acme.ConfirmStation(t.Context(), "roof-mast"); err != nil { // it is far windier than forecast
		t.Fatal(err)
	}
	for i, want := range []string{"failed", "unknown", "unknown"} {
		if o := w.status(wakes[i]).Outcome; string(o.Result) != want || o.DistanceKM != nil {
			t.Errorf("the wake of %q has the outcome %+v, want %s", wakes[i].Owner, o, want)
		}
	}
	expectWords(t, must(acme.Preview(t.Context(), lift("ROOF-MAST"))).Basis, "Learned from 5 days", "ROOF-MAST")
	expectWords(t, must(rival.Preview(t.Context(), lift("roof-mast"))).Basis, "no hours have been sent")
	if _, err := rival.Measured(t.Context(), wakes[0].ID, w.Hour(0), w.Hour(9)); !errors.Is(err, wake.ErrNotFound) {
		t.Errorf("another owner's measurements gave the error %v", err)
	}

	must(acme.Observe(t.Context(), "roof-mast", w.hours(0, 3, rule.WindSpeed, always(8))))
	if o := w.status(wakes[0]).Outcome; o.Result != "held" {
		t.Errorf("after a correction the outcome is %+v", o)
	}
}

func TestAnOwnersInstrumentCannotStandInForAnAirport(t *testing.T) {
	w := newWorld(t, &airports{stations: []forecast.Station{rdu}})
	own, other := must(w.For("acme").Register(t.Context(), lift("KRDU", "wind_speed_kmh < 20"))), w.MustRegister(lift("KRDU"))
	w.pass(day)
	must(w.For("acme").Observe(t.Context(), "KRDU", w.hours(0, 24, rule.WindSpeed, always(90))))
	if a, b := w.status(own).Outcome, w.status(other).Outcome; a.Result != "failed" || b.Result != "held" {
		t.Errorf("the owner got %s, and another %s", a.Result, b.Result)
	}
}

func TestBadHoursAreRefusedWhole(t *testing.T) {
	w := newWorld(t, nil)
	good := w.hours(-3, 0, rule.Precip, always(1))
	with := func(start time.Time) []forecast.Observation {
		return append(good[:3:3], hourOf(start, map[rule.Metric]float64{rule.Precip: 1}))
	}
	for want, c := range map[string]struct {
		station string
		hours   []forecast.Observation
	}{
		"must name the instrument": {"none", good},
		"must be an ICAO id":       {"../gauge", good},
		"of up to 64":              {strings.Repeat("a", 65), good},
		"in the future":            {"gauge", with(w.Hour(2))},
		"on a whole UTC hour":      {"gauge", with(w.Hour(-4.5))},
		"no start":                 {"gauge", with(time.Time{})},
		"hold no value":            {"gauge", w.hours(-3, 0, rule.Precip, always(-999))},
		"over 740 days old":        {"gauge", w.hours(-20_000, -19_990, rule.Precip, always(0))},
		"the limit is 20000":       {"gauge", w.hours(-20_001, 0, rule.Precip, always(0))},
	} {
		_, err := w.Observe(t.Context(), c.station, c.hours)
		if !errors.As(err, new(*wake.FieldError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want a FieldError with %q", err, want)
		}
	}
	expectWords(t, w.preview(lift("gauge")).Basis, "no hours have been sent")
}

// The world starts on Monday, 1 March 2027.
const sinceMonday = "sum precip_mm >= 25 during 2027-03-01..start"

func TestOnce25mmHasFallenSinceMonday(t *testing.T) {
	rain := func(hour int) float64 { // 3 mm an hour from Tuesday noon, so 27 mm by 21:00
		if hour >= 36 {
			return 3
		}
		return 0
	}
	t.Run("at an airport", func(t *testing.T) {
		observer := &airports{stations: []forecast.Station{rdu}}
		w := newWorld(t, observer)
		observer.measure = func(_ string, o *forecast.Observation) {
			o.Hour.Set(rule.Precip, rain(int(o.Hour.Start.Sub(w.Hour(0)).Hours())))
		}
		w.pass(day)
		named, nearest := w.MustRegister(lift("KRDU", sinceMonday)), w.MustRegister(lift("", sinceMonday))
		w.pass(30 * time.Hour)
		if at := w.status(named).SettledAt; w.status(named).Status != wake.Met || at.Before(w.Hour(45)) || at.After(w.Hour(51)) {
			t.Errorf("the wake is %s at %s, want it met at the first check after 21:00 on Tuesday", w.status(named).Status, at)
		}
		if w.status(nearest).Status != wake.Pending {
			t.Error("a wake that names no station read the station's hours")
		}
	})
	t.Run("the gauge overrules the forecast", func(t *testing.T) {
		w := newWorld(t, &airports{stations: []forecast.Station{rdu}})
		w.SetDuring(0, 24, rule.Precip, 5)
		w.pass(2 * day)
		named, unnamed := w.MustRegister(lift("KRDU", sinceMonday)), w.MustRegister(lift("", sinceMonday))
		if w.Advance(0); w.status(named).Status != wake.Pending || w.status(unnamed).Status != wake.Met {
			t.Errorf("with a dry gauge the wake is %s, and without it %s", w.status(named).Status, w.status(unnamed).Status)
		}
	})
	t.Run("an own gauge, with a source that has no past", func(t *testing.T) {
		w := &world{waketest.New(t, waketest.Config{Weather: func(issued time.Time, h *rule.Hour) error {
			if h.Start.Before(issued.Truncate(time.Hour)) {
				h.Set(rule.Precip, math.NaN())
			}
			return nil
		}}), t}
		w.pass(2 * day)
		must(w.Observe(t.Context(), "gauge", w.hours(0, 48, rule.Precip, rain)))
		if p := w.preview(lift("gauge", sinceMonday)); p.Window == nil || *p.Confidence < 0.99 || len(p.Warnings) > 0 {
			t.Errorf("36 mm were measured, but the preview is %v with the warnings %q", *p.Confidence, p.Warnings)
		}
	})
	t.Run("a station that is down leaves its hours missing", func(t *testing.T) {
		observer := &airports{stations: []forecast.Station{rdu}}
		observer.down.Store(true)
		w := newWorld(t, observer)
		w.SetDuring(0, 24, rule.Precip, 5)
		w.pass(2 * day)
		k := w.MustRegister(lift("KRDU", sinceMonday))
		if w.Advance(0); w.status(k).Status != wake.Pending || observer.polls.Load() != 1 {
			t.Errorf("the wake is %s after %d requests", w.status(k).Status, observer.polls.Load())
		}
		expectWords(t, strings.Join(w.status(k).Warnings, " "), "47 h of the past", "KRDU could not be read")
	})
}

func TestANamedAirportIsAskedOnTheBudgetForChecks(t *testing.T) {
	observer := &airports{stations: []forecast.Station{rdu}, measure: func(_ string, o *forecast.Observation) { o.Hour.Set(rule.Precip, 2.5) }}
	w := &world{waketest.New(t, waketest.Config{Forecast: forecast.Config{MaxLookupsPerDay: 10, Observers: []forecast.Observer{observer}}}), t}
	for i := range 20 { // searches for their airports spend all that observations may
		spec := lift("")
		spec.Site.Lat += float64(i)
		w.MustRegister(spec)
	}
	w.Advance(time.Hour)
	if searches := observer.searches.Load(); searches > 7 {
		t.Errorf("there were %d searches", searches)
	}
	k := w.MustRegister(lift("KRDU", "sum precip_mm < 2 during start-24h..start"))
	w.Advance(time.Hour)
	if got := w.status(k); got.Status != wake.Pending || len(got.Warnings) > 0 {
		t.Errorf("after 60 mm the wake is %s, with the warnings %q", got.Status, got.Warnings)
	}
}

func TestAStationThatHasNeverSentAnythingGetsAWarning(t *testing.T) {
	w := newWorld(t, &airports{stations: []forecast.Station{rdu}})
	must(w.Observe(t.Context(), "gauge", w.hours(-3, 0, rule.Precip, always(0))))
	for name, want := range map[string]bool{"north-mast": true, "roof": true, "Gauge": false, "EGLL": false, "krdu": false, "none": false, "": false} {
		if got := strings.Contains(strings.Join(w.MustRegister(lift(name)).Warnings, " "), "never sent anything"); got != want {
			t.Errorf("the station %q got a warning: %v", name, got)
		}
	}
}
