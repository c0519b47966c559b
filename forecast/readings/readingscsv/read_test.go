package readingscsv_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/readings/readingscsv"
)

func read(text, zoneName string, columns ...string) (string, readingscsv.File, error) {
	var options readingscsv.Options
	if zoneName != "" {
		options.Zone, _ = forecast.LoadZone(zoneName)
	}
	for _, text := range columns {
		column, err := readingscsv.ParseColumn(text)
		if err != nil {
			return "", readingscsv.File{}, err
		}
		options.Columns = append(options.Columns, column)
	}
	file, err := readingscsv.Read(strings.NewReader(text), options)
	hours, _ := json.Marshal(file.Hours)
	return string(hours), file, err
}

func TestEveryWayOfSavingGivesTheSameHours(t *testing.T) {
	const want = `[{"precip_mm":0,"start":"2027-03-13T23:00:00Z","wind_speed_kmh":18},{"precip_mm":2.54,"start":"2027-03-14T00:00:00Z"}]`
	for name, text := range map[string]string{
		"clean":            "start,wind_speed_kmh,precip_mm\n2027-03-13T23:00:00Z,18,0\n2027-03-14T00:00:00Z,,2.54\n",
		"a spreadsheet":    "\ufeffNorth mast;;\r\n;;\r\nStart;Wind speed (km/h);Precip [mm]\r\n14.03.2027 00:00;18,0;0\r\n;;\r\n14.03.2027 01:00;n/a;2,54\r\n",
		"tabs and units":   "start\twind_speed_ms\tprecip_in\tbattery\n2027-03-14 00:00:00+01\t5\t0\t12\n2027-03-14 01:00:00+0100\t-999\t0.1\t12",
		"a US logger":      "Date,Start,Wind Speed kmh,Precip mm\n3/14/2027,1:00 AM,--,2.54\n3/14/2027,12:00 am,18,0\n",
		"day first":        "start,wind_speed_kmh,precip_mm\n14/03/27 00:00,18,0\n14/03/27 01:00,,2.54\n",
		"seconds since 70": "start,wind_speed_kmh,precip_mm\n1804978800,18,0\n1804982400000,NaN,2.54\n",
		"repeated rows":    "start,wind_speed_kmh,precip_mm\n2027-03-13T23:00Z,18,0\nstart,wind_speed_kmh,precip_mm\n2027-03-13T23:00Z,18,0\n2027-03-14T00:00Z,,2.54\n",
		"JSON lines":       "\n" + `{"start":"2027-03-13T23:00:00Z","wind_speed_kmh":18,"precip_mm":"0"}` + "\r\n\r\n" + `{"start":"2027-03-14T00:00:00Z","wind_speed_kmh":null,"precip_mm":2.54,"x":{}}`,
		"a row of units":   "start,wind_speed_kmh,precip_mm\nTS,km/h,mm\n,Avg,Tot\n2027-03-13T23:00Z,18,0\n2027-03-14T00:00Z,INF,2.54\n",
		"a failed formula": "start,wind_speed_kmh,precip_mm\n2027-03-13T23:00Z,18,0\n2027-03-14T00:00Z,#DIV/0!,2.54\n",
		"Python's NaN":     `{"start": "2027-03-13T23:00Z", "wind_speed_kmh": 18, "precip_mm": 0}{"start": "2027-03-14T00:00Z", "wind_speed_kmh": NaN, "precip_mm": 2.54}`,
		"NaN in a string":  `{"start":"2027-03-13T23:00Z","wind_speed_kmh":18,"precip_mm":0,"note":"x\": NaN, y"}{"start":"2027-03-14T00:00Z","precip_mm":2.54}`,
		"Windows-1252":     "M\xe9t\xe9o\nstart,wind_speed_kmh,precip_mm\n2027-03-13T23:00Z,18,0\n2027-03-14T00:00Z,\x97,2.54\n",
		"a JSON array":     want,
	} {
		if got, _, err := read(text, "Europe/Oslo"); err != nil || got != want {
			t.Errorf("%s: got %s and the error %v", name, got, err)
		}
	}
}

