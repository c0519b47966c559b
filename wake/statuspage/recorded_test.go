package statuspage_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/metnorway"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

// The recording gives London 20.3 °C at 13:00 UTC, after 19.6 at noon, and no rain.
func TestOverARecordedForecast(t *testing.T) {
	reply := testenv.Recorded(t, "met-norway/complete-london.json")
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(reply) }))
	t.Cleanup(service.Close)
	source, err := metnorway.New(metnorway.Config{BaseURL: service.URL})
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, setup{source: source, start: time.Date(2020, 7, 20, 11, 0, 0, 0, time.UTC)})
	spec := lift("Render", "temperature_c > 20", "precip_mm <= 0")
	spec.Site, spec.Timezone, spec.WithinHours = forecast.Site{Lat: 51.5, Lng: -0.1}, "Europe/London", 14*24
	link := w.register(spec)
	w.ok(w.engine.Tick(t.Context()))

	w.view("").says("Render", "met Mon 20 Jul, 14:00–17:00 BST starts in 2 h", "Data from MET Norway")
	page := w.view(link).says("13:00 BST: 19.6 °C, fails", "14:00 BST: 20.3 °C, holds", "14:00 BST: 0 mm, holds")
	same(t, "numbers that cannot be drawn", page.find(`(NaN|Inf|ZgotmplZ)`), nil)
}
