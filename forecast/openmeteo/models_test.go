package openmeteo_test

import (
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/rule"
)

func modelsOf(f *forecast.Forecast) (names []string) {
	for _, m := range f.Members {
		names = append(names, m.Model)
	}
	return names
}

func TestModelsAreChosenByRegionAndCredited(t *testing.T) {
	const three = "ecmwf_ifs,dwd_icon_seamless,ncep_gfs_seamless,"
	london, sydney := forecast.Site{Lat: 51.5, Lng: -0.1}, forecast.Site{Lat: -33.9, Lng: 151.2}
	for _, tt := range []struct {
		site          forecast.Site
		given         []string
		asked, credit string
	}{
		{forecast.Site{Lat: 40.7, Lng: -74}, nil, three + "cmc_gem_seamless,ncep_nbm_conus", "(from ECMWF, DWD, NOAA, ECCC)"},
		{forecast.Site{Lat: 59.9, Lng: 10.7}, nil, three + "metno_nordic,dmi_harmonie_arome_europe", "MET Norway, DMI)"},
		{forecast.Site{Lat: 42.3, Lng: 18.8}, nil, three + "meteofrance_seamless,cmc_gem_seamless", "Météo-France"},
		{sydney, nil, three + "cmc_gem_seamless", "CC BY 4.0"},
		{london, nil, three + "ukmo_seamless,dmi_harmonie_arome_europe", "Met Office, CC BY-SA 4.0"},
		{london, []string{"best_match"}, "", "Met Office, CC BY-SA 4.0"},
		{london, []string{"metno_nordic", " ECMWF_IFS", "ecmwf_ifs"}, "ecmwf_ifs,metno_nordic", "(from ECMWF, MET Norway)"},
		{sydney, []string{"ukmo_seamless"}, "ukmo_seamless", "Met Office, CC BY-SA 4.0"},
	} {
		r := setUp(t, noon, vienna(), tt.given...)
		f, err := r.Fetch(r.Next(tt.site, 48))
		rig.OrFatal(t, err)
		rig.Equal(t, "models", r.Params("models"), []string{tt.asked})
		if !strings.Contains(f.Attribution, tt.credit) || strings.Contains(f.Attribution, "-SA") != strings.Contains(tt.credit, "-SA") {
			t.Errorf("%s with %q is credited as %q", tt.site, tt.given, f.Attribution)
		}
	}
	for want, models := range map[string][]string{"such as ecmwf_ifs": {"a&b=c"}, "the limit is 8": strings.Fields("aa bb cc dd ee ff gg hh ii")} {
		if _, err := openmeteo.New(openmeteo.Config{Models: models}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", models, err, want)
		}
	}
}

func TestModelsMayEndEarlyLackMetricsOrMissTheSite(t *testing.T) {
	r := setUp(t, noon, rig.OK(`{"latitude": 40.7, "longitude": -74, "elevation": 9,`+fourStamps(`"wind_gusts_10m_ncep_nbm_conus": "undefined"`, `
		"temperature_2m_ecmwf_ifs": [1, 1, 1, null], "temperature_2m_ncep_gfs_seamless": [3, 3, null, null],
		"temperature_2m_ncep_nbm_conus": [5, null, null, null], "wind_gusts_10m_ncep_nbm_conus": [null, null, null, null],
		"temperature_2m_dwd_icon_seamless": [null, null, null, null],
		"precipitation_probability_ecmwf_ifs": [0, 0], "precipitation_probability_ncep_gfs_seamless": [0, 60],
		"precipitation_probability_ncep_nbm_conus": [0, 60], "weather_code_ecmwf_ifs": [0, 0], "weather_code_ncep_nbm_conus": [0, 95]`)[1:]))
	f, err := r.Fetch(r.Next(forecast.Site{Lat: 40.7, Lng: -74}, 48))
	rig.OrFatal(t, err)
	rig.Equal(t, "models", modelsOf(f), []string{"ecmwf_ifs", "ncep_gfs_seamless", "ncep_nbm_conus"})
	rig.Equal(t, "temperatures", rig.Column(f.Hours, rule.Temperature, noon, len(f.Hours)), []float64{3, 2, 1})
	rig.Equal(t, "a chance that two models repeat counts once", rig.Column(f.Hours, rule.PrecipProbability, noon, 1), []float64{30})
	rig.Equal(t, "one model's thunder", rig.Words(f.Hours[0])[:12], "THUNDERSTORM")
	rig.Equal(t, "the first model's cell is not the others'", f.GridCell, "")
}

func TestAStrongStormIsHailWhereTheServiceMeansThat(t *testing.T) {
	for position, want := range map[string]string{`"latitude": 48, "longitude": 11`: "HAIL", `"latitude": 36, "longitude": -79`: "RAIN"} {
		f, err := fetch(t, rig.OK("{"+position+","+fourStamps("", `"weather_code_ecmwf_ifs": [0, 61], "weather_code_dwd_icon_seamless": [0, 99]`)[1:]))
		rig.OrFatal(t, err)
		rig.Equal(t, position, rig.Words(f.Hours[0]), "HEAVY_THUNDERSTORM/"+want)
	}
}

// changeable answers for each model that is asked, with values that wander as weather does.
func changeable(q url.Values) string {
	random := rand.New(rand.NewPCG(1, 2))
	hourly := map[string][]float64{}
	for i := range 16 * 24 {
		hourly["time"] = append(hourly["time"], float64(noon.Unix()+3600*int64(i-12)))
	}
	for model := range strings.SplitSeq(q.Get("models"), ",") {
		for name := range strings.SplitSeq(q.Get("hourly"), ",") {
			key, v := strings.TrimSuffix(name+"_"+model, "_"), 20.0
			for range 16 * 24 {
				v += (20-v)/10 + random.NormFloat64()
				hourly[key] = append(hourly[key], cmp.Or(map[string]float64{"weather_code": 3}[name], math.Round(v*10)/10))
			}
		}
	}
	body, _ := json.Marshal(map[string]any{"timezone": "UTC", "hourly": hourly, "current": map[string]int64{"time": noon.Unix()}})
	return string(body)
}

// BenchmarkCheck is a check's fetch: the request on loopback, reading, blending and storing.
func BenchmarkCheck(b *testing.B) {
	for name, models := range map[string][]string{"one model": {"best_match"}, "five models": nil} {
		b.Run(name, func(b *testing.B) {
			var body string
			r := setUp(b, noon, rig.Query(func(q url.Values) string {
				if body == "" {
					body = changeable(q)
				}
				return body
			}), models...)
			q := forecast.Query{Sources: []forecast.Source{r.Source}, Site: site, Scope: r.Next(site, 48).Scope}
			b.ReportAllocs()
			for b.Loop() {
				q.Site.Lng += 0.001
				_, _, err := r.Client.Forecast(b.Context(), q)
				rig.OrFatal(b, err)
			}
		})
	}
}
