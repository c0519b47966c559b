package wakecsv_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakecsv"
)

func accept(context.Context, wake.Spec) error { return nil }

// sitesOf returns each wake's label and site, and then the notes or the error.
func sitesOf(t *testing.T, text string, lookups *lookup.Service) string {
	t.Helper()
	sheet, err := wakecsv.Read(strings.NewReader(text), wake.Request{Rules: []string{"wind_gust_kmh < 30"}})
	if err == nil && lookups != nil {
		err = sheet.FindPlaces(t.Context(), lookups)
	}
	var specs []wake.Spec
	if err == nil {
		specs, err = sheet.Specs(t.Context(), accept)
	}
	if _, ok := errors.AsType[*wakecsv.Error](err); ok {
		return "refused: " + err.Error()
	} else if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, s := range specs {
		lines = append(lines, s.Label+" "+s.Site.String())
	}
	return strings.Join(append(lines, sheet.Notes...), "\n")
}

func expect(t *testing.T, lookups *lookup.Service, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := sitesOf(t, text, lookups); !regexp.MustCompile("(?s)^" + want).MatchString(got) {
			t.Errorf("%.200q\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestSiteLists(t *testing.T) {
	expect(t, nil, map[string]string{
		"SITE,SITECODE,height,Level,LAT,LONG\nNorth plot,N1,2 m,1,61.2,-149.9":                  "North plot 61.2,-149.9\n.*not read: SITECODE, height, Level$",
		"Site,Name,Latitude (°N),Lon_DD,Wind farm,Soil,Install date\nA,B,1,2,C,clay,2020-01-01": "A 1,2\n.*not read: Name, Wind farm, Soil, Install date$",
		"Nr.,Posten,lat,lng,USAF,City\n7,1,1,2,722020,Miami\n9,2,3,4,722030,Tampa":              " 1,2\n 3,4\n.*not read: Nr., Posten, USAF, City$",
		"Site list\nname,lat,lng\nMalm\xf6,55.6,13":                                             "Malmö 55.6,13$",
		"station,lat,lng\nNorth plot,1,2":                                                       "North plot 1,2\n.*head it label",
		"name,coordinates\nYard,\"35.78, -78.64\"":                                              "Yard 35.78,-78.64$",
		"name;lat;lng\nYard;41,390;2,160":                                                       "Yard 41.39,2.16$",

		"lat,lng,Max wind\n1,2,20":      `refused: column "Max wind" is no field`,
		"lat,lng,Wave height\n1,2,2":    `refused: column "Wave height" is no field`,
		"lat,lng,Böen max\n1,2,20":      `refused: column "Böen max".*are its numbers limits`,
		"lat,lng,Lable\n1,2,a":          "refused: .*did you mean label",
		"lat,lng,Expires\n1,2,tomorrow": "refused: .*expires_at",
		"lat,lng,Start date\n1,2,May":   "refused: .*not_before",
	})
}

func TestDegreesMinutesAndSeconds(t *testing.T) {
	const header = "latitude;longitude\n"
	expect(t, nil, map[string]string{
		"name,latitude,longitude\nJetty,\"41°23'24\"\"N\",\"2°9'36\"\"E\"\nWeir,12 30’ 36’’S,45º 15.6' W": "Jetty 41.39,2.16\nWeir -12.51,-45.26$",
		header + `41°23'24"N;2°9'36"E`:     " 41.39,2.16$",
		header + "S 12° 30′ 36″;w45°15,6′": " -12.51,-45.26$",
		header + "-0:30:00;41.39°":         " -0.5,41.39$",
		header + "2°9'36\"E;41°23'24\"N":   "refused: .*one hemisphere, N or S",
		header + "41°73'N;2":               "refused: .*is not degrees, minutes and seconds",
		header + "-41°23'N;2":              "refused: .*a sign or one hemisphere",
	})
}

func TestWorkbooks(t *testing.T) {
	book := excelize.NewFile()
	save := func(errs ...error) string {
		data, err := book.WriteToBuffer()
		if err := errors.Join(append(errs, err)...); err != nil {
			t.Fatal(err)
		}
		return data.String()
	}
	rounded, _ := book.NewStyle(&excelize.Style{NumFmt: 1})
	percent, _ := book.NewStyle(&excelize.Style{NumFmt: 9})
	_, err := book.NewSheet("Sites")
	header := []any{"Site", "Lat", "Lng", "Confidence", "Not before", "Timezone", "Repeat"}
	text := save(err, book.SetCellValue("Sheet1", "A1", "Ask Ann about these"),
		book.SetSheetRow("Sites", "B3", &header),
		book.SetSheetRow("Sites", "B5", &[]any{"Malmö", 55.605, 13.001, 0.8, time.Date(2027, 3, 4, 9, 0, 0, 0, time.UTC), "UTC", true}),
		book.SetCellStyle("Sites", "C5", "D5", rounded), book.SetCellStyle("Sites", "E5", "E5", percent))

	sheet, err := wakecsv.Read(strings.NewReader(text), wake.Request{})
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(sheet.Rows[0].Request)
	for _, want := range []string{`55.605`, `13.001`, `"confidence":0.8`, `"not_before":"2027-03-04 09:00:00"`, `"repeat":true`, `"Malmö"`} {
		if !strings.Contains(string(got), want) || sheet.Rows[0].Line != 5 {
			t.Errorf("row %d is %s, which lacks %s", sheet.Rows[0].Line, got, want)
		}
	}
	expect(t, nil, map[string]string{
		save(book.SetSheetRow("Sheet1", "A2", &header)): "refused: .*both hold a table",
		text[:len(text)/2]:           "refused: it cannot be read as a workbook",
		"\xd0\xcf\x11\xe0 and so on": "refused: .*save it as .xlsx",
	})
}

// gazetteer is a source that knows a few places.
type gazetteer struct{ forecast.Source }

func (gazetteer) Places(_ context.Context, _ *forecast.Upstream, query, _ string) (*lookup.Places, error) {
	found := &lookup.Places{}
	for i, name := range []string{"Salem,Oregon", "Salem,Ohio", "Tromsø,Troms", "Yardley,Pennsylvania"} {
		if name, region, _ := strings.Cut(name, ","); strings.HasPrefix(name, query[:4]) {
			found.Places = append(found.Places, lookup.Place{Place: forecast.Place{Site: forecast.Site{Lat: float64(i), Lng: 9}}, Name: name, Region: region})
		}
	}
	return found, nil
}

func TestAPlaceIsNeverGuessed(t *testing.T) {
	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{gazetteer{synthetic.New()}}, Store: memory.New()})
	if err != nil {
		t.Fatal(err)
	}
	lookups, err := lookup.New(lookup.Config{Forecast: client})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, lookups, map[string]string{
		"Town,State\nTromsø,\nSalem,Ohio": "Tromsø 2,9\nSalem 1,9\nRow 2 is at Tromsø, Troms",
		"name\n\"Salem, Oregon\"":         "Salem, Oregon 0,9",
		"place\nSalem":                    `refused: row 2, column "place": which place.*Salem, Oregon \(0,9\); Salem, Ohio \(1,9\)`,
		"place\nYard":                     "refused: .*which place.*Yardley",
		"site\nTromsø":                    "refused: .*which place",
		"place\nNowhere":                  "refused: .*no place is known",
	})
}

func ExampleRead() {
	const sites = "Site;Lat;Lng;Client\nJetty;41°23'24\"N;2,16;Acme\n"
	sheet, err := wakecsv.Read(strings.NewReader(sites), wake.Request{Recipe: "crane-lift"})
	if err != nil {
		log.Fatal(err)
	}
	// sheet.Register(ctx, engine) would store the wakes.
	row := sheet.Rows[0].Request
	fmt.Println(row.Label, *row.Location.Latitude, *row.Location.Longitude, sheet.Notes)
	// Output: Jetty 41.39 2.16 [These columns are no fields of a wake, and were not read: Client]
}
