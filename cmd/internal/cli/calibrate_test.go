package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCalibrateWritesAFileThatOtherCommandsUse(t *testing.T) {
	const basis = "Errors seen at the yard."
	dir := t.TempDir()
	out := filepath.Join(dir, "yard.json")
	if status, stdout, stderr := runArchiveCommand(t, nil, "calibrate", "--archive", madeUpArchive, "--out", out, "--basis", basis); status != 0 || !strings.Contains(stdout, "precip_mm") {
		t.Fatalf("exit %d: %s%s", status, stdout, stderr)
	}
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("it left %v", files)
	}
	for _, args := range [][]string{
		{"backtest", "--archive", madeUpArchive, "--every", "240h"},
		{"preview", "--lat", "1", "--lng", "2", "--source", "synthetic"},
	} {
		args = append(args, "--rule", "wind_gust_kmh < 30", "--json")
		if status, stdout, stderr := runArchiveCommand(t, []string{"WEATHERWAKE_CALIBRATION=" + out}, args...); status != 0 || !strings.Contains(stdout, basis) {
			t.Errorf("%s: exit %d: %s%s", args[0], status, stdout, stderr)
		}
	}
}
