package predict

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func hourAt(h int) time.Time { return noon.Add(timeutil.Hours(h)) }

// temperatures returns an hour for each value, the first some hours after noon.
func temperatures(first int, celsius ...float64) (hours []rule.Hour) {
	for i, v := range celsius {
		h := rule.Hour{Start: hourAt(first + i)}
		h.Set(rule.Temperature, v)
		hours = append(hours, h)
	}
	return hours
}

func TestAnHourHasTheWorstWarningInForce(t *testing.T) {
	list := alertList{FetchedAt: hourAt(1).Add(time.Minute), Alerts: []alert{
		{Severity: lookup.SeverityModerate, Ends: hourAt(4)},
		{Severity: lookup.SeveritySevere, Onset: hourAt(2).Add(time.Hour / 2), Ends: hourAt(3)},
	}}
	var got []string
	for _, h := range list.Apply(temperatures(0, 5, 5, 5, 5, 5)) {
		name, _ := h.Category(rule.Warning)
		got = append(got, name)
	}
	if want := []string{"", "MODERATE", "SEVERE", "MODERATE", "NONE"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMeasuredHoursTakeThePlaceOfTheForecasts(t *testing.T) {
	f := NewForecasts(confidence.Default()).Prepare(&forecast.Forecast{Hours: temperatures(0, 10), FetchedAt: noon}, "")
	for _, c := range []struct {
		name string
		due  time.Time
		want string
	}{
		{"none is owed", time.Time{}, "[7 2 9 10]"},
		{"the last may still be on its way", hourAt(-1), "[NaN 2 9 10]"},
		{"all are owed", noon, "[NaN 2 NaN 10]"},
	} {
		past := &PastHours{Measured: temperatures(-2, 2), Forecast: temperatures(-3, 7, 8, 9), Owed: rule.MetricsOf(rule.Temperature), Due: c.due}
		series := f.With(&decision.Plan{}, Local{Past: past}).Series
		var got []float64
		for h := -3; h <= 0; h++ {
			v, ok := series.Value(rule.Temperature, hourAt(h))
			if !ok {
				v = math.NaN()
			}
			got = append(got, v)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", c.name, got, c.want)
		}
	}
}

func TestWakesShareAForecastUntilItIsFetchedAgain(t *testing.T) {
	cache, fetched := NewForecasts(confidence.Default()), forecast.Forecast{Hours: temperatures(0, 10), FetchedAt: noon}
	first, next := cache.shared(&fetched, ""), fetched
	next.FetchedAt = hourAt(1)
	if cache.shared(new(fetched), "") != first {
		t.Error("a copy of the same fetch was prepared again")
	}
	if cache.shared(&fetched, "Europe/Oslo") == first || cache.shared(&next, "") == first {
		t.Error("another zone or a later fetch got the same forecast")
	}
}
