package observe_test

import (
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

func TestAnInstrumentsHoursAreKeptForHalfAYearFromWhenTheyCame(t *testing.T) {
	const day = 24 * time.Hour
	w := waketest.New(t, waketest.Config{})
	old := forecast.Observation{Hour: rule.Hour{Start: w.Hour(-600 * 24)}}
	old.Hour.Set(rule.Temperature, 5)
	if _, err := w.Observe(t.Context(), "orchard", []forecast.Observation{old}); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		after time.Duration
		first time.Time
		hours int
	}{{179 * day, old.Hour.Start, 1}, {2 * day, time.Time{}, 0}} {
		w.Clock.Advance(step.after)
		station, err := w.Station(t.Context(), "orchard")
		hours, hoursErr := w.StationHours(t.Context(), "orchard", old.Hour.Start, w.Clock.Now())
		if err != nil || hoursErr != nil || !station.FirstHour.Equal(step.first) || len(hours) != step.hours {
			t.Errorf("at %s it has %d hours from %s: %v, %v", w.Clock.Now(), len(hours), station.FirstHour, err, hoursErr)
		}
	}
}
