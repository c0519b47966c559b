package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// history returns the last days of an anemometer, as a multiple of the forecast's wind.
func history(now time.Time, days int, factor float64) string {
	text := []byte("start,wind_speed_kmh\n")
	for at := now.Truncate(time.Hour).AddDate(0, 0, -days); at.Before(now.Truncate(time.Hour)); at = at.Add(time.Hour) {
		text = fmt.Appendf(text, "%s,%.1f\n", at.Format(time.RFC3339), factor*breeze(at))
	}
	return string(text)
}

func TestANewStationIsUsefulAtOnce(t *testing.T) {
	s, services := newPastShell(t)
	s.expect("stations", 0, "No stations.")
	s.stdin = history(s.clock.Now(), 10, 1/3.6)
	s.expect("observe --station mast -", 0, "stations learn")
	s.expect("stations learn mast", 2, "--lat and --lng")
	s.expect("register --station mast --rule 'wind_speed_kmh < 20'"+raleigh, 0)
	s.expect("stations learn mast", 0, "Days learned: 10", "reads 28% of the forecast's wind", "wind_speed_kmh -1")
	s.expect("doctor --offline", 1, "warn station mast reads 28%", "ok metar")
	s.expect("stations confirm mast", 0, "Confirmed It reads 28%")

	s.stdin = history(s.clock.Now(), 10, 1.1)
	if out := s.expect("observe --station mast -", 0, "Days learned: 10") + s.expect("stations", 0, "wind_speed_kmh +1."); strings.Contains(out, "28%") {
		t.Errorf("a corrected history left a doubt:\n%s", out)
	}
	requests := services.requests.Load()
	if s.expect("observe --station mast -", 0); services.requests.Load() != requests {
		t.Error("sending the same file again fetched forecasts")
	}
	if out := s.expect("backtest --station mast --rule 'wind_speed_kmh < 20' --for-hours 2 --within-hours 12", 0, "wakes from"); strings.Contains(out, "stands in") {
		t.Errorf("the backtest did not take the station as its truth:\n%s", out)
	}
	s.expect("stations forget mast", 0, "Days learned: 0")
	s.expect("stations forget mast --owner acme", 2, "has sent nothing")
	s.expect("stations mast", 2, "confirm, forget or learn")
}

func TestStationTokensAreChecked(t *testing.T) {
	for tokens, want := range map[string]string{
		"mast":           "is not station:token",
		"mast:a/b":       "only letters, digits",
		"none:abc":       "a station's name",
		"a:abc,b:abc":    "token of an earlier pair",
		"mast:operators": "WEATHERWAKE_HTTP_TOKEN",
	} {
		newShell(t, "WEATHERWAKE_HTTP_TOKEN=operators", "WEATHERWAKE_STATION_TOKENS="+tokens).expect("stations", 2, want)
	}
	newShell(t, "WEATHERWAKE_STATION_TOKENS=acme/mast:abc").expect("doctor --offline", 0, "mast has a token, but has uploaded nothing")
}
