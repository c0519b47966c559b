package cli_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestAnInstrumentsFileSettlesAWake(t *testing.T) {
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer hook.Close()
	s := newShell(t, "WEATHERWAKE_WEBHOOK_URL="+hook.URL, "WEATHERWAKE_WEBHOOK_SECRET="+webhook.NewSecret())
	id := value[wake.Wake](s, "register "+lift+"--station north-mast --tag cranes").ID
	s.clock.Advance(7 * time.Hour) // the window from 20:00 is now within the lead
	s.expect("worker --once", 0)
	s.expect("outcomes", 0, "No announced window has passed")
	s.clock.Advance(8 * time.Hour)

	s.stdin = "Start;Wind gust (m/s);Battery\n01.03.2027 21:00;5;12\n01.03.2027 22:00;9,5;12\n01.03.2027 23:00;6;12\n"
	s.expect("observe --station north-mast -", 2, "line 2", "--timezone")
	s.expect("observe --station north-mast --timezone Europe/Oslo --dry-run -", 0, `"start":"2027-03-01T21:00:00Z","wind_gust_kmh":34.2`)
	s.expect("status "+id, 0, "unknown", "no hours have been sent")

	s.expect("observe --station north-mast --timezone Europe/Oslo -", 0, "Stored 3 h of wind_gust_kmh", "Battery")
	s.expect("status "+id, 0, "failed", "as measured by north-mast", "the worst was 34.2, 4.2 from the limit")
	s.expect("outcomes", 0, "all 1 0 1 0", "north-mast 1 0 1 0", "tag cranes 1 0 1 0")
	s.expect("outcomes --tag other", 0, "No announced window has passed")
}

func TestObserveTellsWhatItLeftOut(t *testing.T) {
	s := newShell(t)
	s.stdin = "time,temperature_c,precip_mm\n2027-02-28T09:10Z,3,0\n2027-02-28T09:20Z,4,0.2\n"
	s.expect("observe --station mast -", 0, "Stored 1 h of temperature_c", "Left out gusts or amounts in 1 h", "55 minutes")
	for text, cause := range map[string]string{
		"time,wind_gust_ms\n2027-02-28T09:10Z,4\n2027-02-28T09:20Z,5\n": "55 minutes",
		"start,wind_gust_ms\n2027-02-28T09:00Z,-999\n":                  "no instrument could read",
	} {
		s.stdin = text
		s.expect("observe --station mast -", 2, "no hour a value", cause)
		s.expect("observe --station mast --dry-run -", 2, "no hour a value", cause)
	}
}
