package wake_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
)

func TestLivePreviewAndTick(t *testing.T) {
	testenv.Live(t)
	r, db := &rig{TB: t}, memory.New()
	client := must(forecast.New(forecast.Config{Sources: []forecast.Source{must(nws.New(nws.Config{}))}, Store: db}))
	r.Engine = must(wake.New(wake.Config{Store: db, Forecast: client, Notifier: wake.NotifierFunc(r.notify)}))
	anyWeather := wake.Spec{Rules: []string{"temperature_c < 55", "wind_gust_kmh < 300"}}
	preview, err := r.Preview(t.Context(), lift(anyWeather))
	r.ok(err)
	if preview.Window == nil || len(preview.Hours) < 48 || preview.Timezone != "America/New_York" {
		t.Errorf("the preview is %+v", preview)
	}
	id := r.register(anyWeather)
	r.ok(r.Tick(t.Context()))
	w := r.get(id)
	equal(t, "the wake", []string{string(w.Status), w.Source, string(w.Delivery.Status)}, []string{"met", "nws", "delivered"})
}
