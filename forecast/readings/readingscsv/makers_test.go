package readingscsv_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/readings/readingscsv"
)

// valuesAt returns one hour's values, as name=value to three decimals.
func valuesAt(file readingscsv.File, start string) string {
	var values []string
	for _, o := range file.Hours {
		if o.Hour.Start.Format("2006-01-02 15") != start {
			continue
		}
		for m := range o.Hour.Metrics().All() {
			v, _ := o.Hour.Value(m)
			values = append(values, fmt.Sprintf("%s=%v", m, math.Round(v*1000)/1000))
		}
		if o.Coldest != nil {
			values = append(values, fmt.Sprint("coldest=", *o.Coldest))
		}
	}
	return strings.Join(values, " ")
}

// every5Minutes returns rows from 09:00 to 11:00.
func every5Minutes(value func(row int) float64) string {
	text := []byte("time,precip_mm\n")
	for i := range 25 {
		text = fmt.Appendf(text, "%s,%v\n", time.Date(2026, 12, 30, 9, 5*i, 0, 0, time.UTC).Format(time.DateTime), value(i))
	}
	return string(text)
}

const nine = "2026-12-30 09"

// The files are our own, in the makers' layouts. Times are in UTC unless a case says otherwise.
var makersFiles = map[string]struct {
	text, zone string
	columns    []string
	want       map[string]string
}{
	"Ecowitt": {text: `Time,Indoor Temperature(℃),Indoor Humidity(%),Outdoor Temperature(℃),Outdoor Humidity(%),Dew Point(℃),Wind(m/s),Gust(m/s),Wind Direction(deg),Hourly Rain(mm),Daily Rain(mm)
2026/12/30 9:00,21.0,40,3.0,85,0.7,2.0,4.0,250,0.0,1.5
2026/12/30 9:30,21.0,40,3.2,84,0.7,2.5,5.0,255,0.0,1.5
2026/12/30 10:00,21.1,40,3.5,83,0.8,2.0,3.0,260,0.0,1.5`,
		want: map[string]string{nine: "wind_gust_kmh=18 wind_speed_kmh=7.2 precip_mm=0 temperature_c=3 relative_humidity_pct=85 dew_point_c=0.7 wind_direction_deg=250"}},
	"Ambient Weather": {text: `Date,Simple Date,Outdoor Temperature (°F),Wind Speed (mph),Wind Gust (mph),Max Daily Gust (mph),Rain Rate (in/hr),Yearly Rain (in),Daily Rain (in),Relative Pressure (inHg),Humidity (%),Indoor Humidity (%)
2026-12-30T05:00:00-05:00,2026-12-30 05:00:00,41,5,10,30,1.2,30.1,0.1,30,80,40
2026-12-30T04:00:00-05:00,2026-12-30 04:00:00,32,5,12,30,1.2,30.0,0.0,30,70,40`,
		want: map[string]string{nine: "wind_gust_kmh=16.093 wind_speed_kmh=8.047 precip_mm=2.54 temperature_c=0 relative_humidity_pct=70 pressure_hpa=1015.917"}},
	"Campbell": {text: `"TOA5","Ridge","CR1000","1","CR1000.Std.32","CPU:ridge.CR1","2","HalfHour"
"TIMESTAMP","RECORD","PanelTemp_F","AirTF_Avg","RH","WS_mph_Avg","WS_mph_Max","WindDir","Rain_in_Tot"
"TS","RN","Deg F","Deg F","%","miles/hour","miles/hour","degrees","inch"
"","","Smp","Avg","Smp","Avg","Max","Smp","Tot"
"2026-12-30 09:00:00",1,60,41,80,10,15,270,0
"2026-12-30 09:30:00",2,60,41,80,10,25,270,0.01
"2026-12-30 10:00:00",3,60,41,80,10,20,270,0.01`,
		want: map[string]string{nine: "wind_gust_kmh=40.234 wind_speed_kmh=16.093 precip_mm=0.508 temperature_c=5 relative_humidity_pct=80 wind_direction_deg=270"}},
	"Campbell, with units only in their row": {text: `TIMESTAMP,PTemp_C,AirTemp_Avg,AirTemp_Min,WS_ms_S_WVT,WindDir_D1_WVT,WindDir_SD1_WVT,SlrW_Avg
TS,Deg C,Deg C,Deg C,meters/second,Deg,Deg,W/m^2
2026-12-30 09:00:00,9,2,1,5,90,12,0
2026-12-30 10:00:00,9,3,-1,NAN,90,12,120`,
		want: map[string]string{nine: "wind_speed_kmh=18 temperature_c=2 wind_direction_deg=90 solar_radiation_wm2=120 coldest=-1"}},
	"HOBO": {zone: "America/Chicago", text: `Plot Title: Orchard
#,"Date Time, GMT-05:00","Temp, °C (LGR S/N: 1234567, SEN S/N: 1234567)","RH, % (LGR S/N: 1234567, SEN S/N: 1234567)",Stopped (LGR S/N: 1234567)
1,12/29/26 6:02,-1.5,90,
2,12/29/26 07:02:00 AM,-0.5,91,
3,12/29/26 7:10,,,Logged`,
		want: map[string]string{"2026-12-29 11": "temperature_c=-1.5 relative_humidity_pct=90", "2026-12-29 12": "temperature_c=-0.5 relative_humidity_pct=91"}},
	"Davis": {text: `North field
12/30/26 9:00 AM : 1 Day
Date & Time,Inside Temp - °C,Barometer - mb,Temp - °C,High Temp - °C,Low Temp - °C,Hum - %,Wind Speed - km/h,Wind Direction,High Wind Speed - km/h,High Wind Direction,Wind Chill - °C,Rain - mm,Rain Rate - mm/h
12/30/26 9:00 AM,20,1010,4,4,4,80,10,NNE,20,E,1,0,0
12/30/26 9:30 AM,20,1010,4,4,4,80,10,--,31,E,1,0.4,9
12/30/26 10:00 AM,20,1010,4,4,4,80,10,N,22,E,1,0.2,4`,
		want: map[string]string{nine: "wind_gust_kmh=31 wind_speed_kmh=10 precip_mm=0.6 temperature_c=4 relative_humidity_pct=80 wind_direction_deg=22.5 pressure_hpa=1010"}},
	"Weather Underground": {zone: "Asia/Tokyo", text: `Time,TemperatureF,DewpointF,PressureIn,WindDirection,WindDirectionDegrees,WindSpeedMPH,WindSpeedGustMPH,Humidity,HourlyPrecipIn,Conditions,dailyrainin,SoftwareType,DateUTC<br>
2026-12-30 01:00:00,50,41,30.01,North,350,5,10,70,0.30,OVC,0.30,Logger 2,2026-12-30 09:00:00,
<br>
2026-12-30 02:00:00,50,41,30.01,Calm,-9999,0,10,70,0.10,OVC,0.40,Logger 2,2026-12-30 10:00:00,
<br>
<!-- 0.070:0 -->`,
		want: map[string]string{nine: "wind_gust_kmh=16.093 wind_speed_kmh=8.047 precip_mm=2.54 temperature_c=10 relative_humidity_pct=70 dew_point_c=5 wind_direction_deg=350"}},
	"units in the cells": {text: `Date,Time,Temperature,Humidity,Speed,Precip. Rate.,Precip. Accum.
2026-12-30,8:59 AM,41.0 °F,80 %,5.0 mph,0.50 in,0.00 in
2026-12-30,9:59 AM,41.0 °F,80 %,5.0 mph,0.50 in,0.10 in`,
		want: map[string]string{nine: "wind_speed_kmh=8.047 precip_mm=2.54 temperature_c=5 relative_humidity_pct=80"}},
	"Home Assistant": {columns: []string{"sensor.gw_outdoor_temperature=temperature_c", "sensor.gw_rain=precip_mm:total"}, text: `entity_id,state,last_changed
sensor.gw_outdoor_temperature,3.5,2026-12-30T07:12:00.000Z
sensor.gw_outdoor_temperature,unavailable,2026-12-30T09:40:00.000Z
sensor.gw_outdoor_temperature,5,2026-12-30T10:40:00.120Z
sensor.gw_outdoor_humidity,88,2026-12-30T07:00:00.000Z
sensor.kitchen_humidity,40,2026-12-30T07:00:00.000Z
sensor.gw_rain,10,2026-12-30T07:00:00.000Z
sensor.gw_rain,10.4,2026-12-30T09:31:00.000Z`,
		want: map[string]string{nine: "precip_mm=0.4 temperature_c=3.5 relative_humidity_pct=88", "2026-12-30 10": "relative_humidity_pct=88"}},
	"compass points": {text: "time;wind_speed_kmh;wind_direction_deg\n2026-12-30 09:00;12,9;NNE\n2026-12-30 10:00;0,0;---\n2026-12-30 11:00;8,0;N",
		want: map[string]string{nine: "wind_speed_kmh=12.9 wind_direction_deg=22.5", "2026-12-30 10": "wind_speed_kmh=0", "2026-12-30 11": "wind_speed_kmh=8 wind_direction_deg=0"}},
	"rows at twenty past": {text: "time,wind_speed_kmh,wind_gust_kmh\n2026-12-30 09:20,8,12\n2026-12-30 10:20,34,47\n2026-12-30 11:20,7,11\n2026-12-30 12:20,6,10",
		want: map[string]string{nine: "wind_gust_kmh=47 wind_speed_kmh=8", "2026-12-30 10": "wind_gust_kmh=34 wind_speed_kmh=34", "2026-12-30 11": "wind_gust_kmh=10 wind_speed_kmh=7"}},
	"newest first as the clocks go back": {zone: "America/Chicago", text: `time,temperature_c,precip_mm
2026-11-01 03:00,1,0
2026-11-01 02:00,2,0
2026-11-01 01:00,3,4
2026-11-01 01:00,4,0
2026-11-01 00:00,5,0`,
		want: map[string]string{"2026-11-01 06": "precip_mm=4 temperature_c=4", "2026-11-01 07": "precip_mm=0 temperature_c=3"}},
	"a frost between two hours": {text: "time,temperature_c\n2026-12-30 09:00,1\n2026-12-30 09:30,-2\n2026-12-30 10:00,1",
		want: map[string]string{nine: "temperature_c=1 coldest=-2"}},
	"thousands": {text: "start\tceiling_m\n2026-12-30 09:00\t1,200\n2026-12-30 10:00\t950.5",
		want: map[string]string{nine: "ceiling_m=1200"}},
	"a running total": {text: every5Minutes(func(i int) float64 { return float64((i + 10) % 16) }), columns: []string{"precip_mm=precip_mm:total"},
		want: map[string]string{nine: "precip_mm=11"}},
	"a sliding hour": {text: every5Minutes(func(int) float64 { return 0.6 }), columns: []string{"2=precip_mm:last_hour"},
		want: map[string]string{nine: "precip_mm=0.6"}},
	"a downpour": {text: every5Minutes(func(int) float64 { return 2 }), columns: []string{"precip_mm=precip_mm:each"},
		want: map[string]string{nine: "precip_mm=24"}},
	"another language": {text: "Zeit;Luft;Böe\n01/12/2026 09:00;3,5;10\n01/12/2026 10:00;3,5;5",
		columns: []string{"zeit=time:day_first", "Luft=temperature_c", "Böe = wind_gust_ms"},
		want:    map[string]string{"2026-12-01 09": "wind_gust_kmh=18 temperature_c=3.5"}},
}

