package statuspage_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/statuspage"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

// passedWindows has two windows announced for hours 30 to 33, and lets them pass.
// The mast measured gusts of 24 km/h, but of 36 in hour 31.
func passedWindows(w *world) (failed, held string) {
	tight, loose := lift("tight"), lift("loose", "wind_gust_kmh < 40")
	tight.Station, loose.Station, tight.LeadHours, loose.LeadHours, tight.Tags = "mast", "mast", 12, 12, []string{"crane"}
	failed, held = w.register(tight), w.register(loose)
	w.tickAt(18)
	w.moveTo(36)
	var hours []forecast.Observation
	for n := 26; n < 36; n++ {
		h := rule.Hour{Start: hour(n)}
		if h.Set(rule.WindGust, 24); n == 31 {
			h.Set(rule.WindGust, 36)
		}
		hours = append(hours, forecast.Observation{Hour: h})
	}
	_, err := w.engine.Observe(w.tb.Context(), "mast", hours)
	w.ok(err)
	w.tickAt(36)
	return failed, held
}

func TestAPassedWindowShowsWhatWasMeasured(t *testing.T) {
	w := newWorld(t, setup{})
	failed, held := passedWindows(w)
	list := w.view("?state=met").says("loose", "held", "tight", "failed")
	same(t, "the list's link", list.linkTo("failed"), "?state=met&"+failed[1:])
	w.view(held).says("The window held Tue 2 Mar, 06:00–09:00 EST, by mast")
	page := w.view(failed).says("The window did not hold", "failed wind_gust_kmh < 30 at worst 36", "Measured at mast", "06:00 20 24 07:00 20 36")
	same(t, "dots", len(plots(page).find(`(h0)(?:M[\d. ]+h0)*"/></svg>`)), 1)

	w.moveTo(60)
	w.view(failed).says("Measured Times in", "at mast. The forecast is no longer kept", "07:00 EST: 36 km/h, fails")
}

func TestTrackRecord(t *testing.T) {
	w := newWorld(t, setup{})
	link := w.view("").linkTo("Track record")
	w.view(link).says("No announced window has passed")
	passedWindows(w)
	record, err := w.engine.TrackRecord(t.Context(), "", nil)
	w.ok(err)
	w.view(link).says(
		fmt.Sprintf("All windows 1 held, 1 failed, 0 unknown 2 %.0f%% 50%%", 100**record.All.Stated),
		"By site", "35.78, -78.638 mast", "By tag", "crane 0 held, 1 failed",
	)
}

func TestStationsAreListed(t *testing.T) {
	w := newWorld(t, setup{})
	link := w.view("").linkTo("Stations")
	w.view(link).says("No station has been used")
	passedWindows(w)
	w.view(link).says("mast instrument Last reading")
}

func TestACorrectedForecastIsDrawnBesideItsOwnValues(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	page, err := statuspage.New(statuspage.Config{Engine: w.Engine, Clock: w.Clock})
	ui := &world{tb: t, engine: w.Engine, page: page}
	ui.ok(err)
	w.Set(rule.Temperature, 10)
	spec := lift("Hollow", "temperature_c < -20")
	spec.Station, spec.WithinHours = "mast", 30*24
	link := ui.register(spec)
	for hour := 0; hour < 6*24; hour += 6 {
		w.Advance(6 * time.Hour)
		hours := make([]forecast.Observation, 6)
		for i := range hours {
			hours[i].Hour.Start = w.Hour(float64(hour + i))
			hours[i].Hour.Set(rule.Temperature, 6+float64(i%3)/2)
		}
		_, err := w.Observe(t.Context(), "mast", hours)
		ui.ok(err)
	}
	paths := ui.view(link).says("Before correcting to the station").find(`class="(?:uncorrected|line)" d="(M[^"]*L[^"]*)"`)
	if len(paths) != 2 || paths[0] == paths[1] {
		t.Errorf("the lines are %q, want two that differ", paths)
	}
	ui.view("?view=stations").says("Against the forecast: temperature -3.5 °C")
}
