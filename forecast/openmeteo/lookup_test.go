package openmeteo_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/lookup"
)

func TestCurrentAmountKeepsItsPeriod(t *testing.T) {
	r := setUp(t, noon, rig.OK(`{"current": {"time": "2027-03-01T12:15", "interval": 900, "precipitation": 0.5, "wind_direction_10m": null}}`))
	c, err := rig.At(r, site, r.Source.Current)
	rig.OrFatal(t, err)
	rig.Equal(t, "amount", c.Precip, new(0.5))
	rig.Equal(t, "period", c.PrecipPeriod, 15*time.Minute)
	rig.Equal(t, "known values", len(rig.Numbers(c.Values)), 1)
}

func TestDatesAcrossAClockChange(t *testing.T) {
	first := rig.Time("2026-10-23T22:00:00Z").Unix() // one offset serves all four days
	r := setUp(t, noon, rig.OK(fmt.Sprintf(`{"utc_offset_seconds": 7200, "timezone": "Europe/Vienna",
		"daily": {"time": [%d, %d, %d, %d], "precipitation_sum": [600, -3276.8, null, 0]}}`, first, first+86400, first+2*86400, first+3*86400)))
	d, err := daily(t, r)
	rig.OrFatal(t, err)
	rig.Equal(t, "days", d, &lookup.Daily{Origin: lookup.Origin{Zone: "Europe/Vienna", Attribution: r.Source.Info().Attribution}, Days: []lookup.Day{
		{Date: "2026-10-24", Precip: new(600.0)}, {Date: "2026-10-25"}, {Date: "2026-10-26"}, {Date: "2026-10-27", Precip: new(0.0)},
	}})
}

func TestPolarSunHasNoTimes(t *testing.T) {
	for _, pair := range [][2]string{
		{`"2026-12-21T00:00"`, `"2026-12-21T00:00"`}, {`"2026-12-21T00:00"`, `"2026-12-22T00:00"`},
		{`"1970-01-01T01:00"`, `"1970-01-01T01:00"`}, {"0", "null"},
	} {
		d, err := daily(t, setUp(t, noon, rig.OK(fmt.Sprintf(
			`{"utc_offset_seconds": 3600, "daily": {"time": ["2026-12-21"], "sunrise": [%s], "sunset": [%s]}}`, pair[0], pair[1]))))
		rig.OrFatal(t, err)
		rig.Equal(t, fmt.Sprint(pair), d.Days, []lookup.Day{{Date: "2026-12-21"}})
	}
}

func TestHistoryHasEveryHourInAnyZone(t *testing.T) {
	from, until := rig.Time("2026-01-01T00:00:00Z"), rig.Time("2027-01-04T00:00:00Z")
	for zone, offset := range map[string]time.Duration{"Pacific/Kiritimati": 14 * time.Hour, "Pacific/Pago_Pago": -11 * time.Hour} {
		h, err := history(t, setUp(t, noon, model(zone, offset)), from, until)
		rig.OrFatal(t, err)
		rig.Equal(t, "zone", h.Zone, zone)
		for _, start := range []time.Time{from, until.Add(-time.Hour)} {
			rig.Equal(t, "values at "+start.String(), len(rig.Numbers(rig.HourAt(h.Hours, start))), 12)
		}
	}
}

func TestHistoryStaysInsideTheArchive(t *testing.T) {
	now := rig.Time("1940-01-02T20:00:00Z")
	r := setUp(t, now, vienna())
	_, err := history(t, r, rig.Time("1940-01-01T00:00:00Z"), now)
	rig.OrFatal(t, err)
	q := r.Requests()[0].URL.Query()
	rig.Equal(t, "dates", q.Get("start_date")+" "+q.Get("end_date"), "1940-01-01 1940-01-02")
}

const airCredit = "Air quality from the Copernicus Atmosphere Monitoring Service, through Open-Meteo.com, CC BY 4.0"

func TestAirQuality(t *testing.T) {
	const current = `"current": {"time": "2027-03-01T12:00", "us_aqi": 0, "pm10": -999, "ozone": null, "pm2_5": 4}`
	r := setUp(t, noon, rig.OK("{"+current+"}"))
	air, err := rig.At(r, site, r.Source.AirQuality)
	rig.OrFatal(t, err)
	rig.Equal(t, "air", air, &lookup.AirQuality{Origin: lookup.Origin{Attribution: airCredit}, Time: noon, USAQI: new(0.0), PM25: new(4.0)})

	r = setUp(t, noon, rig.OK(`{"current_units": {"pm2_5": "ppm"}, `+current+"}"))
	_, err = rig.At(r, site, r.Source.AirQuality)
	_ = rig.Fails(t, err, forecast.Permanent, `unknown unit "ppm"`)
}

