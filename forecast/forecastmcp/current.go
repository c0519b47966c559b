package forecastmcp

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/rule"
)

type currentReply struct {
	ObservedAt      string `json:"observed_at,omitempty"`
	ObservedAtLocal string `json:"observed_at_local,omitempty"`
	Station         string `json:"station,omitempty" jsonschema:"Absent if the values are a model's."`
	Stale           bool   `json:"stale,omitempty"`

	Condition     string   `json:"condition,omitempty"`
	Summary       string   `json:"summary,omitempty"`
	TemperatureC  *float64 `json:"temperature_c,omitempty"`
	TemperatureF  *float64 `json:"temperature_f,omitempty"`
	FeelsLikeC    *float64 `json:"feels_like_c,omitempty"`
	FeelsLikeF    *float64 `json:"feels_like_f,omitempty"`
	DewPointC     *float64 `json:"dew_point_c,omitempty"`
	DewPointF     *float64 `json:"dew_point_f,omitempty"`
	Humidity      *float64 `json:"relative_humidity_pct,omitempty"`
	WindSpeedKMH  *float64 `json:"wind_speed_kmh,omitempty"`
	WindSpeedMPH  *float64 `json:"wind_speed_mph,omitempty"`
	WindGustKMH   *float64 `json:"wind_gust_kmh,omitempty"`
	WindGustMPH   *float64 `json:"wind_gust_mph,omitempty"`
	WindDirection *float64 `json:"wind_direction_deg,omitempty"`
	WindCompass   string   `json:"wind_compass,omitempty"`
	PrecipMM      *float64 `json:"precip_mm,omitempty" jsonschema:"Over precip_period_minutes."`
	PrecipIn      *float64 `json:"precip_in,omitempty" jsonschema:"Over precip_period_minutes."`
	PrecipMinutes float64  `json:"precip_period_minutes,omitempty"`
	CloudCover    *float64 `json:"cloud_cover_pct,omitempty"`
	VisibilityKM  *float64 `json:"visibility_km,omitempty"`
	VisibilityMi  *float64 `json:"visibility_mi,omitempty"`
	UVIndex       *float64 `json:"uv_index,omitempty"`
	about
}

func (t tools) current() mcptool.Tool[weatherArgs, currentReply] {
	return mcptool.Tool[weatherArgs, currentReply]{
		Name:  "weather_get_current_conditions",
		Title: "Current weather",
		Description: "The weather now: temperature, feels-like, humidity, wind, gusts, precipitation and condition, " +
			"with the time observed. An absent value is unknown, not zero.",
		Fields: t.weatherFields(),
		Run:    atSite(t.runCurrent),
	}
}

const staleNote = "This is the latest report, but it is stale: it is from %s and may not hold now."

func (t tools) runCurrent(ctx context.Context, in weatherArgs, q lookup.Query) (none mcptool.Reply[currentReply], _ error) {
	c, err := t.svc.Current(ctx, q)
	if err != nil {
		return none, err
	}
	out := newCurrentReply(&c, in.Units)
	out.about = newAbout(q, c.Origin, in.Units)
	if c.Stale {
		out.note(staleNote, readable(c.Time, c.Location()))
	}
	return mcptool.Reply[currentReply]{Value: out, Markdown: out.markdown("Current weather", describeCurrent(&c, in.Units))}, nil
}

func newCurrentReply(c *lookup.Current, u system) currentReply {
	h := &c.Values
	pair := func(m rule.Metric) (*float64, *float64) { return u.pair(m, feed.Value(h, m)) }
	out := currentReply{
		ObservedAt: utc(c.Time), ObservedAtLocal: local(c.Time, c.Location()), Station: c.Station, Stale: c.Stale, Summary: c.Summary,
		Humidity: feed.Value(h, rule.Humidity), CloudCover: feed.Value(h, rule.CloudCover), UVIndex: feed.Value(h, rule.UVIndex),
		WindDirection: feed.Value(h, rule.WindDirection), WindCompass: compass(feed.Value(h, rule.WindDirection)),
	}
	out.Condition, _ = h.Category(rule.Condition)
	out.TemperatureC, out.TemperatureF = pair(rule.Temperature)
	out.FeelsLikeC, out.FeelsLikeF = pair(rule.FeelsLike)
	out.DewPointC, out.DewPointF = pair(rule.DewPoint)
	out.WindSpeedKMH, out.WindSpeedMPH = pair(rule.WindSpeed)
	out.WindGustKMH, out.WindGustMPH = pair(rule.WindGust)
	out.VisibilityKM, out.VisibilityMi = pair(rule.Visibility)
	if c.Precip != nil {
		out.PrecipMM, out.PrecipIn = u.pair(rule.Precip, c.Precip)
		out.PrecipMinutes = c.PrecipPeriod.Minutes()
	}
	return out
}

