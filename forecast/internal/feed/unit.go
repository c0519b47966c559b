package feed

import (
	"math"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

// spellings holds every way in which a service, or package rule, writes a unit.
var spellings = map[string]units.Unit{
	"": units.None, "wmo code": units.None, "USAQI": units.None, "EAQI": units.None,

	"km/h": units.KMH, "km_h-1": units.KMH, "KILOMETERS_PER_HOUR": units.KMH,
	"m/s": units.MS, "m_s-1": units.MS,
	"mph": units.MPH, "mp/h": units.MPH, "MILES_PER_HOUR": units.MPH,
	"kn": units.Knots, "kt": units.Knots,

	"°C": units.Celsius, "degC": units.Celsius, "Cel": units.Celsius, "celsius": units.Celsius, "CELSIUS": units.Celsius,
	"°F": units.Fahrenheit, "degF": units.Fahrenheit, "fahrenheit": units.Fahrenheit, "FAHRENHEIT": units.Fahrenheit,
	"K": units.Kelvin,

	"mm": units.MM, "MILLIMETERS": units.MM, "cm": units.CM, "m": units.Metres, "km": units.KM, "KILOMETERS": units.KM,
	"in": units.Inches, "inch": units.Inches, "INCHES": units.Inches, "ft": units.Feet, "MILES": units.Miles,

	"s": units.Seconds, "hPa": units.Hectopascals, "W/m²": units.WattsPerM2,
	"\u03bcg/m³": units.MicrogramsPerM3, "\u00b5g/m³": units.MicrogramsPerM3, // the Greek letter, and the micro sign
	"%": units.Percent, "percent": units.Percent,
	"°": units.Degrees, "degrees": units.Degrees, "degree_(angle)": units.Degrees,
}

var ownUnits = func() map[rule.Metric]units.Unit {
	own := map[rule.Metric]units.Unit{}
	for m := range rule.AllMetrics.All() {
		own[m] = spellings[m.Info().Unit]
	}
	return own
}()

// Convert restates v, which a reply gives in the unit spelt, in the unit of m.
// A nil v is missing whatever its unit, and becomes NaN.
func Convert(m rule.Metric, v *float64, spelt string) (float64, error) {
	if v == nil {
		return math.NaN(), nil
	}
	values := []float64{*v}
	if err := ConvertAll(m, values, spelt); err != nil {
		return math.NaN(), err
	}
	return values[0], nil
}

// ConvertAll is [Convert] in place, with NaN for a missing value. A unit that we do
// not know, or that cannot measure m, is an error: a guess could wake someone falsely.
func ConvertAll(m rule.Metric, values []float64, spelt string) error {
	from, known := spellings[spelt]
	to := ownUnits[m]
	for i, v := range values {
		values[i] = units.Convert(v, from, to)
		if !math.IsNaN(v) && (!known || math.IsNaN(values[i])) {
			return forecast.Errorf(forecast.Permanent, "the reply gives %s in the unknown unit %q", m, spelt)
		}
	}
	return nil
}

// Set stores v in h, converted as by [Convert].
func Set(h *rule.Hour, m rule.Metric, v *float64, spelt string) error {
	converted, err := Convert(m, v, spelt)
	h.Set(m, converted)
	return err
}

// Value returns the value of m in h, or nil if it is missing.
func Value(h *rule.Hour, m rule.Metric) *float64 {
	if v, ok := h.Value(m); ok {
		return &v
	}
	return nil
}

// Polar reports whether the times are a service's stand-ins for a sun that does
// not rise or set: the same in polar night, and a day apart in polar day.
func Polar(sunrise, sunset time.Time) bool {
	lit := sunset.Sub(sunrise)
	return lit == 0 || lit == Day
}

// Plausible returns a value of m, or nil for NaN or a marker such as -999.
// A day's precipitation may be more than an hour can hold.
func Plausible(m rule.Metric, v float64) *float64 {
	const wettestDay = 2500 // mm, which is beyond the record
	info := m.Info()
	if v >= info.Min && (v <= info.Max || m == rule.Precip && v <= wettestDay) {
		return new(math.Round(v*1e6) / 1e6)
	}
	return nil
}

// DropDryType makes the type of precipitation unknown in a wet hour whose type
// is NONE, which would otherwise pass a rule that asks for no rain. It reports
// whether it did.
func DropDryType(h *rule.Hour) bool {
	amount, _ := h.Value(rule.Precip)
	if name, _ := h.Category(rule.PrecipType); amount == 0 || name != "NONE" {
		return false
	}
	h.SetCategory(rule.PrecipType, "")
	return true
}
