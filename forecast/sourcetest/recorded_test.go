package sourcetest_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/google"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/metnorway"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/rule"
)

// recordedSource reads one service's recordings. sentWetAndDry returns the starts
// of the hours for which the service itself sent an amount under a dry condition.
type recordedSource struct {
	pattern, marker string // the files, and what a file that holds hours contains
	open            func(baseURL string) (forecast.Source, error)
	sentWetAndDry   func(t *testing.T, body []byte) map[int64]bool
}

var recordedSources = []recordedSource{
	{"nws/gridpoint-*.json", "updateTime", func(u string) (forecast.Source, error) { return nws.New(nws.Config{BaseURL: u}) },
		func(*testing.T, []byte) map[int64]bool { return nil }}, // it sends no dry conditions: those are ours
	{"google/hours-*.json", "forecastHours", func(u string) (forecast.Source, error) { return google.New(google.Config{BaseURL: u, APIKey: "k"}) }, googleWetAndDry},
	{"open-meteo/[fasp]*.json", `"hourly"`, func(u string) (forecast.Source, error) { return openmeteo.New(openmeteo.Config{BaseURL: u}) }, openMeteoWetAndDry},
	{"met-norway/*.json", "timeseries", func(u string) (forecast.Source, error) { return metnorway.New(metnorway.Config{BaseURL: u}) }, metWetAndDry},
}

func TestNoRecordedHourContradictsItself(t *testing.T) {
	var all, wet, excused int
	for _, source := range recordedSources {
		rig.EachRecorded(t, source.pattern, func(t *testing.T, body []byte) {
			if !bytes.Contains(body, []byte(source.marker)) {
				return
			}
			sent := source.sentWetAndDry(t, body)
			for _, h := range source.hours(t, body) {
				values := rig.Numbers(h)
				if all++; values[rule.Precip] > 0 {
					wet++
				}
				if fault := rig.Contradiction(h); fault != "" {
					t.Errorf("the hour from %s %s", h.Start, fault)
				}
				if values[rule.Precip] > 0 && isDry(h) {
					if excused++; !sent[h.Start.Unix()] {
						t.Errorf("the hour from %s has %v mm, and is called %s", h.Start, values[rule.Precip], rig.Words(h))
					}
				}
				if amount, known := values[rule.Precip]; known && amount == 0 && values[rule.Snow] > 0 {
					t.Errorf("the hour from %s has snow and no precipitation", h.Start)
				}
			}
		})
	}
	if t.Logf("%d hours, %d of them wet, %d of those sent under a dry condition", all, wet, excused); all > 0 && wet == 0 {
		t.Error("no hour was wet")
	}
}

// hours asks the source directly, since the client would refuse an old reply.
func (s recordedSource) hours(t *testing.T, body []byte) []rule.Hour {
	body = bytes.ReplaceAll(body, []byte("nextPageToken"), []byte("unused"))
	point := rig.OK(`{"properties": {"gridId": "RAH", "gridX": 1, "gridY": 1}}`)
	r := rig.New(t, rig.Config[forecast.Source]{New: s.open, Now: time.Unix(0, 0), Service: rig.Routes{"/": http.Handler(rig.OK(body)), "/points/": point}})
	f, err := rig.Ask(r, func(up *forecast.Upstream) (*forecast.Forecast, error) {
		return r.Source.Fetch(t.Context(), up, r.Next(forecast.Site{Lat: 35, Lng: -78}, 240))
	})
	rig.OrFatal(t, err)
	return f.Hours
}

func googleWetAndDry(t *testing.T, body []byte) map[int64]bool {
	sent := map[int64]bool{}
	for _, h := range rig.Parse[struct {
		ForecastHours []struct {
			Interval         struct{ StartTime time.Time }
			WeatherCondition struct{ Type string }
			Precipitation    struct{ QPF struct{ Quantity float64 } }
		}
	}](t, body).ForecastHours {
		condition := h.WeatherCondition.Type
		sent[h.Interval.StartTime.Unix()] = h.Precipitation.QPF.Quantity > 0 && (strings.Contains(condition, "CL") || condition == "WINDY")
	}
	return sent
}

func openMeteoWetAndDry(t *testing.T, body []byte) map[int64]bool {
	file := rig.Parse[struct {
		Offset int64 `json:"utc_offset_seconds"`
		Hourly struct {
			Time          []json.RawMessage
			Precipitation []float64
			Code          []float64 `json:"weather_code"`
			OldCode       []float64 `json:"weathercode"`
		}
	}](t, body)
	sent, codes := map[int64]bool{}, slices.Concat(file.Hourly.Code, file.Hourly.OldCode)
	for i := range min(len(codes), len(file.Hourly.Precipitation)) {
		label, err := time.Parse(`"2006-01-02T15:04"`, string(file.Hourly.Time[i]))
		end := label.Unix() - file.Offset/3600*3600
		if err != nil {
			end = rig.Parse[int64](t, file.Hourly.Time[i])
		}
		sent[end-3600] = file.Hourly.Precipitation[i] > 0 && codes[i] < 50
	}
	return sent
}

func metWetAndDry(t *testing.T, body []byte) map[int64]bool {
	sent := map[int64]bool{}
	for _, item := range rig.Parse[struct {
		Properties struct {
			Timeseries []struct {
				Time time.Time
				Data map[string]struct {
					Summary map[string]string
					Details map[string]float64
				}
			}
		}
	}](t, body).Properties.Timeseries {
		period, hourly := item.Data["next_1_hours"]
		hours := int64(1)
		if !hourly {
			period, hours = item.Data["next_6_hours"], 6
		}
		symbol := period.Summary["symbol_code"]
		falls := strings.Contains(symbol, "rain") || strings.Contains(symbol, "snow") || strings.Contains(symbol, "sleet")
		for i := range hours {
			sent[item.Time.Unix()+i*3600] = period.Details["precipitation_amount"] > 0 && !falls
		}
	}
	return sent
}

func isDry(h rule.Hour) bool {
	condition, named := h.Category(rule.Condition)
	return named && rule.SeverityOf(condition) <= rule.SeverityFog
}
