package metar_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/metar"
	"github.com/weatherwake/weatherwake/forecast/sourcetest"
	"github.com/weatherwake/weatherwake/internal/harness/airports"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
)

var now = rig.Time("2027-03-01T12:10:00Z")

// The tops of the ranges of values that are only lower bounds.
var (
	anyRain       = fmt.Sprintf(`,"at_most":{"precip_mm":%v}`, rule.Precip.Info().Max)
	anyVisibility = fmt.Sprintf(`,"at_most":{"visibility_km":%v}`, rule.Visibility.Info().Max)
)

func newObserver(baseURL, _ string) (forecast.Observer, error) {
	return metar.New(metar.Config{BaseURL: baseURL})
}

func TestConformance(t *testing.T) {
	sourcetest.RunObserver(t, sourcetest.ObserverConfig{
		New: newObserver, Now: now, Station: "KRDU", Site: forecast.Site{Lat: 35.78, Lng: -78.64},
		Service: airports.Service{
			Now:      func() time.Time { return now },
			Airports: []airports.Airport{{ID: "KRDU", Lat: 35.89, Lng: -78.78, Weather: airports.Steady(8)}},
		},
	})
}

func TestARecordedReply(t *testing.T) {
	at := rig.Time("2026-07-29T15:00:00Z")
	client := rig.Observing(t, newObserver, rig.OK(testenv.Recorded(t, "stations/awc-metar-3-stations.json")), at)

	// 7 knots is 12.964 km/h, and "10+" miles is 16.093 km. With no amount, the hour was dry.
	rig.Equal(t, "KJFK", rig.Measured(t, client, "KJFK", at), []string{
		`{"precip_mm":0,"start":"2026-07-29T13:00:00Z","wind_gust_kmh":12.964,"gust_reported":false}`,
		`{"dew_point_c":19.4,"relative_humidity_pct":76,"start":"2026-07-29T14:00:00Z","temperature_c":23.9,"visibility_km":16.093,"wind_direction_deg":290,"wind_speed_kmh":12.964` + anyVisibility + `}`,
	})
	rig.Equal(t, "KLAX", rig.Measured(t, client, "KLAX", at)[1],
		`{"dew_point_c":17.2,"relative_humidity_pct":75.6,"start":"2026-07-29T14:00:00Z","temperature_c":21.7,"visibility_km":14.484,"wind_direction_deg":90,"wind_speed_kmh":9.26}`)

	stations, err := client.Stations(t.Context(), forecast.Site{Lat: 30, Lng: -120}, forecast.Site{Lat: 45, Lng: -70})
	rig.OrFatal(t, err)
	rig.Equal(t, "stations", len(stations), 3)
	rig.Equal(t, "the first", stations[0], forecast.Station{
		ID: "KJFK", Name: "New York/JF Kennedy Intl, NY, US", Site: &forecast.Site{Lat: 40.6392, Lng: -73.7639}, Elevation: new(3.0),
	})
}

