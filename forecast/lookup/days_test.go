package lookup_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
)

func TestDaysFromHoursAcrossAClockChange(t *testing.T) {
	// Vienna's 25 October has 25 hours: numbers 12 to 36.
	hours := run(at("2026-10-24 10:00"), 43, func(i int, h *rule.Hour) {
		h.Set(rule.Temperature, float64(i-12))
		h.Set(rule.WindDirection, []float64{350, 10}[i%2])
		h.SetCategory(rule.Condition, "CLEAR")
		if i == 30 {
			h.SetCategory(rule.Condition, "THUNDERSTORM")
		}
		if i != 40 {
			h.Set(rule.Precip, 0.5)
		}
	})
	got := lookup.Hourly{Origin: lookup.Origin{Zone: "Europe/Vienna"}, Hours: hours}.Days(forecast.Site{Lat: 48.21, Lng: 16.37})
	want := []lookup.Day{
		{
			Date: "2026-10-24", Start: at("2026-10-24 10:00"), End: at("2026-10-24 22:00"), Partial: true,
			High: new(-1.0), Low: new(-12.0), Precip: new(6.0), WindDirection: new(0.0), Condition: "CLEAR",
		},
		{
			Date: "2026-10-25", Start: at("2026-10-24 22:00"), End: at("2026-10-25 23:00"),
			High: new(24.0), Low: new(0.0), Precip: new(12.5), WindDirection: new(0.0), Condition: "THUNDERSTORM",
		},
		{
			Date: "2026-10-26", Start: at("2026-10-25 23:00"), End: at("2026-10-26 05:00"), Partial: true,
			High: new(30.0), Low: new(25.0), WindDirection: new(0.0), Condition: "CLEAR",
		},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(lookup.Day{}, "Sunrise", "Sunset")); diff != "" {
		t.Errorf("days (-want +got):\n%s", diff)
	}
}

func TestPartOfADayDoesNotPassForAllOfIt(t *testing.T) {
	known := func(condition string) []rule.Hour {
		return run(at("2026-05-01 00:00"), 24, func(_ int, h *rule.Hour) {
			for _, m := range []rule.Metric{rule.Precip, rule.PrecipProbability, rule.WindSpeed, rule.WindGust, rule.WindDirection, rule.UVIndex} {
				h.Set(m, 1)
			}
			h.SetCategory(rule.Condition, condition)
		})
	}
	null := func(hours []rule.Hour, i int) []rule.Hour {
		hours[i] = rule.Hour{Start: hours[i].Start}
		return hours
	}
	for name, tc := range map[string]struct {
		hours     []rule.Hour
		condition string
	}{
		"the first hour is null": {null(known("CLEAR"), 0), ""},
		"the last hour is null":  {null(known("CLEAR"), 23), ""},
		"an hour is absent":      {slices.Delete(known("CLEAR"), 9, 10), ""},
		"rain is still rain":     {null(known("RAIN"), 9), "RAIN"},
	} {
		got := lookup.Hourly{Hours: tc.hours}.Days(oslo.Site)
		want := []lookup.Day{{Date: "2026-05-01", Condition: tc.condition}}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(lookup.Day{}, "Start", "End", "Sunrise", "Sunset")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestSunriseAndSunset(t *testing.T) {
	for name, tc := range map[string]struct {
		site      forecast.Site
		date      string
		rise, set time.Time
	}{
		"London at midsummer": {forecast.Site{Lat: 51.507, Lng: -0.128}, "2026-06-21", at("2026-06-21 03:43"), at("2026-06-21 20:21")},
		"polar night":         {site: forecast.Site{Lat: 78.2, Lng: 15.6}, date: "2026-12-21"},
		"polar day":           {site: forecast.Site{Lat: 78.2, Lng: 15.6}, date: "2026-06-21"},
	} {
		d := lookup.Hourly{Hours: run(at(tc.date+" 00:00"), 24, nil)}.Days(tc.site)[0]
		if d.Sunrise.Sub(tc.rise).Abs() > time.Minute || d.Sunset.Sub(tc.set).Abs() > time.Minute {
			t.Errorf("%s: got %v to %v, want %v to %v", name, d.Sunrise, d.Sunset, tc.rise, tc.set)
		}
	}
}
