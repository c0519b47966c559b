package standin

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// NWS gives amounts as totals of six hours, and lists thunder as a mere chance.
func NWS(issued time.Time, hours []rule.Hour) http.Handler {
	valid := func(h *rule.Hour, n int) string { return h.Start.Format(time.RFC3339) + "/PT" + strconv.Itoa(n) + "H" }
	grid := object{"updateTime": issued}
	for name, layer := range map[string]struct {
		metric rule.Metric
		unit   string
		factor float64
	}{
		"windGust": {rule.WindGust, "km_h-1", 1}, "windSpeed": {rule.WindSpeed, "km_h-1", 1},
		"windDirection": {rule.WindDirection, "degree_(angle)", 1},
		"temperature":   {rule.Temperature, "degC", 1}, "apparentTemperature": {rule.FeelsLike, "degC", 1},
		"dewpoint":                {rule.DewPoint, "degC", 1},
		"wetBulbGlobeTemperature": {rule.WBGT, "degC", 1}, "probabilityOfThunder": {rule.ThunderProbability, "percent", 1},
		"skyCover": {rule.CloudCover, "percent", 1}, "relativeHumidity": {rule.Humidity, "percent", 1},
		"visibility":    {rule.Visibility, "m", 1000},
		"ceilingHeight": {rule.Ceiling, "m", 1}, "mixingHeight": {rule.MixingHeight, "m", 1}, "waveHeight": {rule.WaveHeight, "m", 1},
	} {
		var values []object
		for _, h := range hours {
			values = append(values, object{"validTime": valid(&h, 1), "value": number(&h, layer.metric, layer.factor)})
		}
		grid[name] = object{"uom": "wmoUnit:" + layer.unit, "values": values}
	}
	var totals, listed []object
	for block := range slices.Chunk(hours, 6) {
		totals = append(totals, object{"validTime": valid(&block[0], len(block)), "value": total(block)})
	}
	for _, h := range hours {
		item := [...]object{dry: {"weather": nil}, rain: {"weather": "rain"},
			thunder: {"weather": "thunderstorms", "coverage": "chance"}}[weatherOf(&h)]
		listed = append(listed, object{"validTime": valid(&h, 1), "value": []object{item}})
	}
	grid["quantitativePrecipitation"], grid["weather"] = object{"uom": "wmoUnit:mm", "values": totals}, object{"values": listed}

	mux := http.NewServeMux()
	mux.Handle("/points/", reply(object{"properties": object{"gridId": "RAH", "gridX": 75, "gridY": 57, "timeZone": Zone}}))
	mux.Handle("/gridpoints/", reply(object{"properties": grid}))
	return mux
}

// Google gives every hour from the one under way in one page, and the earlier
// hours as history.
func Google(issued time.Time, hours []rule.Hour) http.Handler {
	var past, ahead []object
	for _, h := range hours {
		measure := func(key string, m rule.Metric, unit string) object {
			return object{key: number(&h, m, 1), "unit": unit}
		}
		item := object{
			"interval":             object{"startTime": h.Start},
			"weatherCondition":     object{"type": [...]string{dry: "CLEAR", rain: "RAIN", thunder: "THUNDERSHOWER"}[weatherOf(&h)]},
			"temperature":          measure("degrees", rule.Temperature, "CELSIUS"),
			"feelsLikeTemperature": measure("degrees", rule.FeelsLike, "CELSIUS"),
			"dewPoint":             measure("degrees", rule.DewPoint, "CELSIUS"),
			"visibility":           measure("distance", rule.Visibility, "KILOMETERS"),
			"wind": object{
				"speed":     measure("value", rule.WindSpeed, "KILOMETERS_PER_HOUR"),
				"gust":      measure("value", rule.WindGust, "KILOMETERS_PER_HOUR"),
				"direction": object{"degrees": number(&h, rule.WindDirection, 1)},
			},
			"precipitation": object{"qpf": measure("quantity", rule.Precip, "MILLIMETERS"),
				"probability": object{"type": "RAIN"}},
			"thunderstormProbability": number(&h, rule.ThunderProbability, 1),
			"cloudCover":              number(&h, rule.CloudCover, 1),
			"relativeHumidity":        number(&h, rule.Humidity, 1),
		}
		if h.Start.Add(time.Hour).After(issued) {
			ahead = append(ahead, item)
		} else {
			past = append(past, item)
		}
	}
	mux := http.NewServeMux()
	mux.Handle("/v1/forecast/hours:lookup", reply(object{"forecastHours": ahead, "timeZone": object{"id": Zone}}))
	mux.Handle("/v1/history/hours:lookup", reply(object{"historyHours": past, "timeZone": object{"id": Zone}}))
	return mux
}

