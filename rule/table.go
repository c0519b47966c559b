package rule

import (
	"github.com/weatherwake/weatherwake/internal/units"
)

// row is what the table of metrics states of each.
type row struct {
	stem          string
	unit          units.Unit
	kind          Kind
	min, max      float64
	notable       float64 // a difference that people notice, for ranking misses across metrics
	word, meaning string
}

// builtIn has a row for every Metric. A name is the stem and the unit's suffix. The
// ranges lie beyond weather records and short of the markers, such as -999,
// that services use for no data.
var builtIn = [metricCount]row{
	WindGust:           {"wind_gust", units.KMH, Number, 0, 500, 10, "gusts", "Strongest gust, 10 m above ground"},
	WindSpeed:          {"wind_speed", units.KMH, Number, 0, 500, 8, "wind", "Sustained wind, 10 m above ground"},
	Precip:             {"precip", units.MM, Amount, 0, 500, 1, "precipitation", "Rain and melted snow that fall in the hour"},
	PrecipProbability:  {"precip_probability", units.Percent, Number, 0, 100, 20, "precipitation chance", "Chance of precipitation"},
	ThunderProbability: {"thunderstorm_probability", units.Percent, Number, 0, 100, 20, "thunder chance", "Chance of a thunderstorm"},
	Temperature:        {"temperature", units.Celsius, Number, -95, 65, 3, "temperature", "Air temperature, 2 m above ground"},
	FeelsLike: {"feels_like", units.Celsius, Number, -120, 90, 3, "feels-like",
		"Apparent temperature, with wind chill or heat index"},
	CloudCover: {"cloud_cover", units.Percent, Number, 0, 100, 25, "cloud", "Share of the sky under cloud"},
	Humidity:   {"relative_humidity", units.Percent, Number, 0, 100, 10, "humidity", "Relative humidity"},
	Visibility: {"visibility", units.KM, Number, 0, 500, 3, "visibility", "Horizontal visibility"},
	Condition:  {"condition", units.None, Category, 0, float64(len(conditions) - 1), 1, "condition", "The weather in a word"},
	PrecipType: {"precip_type", units.None, Category, 0, float64(len(precipTypes) - 1), 1, "precipitation type",
		"What would fall, if anything does"},
	DewPoint: {"dew_point", units.Celsius, Number, -110, 45, 3, "dew point", "Temperature at which dew forms"},
	WindDirection: {"wind_direction", units.Degrees, Direction, 0, 360, 30, "wind direction",
		"Where the wind comes from, clockwise from north"},
	WindSpeed80m:  {"wind_speed_80m", units.KMH, Number, 0, 500, 10, "wind at 80 m", "Sustained wind, 80 m above ground"},
	WindSpeed120m: {"wind_speed_120m", units.KMH, Number, 0, 500, 10, "wind at 120 m", "Sustained wind, 120 m above ground"},
	Snow:          {"snow", units.CM, Amount, 0, 200, 1, "snow", "Depth of the snow that falls in the hour"},
	UVIndex:       {"uv_index", units.None, Number, 0, 45, 2, "UV index", "Strength of ultraviolet light"},
	Ceiling:       {"ceiling", units.Metres, Number, 0, 35000, 200, "ceiling", "Height of the cloud ceiling above ground"},
	WaveHeight:    {"wave_height", units.Metres, Number, 0, 40, 0.5, "waves", "Significant wave height"},
	MixingHeight:  {"mixing_height", units.Metres, Number, 0, 15000, 300, "mixing height", "Height to which smoke mixes"},
	WBGT:          {"wbgt", units.Celsius, Number, -95, 65, 2, "WBGT", "Wet-bulb globe temperature, a measure of heat stress"},
	ET0:           {"et0", units.MM, Amount, -1, 10, 0.5, "evaporation", "Reference evapotranspiration in the hour"},
	SoilTemperature: {"soil_temperature", units.Celsius, Number, -70, 80, 2, "soil temperature",
		"Temperature of the top soil, at a depth that varies by model"},
	WavePeriod: {"wave_period", units.Seconds, Number, 0, 40, 2, "wave period", "Mean time from one wave to the next"},
	Warning: {"warning", units.None, Category, 0, float64(len(warnings) - 1), 1, "official warning",
		"Severity of the worst official alert in force"},
	SolarRadiation: {"solar_radiation", units.WattsPerM2, Number, 0, 1600, 150, "sunshine",
		"Mean sunlight on level ground in the hour"},
	SurfaceTemperature: {"surface_temperature", units.Celsius, Number, -100, 95, 3, "surface temperature",
		"Temperature of the ground's surface"},
	SnowDepth:   {"snow_depth", units.CM, Number, 0, 5000, 5, "snow depth", "Depth of the snow that lies on the ground"},
	Pressure:    {"pressure", units.Hectopascals, Number, 850, 1100, 5, "pressure", "Air pressure, reduced to sea level"},
	SeaLevel:    {"sea_level", units.Metres, Number, -15, 15, 0.3, "sea level", "Height of the sea above its mean, with the tide"},
	PM25:        {"pm2_5", units.MicrogramsPerM3, Number, 0, 10000, 10, "PM2.5", "Fine particles in the air"},
	USAQI:       {"us_aqi", units.None, Number, 0, 10000, 25, "US AQI", "Air quality index of the United States; over 100 is poor"},
	EuropeanAQI: {"european_aqi", units.None, Number, 0, 10000, 10, "European AQI", "European air quality index; over 60 is poor"},
	LocalTime:   {"local_time", units.None, TimeOfDay, 0, 24, 1, "time of day", "Local time, all through the hour"},
	Weekday: {"weekday", units.None, Category, 0, float64(len(weekdays) - 1), 1, "weekday",
		"Local day at the start of the hour"},
	SunElevation:     {"sun_elevation", units.Degrees, Number, -90, 90, 8, "sun", "Height of the sun's centre, all through the hour"},
	MoonElevation:    {"moon_elevation", units.Degrees, Number, -90, 90, 8, "moon", "Height of the moon's centre, all through the hour"},
	MoonIllumination: {"moon_illumination", units.Percent, Number, 0, 100, 15, "moonlight", "Share of the moon's disc that is lit"},
	DewSpread:        {"dew_spread", units.CelsiusDelta, Number, -140, 175, 2, "dew spread", "Temperature less dew point"},
	WetBulb:          {"wet_bulb", units.Celsius, Number, -100, 65, 2, "wet bulb", "Wet-bulb temperature, from temperature and humidity"},
	DeltaT:           {"delta_t", units.CelsiusDelta, Number, 0, 60, 2, "delta T", "Temperature less wet bulb"},
	Date:             {"date", units.None, Day, firstDay, lastDay, 1, "date", "Local date at the start of the hour"},
}

