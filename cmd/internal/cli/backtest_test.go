package cli

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/wake/backtest"
)

const madeUpArchive = "../../../fixtures/archive"

// runArchiveCommand runs the program with a store of its own, and returns its
// exit status and all that it printed.
func runArchiveCommand(t *testing.T, environ []string, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, problems strings.Builder
	clock := clockwork.NewFakeClockAt(time.Date(2027, 3, 1, 9, 30, 0, 0, time.UTC))
	environ = append(environ, "WEATHERWAKE_DATA_DIR="+t.TempDir(), "WEATHERWAKE_OBSERVATIONS=off")
	status = Run(t.Context(), "", Process{Args: args, Environ: environ, Stdout: &out, Stderr: &problems, Clock: clock})
	return status, out.String(), problems.String()
}

func TestBacktestReportsAndWritesEachWake(t *testing.T) {
	perWake := filepath.Join(t.TempDir(), "wakes.jsonl")
	args := []string{"backtest", "--archive", madeUpArchive, "--rule", "wind_gust_kmh < 20", "--for-hours", "6", "--every", "24h"}
	status, stdout, stderr := runArchiveCommand(t, nil, append(args, "--json", "--per-wake", perWake)...)
	var report backtest.Report
	if err := json.Unmarshal([]byte(stdout), &report); status != 0 || stderr != "" || err != nil || report.Chosen.Wakes != 38 {
		t.Fatalf("exit %d, %v: %s%s", status, err, stdout, stderr)
	}

	text, err := os.ReadFile(perWake)
	if err != nil {
		t.Fatal(err)
	}
	byType := map[string]int{}
	for line := range strings.Lines(string(text)) {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &fields); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]string{"calls", "confidence", "registered_at", "settled_at", "type", "window_start"}, slices.Sorted(maps.Keys(fields))); diff != "" {
			t.Fatal(diff)
		}
		if expired := string(fields["type"]) == `"wake.expired"`; expired != (string(fields["window_start"]) == "null") {
			t.Errorf("a window belongs to a wake that was met: %s", line)
		}
		byType[string(fields["type"])]++
	}
	if met, expired := byType[`"wake.met"`], byType[`"wake.expired"`]; met == 0 || expired == 0 || met+expired != 38 {
		t.Errorf("got %v", byType)
	}

	if _, stdout, _ = runArchiveCommand(t, nil, append(args, "--every", "1 D", "--per-wake", "-")...); stdout != string(text) {
		t.Errorf("printed other lines:\n%s", stdout)
	}

	_, stdout, _ = runArchiveCommand(t, nil, args...)
	for _, want := range []string{"38 wakes from 2025-03-12", "polling every 15 min", "the default", "\n2025-04 ", "Calibration gap", "Nothing has been measured"} {
		if !strings.Contains(stdout, want) {
			t.Errorf("no %q in\n%s", want, stdout)
		}
	}
}

func TestBacktestSaysWhatItHadToAssume(t *testing.T) {
	dir := t.TempDir()
	issuances, err := os.ReadFile(filepath.Join(madeUpArchive, "made-up.jsonl.gz"))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "a.jsonl.gz"), issuances[:len(issuances)/4], 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	status, stdout, stderr := runArchiveCommand(t, nil, "backtest", "--archive", dir, "--rule", "precip_probability_pct < 30")
	if status != 0 || !strings.Contains(stdout, "No truth file has precip_probability_pct") || !strings.Contains(stderr, "cut short") {
		t.Errorf("exit %d: %s%s", status, stdout, stderr)
	}
}

func TestArchiveCommandsRefuseBadInput(t *testing.T) {
	damaged := t.TempDir()
	if err := os.WriteFile(filepath.Join(damaged, "a.jsonl"), []byte("\n{]\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	try := func(more ...string) []string {
		return append([]string{"backtest", "--archive", madeUpArchive, "--rule", "wind_gust_kmh < 30"}, more...)
	}
	record := func(more ...string) []string {
		return append([]string{"record", "--archive", t.TempDir(), "--source", "synthetic", "--lat", "1"}, more...)
	}
	for want, args := range map[string][]string{
		"give --archive":           {"backtest", "--rule", "wind_gust_kmh < 30"},
		"a.jsonl:2: ":              try("--archive", damaged),
		"such as 30m, 6h or 1d":    try("--every", "6"),
		"from a minute to a year":  try("--every", "0"),
		"--per-wake: ":             try("--archive", damaged, "--per-wake", filepath.Join(damaged, "wakes.jsonl")),
		"--out: ":                  {"calibrate", "--archive", damaged + "/.", "--out", filepath.Join(damaged, "a.jsonl")},
		"(--for-hours)":            try("--for-hours", "200"),
		"(--expires-at)":           try("--expires-at", "2027-03-01T00:00:00Z"),
		"--lat and --lng":          record(),
		"--hours is 0":             record("--lng", "2", "--hours", "0"),
		"terms of google forbid":   record("--lng", "2", "--source", "Google"),
		"too short to calibrate":   {"calibrate", "--archive", "../../../forecast/archive/testdata/v1", "--out", filepath.Join(damaged, "c.json")},
		"an archive is a folder o": {"calibrate", "--archive", filepath.Join(damaged, "a.jsonl")},
	} {
		if status, stdout, stderr := runArchiveCommand(t, nil, args...); status != exitBadInput || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%q: exit %d, want %q: %s%s", args, status, want, stdout, stderr)
		}
	}
}