// savedAs returns a file as other programs would save it.
func savedAs(t *testing.T, text string) map[string]string {
	t.Helper()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	saved := map[string]string{
		"as it is": text, "UTF-16": utf16,
		"with CRLF and empty rows": "\ufeff\r\n" + strings.ReplaceAll(text, "\n", "\r\n\r\n"),
		"with CR":                  strings.ReplaceAll(text, "\n", "\r"),
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	if err != nil || strings.ContainsAny(text, ";\t") {
		return saved
	}
	for _, separator := range ";\t" {
		var out strings.Builder
		w := csv.NewWriter(&out)
		w.Comma = separator
		for _, record := range records {
			record = slices.Clone(record)
			for i, cell := range record {
				if _, err := strconv.ParseFloat(cell, 64); err == nil {
					record[i] = strings.Replace(cell, ".", ",", 1)
				}
			}
			_ = w.Write(record)
		}
		w.Flush()
		saved[fmt.Sprintf("with %q and decimal commas", separator)] = out.String()
	}
	book := excelize.NewFile()
	for i, record := range records {
		cells := make([]any, len(record))
		for j, cell := range record {
			cells[j] = cell
			if v, err := strconv.ParseFloat(cell, 64); err == nil && !math.IsNaN(v) {
				cells[j] = v
			} else if at, err := time.Parse(time.DateTime, cell); err == nil {
				cells[j] = at
			}
		}
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &cells); err != nil {
			t.Fatal(err)
		}
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	saved["as a workbook"] = data.String()
	return saved
}

func TestMakersFilesHoweverTheyAreSaved(t *testing.T) {
	for name, c := range makersFiles {
		for how, text := range savedAs(t, c.text) {
			_, file, err := read(text, cmp.Or(c.zone, "UTC"), c.columns...)
			for start, want := range c.want {
				if got := valuesAt(file, start); err != nil || got != want {
					t.Errorf("%s, %s, at %s: the error is %v\n got %s\nwant %s", name, how, start, err, got, want)
				}
			}
		}
	}
}

func TestRainThatIsNotTheRowsOwnIsRefused(t *testing.T) {
	showers := []byte("time,precip_mm\n") // three tips, each seen for an hour
	for i := range 100 {
		showers = fmt.Appendf(showers, "%d,%v\n", 1798621200+300*i, map[bool]float64{true: 0.2}[i%30 > 10 && i%30 <= 22])
	}
	for name, text := range map[string]string{
		"a day's total":   every5Minutes(func(int) float64 { return 2 }),
		"a rising total":  every5Minutes(func(i int) float64 { return float64(i/3) * 0.2 }),
		"a sliding hour":  every5Minutes(func(int) float64 { return 0.6 }),
		"sliding showers": string(showers),
	} {
		if _, _, err := read(text, "UTC"); err == nil || !strings.Contains(err.Error(), `--column "precip_mm=precip_mm:total"`) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

func TestClockChanges(t *testing.T) {
	_, _, err := read("time,temperature_c\n2026-03-08 02:30,1", "America/New_York")
	if err == nil || !strings.Contains(err.Error(), "Etc/GMT+5") {
		t.Errorf("a skipped time gave the error %v", err)
	}
	_, file, err := read("time,temperature_c\n2026-11-01 00:00,1\n2026-11-01 01:00,2\n2026-11-01 02:00,3", "America/New_York")
	if err != nil || file.UnplacedRows != 1 || len(file.Hours) != 2 {
		t.Errorf("a time that could be either of two gave %+v and the error %v", file, err)
	}
}

// A known day has one temperature, gust and rate of rain in each hour. However it
// is cut into rows, those must come back.
func TestAnyCutOfADayGivesTheSameHours(t *testing.T) {
	zone, _ := forecast.LoadZone("Europe/Oslo")
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		begin := []time.Time{time.Date(2026, 10, 24, 12, 0, 0, 0, time.UTC), time.Date(2026, 3, 28, 12, 0, 0, 0, time.UTC)}[seed%2]
		step := time.Duration([]int{1, 2, 3, 5, 6, 10, 12, 15, 20, 30, 60}[random.IntN(11)]) * time.Minute
		var temperature, gust, rain [26]float64
		for h := range rain {
			temperature[h], gust[h], rain[h] = float64(random.IntN(30)), float64(random.IntN(90)), float64(random.IntN(4)*random.IntN(2)*6)
		}
		var rows []string
		total := 500.0
		for since := time.Duration(0); since <= 24*time.Hour; since += step {
			during := max(0, since-1) / time.Hour
			fell := rain[during] * step.Hours()
			if total += fell; random.IntN(20) == 0 && total-fell > fell+1 {
				total = fell
			}
			row := fmt.Sprintf("%s,%v,%v,%.4f", begin.Add(since).In(zone).Format(time.DateTime), temperature[since/time.Hour], gust[during], total)
			rows = append(rows, slices.Repeat([]string{row}, 1+random.IntN(5)/4)...)
		}
		if random.IntN(2) == 0 {
			slices.Reverse(rows)
		}
		_, file, err := read("time,temperature_c,wind_gust_kmh,Total Rain (mm)\n"+strings.Join(rows, "\n"), "Europe/Oslo")
		for h := range 24 {
			want := fmt.Sprintf("wind_gust_kmh=%v precip_mm=%v temperature_c=%v", gust[h], rain[h], temperature[h])
			if got := valuesAt(file, begin.Add(time.Duration(h)*time.Hour).Format("2006-01-02 15")); err != nil || got != want {
				t.Fatalf("seed %d, every %s, hour %d: got %q and the error %v, want %q", seed, step, h, got, err, want)
			}
		}
	}
}
