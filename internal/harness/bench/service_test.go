package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// service stands in for Open-Meteo, the airports' reports and a webhook's target.
// Every site has the same weather: calm each night, and gusty each afternoon.
type service struct {
	*httptest.Server
	allModels bool // it answers for each model that is asked for, and not as one

	mu       sync.Mutex
	now      time.Time
	replies  map[string][]byte // by the variables and models asked for
	stations map[string][2]float64
}

func newService(now time.Time, allModels bool) *service {
	s := &service{now: now, allModels: allModels, replies: map[string][]byte{}, stations: map[string][2]float64{}}
	mux := http.NewServeMux()
	mux.HandleFunc("/events", func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	mux.HandleFunc("/api/data/metar", s.reports)
	mux.HandleFunc("/v1/forecast", s.forecasts)
	s.Server = httptest.NewServer(mux)
	return s
}

func (s *service) advance(d time.Duration) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = s.now.Add(d)
	clear(s.replies)
	return s.now
}

// weatherAt returns Open-Meteo's value of a variable. Each model and each run has an error of its own.
func weatherAt(variable string, hour int64, noise *rand.Rand) float64 {
	swing := 1 + math.Sin(float64(hour/3600)*math.Pi/12) + noise.NormFloat64()/20
	usual := map[string]float64{
		"wind_gusts_10m": 12 + 14*swing, "wind_speed_10m": 7 + 8*swing, "wind_direction_10m": 200, "temperature_2m": 9 + 4*swing,
		"apparent_temperature": 7 + 4*swing, "dew_point_2m": 5, "relative_humidity_2m": 80 - 10*swing, "visibility": 24000,
	}
	return math.Round(usual[variable]*10) / 10
}

func (s *service) forecasts(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	reply := s.forecast(q.Get("hourly"), q.Get("models"))
	if sites := strings.Count(q.Get("latitude"), ",") + 1; sites > 1 {
		reply = slices.Concat([]byte("["), bytes.Join(slices.Repeat([][]byte{reply}, sites), []byte(",")), []byte("]"))
	}
	_, _ = w.Write(reply)
}

func (s *service) forecast(variables, models string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if reply := s.replies[variables+models]; reply != nil {
		return reply
	}
	suffixes := []string{""}
	if s.allModels && strings.Contains(models, ",") {
		suffixes = strings.Split("_"+strings.ReplaceAll(models, ",", ",_"), ",")
	}
	noise, columns := rand.New(rand.NewPCG(1, uint64(s.now.Unix()))), map[string][]float64{}
	for i := range int64(16 * 24) {
		hour := s.now.Truncate(24*time.Hour).Unix() + i*3600
		columns["time"] = append(columns["time"], float64(hour))
		for variable := range strings.SplitSeq(variables, ",") {
			for _, suffix := range suffixes {
				columns[variable+suffix] = append(columns[variable+suffix], weatherAt(variable, hour, noise))
			}
		}
	}
	hourly, _ := json.Marshal(columns) // only numbers
	reply := fmt.Appendf(nil, `{"timezone":"America/Chicago","current":{"time":%d},"hourly":%s}`, s.now.Unix(), hourly)
	s.replies[variables+models] = reply
	return reply
}

// reports puts an airport at every half degree.
func (s *service) reports(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, hours := r.FormValue("ids"), 0
	_, _ = fmt.Sscan(r.FormValue("hours"), &hours)
	var south, west, north, east float64
	if n, _ := fmt.Sscanf(r.FormValue("bbox"), "%f,%f,%f,%f", &south, &west, &north, &east); n == 4 {
		lat, lng := math.Round(south+north)/2, math.Round(west+east)/2
		id = fmt.Sprintf("K%c%02d", 'A'+int(2*lat)%26, int(-2*lng)%100)
		s.stations[id] = [2]float64{lat, lng}
	}
	noise, reports := rand.New(rand.NewPCG(2, uint64(s.now.Unix()))), []string{}
	for i := range hours {
		at := s.now.Add(-time.Duration(i)*time.Hour - 7*time.Minute)
		knots, degrees := int(weatherAt("wind_speed_10m", at.Unix(), noise)/1.852), int(weatherAt("temperature_2m", at.Unix(), noise))
		raw := fmt.Sprintf("%s %sZ 200%02dKT 10SM CLR %02d/05 A3001 RMK AO2", id, at.UTC().Format("021504"), knots, degrees)
		reports = append(reports, fmt.Sprintf(
			`{"icaoId":%q,"obsTime":%d,"metarType":"METAR","temp":%d,"dewp":5,"wdir":200,"wspd":%d,"rawOb":%q,"lat":%v,"lon":%v}`,
			id, at.Unix(), degrees, knots, raw, s.stations[id][0], s.stations[id][1]))
	}
	fmt.Fprintf(w, "[%s]", strings.Join(reports, ","))
}
