package cli

import (
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/forecast/archive"
)

func TestRecordAddsToAnArchiveWithinTheBudget(t *testing.T) {
	dir := t.TempDir()
	args := []string{"record", "--archive", dir, "--lat", "35.78", "--lng", "-78.64", "--source", "synthetic", "--hours", "48"}
	if status, _, stderr := runArchiveCommand(t, []string{"WEATHERWAKE_MAX_LOOKUPS_PER_DAY=0"}, args...); status != exitFailure || !strings.Contains(stderr, "budget") {
		t.Errorf("with no budget, exit %d: %s", status, stderr)
	}
	if status, stdout, stderr := runArchiveCommand(t, nil, args...); status != 0 || !strings.Contains(stdout, "48 hours from synthetic") {
		t.Fatalf("exit %d: %s%s", status, stdout, stderr)
	}
	a, err := archive.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if is := a.At(0); a.Len() != 1 || is.IssuedAt.Format("15:04") != "09:30" || len(is.Hours) != 48 || is.Hours[0].Start.Hour() != 9 {
		t.Errorf("%d issuances, the first at %s with %d hours", a.Len(), is.IssuedAt, len(is.Hours))
	}
}
