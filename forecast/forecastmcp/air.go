package forecastmcp

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/weatherwake/weatherwake/internal/mcptool"
)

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
		Run:         t.runAirQuality,
	}
}

func (t tools) runAirQuality(ctx context.Context, in siteArgs) (none mcptool.Reply[airReply], _ error) {
	q, err := in.query()
	if err != nil {
		return none, err
	}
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
		PM25: a.PM25, PM10: a.PM10, Ozone: a.Ozone, NitrogenDioxide: a.NitrogenDioxide, SulphurDioxide: a.SulphurDioxide, CarbonMonoxide: a.CarbonMonoxide,
		PollutantUnit: "µg/m³", about: newAbout(q, a.Origin, metric),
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
