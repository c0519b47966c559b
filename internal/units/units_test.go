package units_test

import (
	"math"
	"testing"

	"github.com/weatherwake/weatherwake/internal/units"
)

func TestConvert(t *testing.T) {
	for _, c := range []struct {
		a    float64
		from units.Unit
		b    float64
		to   units.Unit
	}{
		{10, units.MS, 36, units.KMH},
		{20, units.MPH, 32.18688, units.KMH},
		{3600, units.Knots, 1852, units.MS},
		{50, units.Fahrenheit, 10, units.Celsius},
		{-40, units.Fahrenheit, 233.15, units.Kelvin},
		{9, units.FahrenheitDelta, 5, units.CelsiusDelta},
		{1, units.Inches, 2.54, units.CM},
		{60, units.MM, 0.06, units.Metres},
		{1, units.Miles, 5280, units.Feet},
		{1, units.Miles, 1.609344, units.KM},
	} {
		there, back := units.Convert(c.a, c.from, c.to), units.Convert(c.b, c.to, c.from)
		if !(math.Abs(there-c.b) < 1e-9 && math.Abs(back-c.a) < 1e-9) {
			t.Errorf("%v %v is %v %v: got %v, and back %v", c.a, c.from, c.b, c.to, there, back)
		}
	}
	if got := units.Convert(1, units.MM, units.KMH); !math.IsNaN(got) {
		t.Errorf("1 mm is %v km/h", got)
	}
}
