package operation_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

var site = forecast.Location{Latitude: new(35.8), Longitude: new(-78.6)}

func TestAPreviewsFieldsAndUnitsHoldForAllItsHours(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.Temperature, 5)
	w.MustRegister(wake.Spec{Site: forecast.Site{Lat: 35.8, Lng: -78.6}, Rules: []string{"temperature_c > 40"}, Station: "orchard", WithinHours: 99})
	w.Advance(48 * time.Hour)
	measured := make([]forecast.Observation, 48)
	for i := range measured {
		measured[i].Hour.Start = w.Hour(float64(i))
		measured[i].Hour.Set(rule.Temperature, math.Sin(float64(i)))
	}
	if _, err := w.Observe(t.Context(), "orchard", measured); err != nil {
		t.Fatal(err)
	}
	request := wake.Request{Location: site, Rules: []string{"temperature_c < 20"}, Station: "orchard", Units: "imperial"}
	p, err := operation.Preview(t.Context(), w.Engine, operation.PreviewArgs{Request: request, Fields: []string{" Temperature_C "}})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		hours     []webhook.Hour
		corrected bool
	}{
		"hours": {p.Hours, true}, "uncorrected": {p.UncorrectedHours, false},
		"the window's": {p.Window.Hours, true}, "the window's uncorrected": {p.Window.UncorrectedHours, false},
	} {
		h := c.hours[0]
		if got, ok := h.Values["temperature_f"]; !ok || len(h.Values)+len(h.Categories) != 1 || (got != 41) != c.corrected {
			t.Errorf("%s: %+v", name, h)
		}
	}
}

func TestErrorsGetTheirCodeAndField(t *testing.T) {
	w := waketest.New(t, waketest.Config{Engine: wake.Config{MaxLive: 1}})
	register := func(text, key string) error {
		_, err := operation.Register(t.Context(), w.Engine, wake.Request{Location: site, Rules: []string{text}, Key: key})
		return err
	}
	if err := register("precip_mm <= 0", "first"); err != nil {
		t.Fatal(err)
	}
	_, unknownID := operation.Get(t.Context(), w.Engine, operation.IDArgs{WakeID: "wk_1"})
	_, noSites := operation.FindWindows(t.Context(), w.Engine, operation.WindowsArgs{})
	for _, c := range []struct {
		err   error
		code  api.Code
		field string
	}{
		{register("gusts", ""), api.InvalidInput, "rules"},
		{register("precip_mm <= 1", "first"), api.KeyConflict, "rules"},
		{register("precip_mm <= 1", ""), api.TooManyWakes, ""},
		{unknownID, api.NotFound, ""},
		{noSites, api.InvalidInput, "locations"},
	} {
		if got, ok := errors.AsType[*api.Error](operation.Sort(c.err)); !ok || got.Code != c.code || got.Field != c.field {
			t.Errorf("%v: got %+v, want %s in %q", c.err, got, c.code, c.field)
		}
	}
}

func TestAnUpdateChangesOnlyWhatItNames(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	id := w.MustRegister(wake.Spec{Site: forecast.Site{Lat: 1}, Rules: []string{"precip_mm <= 0"}, ForHours: 3, Label: "Lift"}).ID
	for _, c := range []struct{ given, want string }{
		{`"label":"Pour"`, "Pour 3"},
		{`"clear":["for_hours"]`, "Pour 1"},
		{`"label":null,"for_hours":2`, " 2"},
		{`"label":"x","clear":["label"]`, "also given a value"},
	} {
		var args operation.UpdateArgs
		if err := json.Unmarshal(fmt.Appendf(nil, `{"wake_id":%q,%s}`, id, c.given), &args); err != nil {
			t.Fatal(err)
		}
		updated, err := operation.Update(t.Context(), w.Engine, args)
		if got := fmt.Sprint(updated.Label, " ", updated.Condition.ForHours); got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %q, %v; want %q", c.given, got, err, c.want)
		}
	}
}
