package wake_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

func TestARuleReplacesTheRecipesLimitAndTheReplySaysSo(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.WindGust, 45)
	cologne := forecast.Location{Latitude: new(50.94), Longitude: new(6.96)}
	spec, err := wake.Request{Location: cologne, Recipe: "roofing", Rules: []string{"wind_gust_kmh < 50"}}.Spec()
	if err != nil {
		t.Fatal(err)
	}
	const note = `"wind_gust_kmh < 50" replaces the recipe's limit in "wind_gust_kmh < 37".`
	preview, err := w.Preview(t.Context(), spec)
	if err != nil || preview.Window == nil || !slices.Contains(preview.Warnings, note) {
		t.Errorf("the preview has the window %v and the warnings %q: %v", preview.Window, preview.Warnings, err)
	}
	registered := w.MustRegister(spec)
	if c := registered.Condition; !c.Watch || c.Confidence != 0.8 || !slices.Contains(registered.Warnings, note) {
		t.Errorf("registered %+v with the warnings %q", c, registered.Warnings)
	}
	changed, err := w.Patch(t.Context(), registered.ID, []byte(`{"recipe":"roofing","rules":["wind_gust_mph < 20"]}`))
	if err != nil || !strings.Contains(strings.Join(changed.Warnings, " "), `"wind_gust_mph < 20" replaces`) {
		t.Errorf("a change has the warnings %q: %v", changed.Warnings, err)
	}
}

func TestABandOfSunThatNoHourFitsIsRefused(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	_, err := w.Register(t.Context(), wake.Spec{Site: forecast.Site{Lat: 28, Lng: -82}, Rules: []string{"sun_elevation_deg in 0..6"}, WithinHours: 168})
	if err == nil || !strings.Contains(err.Error(), "whole forecast hour") {
		t.Errorf("got %v", err)
	}
}

// alerts adds a list of official warnings, always empty, to a source.
type alerts struct{ forecast.Source }

func (alerts) Alerts(context.Context, *forecast.Upstream, forecast.Site) (*lookup.Alerts, error) {
	return &lookup.Alerts{}, nil
}

func TestOptionalWarningsAreReadOftenOnlyNearTheWindow(t *testing.T) {
	checks := func(source forecast.Source, warning string) int {
		w := waketest.New(t, waketest.Config{Forecast: forecast.Config{Sources: []forecast.Source{source}}})
		id := w.MustRegister(asked(t, `"watch":true,"min_notice_hours":24,"rules":["wind_gust_kmh < 60","`+warning+`"]`)).ID
		w.Advance(25 * time.Hour)
		return must(w.Get(t.Context(), id)).Stats.Checks
	}
	calm := &sites{}
	calm.set()
	none, optional := checks(calm, "warning < SEVERE missing ok"), checks(alerts{calm}, "warning < SEVERE missing ok")
	if needed := checks(alerts{calm}, "warning < SEVERE"); none > 10 || optional < 18 || optional > 22 || needed < 96 {
		t.Errorf("%d checks with no alerts, %d with optional ones, and %d with needed ones", none, optional, needed)
	}
}
