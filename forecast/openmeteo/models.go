package openmeteo

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	bestMatch = "best_match" // the service's own choice of one model for each place
	maxModels = 8

	ecmwf, icon, gfs, gem = "ecmwf_ifs", "dwd_icon_seamless", "ncep_gfs_seamless", "cmc_gem_seamless"
	nbm, metOffice        = "ncep_nbm_conus", "ukmo_seamless"
	meteoFrance, harmonie = "meteofrance_seamless", "dmi_harmonie_arome_europe"
)

// region is where some models are asked besides ECMWF's, ICON and GFS.
type region struct {
	feed.Box
	models []string
}

var britishIsles = feed.Box{South: 49.9, North: 61, West: -11, East: 1.8}

// regions are tried in order. No model in them is filled out with another centre's,
// as "dmi_seamless" is with ECMWF's, which would then count twice.
var regions = []region{
	{feed.Box{South: 24.5, North: 49.4, West: -125, East: -66.9}, []string{gem, nbm}}, // the contiguous US
	{britishIsles, []string{metOffice, harmonie}},
	{feed.Box{South: 54.9, North: 72, West: 4, East: 32}, []string{"metno_nordic", harmonie}},
	{feed.Box{South: 63, North: 67, West: -25, East: -13}, []string{gem, harmonie}},                            // Iceland
	{feed.Box{South: 45.5, North: 48, West: 5.5, East: 16}, []string{meteoFrance, "meteoswiss_icon_seamless"}}, // the Alps
	{feed.Box{South: 47, North: 54.9, West: 1.8, East: 19}, []string{meteoFrance, harmonie}},                   // central Europe
	{feed.Box{South: 35, North: 60, West: -10, East: 32}, []string{meteoFrance, gem}},                          // the rest of Europe
	{feed.Box{South: 24, North: 46, West: 124, East: 146}, []string{gem, "jma_msm"}},                           // Japan and Korea
}

// modelsAt returns the models to ask about a site.
func (s *Source) modelsAt(site forecast.Site) []string {
	if s.models != nil {
		return s.models
	}
	for _, r := range regions {
		if r.Contains(site) {
			return append([]string{ecmwf, icon, gfs}, r.models...)
		}
	}
	return []string{ecmwf, icon, gfs, gem}
}

var (
	modelName   = regexp.MustCompile(`^[a-z0-9_]{2,60}$`)
	globalModel = regexp.MustCompile(`^ecmwf_|_seamless$|_global|_world$|_gdps$|_gsm$|^best_match$`)
)

// parseModels checks the models of a Config. It puts the global ones first, since a
// reply is not valid JSON where its first model does not reach.
func parseModels(names []string) ([]string, error) {
	var global, regional []string
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		switch {
		case !modelName.MatchString(name):
			return nil, fmt.Errorf("%.60q is no model; each must be one of the service's names, such as %s or %s", name, ecmwf, bestMatch)
		case slices.Contains(global, name), slices.Contains(regional, name):
		case globalModel.MatchString(name):
			global = append(global, name)
		default:
			regional = append(regional, name)
		}
	}
	models := slices.Concat(global, regional)
	if len(models) > maxModels {
		return nil, fmt.Errorf("%d models are named, and the limit is %d", len(models), maxModels)
	}
	return models, nil
}

func setModels(query url.Values, models []string) {
	if list := strings.Join(models, ","); list != bestMatch {
		query.Set("models", list)
	}
}

// forecast returns the reply's values as each model's, or as one model's if its
// keys name none. A model that does not reach the site is left out.
func (r *reply) forecast(variables []variable, models []string) (*forecast.Forecast, error) {
	times, err := r.times(r.Hourly)
	if err != nil {
		return nil, err
	}
	f := &forecast.Forecast{Elevation: r.Elevation}
	for _, model := range models {
		var own []variable
		for _, v := range variables {
			v.name += "_" + model
			repeated := model == nbm && v.metric == rule.PrecipProbability && slices.Contains(models, gfs) // GFS gives NBM's
			if r.Hourly[v.name] != nil && !repeated {
				own = append(own, v)
			}
		}
		hours, err := r.hoursAt(times, own)
		if err != nil {
			return nil, err
		}
		r.markHail(model, hours)
		if hours = slices.DeleteFunc(hours, isEmpty); len(hours) > 0 {
			f.Members = append(f.Members, forecast.Member{Model: model, Hours: slices.Clone(hours)})
		}
	}
	if len(f.Members) == 0 {
		f.Hours, err = r.hoursAt(times, variables)
	}
	return f, err
}

const (
	credit          = "Weather data by Open-Meteo.com, CC BY 4.0, https://open-meteo.com/"
	metOfficeCredit = "and the Met Office, CC BY-SA 4.0, https://creativecommons.org/licenses/by-sa/4.0/"
	airCredit       = "Air quality from the Copernicus Atmosphere Monitoring Service, through Open-Meteo.com, CC BY 4.0"
)

// centres names who makes a model, by the first word of the model's name. The
// service passes on all their data under its own licence.
var centres = map[string]string{
	"ecmwf": "ECMWF", "dwd": "DWD", "icon": "DWD", "ncep": "NOAA", "gfs": "NOAA", "cmc": "ECCC", "gem": "ECCC",
	"meteofrance": "Météo-France", "dmi": "DMI", "knmi": "KNMI", "metno": "MET Norway", "meteoswiss": "MeteoSwiss", "jma": "JMA",
}

func centreOf(model string) string {
	word, _, _ := strings.Cut(model, "_")
	return centres[word]
}

// creditFor returns the credit for what the models give at a site.
func creditFor(site forecast.Site, models ...string) string {
	var names []string
	shareAlike := false
	for _, model := range models {
		if name := centreOf(model); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
		shareAlike = shareAlike || strings.HasPrefix(model, "ukmo") || model == bestMatch && britishIsles.Contains(site)
	}
	text := credit
	if len(names) > 0 {
		text += " (from " + strings.Join(names, ", ") + ")"
	}
	if shareAlike {
		text += " " + metOfficeCredit
	}
	return text
}
