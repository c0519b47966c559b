package forecastmcp

import (
	"cmp"
	"context"
	"time"

	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/rule"
)

type dailyArgs struct {
	weatherArgs
	Days   int `json:"days,omitempty"`
	Offset int `json:"offset,omitempty"`
}

type dailyReply struct {
	Items []dayItem `json:"items"`
	Stale bool      `json:"stale,omitempty"`
	position
	about
}

type dayItem struct {
	Date    string `json:"date"`
	Weekday string `json:"weekday"`
	Start   string `json:"start" jsonschema:"The figures cover start to end."`
	End     string `json:"end"`
	Partial bool   `json:"partial,omitempty" jsonschema:"They cover only part of the day."`

	HighC             *float64 `json:"temperature_max_c,omitempty"`
	HighF             *float64 `json:"temperature_max_f,omitempty"`
	LowC              *float64 `json:"temperature_min_c,omitempty"`
	LowF              *float64 `json:"temperature_min_f,omitempty"`
	PrecipMM          *float64 `json:"precip_mm,omitempty"`
	PrecipIn          *float64 `json:"precip_in,omitempty"`
	PrecipProbability *float64 `json:"precip_probability_pct,omitempty"`
	WindSpeedKMH      *float64 `json:"wind_speed_kmh,omitempty"`
	WindSpeedMPH      *float64 `json:"wind_speed_mph,omitempty"`
	WindGustKMH       *float64 `json:"wind_gust_kmh,omitempty"`
	WindGustMPH       *float64 `json:"wind_gust_mph,omitempty"`
	WindDirection     *float64 `json:"wind_direction_deg,omitempty"`
	WindCompass       string   `json:"wind_compass,omitempty"`
	UVIndex           *float64 `json:"uv_index,omitempty"`
	Sunrise           string   `json:"sunrise,omitempty"`
	Sunset            string   `json:"sunset,omitempty"`
	Condition         string   `json:"condition,omitempty"`
	Summary           string   `json:"summary,omitempty"`
}

func (t tools) daily() mcptool.Tool[dailyArgs, dailyReply] {
	return mcptool.Tool[dailyArgs, dailyReply]{
		Name:  "weather_get_daily_forecast",
		Title: "Daily forecast",
		Description: "The forecast by the location's dates, from today: high, low, total precipitation, " +
			"the day's highest chance of it, wind, gusts and UV, sunrise, sunset and a summary. An absent value is unknown, not zero.",
		Fields: t.weatherFields().With(api.Fields{
			"days":   api.Count("How many days to return.", 1, lookup.MaxDays, 7),
			"offset": api.Count("Days to skip: 1 starts tomorrow.", 0, maxOffset, 0),
		}),
		Run: atSite(t.runDaily),
	}
}

func (t tools) runDaily(ctx context.Context, in dailyArgs, q lookup.Query) (none mcptool.Reply[dailyReply], _ error) {
	// A source need only reach the page's first day, or the last page would be another's.
	f, err := t.svc.Daily(ctx, q, min(max(in.Days, in.Offset+1), lookup.MaxDays))
	if err != nil {
		return none, err
	}
	head := newAbout(q, f.Origin, in.Units)
	if f.Stale {
		head.note("This forecast is stale: it was made over a day ago and may not hold now. Another source may have a newer one.")
	}
	if in.Offset+in.Days > len(f.Days) {
		head.note("This source's forecast ends on %s, so later days are left out. Another source may reach further.",
			f.Days[len(f.Days)-1].Date)
	}
	view := dayView{in.Units, f.Location()}
	return list(f.Days, page{offset: in.Offset, limit: in.Days, argument: "offset"},
		func(days []lookup.Day, at position) (dailyReply, string) {
			return dailyReply{convert(days, view.item), f.Stale, at, head}, head.markdown("Daily forecast", view.table(days)+at.String())
		}), nil
}

// dayView is how days are shown.
type dayView struct {
	units system
	zone  *time.Location
}

func (v dayView) item(d lookup.Day) dayItem {
	item := dayItem{
		Date: d.Date, Weekday: weekday(d), Start: utc(d.Start), End: utc(d.End), Partial: d.Partial,
		PrecipProbability: d.PrecipProbability, UVIndex: d.UVIndex,
		WindDirection: d.WindDirection, WindCompass: compass(d.WindDirection),
		Sunrise: local(d.Sunrise, v.zone), Sunset: local(d.Sunset, v.zone), Condition: d.Condition, Summary: summary(d),
	}
	item.HighC, item.HighF = v.units.pair(rule.Temperature, d.High)
	item.LowC, item.LowF = v.units.pair(rule.Temperature, d.Low)
	item.PrecipMM, item.PrecipIn = v.units.pair(rule.Precip, d.Precip)
	item.WindSpeedKMH, item.WindSpeedMPH = v.units.pair(rule.WindSpeed, d.WindSpeed)
	item.WindGustKMH, item.WindGustMPH = v.units.pair(rule.WindGust, d.WindGust)
	return item
}

func (v dayView) table(days []lookup.Day) string {
	text := func(m rule.Metric, value *float64) string { return v.units.formatOf(m).text(value) }
	clock := func(t time.Time) string {
		if t.IsZero() {
			return "none given"
		}
		return t.In(v.zone).Format("15:04")
	}
	head := []string{"Day", "Summary", "High", "Low", "Precipitation", "Chance", "Wind", "Gusts", "Wind from", "UV", "Sunrise", "Sunset"}
	return table(head, days, func(d lookup.Day) []string {
		date := weekday(d) + " " + d.Date
		if from, to := clock(d.Start), clock(d.End); from != "00:00" || to != "00:00" {
			date += " (" + from + " to " + to + ")"
		}
		return []string{
			date, cmp.Or(mcptool.Escape(summary(d)), unknown), text(rule.Temperature, d.High), text(rule.Temperature, d.Low),
			text(rule.Precip, d.Precip), text(rule.PrecipProbability, d.PrecipProbability),
			text(rule.WindSpeed, d.WindSpeed), text(rule.WindGust, d.WindGust), text(rule.WindDirection, d.WindDirection),
			text(rule.UVIndex, d.UVIndex), clock(d.Sunrise), clock(d.Sunset),
		}
	})
}

func weekday(d lookup.Day) string {
	date, _ := time.Parse(time.DateOnly, d.Date) // the service has checked it
	return date.Weekday().String()
}

func summary(d lookup.Day) string {
	if d.Summary != "" || d.Condition == "" {
		return d.Summary
	}
	return inWords(d.Condition)
}
