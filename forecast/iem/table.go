package iem

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/airport"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/internal/units"
)

const timeLayout = "2006-01-02 15:04"

// table collects one station's reports from replies in CSV.
type table struct {
	station forecast.Station
	reports []airport.Report
}

func (t *table) read(body []byte) error {
	lines := csv.NewReader(bytes.NewReader(body))
	lines.Comment, lines.LazyQuotes = '#', true // the text of a report is not quoted
	header, err := lines.Read()
	if err != nil || !slices.Contains(header, "station") || !slices.Contains(header, "valid") {
		return feed.Malformed("it does not begin with the columns station and valid")
	}
	for {
		cells, err := lines.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = t.add(row{header, cells})
		}
		if err != nil {
			return feed.Malformed("%v", err)
		}
	}
}

func (t *table) add(r row) error {
	at, err := time.Parse(timeLayout, r.text("valid"))
	if id := r.text("station"); err != nil || id != t.station.ID && id != serviceID(t.station.ID) {
		return err
	}
	if lat, lng := r.number("lat"), r.number("lon"); lat != nil && lng != nil {
		t.station.Site, t.station.Elevation = &forecast.Site{Lat: *lat, Lng: *lng}, r.number("elevation")
	}
	inches := r.number("p01i")
	if r.text("p01i") == "T" {
		inches = new(airport.TraceInches)
	}
	report := airport.Fields{
		Station: t.station.ID, Time: at,
		TemperatureC: celsius(r.number("tmpf")), DewPointC: celsius(r.number("dwpf")),
		WindKnots: r.number("sknt"), GustKnots: r.number("gust"), WindDirection: r.number("drct"),
		VisibilityMiles: r.number("vsby"), PrecipInches: inches,
		PresentWeather: r.text("wxcodes"), WholeMETAR: r.text("metar"),
	}.Report()
	if peakTime, err := time.Parse(timeLayout, r.text("peak_wind_time")); err == nil && r.number("peak_wind_gust") != nil {
		report.SetPeak(*r.number("peak_wind_gust"), peakTime)
	}
	t.reports = append(t.reports, report)
	return nil
}

func celsius(fahrenheit *float64) *float64 {
	if fahrenheit == nil {
		return nil
	}
	return new(units.Convert(*fahrenheit, units.Fahrenheit, units.Celsius))
}

type row struct{ header, cells []string }

// text returns the cell in a column, or "" if there is no such column.
func (r row) text(column string) string {
	if i := slices.Index(r.header, column); i >= 0 {
		return r.cells[i]
	}
	return ""
}

// number returns nil for a cell that is no number, such as M for missing.
func (r row) number(column string) *float64 {
	v, err := strconv.ParseFloat(r.text(column), 64)
	if err != nil {
		return nil
	}
	return &v
}