// OpenMeteo stamps amounts, gusts and weather codes at the end of their hour.
func OpenMeteo(issued time.Time, hours []rule.Hour) http.Handler {
	columns := map[string][]*float64{}
	for i, h := range hours {
		add := func(name string, value *float64) { columns[name] = append(columns[name], value) }
		for name, m := range map[string]rule.Metric{
			"temperature_2m": rule.Temperature, "apparent_temperature": rule.FeelsLike, "dew_point_2m": rule.DewPoint,
			"relative_humidity_2m": rule.Humidity, "cloud_cover": rule.CloudCover, "wind_speed_10m": rule.WindSpeed,
			"wind_direction_10m": rule.WindDirection, "wind_speed_80m": rule.WindSpeed80m, "wind_speed_120m": rule.WindSpeed120m,
			"wave_height": rule.WaveHeight, "us_aqi": rule.USAQI,
		} {
			add(name, number(&h, m, 1))
		}
		before := &hours[max(0, i-1)]
		add("time", new(float64(h.Start.Unix())))
		add("visibility", number(&h, rule.Visibility, 1000))
		add("wind_gusts_10m", number(before, rule.WindGust, 1))
		add("precipitation", number(before, rule.Precip, 1))
		add("weather_code", new([...]float64{dry: 0, rain: 63, thunder: 96}[weatherOf(before)]))
	}
	return reply(object{"timezone": Zone, "hourly": columns, "current": object{"time": issued.Unix()}})
}

// METNorway has no past hours, and steps six hours at a time after two days.
func METNorway(issued time.Time, hours []rule.Hour) http.Handler {
	hours = slices.DeleteFunc(slices.Clone(hours), func(h rule.Hour) bool { return !h.Start.Add(time.Hour).After(issued) })
	var series []object
	for i, step := 0, 1; i < len(hours); i += step {
		if i == 48 {
			step = 6
		}
		h, period := &hours[i], hours[i:min(i+step, len(hours))]
		details, worst := object{"precipitation_amount": total(period),
			"probability_of_thunder": number(h, rule.ThunderProbability, 1)}, dry
		var temperatures []float64
		for _, p := range period {
			temperature, _ := p.Value(rule.Temperature)
			temperatures, worst = append(temperatures, temperature), max(worst, weatherOf(&p))
		}
		details["air_temperature_min"], details["air_temperature_max"] = slices.Min(temperatures), slices.Max(temperatures)
		series = append(series, object{"time": h.Start, "data": object{
			"instant": object{"details": object{
				"air_temperature": number(h, rule.Temperature, 1), "apparent_air_temperature": number(h, rule.FeelsLike, 1),
				"dew_point_temperature": number(h, rule.DewPoint, 1), "relative_humidity": number(h, rule.Humidity, 1),
				"cloud_area_fraction": number(h, rule.CloudCover, 1), "wind_from_direction": number(h, rule.WindDirection, 1),
				"wind_speed": number(h, rule.WindSpeed, 1/3.6), "wind_speed_of_gust": number(h, rule.WindGust, 1/3.6),
			}},
			"next_" + strconv.Itoa(step) + "_hours": object{
				"details": details, "summary": object{"symbol_code": [...]string{dry: "clearsky_day",
					rain: "rain", thunder: "rainandthunder"}[worst]},
			},
		}})
	}
	return reply(object{"properties": object{"meta": object{"updated_at": issued}, "timeseries": series}})
}

func total(hours []rule.Hour) (mm float64) {
	for _, h := range hours {
		amount, _ := h.Value(rule.Precip)
		mm += amount
	}
	return mm
}
