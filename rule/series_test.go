package rule_test

import (
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/rule"
)

func TestASeriesTidiesItsHours(t *testing.T) {
	h := hoursFrom(tuesday, columns{rule.WindGust: {1, 2, 3, 4}})
	repeat, offGrid, tooFar := rule.Hour{Start: at(1)}, rule.Hour{Start: at(2).Add(time.Minute)}, rule.Hour{Start: at(rule.MaxSeriesHours)}
	x := rule.NewSeries([]rule.Hour{h[3], {}, h[1], repeat, offGrid, tooFar, h[0]}, rule.Place{})

	if first, end := x.Bounds(); first != at(0) || end != at(4) {
		t.Errorf("Bounds = %v, %v", first, end)
	}
	if diff := cmp.Diff([]rule.Hour{h[1], h[3]}, x.Hours(at(0).Add(1), at(99))); diff != "" {
		t.Error(diff)
	}
	if got := slices.Concat(x.Hours(at(2), at(3)), x.Hours(at(3), at(0))); len(got) != 0 {
		t.Errorf("got %v, want no hours", got)
	}
	for hour, want := range map[int]float64{-1: 0, 0: 1, 1: 2, 2: 0, 3: 4, 4: 0} {
		if got, ok := x.Value(rule.WindGust, at(hour).Add(59*time.Minute)); got != want || ok != (want > 0) {
			t.Errorf("hour %d is %v, %t", hour, got, ok)
		}
	}
}

func TestAnEmptySeriesReachesNothing(t *testing.T) {
	set, x := parse(t, "sum precip_mm <= 0 missing ok"), rule.NewSeries(nil, rule.Place{})
	q := rule.Search{ForHours: 1, Earliest: at(0), Deadline: at(48)}
	_, found := set.Find(x, q)
	_, explained := set.Explain(x, q)
	if found || explained || set.Judge(x, at(0), 1) != rule.Unreached || len(set.Unreached(x, q)) != 1 {
		t.Errorf("found %t, explained %t, judged %v", found, explained, set.Judge(x, at(0), 1))
	}
}

func TestLocalTimeFollowsTheSitesClock(t *testing.T) {
	for _, c := range []struct {
		name, zone, first, rule string
		want                    []int // the hours after first that pass, of 8
	}{
		{"west of UTC", "America/Denver", "2026-07-01T07:00:00Z", "local_time in 06:00..18:00", []int{5, 6, 7}},
		{"an hour skipped", "America/New_York", "2026-03-08T05:00:00Z", "local_time in 01:00..04:00", []int{1, 2}},
		{"an hour repeated", "America/New_York", "2026-11-01T04:00:00Z", "local_time in 01:00..04:00", []int{1, 2, 3, 4}},
		{"a half-hour zone", "Asia/Kolkata", "2026-06-02T02:00:00Z", "local_time in 09:00..11:30", []int{2, 3}},
		{"hours that start on the half hour", "Asia/Kolkata", "2026-06-02T02:30:00Z", "local_time in 09:00..11:00", []int{1, 2}},
		{"a quarter-hour zone", "Asia/Kathmandu", "2026-06-02T00:00:00Z", "local_time in 06:45..07:45", []int{1}},
		{"over midnight", "UTC", "2026-06-02T20:00:00Z", "local_time in 22:00..02:00", []int{2, 3, 4, 5}},
		{"the local day", "Pacific/Auckland", "2026-06-05T06:00:00Z", "weekday in SAT", []int{6, 7}},
	} {
		first, _ := time.Parse(time.RFC3339, c.first)
		x := rule.NewSeries(hoursFrom(first, columns{rule.Precip: make([]float64, 8)}), rule.Place{Zone: zone(t, c.zone)})
		var got []int
		for hour := range 8 {
			if parse(t, c.rule).Judge(x, first.Add(time.Duration(hour)*time.Hour), 1) == rule.Holds {
				got = append(got, hour)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", c.name, got, c.want)
		}
	}
}

func TestPolarNightAndMidnightSun(t *testing.T) {
	for month, text := range map[time.Month]string{time.December: "sun_elevation_deg < -10", time.June: "sun_elevation_deg > 10"} {
		hours := hoursFrom(time.Date(2026, month, 20, 0, 0, 0, 0, time.UTC), columns{rule.Precip: make([]float64, 72)})
		if _, ok := parse(t, text).Find(rule.NewSeries(hours, rule.Place{Lat: 78.2, Lng: 15.6}), rule.Search{ForHours: 72}); !ok {
			t.Errorf("%s does not hold for three days of %v in Svalbard", text, month)
		}
	}
}

func TestTheSunIsReadInTheMiddleOfTheHour(t *testing.T) {
	// On the equator at an equinox it climbs 15° an hour, from 06:07 solar time.
	dawn := time.Date(2026, time.March, 20, 6, 0, 0, 0, time.UTC)
	got, _ := rule.NewSeries([]rule.Hour{{Start: dawn}}, rule.Place{}).Value(rule.SunElevation, dawn)
	if math.Abs(got-5.6) > 0.2 {
		t.Errorf("got %v°, want 5.6°", got)
	}
}

func TestWetBulbAndDeltaT(t *testing.T) {
	// The references come from PsychroLib, which follows ASHRAE's formulas.
	for _, c := range []struct{ air, humidity, wet float64 }{
		{20, 50, 13.78}, {30, 20, 15.70}, {45, 5, 18.90}, {35, 90, 33.46}, {5, 60, 2.12}, {10, 100, 10}, {-5, 70, -6.33},
	} {
		x := series(columns{rule.Temperature: {c.air, c.air}, rule.Humidity: {c.humidity}})
		wet, _ := x.Value(rule.WetBulb, at(0))
		delta, _ := x.Value(rule.DeltaT, at(0))
		if math.Abs(wet-c.wet) > 0.3 || math.Abs(wet+delta-c.air) > 1e-9 {
			t.Errorf("%+v: wet bulb %v, delta T %v", c, wet, delta)
		}
		if v, ok := x.Value(rule.WetBulb, at(1)); ok {
			t.Errorf("wet bulb is %v with no humidity", v)
		}
	}
}

func TestASeriesCanBeShared(t *testing.T) {
	set, values := parse(t, "sum precip_mm <= 0", "sun_elevation_deg > 0"), unsettled(48)
	x := series(values)
	draws := rule.NewDraws(x, 2, func(rule.Metric, int) []float64 { return []float64{1, 0} })
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if w, _ := set.Find(x, rule.Search{ForHours: 2}); !set.Held(draws, w.Start, 2).Has(1) || w.Start != at(6) {
				t.Errorf("found %v", w)
			}
		})
	}
	wg.Wait()
}
