package cli_test

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/internal/harness/airports"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

// pastServices stands in for Open-Meteo's previous runs and for the airports.
// Each forecast temperature is its lead in days, so that a test can tell the runs apart.
type pastServices struct {
	requests, failFrom atomic.Int64
}

func breeze(at time.Time) float64 { return 15 + 10*math.Sin(float64(at.Unix())/40_000) }

func newPastShell(t *testing.T) (*shell, *pastServices) {
	s, p := newShell(t), &pastServices{}
	stations := airports.Service{Now: s.clock.Now, Airports: []airports.Airport{
		{ID: "KRDU", Lat: 35.89, Lng: -78.78, Weather: func(at time.Time) airports.Weather {
			return airports.Weather{WindKnots: int(breeze(at) / 1.5), TemperatureC: float64(at.Hour())}
		}},
		{ID: "KJNX", Lat: 35.54, Lng: -78.39, Weather: airports.Steady(3)},
		{ID: "KDEN", Lat: 39.85, Lng: -104.66, Weather: airports.Steady(3)},
	}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		switch n, failFrom := p.requests.Add(1), p.failFrom.Load(); {
		case failFrom > 0 && n >= failFrom:
			http.Error(w, "try later", http.StatusConflict)
		case req.URL.Path == "/v1/forecast":
			servePreviousRuns(w, req)
		default:
			stations.ServeHTTP(w, req)
		}
	}))
	t.Cleanup(server.Close)
	s.env = append(s.env, "WEATHERWAKE_OBSERVATIONS=on", "WEATHERWAKE_OPEN_METEO_URL="+server.URL, "WEATHERWAKE_METAR_URL="+server.URL, "WEATHERWAKE_IEM_URL="+server.URL)
	return s, p
}

func servePreviousRuns(w http.ResponseWriter, req *http.Request) {
	from, _ := time.Parse(time.DateOnly, req.FormValue("start_date"))
	last, _ := time.Parse(time.DateOnly, req.FormValue("end_date"))
	hourly := map[string][]float64{}
	add := func(name string, value float64) {
		for model := range strings.SplitSeq(req.FormValue("models"), ",") {
			hourly[name+"_"+model] = append(hourly[name+"_"+model], value)
		}
	}
	for at := from; at.Before(last.AddDate(0, 0, 1)); at = at.Add(time.Hour) {
		hourly["time"] = append(hourly["time"], float64(at.Unix()))
		for name := range strings.SplitSeq(req.FormValue("hourly"), ",") {
			switch variable, day, _ := strings.Cut(name, "_previous_day"); variable {
			case "temperature_2m":
				lead, _ := strconv.ParseFloat(day, 64)
				add(name, lead)
			case "wind_speed_10m":
				add(name, math.Round(breeze(at)))
			}
		}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"timezone": "America/New_York", "hourly": hourly})
}

const raleigh = " --lat 35.7796 --lng -78.6382 "

func TestBackfillShowsNoValueBeforeItWasPublished(t *testing.T) {
	s, _ := newPastShell(t)
	dir := t.TempDir()
	s.expect("record --backfill 10d --archive "+dir+raleigh, 0, "2027-02-19 to 2027-02-28", "what KRDU measured", "whole days")
	a, err := archive.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if a.Len() != 40 || len(a.Observations()) != 240 || len(a.Warnings()) > 0 {
		t.Fatalf("got %d issuances, %d measured hours and the warnings %v", a.Len(), len(a.Observations()), a.Warnings())
	}
	live := []string{"cmc_gem_seamless", "dwd_icon_seamless", "ecmwf_ifs", "ncep_gfs_seamless", "ncep_nbm_conus"}
	if !slices.Equal(a.Models(), live) {
		t.Errorf("the archive has the models %q, and a live check %q", a.Models(), live)
	}
	for is := range a.All() {
		if len(is.Hours) != 72 || is.Zone != "America/New_York" {
			t.Fatalf("the issuance of %s has %d hours and the zone %q", is.IssuedAt, len(is.Hours), is.Zone)
		}
		for _, h := range is.Hours {
			lead, _ := h.Value(rule.Temperature)
			published := h.Start.Add(time.Hour).AddDate(0, 0, -int(lead)).Add(8 * time.Hour)
			if early := is.IssuedAt.Sub(published); early < 0 || early >= 24*time.Hour {
				t.Fatalf("at %s, the hour from %s has a run that was published at %s", is.IssuedAt, h.Start, published)
			}
		}
	}
}

func TestBackfillResumes(t *testing.T) {
	s, services := newPastShell(t)
	dir := t.TempDir()
	command := "record --backfill 40d --archive " + dir + raleigh
	expectRequests := func(want int64) {
		t.Helper()
		if got := services.requests.Swap(0); got != want {
			t.Errorf("%d requests were made, want %d", got, want)
		}
	}
	services.failFrom.Store(5) // two months of forecasts, the search and one month of truth go well
	s.expect(command, 1, "January 2027: iem: HTTP 409", "goes on from there")
	services.failFrom.Store(0)
	expectRequests(5)
	s.expect(command, 0)
	expectRequests(1)
	s.expect(command, 0)
	expectRequests(0)

	for range 2 { // each day's run replaces the files of the month under way
		s.clock.Advance(24 * time.Hour)
		s.expect(command, 0)
		expectRequests(2)
	}
	if files, _ := os.ReadDir(dir); len(files) != 6 {
		t.Errorf("the folder holds %v, want two files for each of three months", files)
	}
	s.expect(command+"--station kjnx", 2, "holds what KRDU measured, not KJNX")
}

func TestBacktestAndCalibrateFetchASitesPast(t *testing.T) {
	s, services := newPastShell(t)
	report := value[backtest.Report](s, "backtest --backfill 20d --rule 'wind_speed_kmh < 20' --for-hours 3 --every 1d"+raleigh)
	if report.Chosen.Wakes < 15 || report.Chosen.FalsePct == 0 || len(report.StandIn) > 0 {
		t.Errorf("the station is windier than the forecast, but the report is %+v", report)
	}
	services.requests.Store(0)
	s.expect("calibrate --backfill 20d --out "+filepath.Join(t.TempDir(), "c.json")+raleigh, 0, "wind_speed_kmh", "KRDU", "whole days")
	if n := services.requests.Load(); n > 0 {
		t.Errorf("%d requests were made for an archive that was there", n)
	}
}

func TestBackfillSaysWhatItCannotDo(t *testing.T) {
	s, _ := newPastShell(t)
	record := func(flags string) string { return "record --archive " + t.TempDir() + " " + flags }
	s.expect(record("--backfill 3d --lat 10 --lng 10"), 0, "no measurements")
	for flags, want := range map[string]string{
		"--backfill 12h":                  "whole days",
		"--backfill 20y":                  "from 1 to 3660",
		"--backfill 3d --source nws":      "nws keeps no past forecasts",
		"--backfill 3d --hours 200":       "160 at most",
		"--backfill 3d --station my-mast": "only an airport",
		"--backfill 3d --station KDEN":    "km from the site",
		"--station KRDU":                  "add --backfill",
	} {
		s.expect(record(flags+raleigh), 2, want)
	}
}
