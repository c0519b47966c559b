package recipes_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/google"
	"github.com/weatherwake/weatherwake/forecast/metnorway"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/internal/harness/standin"
	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

var (
	raleigh  = forecast.Site{Lat: 35.78, Lng: -78.64}
	thursday = time.Date(2026, time.June, 11, 4, 0, 0, 0, time.UTC)
)

var services = map[string]struct {
	answer func(time.Time, []rule.Hour) http.Handler
	open   func(baseURL string) (forecast.Source, error)
	cannot string // the recipes that it cannot serve
}{
	"nws":        {standin.NWS, func(u string) (forecast.Source, error) { return nws.New(nws.Config{BaseURL: u}) }, "Crane Drone"},
	"google":     {standin.Google, func(u string) (forecast.Source, error) { return google.New(google.Config{BaseURL: u, APIKey: "k"}) }, "Crane Drone Crew Prescribed Snow"},
	"open-meteo": {standin.OpenMeteo, func(u string) (forecast.Source, error) { return openmeteo.New(openmeteo.Config{BaseURL: u}) }, "Prescribed"},
	"met-norway": {standin.METNorway, func(u string) (forecast.Source, error) { return metnorway.New(metnorway.Config{BaseURL: u}) }, "Crane Drone Crew Prescribed Snow"},
}

const outdoorWork = "Crane Concrete Crop Hay Exterior Asphalt Roofing Drone Crew Prescribed Astrophotography"

// Each weather lasts all week. Recipes are named by their first word.
var weathers = map[string]struct {
	values          weather // over fair
	condition       string
	suits, rulesOut string
}{
	"fair":                  {suits: outdoorWork, rulesOut: "Frost Heat Irrigation Gale Heavy Snow Ice"},
	"thunder with no rain":  {condition: "THUNDERSTORM", rulesOut: outdoorWork},
	"a chance of thunder":   {values: weather{rule.ThunderProbability: 60}, rulesOut: "Roofing Crew Prescribed"},
	"rain":                  {weather{rule.Precip: 3}, "RAIN", "Irrigation Heavy", "Concrete Crop Hay Exterior Asphalt Roofing Drone Prescribed"},
	"gusts":                 {values: weather{rule.WindGust: 80}, suits: "Gale", rulesOut: "Crane Crop Roofing Drone Crew Prescribed"},
	"wind":                  {values: weather{rule.WindSpeed: 55}, rulesOut: "Concrete Crop Hay Exterior Asphalt Roofing Crew Prescribed Astrophotography"},
	"no wind":               {values: weather{rule.WindSpeed: 1}, rulesOut: "Crop Prescribed"},
	"wind aloft":            {values: weather{rule.WindSpeed80m: 40, rule.WindSpeed120m: 45}, rulesOut: "Crane Drone"},
	"a north wind":          {values: weather{rule.WindDirection: 0}, rulesOut: "Crop Prescribed"},
	"frost":                 {values: weather{rule.Temperature: -1, rule.DewPoint: -9}, suits: "Frost", rulesOut: "Concrete Exterior Asphalt Roofing"},
	"heat":                  {values: weather{rule.Temperature: 35, rule.FeelsLike: 37}, suits: "Heat", rulesOut: "Concrete Crop"},
	"heat in the sun alone": {values: weather{rule.WBGT: 30}, suits: "Heat"},
	"damp air":              {values: weather{rule.Humidity: 95}, rulesOut: "Crop Hay Exterior Prescribed"},
	"parched air":           {values: weather{rule.Humidity: 10}, rulesOut: "Crop Prescribed"},
	"dew":                   {values: weather{rule.DewPoint: 17}, rulesOut: "Exterior Astrophotography"},
	"low cloud":             {values: weather{rule.CloudCover: 100, rule.Ceiling: 100}, rulesOut: "Drone Astrophotography"},
	"poor visibility":       {values: weather{rule.Visibility: 0.5}, rulesOut: "Crane Drone Crew"},
	"a high sea":            {values: weather{rule.WaveHeight: 3}, rulesOut: "Crew"},
	"trapped smoke":         {values: weather{rule.MixingHeight: 200}, rulesOut: "Prescribed"},
}

func week(values weather, condition string) []rule.Hour {
	hours := make([]rule.Hour, 8*24)
	for i := range hours {
		hours[i].Start = thursday.Add(time.Duration(i-6) * time.Hour)
		for _, layer := range []weather{fair, values} {
			for m, v := range layer {
				hours[i].Set(m, v)
			}
		}
		hours[i].SetCategory(rule.Condition, cmp.Or(condition, "CLEAR"))
	}
	return hours
}

// serve starts an engine whose only source is a stand-in that forecasts the hours.
func serve(t *testing.T, name string, hours []rule.Hour) (*waketest.World, forecast.Info) {
	server := httptest.NewServer(services[name].answer(thursday, hours))
	t.Cleanup(server.Close)
	source, err := services[name].open(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return waketest.New(t, waketest.Config{Start: thursday, Forecast: forecast.Config{Sources: []forecast.Source{source}}}), source.Info()
}

func specOf(t *testing.T, recipe recipes.Recipe) wake.Spec {
	at := forecast.Location{Latitude: &raleigh.Lat, Longitude: &raleigh.Lng}
	spec, err := wake.Request{Location: at, Recipe: recipe.Slug(), Timezone: standin.Zone}.Spec()
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func named(recipe recipes.Recipe, list string) bool {
	return slices.Contains(strings.Fields(list), strings.Fields(recipe.Name)[0])
}

func TestEveryRecipeOnEverySourceInEachKindOfWeather(t *testing.T) {
	for sourceName, service := range services {
		for weatherName, w := range weathers {
			t.Run(sourceName+"/"+weatherName, func(t *testing.T) {
				world, source := serve(t, sourceName, week(w.values, w.condition))
				for _, recipe := range recipes.All() {
					if !named(recipe, w.suits+" "+w.rulesOut) {
						continue
					}
					spec := specOf(t, recipe)
					spec.Confidence = 0
					preview, err := world.Preview(t.Context(), spec)
					if (err != nil) != named(recipe, service.cannot) {
						t.Errorf("%s: the error is %v", recipe.Name, err)
					}
					if offered := preview.Window != nil; err == nil && offered != named(recipe, w.suits) && !warnsOf(preview.Warnings, w.values, source) {
						t.Errorf("%s: a window is offered: %t. The warnings are %q", recipe.Name, offered, preview.Warnings)
					}
				}
			})
		}
	}
}

// warnsOf reports whether a warning names one of the metrics, which the source lacks.
func warnsOf(warnings []string, metrics weather, source forecast.Info) bool {
	for m := range metrics {
		if !source.Metrics.Has(m) && strings.Contains(strings.Join(warnings, " "), m.String()) {
			return true
		}
	}
	return false
}

func TestARecipeKeepsTheSitesClockAndSaysOnceThatItHasNoAlerts(t *testing.T) {
	world, _ := serve(t, "open-meteo", week(nil, ""))
	spec, err := wake.Request{Location: forecast.Location{Latitude: new(50.94), Longitude: new(6.96)}, Recipe: "asphalt-paving"}.Spec()
	if err != nil {
		t.Fatal(err)
	}
	registered := world.MustRegister(spec)
	if said := strings.Count(strings.Join(registered.Warnings, " "), "warning < SEVERE"); registered.Condition.Timezone != "" || said != 1 {
		t.Errorf("the zone is %q, and the warnings are %q", registered.Condition.Timezone, registered.Warnings)
	}
}
