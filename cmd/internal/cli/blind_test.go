package cli_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestAWorkerWhoseClaimsFailDoesNotLookHealthy(t *testing.T) {
	dir := t.TempDir()
	s := newShell(t, "WEATHERWAKE_DATA_DIR="+dir)
	s.expect("worker --once", 0)
	s.expect("register "+lift, 0)
	db, err := sql.Open("sqlite", filepath.Join(dir, "weatherwake.db"))
	noError(t, err)
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), `CREATE TRIGGER broken BEFORE UPDATE ON weatherwake_store_sites BEGIN SELECT RAISE(FAIL, 'no updates'); END`); err != nil {
		t.Fatal(err)
	}

	s.expect("worker --once", 1, "no updates")
	s.expect("doctor --offline", 1, "it cannot check wakes")
	s.expect("register "+lift, 0, "is failing to")
	url := s.serve("worker --http 127.0.0.1:0")
	if status, _ := request(t, http.MethodGet, url+"/readyz", ""); status != http.StatusServiceUnavailable {
		t.Errorf("/readyz gave %d", status)
	}
	if status, _ := request(t, http.MethodGet, s.serve("serve --http 127.0.0.1:0")+"/readyz", ""); status != http.StatusOK {
		t.Errorf("/readyz of a server with no worker gave %d, though it can still take wakes", status)
	}
	if _, metrics := request(t, http.MethodGet, url+"/metrics", ""); !strings.Contains(metrics, "\nweatherwake_unchecked_seconds ") {
		t.Error("the metrics do not tell how long wakes have gone unchecked")
	}
}

func TestDoctorNamesTheSettingWhenDemandPassesTheBudget(t *testing.T) {
	s := newShell(t, "WEATHERWAKE_MAX_CALLS_PER_DAY=5", "WEATHERWAKE_TARGET_PHONE="+newPhone(t).address)
	s.expect("register "+lift, 0, "does not fit the budget")
	s.expect("doctor --offline", 0, "want about 8 calls", "WEATHERWAKE_MAX_CALLS_PER_DAY")
}

func TestATargetThatEchoesItsURLLeaksItNowhere(t *testing.T) {
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprintf(conn, "POST %s HTTP/1.1\r\n\r\n", r.URL)
			conn.Close()
		}
	}))
	defer target.Close()
	dir := t.TempDir()
	s := newShell(t, "WEATHERWAKE_DATA_DIR="+dir, "WEATHERWAKE_LOG_LEVEL=debug",
		"WEATHERWAKE_WEBHOOK_URL="+target.URL+"/hush-path?key=hush-key", "WEATHERWAKE_WEBHOOK_SECRET="+webhook.NewSecret())
	id := value[wake.Wake](s, "register "+lift+"--lead-hours 24").ID
	for _, line := range []string{"worker --once", "status " + id + " --json", "doctor --offline --send-test"} {
		if _, stdout, stderr := s.run(line); strings.Contains(stdout+stderr, "hush-") || !strings.Contains(stdout+stderr, "malformed") {
			t.Errorf("%s must tell the fault and not the URL:\n%s%s", line, stdout, stderr)
		}
	}
	stored, err := os.ReadFile(filepath.Join(dir, "weatherwake.db"))
	if noError(t, err); bytes.Contains(stored, []byte("hush-")) || !bytes.Contains(stored, []byte("malformed")) {
		t.Error("the store must hold the fault and not the URL")
	}
}

func TestOneRunFailsIfNoCheckGotAForecast(t *testing.T) {
	s := newShell(t)
	s.expect("worker --once", 0)
	s.expect("register "+lift+"--source open-meteo", 0)
	s.expect("worker --once", 1, "no check got a forecast")
}
