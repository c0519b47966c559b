package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// Time parses an RFC 3339 time that is written in a test, or known to be good.
func Time(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t.UTC()
}

// Parse decodes JSON.
func Parse[T any](tb testing.TB, data []byte) (v T) {
	tb.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		tb.Fatal(err)
	}
	return v
}

// OrFatal stops the test at an error.
func OrFatal(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Equal compares two values, allowing for the rounding of numbers.
func Equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-4), cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Fails checks that err is of the given kind and mentions text.
func Fails(tb testing.TB, err error, kind forecast.Kind, text string) *forecast.Error {
	tb.Helper()
	failure, ok := errors.AsType[*forecast.Error](err)
	if !ok {
		tb.Fatalf("got the error %v, want a *forecast.Error of the kind %s", err, kind)
	}
	if failure.Kind != kind || !strings.Contains(failure.Error(), text) {
		tb.Fatalf("got the %s error %q, want the kind %s and a mention of %q", failure.Kind, failure, kind, text)
	}
	return failure
}

// Column returns the values of m in n hours from a time. A missing one is NaN.
func Column(hours []rule.Hour, m rule.Metric, from time.Time, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		h := HourAt(hours, from.Add(time.Duration(i)*time.Hour))
		if v, ok := h.Value(m); ok {
			values[i] = v
		} else {
			values[i] = math.NaN()
		}
	}
	return values
}

// Words returns an hour's condition and type of precipitation, as "FOG/NONE".
func Words(h rule.Hour) string {
	condition, _ := h.Category(rule.Condition)
	precipType, _ := h.Category(rule.PrecipType)
	return condition + "/" + precipType
}

// Numbers returns an hour's values, without its categories.
func Numbers(h rule.Hour) map[rule.Metric]float64 {
	values := map[rule.Metric]float64{}
	for m := range (h.Metrics() &^ rule.MetricsOf(rule.Condition, rule.PrecipType)).All() {
		values[m], _ = h.Value(m)
	}
	return values
}

// HourAt returns the hour with the given start, or an empty one.
func HourAt(hours []rule.Hour, start time.Time) rule.Hour {
	for _, h := range hours {
		if h.Start.Equal(start) {
			return h
		}
	}
	return rule.Hour{}
}

// Contradiction says how an hour's values rule each other out, or returns "".
func Contradiction(h rule.Hour) string {
	const rounding = 1 // services round each value on its own, some to whole °F
	amount, _ := h.Value(rule.Precip)
	precipType, _ := h.Category(rule.PrecipType)
	temperature, hasTemperature := h.Value(rule.Temperature)
	dewPoint, hasDewPoint := h.Value(rule.DewPoint)
	switch {
	case amount > 0 && precipType == "NONE":
		return fmt.Sprintf("has %v mm of precipitation of the type NONE", amount)
	case hasTemperature && hasDewPoint && dewPoint > temperature+rounding:
		return fmt.Sprintf("has a dew point of %v °C, above its temperature of %v", dewPoint, temperature)
	}
	return ""
}

// CheckForecast checks the shape of a forecast for the two days from now.
func CheckForecast(tb testing.TB, info forecast.Info, f *forecast.Forecast, now time.Time) {
	tb.Helper()
	var supplied rule.Metrics
	ahead := 0
	for i, h := range f.Hours {
		if i > 0 && h.Start.Sub(f.Hours[i-1].Start) < time.Hour {
			tb.Fatalf("the hour from %s overlaps the one before", h.Start)
		}
		if h.Start.After(now.Add(info.Horizon + 24*time.Hour)) {
			tb.Fatalf("the hour from %s is beyond the declared horizon", h.Start)
		}
		if h.Metrics() != 0 && h.Start.After(now) && h.Start.Before(now.Add(48*time.Hour)) {
			ahead++
		}
		if fault := Contradiction(h); fault != "" {
			tb.Errorf("the hour from %s %s", h.Start, fault)
		}
		supplied |= h.Metrics()
	}
	if ahead < 46 {
		tb.Errorf("only %d hours of the next two days have values", ahead)
	}
	if extra := supplied &^ info.Metrics; extra != 0 {
		tb.Errorf("the hours hold %s, which Info does not declare", extra)
	}
	if _, err := forecast.LoadZone(f.Zone); info.Zones != (err == nil) {
		tb.Errorf("the zone is %q, and Info.Zones is %t", f.Zone, info.Zones)
	}
	if f.IssuedAt.After(now.Add(time.Hour)) {
		tb.Errorf("it was issued at %s, which is in the future", f.IssuedAt)
	}
}