func TestReportsBecomeHours(t *testing.T) {
	const nine = `"start":"2027-03-01T09:00:00Z"`
	const mistaken = `09:51 "wspd":55,"wgst":65,"rawOb":"EGLL 010951Z 20055G65KT RMK PK WND 20085/0930"`
	const corrected = `09:51 "wspd":5,"wgst":15,"rawOb":"EGLL 010951Z COR 20005G15KT"`
	for name, c := range map[string]struct {
		station string
		reports []string // the time of day, then further keys
		want    string   // the hour from 09:00
	}{
		"a gust":                     {"KRDU", []string{`09:51 "wspd":10,"wgst":20`}, `{"precip_mm":0,` + nine + `,"wind_gust_kmh":37.04}`},
		"nulls, as in older replies": {"KRDU", []string{`09:51 "wspd":10,"wgst":null,"precip":null`}, `{"precip_mm":0,` + nine + `,"wind_gust_kmh":18.52,"gust_reported":false}`},
		"a peak in the next report":  {"EGLL", []string{`09:50 "wspd":10`, `10:50 "rawOb":"RMK PK WND 27040/0958"`}, `{` + nine + `,"wind_gust_kmh":74.08}`},
		"a peak with no hour":        {"EGLL", []string{`10:20 "rawOb":"RMK PK WND 27030/55"`}, `{` + nine + `,"wind_gust_kmh":55.56}`},
		"specials are not added": {"KRDU", []string{`09:20 "metarType":"SPECI","precip":0.1`, `09:51 "precip":0.25`, `09:58 "metarType":"SPECI","precip":0.01`},
			`{"precip_mm":6.35,` + nine + `}`},
		"three reports an hour":       {"KRDU", []string{`09:15 "precip":0.02`, `09:35 "precip":0.05`, `09:55 "precip":0.1`}, `{"precip_mm":2.54,` + nine + `}`},
		"no report closes the hour":   {"KRDU", []string{`09:35 "precip":0.05`}, ""},
		"a trace as a number":         {"KRDU", []string{`09:51 "precip":0.005`}, `{"precip_mm":0.05,` + nine + `}`},
		"a trace as a letter":         {"KRDU", []string{`09:51 "precip":"T"`}, `{"precip_mm":0.05,` + nine + `}`},
		"a trace in the text":         {"KRDU", []string{`09:51 "rawOb":"RMK AO2 P0000 T01"`}, `{"precip_mm":0.05,` + nine + `}`},
		"snow that the gauge misses":  {"KRDU", []string{`09:51 "wxString":"-SN BR"`}, `{"precip_mm":0.05,` + nine + anyRain + `}`},
		"heavy rain with no amount":   {"KTLH", []string{`09:55 "wxString":"+RA","rawOb":"KTLH 010955Z AUTO +RA RMK AO2"`}, `{"precip_mm":0.05,` + nine + anyRain + `}`},
		"rain between reports":        {"KTLH", []string{`09:55 "rawOb":"RMK AO2 RAB05E30"`}, `{"precip_mm":0.05,` + nine + anyRain + `}`},
		"a trace of falling rain":     {"KTLH", []string{`09:55 "wxString":"-RA","rawOb":"RMK AO2 P0000"`}, `{"precip_mm":0.05,` + nine + `}`},
		"a correction comes first":    {"EGLL", []string{corrected, mistaken}, `{` + nine + `,"wind_gust_kmh":27.78}`},
		"a correction comes last":     {"EGLL", []string{mistaken, corrected}, `{` + nine + `,"wind_gust_kmh":27.78}`},
		"COR before the id":           {"EGLL", []string{mistaken, `09:51 "wspd":5,"rawOb":"METAR COR EGLL 010951Z 20005KT"`}, `{` + nine + `,"wind_gust_kmh":9.26,"gust_reported":false}`},
		"a second correction":         {"EGLL", []string{corrected, `09:51 "wgst":20,"rawOb":"EGLL COR","receiptTime":"2027-03-01T10:05:00.000Z"`}, `{` + nine + `,"wind_gust_kmh":37.04}`},
		"a gust under the first wind": {"EGLL", []string{`08:50 "wspd":30`, `09:50 "wgst":20`}, `{` + nine + `,"wind_gust_kmh":55.56,"wind_speed_kmh":55.56}`},
		"seven miles are exact":       {"KRDU", []string{`08:51 "visib":7`}, `{` + nine + `,"visibility_km":11.265}`},
		"ten miles are a bound":       {"KRDU", []string{`08:51 "visib":10`}, `{` + nine + `,"visibility_km":16.093` + anyVisibility + `}`},
		"under a quarter mile":        {"KRDU", []string{`08:51 "visib":0.25,"rawOb":"KRDU M1/4SM FG"`}, `{` + nine + `,"visibility_km":0,"at_most":{"visibility_km":0.402}}`},
		"showers in the vicinity":     {"KRDU", []string{`09:51 "wxString":"VCSH BLSN"`}, `{"precip_mm":0,` + nine + `}`},
		"a broken gauge":              {"KRDU", []string{`09:51 "rawOb":"RMK AO2 PNO $"`}, ""},
		"no gauge abroad":             {"EGLL", []string{`09:50 "precip":0`}, ""},
		"a variable wind":             {"EGLL", []string{`08:50 "wdir":"VRB","wspd":2,"visib":"6+"`}, `{` + nine + `,"visibility_km":10,"wind_speed_kmh":3.704` + anyVisibility + `}`},
		"the routine report counts":   {"EGLL", []string{`08:50 "temp":5`, `08:59 "metarType":"SPECI","temp":9`, `09:20 "temp":7`}, `{` + nine + `,"temperature_c":5}`},
		"a report on the hour":        {"YSSY", []string{`09:00 "temp":20,"wgst":30`, `10:00 "wgst":25`}, `{` + nine + `,"temperature_c":20,"wind_gust_kmh":46.3}`},
		"an absurd value":             {"EGLL", []string{`08:50 "temp":999,"dewp":3`}, `{"dew_point_c":3,` + nine + `}`},
	} {
		var items []string
		for _, r := range c.reports {
			clock, keys, _ := strings.Cut(r, " ")
			items = append(items, fmt.Sprintf(`{"icaoId":%q,"obsTime":%d,%s}`, c.station, rig.Time("2027-03-01T"+clock+":00Z").Unix(), keys))
		}
		got := ""
		for _, line := range rig.Measured(t, rig.Observing(t, newObserver, rig.OK("["+strings.Join(items, ",")+"]"), now), c.station, now) {
			if strings.Contains(line, nine) {
				got = line
			}
		}
		rig.Equal(t, name, got, c.want)
	}
}

func TestAReplyThatIsCutShortIsContinued(t *testing.T) {
	requests := 0
	client := rig.Observing(t, newObserver, rig.Query(func(q url.Values) string {
		requests++
		end, err := time.Parse(time.RFC3339, q.Get("date"))
		if err != nil {
			end = now
		}
		hours, _ := strconv.Atoi(q.Get("hours"))
		var items []string
		for at := end; end.Sub(at).Hours() <= float64(hours) && len(items) < 400; at = at.Add(-5 * time.Minute) {
			items = append(items, fmt.Sprintf(`{"icaoId":"EGLL","obsTime":%d,"temp":5}`, at.Unix()))
		}
		return "[" + strings.Join(items, ",") + "]"
	}), now)
	rig.Equal(t, "hours", len(rig.Measured(t, client, "EGLL", now)), 47) // those that both began and ended in the two days
	rig.Equal(t, "requests", requests, 2)
}

func TestAFailureNamesTheObserverAndSpendsLookups(t *testing.T) {
	client := rig.Observing(t, newObserver, rig.Reply(http.StatusBadRequest, "Invalid station"), now)
	_, err := client.Measurements(t.Context(), client.Observers()[0], "KRDU", now.Add(-time.Hour), now)
	_ = rig.Fails(t, err, forecast.Permanent, "metar: HTTP 400: Invalid station")
	checks, lookups, err := client.Usage(t.Context())
	rig.OrFatal(t, err)
	rig.Equal(t, "checks and lookups", []int{checks.Used, lookups.Used}, []int{0, 1})
}
