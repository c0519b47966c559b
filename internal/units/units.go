// Package units is the one place for conversion factors. Sources and rules
// convert with the same arithmetic, so a value and a limit that are equal in
// one unit are equal in all.
package units

import "math"

// Unit is a unit of measurement.
type Unit uint8

// The units. None is for plain numbers and categories.
const (
	None Unit = iota
	KMH
	MPH
	Knots
	MS
	Celsius
	Fahrenheit
	Kelvin
	CelsiusDelta // a difference of temperatures, which converts with no offset
	FahrenheitDelta
	MM
	CM
	Inches
	Metres
	KM
	Miles
	Feet
	Percent
	Degrees
	Seconds
	Hectopascals
	InchesOfMercury
	WattsPerM2
	MicrogramsPerM3
)

type quantity uint8

const (
	plain quantity = iota
	speed
	temperature
	difference
	length
	share
	angle
	duration
	pressure
	irradiance
	concentration
)

// A value v is (v-zero)*size of its quantity's first unit. All are exact by
// definition.
var table = [...]struct {
	suffix, symbol string
	quantity       quantity
	size, zero     float64
}{
	None:            {"", "", plain, 1, 0},
	KMH:             {"_kmh", "km/h", speed, 1, 0},
	MPH:             {"_mph", "mph", speed, 1.609344, 0},
	Knots:           {"_kt", "kt", speed, 1.852, 0},
	MS:              {"_ms", "m/s", speed, 3.6, 0},
	Celsius:         {"_c", "°C", temperature, 1, 0},
	Fahrenheit:      {"_f", "°F", temperature, 5.0 / 9, 32},
	Kelvin:          {"_k", "K", temperature, 1, 273.15},
	CelsiusDelta:    {"_c", "°C", difference, 1, 0},
	FahrenheitDelta: {"_f", "°F", difference, 5.0 / 9, 0},
	MM:              {"_mm", "mm", length, 1, 0},
	CM:              {"_cm", "cm", length, 10, 0},
	Inches:          {"_in", "in", length, 25.4, 0},
	Metres:          {"_m", "m", length, 1000, 0},
	KM:              {"_km", "km", length, 1e6, 0},
	Miles:           {"_mi", "mi", length, 1609344, 0},
	Feet:            {"_ft", "ft", length, 304.8, 0},
	Percent:         {"_pct", "%", share, 1, 0},
	Degrees:         {"_deg", "°", angle, 1, 0},
	Seconds:         {"_s", "s", duration, 1, 0},
	Hectopascals:    {"_hpa", "hPa", pressure, 1, 0},
	InchesOfMercury: {"_inhg", "inHg", pressure, 33.86388640341, 0},
	WattsPerM2:      {"_wm2", "W/m²", irradiance, 1, 0},
	MicrogramsPerM3: {"_ugm3", "μg/m³", concentration, 1, 0},
}

// String returns the symbol, such as "km/h".
func (u Unit) String() string { return table[u].symbol }

// Suffix returns the ending of a metric's name in this unit, such as "_kmh".
func (u Unit) Suffix() string { return table[u].suffix }

// WithSuffix returns the first unit whose names have that ending, or None.
func WithSuffix(suffix string) Unit {
	for u := range table {
		if table[u].suffix == suffix {
			return Unit(u)
		}
	}
	return None
}

// Convert restates v in another unit. Between units of different quantities
// the result is NaN, which stands for a missing value.
func Convert(v float64, from, to Unit) float64 {
	if from == to {
		return v
	}
	f, t := table[from], table[to]
	if f.quantity != t.quantity {
		return math.NaN()
	}
	return (v-f.zero)*f.size/t.size + t.zero
}

// Difference returns the unit of the difference between two values in u.
func (u Unit) Difference() Unit {
	switch u {
	case Celsius, Kelvin:
		return CelsiusDelta
	case Fahrenheit:
		return FahrenheitDelta
	default:
		return u
	}
}
