package observe_test

import (
	"context"
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
)

func TestOutcomes(t *testing.T) {
	set := func(hour int, m rule.Metric, v float64) func(*forecast.Observation) {
		return func(o *forecast.Observation) {
			if o.Hour.Start.Hour() == hour {
				o.Hour.Set(m, v)
			}
		}
	}
	unreported := func(sustained float64) func(*forecast.Observation) {
		return func(o *forecast.Observation) { o.Hour.Set(rule.WindGust, sustained); o.GustIsLowerBound = true }
	}
	// The window is from 00:00 to 03:00.
	for name, c := range map[string]struct {
		rules        []string
		measure      func(*forecast.Observation)
		result, want string // want is part of the outcome as JSON
	}{
		"it held":               {[]string{"wind_speed_kmh < 20"}, set(1, rule.WindSpeed, 17), "held", `"result":"held","worst":17,"limit":20,"by":3`},
		"it stayed dry":         {[]string{"precip_mm <= 0"}, set(3, rule.Precip, 9), "held", `"worst":0,"limit":0,"by":0`},
		"it failed":             {[]string{"wind_speed_mph < 10"}, set(2, rule.WindSpeed, 16*1.609344), "failed", `"worst":16,"limit":10,"by":6`},
		"a trace fell":          {[]string{"precip_mm <= 0"}, set(0, rule.Precip, 0.05), "failed", `"worst":0.05`},
		"rain fell afterwards":  {[]string{"sum precip_mm < 1 during start..end+4h"}, set(6, rule.Precip, 3), "failed", `"worst":3`},
		"an hour is missing":    {[]string{"wind_speed_kmh < 20"}, set(1, rule.WindSpeed, math.NaN()), "unknown", "has not measured every hour for wind_speed_kmh"},
		"one rule is enough":    {[]string{"cloud_cover_pct < 50", "temperature_c > 5"}, set(1, rule.Temperature, 2), "failed", `"result":"unknown"`},
		"no instrument for it":  {[]string{"cloud_cover_pct < 50", "temperature_c > 5"}, set(1, rule.Precip, 0), "unknown", "cloud_cover_pct"},
		"nothing is measured":   {[]string{"uv_index < 5 missing ok"}, set(1, rule.Precip, 0), "unknown", "measured nothing"},
		"a forecast's chance":   {[]string{"precip_probability_pct < 20", "local_time in 00:00..06:00", "temperature_c > 5"}, set(1, rule.Precip, 0), "held", `"rules":[{"rule":"temperature_c`},
		"no thunder forecast":   {[]string{"condition not_in THUNDERSTORM", "temperature_c > 5"}, set(1, rule.Precip, 0), "held", `"rules":[{"rule":"temperature_c`},
		"no gust, far below":    {[]string{"wind_gust_kmh < 35"}, unreported(12), "held", `"worst":12`},
		"no gust, low limit":    {[]string{"wind_gust_kmh < 20"}, unreported(12), "unknown", "only a lower bound"},
		"no gust, near limit":   {[]string{"wind_gust_kmh < 30"}, unreported(24), "unknown", "only a lower bound"},
		"no gust, but a gale":   {[]string{"wind_gust_kmh < 30"}, unreported(35), "failed", `"by":5`},
		"no gust at 12 knots":   {[]string{"wind_gust_kmh < 35"}, unreported(22.2), "unknown", "only a lower bound"},
		"seven miles":           {[]string{"visibility_km >= 15"}, func(o *forecast.Observation) { o.Hour.Set(rule.Visibility, 11.265) }, "failed", `"worst":11.265`},
		"rain of no amount":     {[]string{"precip_mm < 1"}, func(o *forecast.Observation) { o.SetRange(rule.Precip, 0.05, math.Inf(1)) }, "unknown", "only a lower bound"},
		"a frost between hours": {[]string{"temperature_c > 0"}, func(o *forecast.Observation) { o.Coldest = new(-2.0) }, "failed", `"worst":-2`},
		"a gust under the wind": {[]string{"wind_gust_kmh < 20"}, set(1, rule.WindSpeed, 34), "failed", `"worst":34`},
		"visibility is capped":  {[]string{"visibility_km > 18"}, func(o *forecast.Observation) { o.Hour.Set(rule.Visibility, 16.09) }, "unknown", "only a lower bound"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, &airports{stations: []forecast.Station{rdu}, measure: func(_ string, o *forecast.Observation) { c.measure(o) }})
			k := w.MustRegister(lift("", c.rules...))
			if w.pass(2 * time.Hour); w.status(k).Outcome != nil {
				t.Fatal("there is an outcome while the window is under way")
			}
			w.pass(12 * time.Hour)
			o := w.status(k).Outcome
			if o == nil || string(o.Result) != c.result || o.Station != "KRDU" || *o.DistanceKM != 17.3 || len(w.Events()) != 1 {
				t.Fatalf("got the outcome %+v after %d events, want %s", o, len(w.Events()), c.result)
			}
			expectWords(t, string(must(json.Marshal(o))), c.want)
		})
	}
}

func TestAnotherWorkerFetchesTheOutcomeAfterAnOutage(t *testing.T) {
	db, observer := memory.New(), &airports{stations: []forecast.Station{rdu}}
	observer.down.Store(true) // so the first worker cannot even find the station
	first := newWorldOn(t, db, time.Time{}, observer)
	k := first.MustRegister(lift(""))
	first.pass(5 * time.Hour)
	if o := first.status(k).Outcome; o.Result != "unknown" || o.Reason == "" {
		t.Fatalf("got %+v", o)
	}
	observer.down.Store(false)
	second := newWorldOn(t, db, first.Clock.Now().Add(day), observer)
	second.pass(time.Hour)
	if o := second.status(k).Outcome; o.Result != "held" {
		t.Errorf("got %+v", o)
	}
}

