package cli_test

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

func TestAWorkerWhoseClaimsFailDoesNotLookHealthy(t *testing.T) {
	dir := t.TempDir()
	s := newShell(t, "WEATHERWAKE_DATA_DIR="+dir)
	s.expect("worker --once", 0)
	s.expect("register "+lift, 0)
	db, err := sql.Open("sqlite", filepath.Join(dir, "weatherwake.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), `CREATE TRIGGER broken BEFORE UPDATE ON weatherwake_wakes BEGIN SELECT RAISE(FAIL, 'no updates'); END`); err != nil {
		t.Fatal(err)
	}

	s.expect("worker --once", 1, "no updates")
	s.expect("doctor --offline", 1, "it cannot check wakes")
	s.expect("register "+lift, 0, "is failing to")
	url := s.serve("worker --http 127.0.0.1:0")
	if status, _ := request(t, http.MethodGet, url+"/readyz", ""); status != http.StatusServiceUnavailable {
		t.Errorf("/readyz gave %d", status)
	}
	if _, metrics := request(t, http.MethodGet, url+"/metrics", ""); !strings.Contains(metrics, "\nweatherwake_unchecked_seconds ") {
		t.Error("the metrics do not tell how long wakes have gone unchecked")
	}
}

func TestDoctorNamesTheSettingWhenDemandPassesTheBudget(t *testing.T) {
	s := newShell(t, "WEATHERWAKE_MAX_CALLS_PER_DAY=5")
	s.expect("register "+lift, 0, "WEATHERWAKE_MAX_CALLS_PER_DAY")
	s.expect("doctor --offline", 0, "want about 8 calls", "WEATHERWAKE_MAX_CALLS_PER_DAY")
}
