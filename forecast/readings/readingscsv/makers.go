package readingscsv

import (
	"regexp"

	"github.com/weatherwake/weatherwake/forecast/readings"
	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

// The tables below spell each word as [squeeze] does.

// makersNames has the names under which makers and people keep each thing, the
// best first. Every metric is also known by its own name.
var makersNames = map[subject][]string{
	{metric: rule.Temperature}:     {"airtemperature", "airtemp", "airt", "temp", "tair"},
	{metric: rule.Humidity}:        {"humidity", "relhumidity", "relhum", "hum", "rh"},
	{metric: rule.DewPoint}:        {"dewpointtemperature", "dewpt", "dew", "td"},
	{metric: rule.WindSpeed}:       {"windspd", "ws", "wspd", "wind", "speed"},
	{metric: rule.WindGust}:        {"windspeedgust", "windgustspeed", "gustspeed", "windgusts", "gust", "gusts"},
	{metric: rule.WindDirection}:   {"prevailingwinddirection", "prevailingwinddir", "winddir", "wdir", "wd", "windbearing", "direction"},
	{metric: rule.SolarRadiation}:  {"solarrad", "solar", "slr"},
	{metric: rule.UVIndex}:         {"uvi", "uv"},
	{metric: rule.Pressure}:        {"relpressure", "relativepressure", "sealevelpressure", "barometer", "barom"},
	{metric: rule.SoilTemperature}: {"soiltemp"},

	{metric: rule.Temperature, extreme: lowest}:  {"coldest"},
	{metric: rule.Temperature, extreme: highest}: {"warmest"},

	{metric: rule.Precip}:                              {"precipitation", "rainfall", "rain"},
	{metric: rule.Precip, counts: readings.Total}:      {"totalrain", "totalrainfall", "raintotal", "accumulatedrain", "rainaccumulation"},
	{metric: rule.Precip, counts: readings.YearTotal}:  {"yearlyrain", "yearrain", "yearlyrainfall", "piezoyearlyrain"},
	{metric: rule.Precip, counts: readings.MonthTotal}: {"monthlyrain", "monthrain", "monthlyrainfall", "piezomonthlyrain"},
	{metric: rule.Precip, counts: readings.WeekTotal}:  {"weeklyrain", "weekrain", "weeklyrainfall", "piezoweeklyrain"},
	{metric: rule.Precip, counts: readings.DayTotal}: {"dailyrain", "dayrain",
		"dailyrainfall", "raintoday", "precipaccum", "piezodailyrain"},
	{metric: rule.Precip, counts: readings.EventTotal}: {"eventrain", "piezoeventrain"},
	{metric: rule.Precip, counts: readings.LastHour}:   {"hourlyrain", "hourlyrainfall", "hourlyprecip", "hourrain", "piezohourlyrain"},
}

// unitNames has the ways to write each unit, apart from its suffix in a metric's name.
var unitNames = map[units.Unit][]string{
	units.KMH:          {"kph", "kmhr", "kmph", "kilometershour", "kilometreshour"},
	units.MPH:          {"mileshour", "mih"},
	units.Knots:        {"kts", "kn", "knot", "knots"},
	units.MS:           {"mps", "msec", "meterssecond", "metressecond", "ms1"},
	units.Celsius:      {"degc", "degreesc", "celsius"},
	units.Fahrenheit:   {"degf", "degreesf", "fahrenheit"},
	units.Kelvin:       {"kelvin"},
	units.MM:           {"millimeters", "millimetres"},
	units.Inches:       {"inch", "inches"},
	units.Percent:      {"percent", "pctrh"},
	units.Degrees:      {"degree", "degrees", "ø"},
	units.Hectopascals: {"mb", "mbar"},
	units.WattsPerM2:   {"wattsm2", "w"},
}

// statistics are the words that tell what a logger made of a period's samples.
// Campbell's wind vectors have S for the mean speed, and D1 for the mean direction.
var statistics = map[string]statistic{
	"avg": mean, "average": mean, "mean": mean, "swvt": mean, "d1wvt": mean, "smp": sampled, "tot": summed, "sum": summed,
	"max": highest, "maximum": highest, "high": highest, "hi": highest, "peak": highest,
	"min": lowest, "minimum": lowest, "low": lowest, "lo": lowest,
}

// timeNames are the names of a column of times, the best first. The first is the
// start of the period that a row covers, and the others are its end.
var timeNames = []string{"start", "timestamp", "datetime", "dateandtime", "lastchanged", "time", "localtime", "date"}

// blanks are the ways to write that a value is missing, apart from dashes.
var blanks = []string{"", "null", "none", "nan", "na", "n/a", "#n/a", "m", "unavailable", "unknown", "calm", "variable", "vrb"}

// faults are what loggers and spreadsheets write where a sensor or a formula failed.
var faults = []string{"inf", "infinity", "#div/0!", "#value!", "#num!", "#ref!"}

// compass has the 16 points, from north.
var compass = []string{"n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw"}

var (
	// namesTemperature finds a heading that may be the air's temperature, in most languages.
	namesTemperature = regexp.MustCompile(`(?i)temp|[°º] ?[CF]\b|[℃℉]`)

	// notOutdoorAir finds a heading of a temperature that is something else's.
	notOutdoorAir = regexp.MustCompile(`(?i)indoor|inside|innen|int[eé]ri|internal|panel|^ptemp|logger|batt|cpu|soil|water|leaf|` +
		`dew|chill|heat|feel|apparent|bulb|thw|thsw|attempt|\bin[ _]temp|temp[ _]?in(\b|f)`)
)
