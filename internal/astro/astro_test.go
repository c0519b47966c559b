package astro_test

import (
	"math"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/astro"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.2f, want %.2f", what, got, want)
	}
}

func TestPublishedPositions(t *testing.T) {
	// Reda and Andreas, Solar Position Algorithm (NREL/TP-560-34302).
	golden := time.Date(2003, time.October, 17, 19, 30, 30, 0, time.UTC)
	near(t, "the sun", astro.SunElevation(golden, 39.742476, -105.1786), 90-50.11162, 0.05)

	// Meeus, Astronomical Algorithms, examples 47.a and 48.a. At the pole the
	// elevation is the declination, less the parallax.
	example := time.Date(1992, time.April, 12, 0, 0, 0, 0, time.UTC)
	near(t, "the moon", astro.MoonElevation(example, 90, 0), 13.768-0.992*math.Cos(13.768*math.Pi/180), 0.3)
	near(t, "its lit part", astro.MoonIllumination(example), 67.86, 0.5)
}

// The references were computed with Astronomy Engine 2.1.19, without refraction.
func TestAgreesWithAFullEphemeris(t *testing.T) {
	for _, c := range []struct {
		at                       string
		lat, lng, sun, moon, lit float64
	}{
		{"2024-01-01T00:00:00Z", 35.78, -78.64, -21.48, -27.98, 78.0},
		{"2027-02-15T07:00:00Z", 78.2, 15.6, -7.18, 14.60, 60.8},
		{"2030-04-01T14:00:00Z", -33.87, 151.21, -60.83, -56.38, 1.9},
		{"2033-05-16T21:00:00Z", 0, 180, 42.66, -15.40, 93.8},
		{"2036-07-01T04:00:00Z", -77.85, 166.67, -14.34, 8.84, 54.6},
		{"2039-08-16T11:00:00Z", 22.57, 88.36, 21.35, -10.11, 11.4},
		{"2042-09-30T18:00:00Z", 21.3, -157.86, 21.65, -4.08, 97.4},
		{"2045-11-15T01:00:00Z", 90, 0, -18.54, -20.70, 35.2},
	} {
		at, err := time.Parse(time.RFC3339, c.at)
		if err != nil {
			t.Fatal(err)
		}
		near(t, c.at+": the sun", astro.SunElevation(at, c.lat, c.lng), c.sun, 0.05)
		near(t, c.at+": the moon", astro.MoonElevation(at, c.lat, c.lng), c.moon, 0.4)
		near(t, c.at+": its lit part", astro.MoonIllumination(at), c.lit, 0.5)
	}
}

func TestSweepFindsTheExtremesOfAnHour(t *testing.T) {
	for _, lat := range []float64{-23, 0, 52, 80} {
		for hour := range 24 {
			start := time.Date(2027, time.January, 1, hour, 0, 0, 0, time.UTC)
			least, most := 90.0, -90.0
			for minute := range 61 {
				v := astro.SunElevation(start.Add(time.Duration(minute)*time.Minute), lat, 4)
				least, most = min(least, v), max(most, v)
			}
			if low, _, high := astro.Sweep(astro.SunElevation, start, lat, 4); math.Abs(low-least) > 0.3 || math.Abs(high-most) > 0.3 {
				t.Errorf("%v° at %d:00: %v to %v, want %v to %v", lat, hour, low, high, least, most)
			}
		}
	}
}
