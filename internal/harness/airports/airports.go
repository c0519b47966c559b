// Package airports stands in for the two services that carry airports' reports,
// with made-up weather, for tests.
package airports

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Weather is what an airport reports. A gust of zero is left out.
type Weather struct {
	WindKnots, GustKnots int
	TemperatureC         float64
	PrecipInches         float64
}

// Airport reports at 51 minutes past each hour.
type Airport struct {
	ID                  string
	Lat, Lng, Elevation float64
	Weather             func(at time.Time) Weather
}

// Service answers as aviationweather.gov and the Iowa Environmental Mesonet do.
type Service struct {
	Now      func() time.Time
	Airports []Airport
}

func (s Service) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	switch req.URL.Path {
	case "/api/data/metar":
		s.serveRecent(w, req)
	case "/cgi-bin/request/asos.py":
		s.serveHistory(w, req)
	default:
		http.NotFound(w, req)
	}
}

// reportTimes returns the times of the reports in a span, newest first.
func (s Service) reportTimes(from, until time.Time) (times []time.Time) {
	for at := until.UTC().Truncate(time.Hour).Add(51 * time.Minute); !at.Before(from); at = at.Add(-time.Hour) {
		if !at.After(until) && !at.After(s.Now()) {
			times = append(times, at)
		}
	}
	return times
}

type report struct {
	ID          string  `json:"icaoId"`
	Time        int64   `json:"obsTime"`
	Temperature float64 `json:"temp"`
	DewPoint    float64 `json:"dewp"`
	Wind        int     `json:"wspd"`
	Gust        int     `json:"wgst,omitempty"`
	Precip      float64 `json:"precip,omitempty"`
	Lat         float64 `json:"lat"`
	Lng         float64 `json:"lon"`
	Elevation   float64 `json:"elev"`
}

func (s Service) serveRecent(w http.ResponseWriter, req *http.Request) {
	hours, err := strconv.Atoi(req.FormValue("hours"))
	if err != nil || req.FormValue("format") != "json" {
		http.Error(w, "expected hours and format=json", http.StatusBadRequest)
		return
	}
	var south, west, north, east float64
	_, notBox := fmt.Sscanf(req.FormValue("bbox"), "%g,%g,%g,%g", &south, &west, &north, &east)
	var reports []report
	for _, a := range s.Airports {
		if a.ID != req.FormValue("ids") && (notBox != nil || a.Lat < south || a.Lat > north || a.Lng < west || a.Lng > east) {
			continue
		}
		for _, at := range s.reportTimes(s.Now().Add(-time.Duration(hours)*time.Hour), s.Now()) {
			v := a.Weather(at)
			reports = append(reports, report{a.ID, at.Unix(), v.TemperatureC, v.TemperatureC - 5,
				v.WindKnots, v.GustKnots, v.PrecipInches, a.Lat, a.Lng, a.Elevation})
		}
	}
	if len(reports) == 0 {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	_ = json.NewEncoder(w).Encode(reports) // the client may have left
}

func (s Service) serveHistory(w http.ResponseWriter, req *http.Request) {
	from, errFrom := time.Parse(time.RFC3339, req.FormValue("sts"))
	until, errUntil := time.Parse(time.RFC3339, req.FormValue("ets"))
	if errFrom != nil || errUntil != nil {
		http.Error(w, "Invalid times provided.", http.StatusUnprocessableEntity)
		return
	}
	fmt.Fprintln(w, "station,valid,lon,lat,elevation,tmpf,sknt,gust,p01i")
	for _, a := range s.Airports {
		id := strings.TrimPrefix(a.ID, "K")
		if id != req.FormValue("station") {
			continue
		}
		for _, at := range slices.Backward(s.reportTimes(from, until)) {
			v, gust := a.Weather(at), "M"
			if v.GustKnots > 0 {
				gust = strconv.Itoa(v.GustKnots)
			}
			fmt.Fprintf(w, "%s,%s,%.4f,%.4f,%.2f,%.2f,%d,%s,%.2f\n", id, at.Format("2006-01-02 15:04"),
				a.Lng, a.Lat, a.Elevation, v.TemperatureC*1.8+32, v.WindKnots, gust, v.PrecipInches)
		}
	}
}

// Steady returns weather with the same wind in every hour.
func Steady(knots int) func(time.Time) Weather {
	return func(time.Time) Weather { return Weather{WindKnots: knots, TemperatureC: 15} }
}