func TestAWakeWithNoStationHasNoOutcome(t *testing.T) {
	observer := &airports{stations: []forecast.Station{rdu}}
	for w, station := range map[*world]string{newWorld(t, observer): "None", newWorld(t, nil): ""} {
		k := w.MustRegister(lift(station))
		if w.pass(day); w.status(k).Status != wake.Met || w.status(k).Outcome != nil || observer.searches.Load()+observer.polls.Load() > 0 {
			t.Errorf("with the station %q, got %+v", station, w.status(k).Outcome)
		}
	}
}

func TestTheTrackRecord(t *testing.T) {
	w := newWorld(t, &airports{stations: []forecast.Station{rdu}, measure: func(_ string, o *forecast.Observation) {
		if o.Hour.Start.Day() == 2 {
			o.Hour.Set(rule.WindSpeed, 40)
		}
	}})
	// The forecast is calm from 00:00 to 06:00 on each of three days, and later a watched window is lost.
	w.Set(rule.WindSpeed, 50)
	for _, hour := range []float64{0, 24, 48} {
		w.SetDuring(hour, hour+6, rule.WindSpeed, 5)
	}
	daily, cloud, watched, elsewhere := lift(""), lift("", "wind_speed_kmh < 20", "cloud_cover_pct < 50"), lift(""), lift("")
	daily.Repeat, daily.WithinHours, daily.Tags = true, 60, []string{"cranes"}
	cloud.NotBefore, cloud.Tags = w.Hour(24), []string{"cranes", "photo"}
	watched.Watch, watched.NotBefore, watched.LeadHours, watched.WithinHours = true, w.Hour(3), 12, 8
	elsewhere.Site = forecast.Site{Lat: 36.5, Lng: -78}
	repeating := must(w.For("acme").Register(t.Context(), daily))
	must(w.For("acme").Register(t.Context(), cloud))
	w.MustRegister(elsewhere)
	w.MustRegister(watched)
	w.Advance(0)
	w.SetDuring(4, 6, rule.WindSpeed, 50)
	w.pass(3 * day)

	counts := func(tallies ...wake.Tally) (all [][]int) {
		for _, y := range tallies {
			all = append(all, []int{y.Windows, y.Held, y.Failed, y.Unknown, y.Scored})
		}
		return all
	}
	record := must(w.TrackRecord(t.Context(), "", nil))
	for name, c := range map[string][2][][]int{
		"all":         {counts(record.All), {{5, 2, 2, 1, 3}}},
		"sites":       {counts(record.Sites...), {{4, 2, 2, 0, 3}, {1, 0, 0, 1, 0}}},
		"tags":        {counts(record.Tags...), {{4, 2, 2, 0, 3}, {1, 0, 1, 0, 0}}},
		"one tag":     {counts(must(w.TrackRecord(t.Context(), " photo", nil)).All), {{1, 0, 1, 0, 0}}},
		"one site":    {counts(must(w.TrackRecord(t.Context(), "", &elsewhere.Site)).All), {{1, 0, 0, 1, 0}}},
		"its owner":   {counts(must(w.For("acme").TrackRecord(t.Context(), "", nil)).All), {{4, 2, 2, 0, 3}}},
		"other owner": {counts(must(w.For("rival").TrackRecord(t.Context(), "cranes", nil)).All), {{0, 0, 0, 0, 0}}},
	} {
		if diff := cmp.Diff(c[1], c[0]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	var stated float64
	for _, e := range w.Events() {
		if e.WakeID == repeating.ID && e.Confidence != nil {
			stated += *e.Confidence / 3
		}
	}
	if all := record.All; *all.HeldShare != 0.667 || math.Abs(*all.Stated-stated) > 0.001 {
		t.Errorf("got %v stated and %v held, want %v and 0.667", *all.Stated, *all.HeldShare, stated)
	}
	if o := w.status(repeating).Outcome; !o.Start.Equal(w.Hour(48)) {
		t.Errorf("a repeating wake shows the outcome of %s, and not of its last window", o.Start)
	}

	m := must(w.Measured(t.Context(), repeating.ID, w.Hour(22), w.Hour(26)))
	if points := m.Traces[0].Points; m.Station != "KRDU" || len(m.Hours) != 4 || len(points) != 4 || points[2].Value != 40 || points[2].Verdict != rule.Fails {
		t.Errorf("got %+v", m)
	}
}

// killedAfterCommit is a store whose worker dies as soon as its checks are committed.
type killedAfterCommit struct {
	store.Store
	dead bool
}

func (s *killedAfterCommit) CommitSites(ctx context.Context, changes []store.SiteChange) ([]store.Applied, error) {
	defer func() { s.dead = true }()
	return s.Store.CommitSites(ctx, changes)
}

func (s *killedAfterCommit) Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (bool, error) {
	if s.dead {
		return true, nil
	}
	return s.Store.Swap(ctx, key, old, next, now, expires)
}

func TestAnOutcomeIsFetchedThoughTheWorkerDiesAtItsCommit(t *testing.T) {
	db, observer := memory.New(), &airports{stations: []forecast.Station{rdu}}
	first := newWorldOn(t, &killedAfterCommit{Store: db}, time.Time{}, observer)
	k := first.MustRegister(lift(""))
	first.Advance(0)
	second := newWorldOn(t, db, first.Clock.Now().Add(day), observer)
	second.pass(time.Hour)
	if o := second.status(k).Outcome; o == nil || o.Result != "held" {
		t.Errorf("got %+v", o)
	}
}
