package forecast_test

import (
	"math"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/forecast"
)

func TestLocation(t *testing.T) {
	for _, tc := range []struct {
		location forecast.Location
		id, err  string
	}{
		{location: forecast.Location{Latitude: new(0.0), Longitude: new(-180.0)}, id: "0,-180"},
		{location: forecast.Location{ID: "59.9127,10.7461,Europe/Oslo"}, id: "59.9127,10.7461,Europe/Oslo"},
		{location: forecast.Location{ID: " 40.7, -74 , america/new york\r\n"}, id: "40.7,-74,America/New_York"},
		{location: forecast.Location{ID: "Springfield"}, err: "place search"},
		{location: forecast.Location{ID: "59,91,10,74"}, err: "time zone"},
		{location: forecast.Location{ID: "91,0"}, err: "-90 to 90"},
		{location: forecast.Location{Latitude: new(1.0), Longitude: new(math.NaN())}, err: "-180 to 180"},
		{location: forecast.Location{Latitude: new(1.0)}, err: "longitude"},
		{location: forecast.Location{Latitude: new(1.0), Longitude: new(1.0), ID: "1,1"}, err: "not both"},
	} {
		place, err := tc.location.Place()
		if tc.err != "" && (err == nil || !strings.Contains(err.Error(), tc.err)) || tc.err == "" && (err != nil || place.ID() != tc.id) {
			t.Errorf("%+v: got %q, %v; want %q, %q", tc.location, place.ID(), err, tc.id, tc.err)
		}
	}
}

func TestCellHasNoNegativeZero(t *testing.T) {
	if got := (forecast.Site{Lat: 51.47789, Lng: -0.0001}).Cell().String(); got != "51.478,0" {
		t.Errorf("got %s", got)
	}
}

func TestLoadZone(t *testing.T) {
	for typed, want := range map[string]string{
		"utc": "UTC", "EUROPE/OSLO": "Europe/Oslo", "america/port-au-prince": "America/Port-au-Prince", "etc/gmt+5": "Etc/GMT+5",
		"": "", "Local": "", "../zoneinfo/UTC": "", "Mars/Olympus": "",
	} {
		zone, err := forecast.LoadZone(typed)
		if want == "" && err == nil || want != "" && (err != nil || zone.String() != want) {
			t.Errorf("LoadZone(%q) = %v, %v; want %q", typed, zone, err, want)
		}
	}
}