func TestReadingsBecomeHours(t *testing.T) {
	var logger strings.Builder // every ten minutes from 08:40 to 10:10
	logger.WriteString("time,temperature_c,wind_gust_kmh,precip_mm\n")
	for i := range 10 {
		fmt.Fprintf(&logger, "%s,%d,%d,0.2\n", time.Date(2027, 3, 1, 8, 40+10*i, 0, 0, time.UTC).Format(time.RFC3339), i, 20+i)
	}
	for name, c := range map[string]struct{ text, zone, want string }{
		"part of an hour gives no gust or amount": {logger.String(), "",
			`[{"precip_mm":1.2,"start":"2027-03-01T09:00:00Z","temperature_c":2,"wind_gust_kmh":28},{"start":"2027-03-01T10:00:00Z","temperature_c":8,"warmest_c":9}]`},
		"a reading ends its hour": {"time,temperature_f,precip_mm\n2027-03-01T09:51Z,50,T\n", "",
			`[{"precip_mm":0.05,"start":"2027-03-01T09:00:00Z"},{"start":"2027-03-01T10:00:00Z","temperature_c":10}]`},
		"the clocks go back": {"start,precip_mm\n2026-10-25 02:00,1\n2026-10-25 02:00,2\n2026-10-25 03:00,3\n", "Europe/Oslo",
			`[{"precip_mm":1,"start":"2026-10-25T00:00:00Z"},{"precip_mm":2,"start":"2026-10-25T01:00:00Z"},{"precip_mm":3,"start":"2026-10-25T02:00:00Z"}]`},
		"a line of an archive's truth": {`{"start":"2027-03-01T09:00:00Z","wind_gust_kmh":12,"gust_reported":false}`, "",
			`[{"start":"2027-03-01T09:00:00Z","wind_gust_kmh":12,"gust_reported":false}]`},
	} {
		if got, _, err := read(c.text, c.zone); err != nil || got != c.want {
			t.Errorf("%s: got %s and the error %v, want %s", name, got, err, c.want)
		}
	}
	_, file, _ := read("start,wind_speed_kmh,Rain\n2027-03-01T09:00Z,-999,1\n", "")
	if file.OutOfRange != 1 || fmt.Sprint(file.IgnoredColumns) != "[Rain]" {
		t.Errorf("what was left out is not told: %+v", file)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	const header = "start,precip_mm\n"
	for text, want := range map[string]string{
		"":                                       "no header row",
		"start,rain\n2027-03-01T09:00Z,1\n":      "named for a metric and its unit",
		header:                                   "no readings",
		header + "2027-03-01 09:00,1\n":          "line 2: the time \"2027-03-01 09:00\" has no offset",
		header + "01/03/2027 09:00Z,1\n":         "the day or the month first",
		header + "2027-03-01,1\n":                "a date and a time of day",
		header + "2027-03-01T09:00Z,1,5\n":       "line 2 has 3 cells",
		header + "2027-03-01T09:00Z,wet\n":       `line 2: precip_mm: "wet" is not a number`,
		header + "2027-03-01T09:00Z,\"1,234\"\n": "thousands or a decimal",
		header + "2027-03-01T09:00Z,1\n\n2027-03-01T09:00Z,2\n":       "lines 2 and 4 give different values",
		"time,precip_mm\n2027-03-01T09:00Z,1\n2027-03-02T09:00Z,2\n":  "over an hour apart",
		"start,precip_mm,precip_in\n2027-03-01T09:00Z,1,1\n":          "two columns give precip_mm",
		`{"start":"2027-03-01T09:00Z","precip_mm":1}` + "\n\n{\"star": "line 3: expected a JSON object",
		`{"precip_mm":1}`:                                                                       "a column of times",
		strings.Repeat(" ", 64<<20+1):                                                           "over the limit of 64 MiB",
		header + strings.Repeat(",", 15<<20):                                                    "line 2 is over the limit of 256 KiB",
		header + strings.Repeat("1,", 600):                                                      "the limit is 500",
		header + "2027-03-01T09:00Z,\"1\n2027-03-01T10:00Z,2\n":                                 "line 2 opens a quote",
		"start\tprecip_mm\n2027-03-01T09:00Z\t1,200\n":                                          "thousands or a decimal",
		"time,Lufttemperatur,Wind (km/h)\n2027-03-01T09:00Z,1,2\n":                              `--column "Lufttemperatur=temperature_c"`,
		"time,temperature_c\n2027-07-01T15:00Z,84\n":                                            "if they are in °F",
		"time,AirTC\nTS,Deg F\n2027-03-01T09:00Z,1\n":                                           "named for °C, but its values are marked °F",
		"entity_id,state,last_changed\nsensor.outdoor_temperature,3,2027-03-01T09:00:00.000Z\n": "looks like a temperature",
		"entity_id,state,last_changed\nsensor.rain_mm,3,2027-03-01T09:00:00.000Z\n":             "no amount to add up",
	} {
		if _, _, err := read(text, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got the error %v, want %q", text, err, want)
		}
	}
}
