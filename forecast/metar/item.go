package metar

import (
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/airport"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

// item is one report in a reply. A missing value is an absent key, or null.
type item struct {
	ID   string `json:"icaoId"`
	Time int64  `json:"obsTime"` // reportTime may be rounded to the hour
	Type string `json:"metarType"`

	Received string `json:"receiptTime"`

	Temperature number `json:"temp"`
	DewPoint    number `json:"dewp"`
	Direction   number `json:"wdir"`
	Wind        number `json:"wspd"`
	Gust        number `json:"wgst"`
	Visibility  number `json:"visib"`
	Precip      number `json:"precip"`
	Weather     string `json:"wxString"`
	Raw         string `json:"rawOb"`

	Name      string   `json:"name"`
	Lat       *float64 `json:"lat"`
	Lng       *float64 `json:"lon"`
	Elevation *float64 `json:"elev"`
}

// number is a value that may come as text: "10+" for a visibility of at least
// 10, "T" for a trace, or "VRB" for a wind with no one direction.
type number struct{ value *float64 }

// UnmarshalJSON implements [json.Unmarshaler].
func (n *number) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"+`)
	if text == "T" {
		n.value = new(airport.TraceInches)
	} else if v, err := strconv.ParseFloat(text, 64); err == nil {
		n.value = &v
	}
	return nil
}

func (it *item) station() forecast.Station {
	s := forecast.Station{ID: it.ID, Name: it.Name, Elevation: it.Elevation}
	if it.Lat != nil && it.Lng != nil {
		s.Site = &forecast.Site{Lat: *it.Lat, Lng: *it.Lng}
	}
	return s
}

func (it *item) report() airport.Report {
	inches := it.Precip.value
	if inches == nil {
		inches = new(0.0) // a dry report has no amount
	}
	r := airport.Fields{
		Station: it.ID, Time: time.Unix(it.Time, 0).UTC(),
		TemperatureC: it.Temperature.value, DewPointC: it.DewPoint.value,
		WindKnots: it.Wind.value, GustKnots: it.Gust.value, WindDirection: it.Direction.value,
		VisibilityMiles: it.Visibility.value, PrecipInches: inches,
		PresentWeather: it.Weather, WholeMETAR: it.Raw,
	}.Report()
	r.Special = it.Type == "SPECI"
	if received, err := textutil.ParseDate(it.Received, textutil.UnknownOrder); err == nil {
		r.Received = received.In(time.UTC)
	}
	return r
}
