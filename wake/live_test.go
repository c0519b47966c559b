package wake_test

import (
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/internal/testenv"
	"github.com/weatherwake/weatherwake/wake"
)

func TestLivePreviewAndTick(t *testing.T) {
	testenv.Live(t)
	r := newRig(t, nil, func(r *rig, cfg *forecast.Config) {
		source, err := nws.New(nws.Config{})
		r.ok(err)
		cfg.Sources, cfg.Clock, r.cfg.Clock = []forecast.Source{source}, clockwork.NewRealClock(), clockwork.NewRealClock()
	})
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
