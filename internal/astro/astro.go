// Package astro places the sun and the moon in a site's sky.
//
// It uses the low-precision formulas of The Astronomical Almanac (sections C
// and D), good to about 0.01° for the sun and 0.4° for the moon within some
// decades of 2000. Angles are in degrees. Elevations are of the disc's centre
// above a level horizon, without refraction, as twilight is defined.
package astro

import (
	"math"
	"time"
)

// SunElevation returns the sun's height above the horizon.
func SunElevation(at time.Time, lat, lng float64) float64 {
	d := days(at)
	return ecliptic{lng: sunLongitude(d)}.elevation(d, lat, lng)
}

// MoonElevation returns the moon's height above the horizon, as seen from the
// ground: up to a degree lower than from the earth's centre.
func MoonElevation(at time.Time, lat, lng float64) float64 {
	const meanParallax = 0.9508
	d := days(at)
	central := moon(d).elevation(d, lat, lng)
	return central - meanParallax*cos(central)
}

// Sweep returns the least, middle and greatest of an elevation in the hour from start.
func Sweep(elevation func(at time.Time, lat, lng float64) float64, start time.Time, lat, lng float64) (low, middle, high float64) {
	first, last := elevation(start, lat, lng), elevation(start.Add(time.Hour), lat, lng)
	middle = elevation(start.Add(time.Hour/2), lat, lng)
	// The sine of an elevation is close to a parabola where it turns, even overhead.
	a, b, c, turn := sin(first), sin(middle), sin(last), middle
	if at := (a - c) / (2 * (a - 2*b + c)); math.Abs(at) < 1 {
		turn = math.Asin(max(-1, min(1, b-(a-c)*at/4))) / radian
	}
	return min(first, middle, last, turn), middle, max(first, middle, last, turn)
}

// MoonIllumination returns the percentage of the moon's disc that is lit.
func MoonIllumination(at time.Time) float64 {
	d := days(at)
	m := moon(d)
	return 50 * (1 - cos(m.lat)*cos(m.lng-sunLongitude(d)))
}

// days counts from the epoch J2000.0, noon on 1 January 2000.
func days(at time.Time) float64 {
	const epoch = 946728000
	return float64(at.Unix()-epoch) / 86400
}

func sunLongitude(d float64) float64 {
	anomaly := 357.528 + 0.9856003*d
	return 280.460 + 0.9856474*d + 1.915*sin(anomaly) + 0.020*sin(2*anomaly)
}

func moon(d float64) ecliptic {
	t := d / 36525
	return ecliptic{
		lng: 218.32 + 481267.881*t +
			6.29*sin(135.0+477198.87*t) - 1.27*sin(259.3-413335.36*t) +
			0.66*sin(235.7+890534.22*t) + 0.21*sin(269.9+954397.74*t) -
			0.19*sin(357.5+35999.05*t) - 0.11*sin(186.5+966404.03*t),
		lat: 5.13*sin(93.3+483202.02*t) + 0.28*sin(228.2+960400.89*t) -
			0.28*sin(318.3+6003.15*t) - 0.17*sin(217.6-407332.21*t),
	}
}

// ecliptic is a direction from the earth's centre.
type ecliptic struct{ lng, lat float64 }

// elevation turns the direction into equatorial axes, and measures it against
// the site's zenith.
func (e ecliptic) elevation(d, lat, lng float64) float64 {
	tilt := 23.439 - 0.0000004*d
	x, y, z := cos(e.lat)*cos(e.lng), cos(e.lat)*sin(e.lng), sin(e.lat)
	y, z = y*cos(tilt)-z*sin(tilt), y*sin(tilt)+z*cos(tilt)
	sidereal := 280.46061837 + 360.98564736629*d + lng
	up := cos(lat)*(x*cos(sidereal)+y*sin(sidereal)) + z*sin(lat)
	return math.Asin(max(-1, min(1, up))) / radian
}

const radian = math.Pi / 180

func sin(degrees float64) float64 { return math.Sin(degrees * radian) }
func cos(degrees float64) float64 { return math.Cos(degrees * radian) }