func describeCurrent(c *lookup.Current, u system) string {
	var b strings.Builder
	if when := readable(c.Time, c.Location()); c.Station != "" {
		fmt.Fprintf(&b, "Observed %s at %s.\n\n", when, mcptool.Escape(c.Station))
	} else {
		fmt.Fprintf(&b, "Modelled for %s.\n\n", when)
	}
	condition := mcptool.Escape(c.Summary)
	if condition == "" {
		condition = u.formatOf(rule.Condition).cell(&c.Values)
	}
	fmt.Fprintf(&b, "- Condition: %s\n", condition)
	for _, m := range []rule.Metric{rule.Temperature, rule.FeelsLike, rule.Humidity, rule.WindSpeed, rule.WindGust, rule.WindDirection} {
		g := u.formatOf(m)
		fmt.Fprintf(&b, "- %s: %s\n", g.word, g.cell(&c.Values))
	}
	fmt.Fprintf(&b, "- Precipitation: %s", u.formatOf(rule.Precip).text(c.Precip))
	if c.Precip != nil && c.PrecipPeriod > 0 {
		fmt.Fprintf(&b, " in %v minutes", c.PrecipPeriod.Minutes())
	}
	return b.String()
}

type airReply struct {
	ObservedAt      string `json:"observed_at,omitempty"`
	ObservedAtLocal string `json:"observed_at_local,omitempty"`
	Stale           bool   `json:"stale,omitempty"`

	USAQI            *float64 `json:"us_aqi"`
	USCategory       string   `json:"us_aqi_category,omitempty"`
	EuropeanAQI      *float64 `json:"european_aqi"`
	EuropeanCategory string   `json:"european_aqi_category,omitempty"`

	PM25            *float64 `json:"pm2_5"`
	PM10            *float64 `json:"pm10"`
	Ozone           *float64 `json:"ozone"`
	NitrogenDioxide *float64 `json:"nitrogen_dioxide"`
	SulphurDioxide  *float64 `json:"sulphur_dioxide"`
	CarbonMonoxide  *float64 `json:"carbon_monoxide"`
	PollutantUnit   string   `json:"pollutant_unit"`
	about
}

func (t tools) airQuality() mcptool.Tool[siteArgs, airReply] {
	return mcptool.Tool[siteArgs, airReply]{
		Name:        "weather_get_air_quality",
		Title:       "Air quality",
		Description: "Modelled air quality now: the US and European indexes, and PM2.5, PM10, ozone, NO2, SO2 and CO in µg/m³.",
		Fields:      t.siteFields(),
		Run:         atSite(t.runAirQuality),
	}
}

func (t tools) runAirQuality(ctx context.Context, _ siteArgs, q lookup.Query) (none mcptool.Reply[airReply], _ error) {
	a, err := t.svc.AirQuality(ctx, q)
	if err != nil {
		return none, err
	}
	out := airReply{
		ObservedAt: utc(a.Time), ObservedAtLocal: local(a.Time, a.Location()), Stale: a.Stale,
		USAQI: a.USAQI, USCategory: category(a.USAQI, []band{
			{50, "good"}, {100, "moderate"}, {150, "unhealthy for sensitive groups"}, {200, "unhealthy"}, {300, "very unhealthy"},
		}, "hazardous"),
		EuropeanAQI: a.EuropeanAQI, EuropeanCategory: category(a.EuropeanAQI, []band{
			{20, "good"}, {40, "fair"}, {60, "moderate"}, {80, "poor"}, {100, "very poor"},
		}, "extremely poor"),
		PM25: a.PM25, PM10: a.PM10, Ozone: a.Ozone, NitrogenDioxide: a.NitrogenDioxide, SulphurDioxide: a.SulphurDioxide,
		CarbonMonoxide: a.CarbonMonoxide, PollutantUnit: "µg/m³", about: newAbout(q, a.Origin, metric),
	}
	if a.Stale {
		out.note(staleNote, readable(a.Time, a.Location()))
	}

	var b strings.Builder
	fmt.Fprintf(&b, "Modelled for %s.\n\n", readable(a.Time, a.Location()))
	line := func(label string, v *float64, after string) {
		text := unknown
		if v != nil {
			text = decimal(*v, 1) + " " + after
		}
		fmt.Fprintf(&b, "- %s: %s\n", label, text)
	}
	line("US AQI", a.USAQI, "("+out.USCategory+")")
	line("European AQI", a.EuropeanAQI, "("+out.EuropeanCategory+")")
	line("PM2.5", a.PM25, out.PollutantUnit)
	line("PM10", a.PM10, out.PollutantUnit)
	line("Ozone", a.Ozone, out.PollutantUnit)
	line("Nitrogen dioxide", a.NitrogenDioxide, out.PollutantUnit)
	line("Sulphur dioxide", a.SulphurDioxide, out.PollutantUnit)
	line("Carbon monoxide", a.CarbonMonoxide, out.PollutantUnit)
	return mcptool.Reply[airReply]{Value: out, Markdown: out.markdown("Air quality", b.String())}, nil
}

// band is a named stretch of an index, which includes its top.
type band struct {
	top  float64
	name string
}

func category(index *float64, bands []band, beyond string) string {
	if index == nil {
		return ""
	}
	for _, b := range bands {
		if math.Round(*index) <= b.top {
			return b.name
		}
	}
	return beyond
}