func TestQualifiedNames(t *testing.T) {
	salem := func(region, county, country, code string) string {
		return fmt.Sprintf(`{"name": "Salem", "admin1": %q, "admin2": %q, "country": %q, "country_code": %q}`, region, county, country, code)
	}
	results := `{"results": [` + strings.Join([]string{
		salem("Massachusetts", "Essex", "United States", "US"), salem("Oregon", "Marion", "United States", "US"),
		salem("Virginia", "", "United States", "US"), salem("West Virginia", "Harrison", "United States", "US"),
		salem("Tamil Nadu", "Salem", "India", "IN"), salem("Baden-Württemberg", "", "Germany", "DE"),
		salem("Wales", "", "United Kingdom", "GB"), salem("New South Wales", "", "Australia", "AU"),
		salem("Indiana", "", "United States", "US"), `{"name": "Salem", "latitude": 91}`,
	}, ",") + `]}`
	bareNamesOnly := rig.Query(func(q url.Values) string {
		if strings.EqualFold(q.Get("name"), "Salem") && q.Get("count") == "100" {
			return results
		}
		return `{"generationtime_ms": 0.5}`
	})
	for _, tt := range []struct {
		query, country, first string
		found, requests       int
		unmatched             string
	}{
		{"Salem", "", "Massachusetts", 9, 1, ""},
		{"Salem", "IN", "Tamil Nadu", 1, 1, ""},
		{"Salem, Oregon", "", "Oregon", 9, 2, ""},
		{"salem ,or,U.S.A.", "", "Oregon", 9, 2, ""},
		{"Salem  oregon", "", "Oregon", 9, 3, ""},
		{"Salem; Oregon", "", "Oregon", 9, 2, ""},
		{"Salem in Oregon", "", "Oregon", 9, 5, ""},
		{"Salem in the UK", "", "Wales", 9, 7, ""},
		{"Salem, IN, USA", "", "Indiana", 9, 2, ""},
		{"Salem, Ore.", "", "Oregon", 9, 2, ""},
		{"Salem, OR 97301", "", "Oregon", 9, 2, ""},
		{"Salem West Virginia", "", "West Virginia", 9, 5, ""},
		{"Salem New South Wales Australia", "", "New South Wales", 9, 9, ""},
		{"Salem, Virginia", "", "Virginia", 9, 2, ""},
		{"Salem, Marion County", "", "Oregon", 9, 2, ""},
		{"Salem, baden wurttemberg", "", "Baden-Württemberg", 9, 2, ""},
		{"Salem, UK", "", "Wales", 9, 2, ""},
		{"Salem, India", "", "Tamil Nadu", 9, 2, ""},
		{"Salem, Narnia", "", "Massachusetts", 9, 2, "Narnia"},
		{"Salem, Texas, USA", "", "Massachusetts", 9, 2, "Texas, USA"},
		{"Salem Texas USA", "", "Massachusetts", 9, 5, "Texas USA"},
		{"Salem in Texas", "", "", 0, 5, ""},
		{"Salem Qzxwv", "", "", 0, 3, ""},
		{"Qzxwv", "", "", 0, 1, ""},
		{"a b c d e f g h", "", "", 0, 12, ""},
	} {
		r := setUp(t, noon, bareNamesOnly)
		found := places(t, r, tt.query, tt.country)
		rig.Equal(t, tt.query+": places and requests", []int{len(found.Places), len(r.Requests())}, []int{tt.found, tt.requests})
		rig.Equal(t, tt.query+": unmatched", found.Unmatched, tt.unmatched)
		if len(found.Places) > 0 {
			rig.Equal(t, tt.query, found.Places[0].Region, tt.first)
		}
	}
}

func TestASpaceAndAHyphenFindTheSamePlaces(t *testing.T) {
	byPrefix := rig.Query(func(q url.Values) string {
		var results []string
		for i, name := range []string{"Clermont", "Clermont-Ferrand", "Le Mans", "Aix-en-Provence", "La Roche-sur-Yon", "Saint Denis", "Saint-Denis"} {
			if strings.HasPrefix(name, q.Get("name")) {
				results = append(results, fmt.Sprintf(`{"name": %q, "country": "France", "population": %d}`, name, i))
			}
		}
		return `{"results": [` + strings.Join(results, ",") + `]}`
	})
	for want, queries := range map[string][]string{
		"Clermont-Ferrand":         {"Clermont Ferrand", "Clermont Ferrand, France", "Clermont Ferrand France", "Clermont – Ferrand"},
		"Le Mans":                  {"Le-Mans"},
		"Aix-en-Provence":          {"Aix en Provence", "Aix en-Provence"},
		"La Roche-sur-Yon":         {"La Roche sur Yon", "La-Roche-sur-Yon, France", "La Roche sur Yon France"},
		"Saint-Denis; Saint Denis": {"Saint Denis", "Saint-Denis"},
	} {
		for _, query := range queries {
			found := places(t, setUp(t, noon, byPrefix), query, "")
			var names []string
			for _, p := range found.Places {
				names = append(names, p.Name)
			}
			rig.Equal(t, query, strings.Join(names, "; ")+found.Unmatched, want)
		}
	}
}

func TestOnlyTheServiceCanSayThatNoPlaceMatches(t *testing.T) {
	for body, own := range map[string]bool{
		`{"generationtime_ms": 0.5}`: true, `{}`: true, `{"results": []}`: true,
		`null`: false, `{"error": {"code": 403}}`: false, `{"title": "Unexpected Problem", "status": 500}`: false, `{"error": true}`: false,
	} {
		r := setUp(t, noon, rig.OK(body))
		_, err := rig.Ask(r, func(up *forecast.Upstream) (*lookup.Places, error) {
			return r.Source.Places(t.Context(), up, "Oslo", "")
		})
		rig.Equal(t, body, err == nil, own)
	}
}