// otherUnits lists, by a metric's own unit, the others that a rule may use.
var otherUnits = map[units.Unit][]units.Unit{
	units.KMH:          {units.MPH, units.Knots, units.MS},
	units.Celsius:      {units.Fahrenheit},
	units.CelsiusDelta: {units.FahrenheitDelta},
	units.MM:           {units.Inches},
	units.CM:           {units.Inches},
	units.KM:           {units.Miles},
	units.Metres:       {units.Feet},
	units.Hectopascals: {units.InchesOfMercury},
}

// Cached hours hold indexes into these lists, so add names at the end. A list
// holds at most 64.
var (
	conditions = [...]string{
		"CLEAR", "MOSTLY_CLEAR", "PARTLY_CLOUDY", "MOSTLY_CLOUDY", "CLOUDY", "WINDY", "WIND_AND_RAIN",
		"LIGHT_RAIN_SHOWERS", "CHANCE_OF_SHOWERS", "SCATTERED_SHOWERS", "RAIN_SHOWERS", "HEAVY_RAIN_SHOWERS",
		"LIGHT_TO_MODERATE_RAIN", "MODERATE_TO_HEAVY_RAIN", "RAIN", "LIGHT_RAIN", "HEAVY_RAIN", "RAIN_PERIODICALLY_HEAVY",
		"LIGHT_SNOW_SHOWERS", "CHANCE_OF_SNOW_SHOWERS", "SCATTERED_SNOW_SHOWERS", "SNOW_SHOWERS", "HEAVY_SNOW_SHOWERS",
		"LIGHT_TO_MODERATE_SNOW", "MODERATE_TO_HEAVY_SNOW", "SNOW", "LIGHT_SNOW", "HEAVY_SNOW", "SNOWSTORM",
		"SNOW_PERIODICALLY_HEAVY", "HEAVY_SNOW_STORM", "BLOWING_SNOW", "RAIN_AND_SNOW", "HAIL", "HAIL_SHOWERS",
		"THUNDERSTORM", "THUNDERSHOWER", "LIGHT_THUNDERSTORM_RAIN", "SCATTERED_THUNDERSTORMS", "HEAVY_THUNDERSTORM",
		"FOG", "SLEET", "FREEZING_RAIN",
	}
	precipTypes = [...]string{"NONE", "SNOW", "RAIN", "LIGHT_RAIN", "HEAVY_RAIN", "RAIN_AND_SNOW", "SLEET", "FREEZING_RAIN", "HAIL"}
	warnings    = [...]string{"NONE", "UNKNOWN", "MINOR", "MODERATE", "SEVERE", "EXTREME"}
	weekdays    = [...]string{"MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"}
)

// aliases are further ways to write a category.
var aliases = map[string]string{
	"PRECIPITATION_TYPE_HAIL": "HAIL", // Google's one name with a prefix
	"MONDAY":                  "MON", "TUESDAY": "TUE", "WEDNESDAY": "WED", "THURSDAY": "THU",
	"FRIDAY": "FRI", "SATURDAY": "SAT", "SUNDAY": "SUN",
	"TUES": "TUE", "THUR": "THU", "THURS": "THU",
}

func (m Metric) categories() []string {
	switch m {
	case Condition:
		return conditions[:]
	case PrecipType:
		return precipTypes[:]
	case Warning:
		return warnings[:]
	case Weekday:
		return weekdays[:]
	default:
		return nil
	}
}

// inputs returns the source metrics that m is, or is computed from.
func (m Metric) inputs() Metrics {
	switch m {
	case DewSpread, WetBulb, DeltaT:
		return MetricsOf(Temperature, m.moisture())
	default:
		return MetricsOf(m) & (1<<sourceCount - 1)
	}
}

// moisture returns the second input of a metric that is computed from the temperature.
func (m Metric) moisture() Metric {
	if m == DewSpread {
		return DewPoint
	}
	return Humidity
}
