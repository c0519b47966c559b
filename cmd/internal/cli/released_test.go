//go:build integration

package cli_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

func TestReleasedCommandsAndSettingsWork(t *testing.T) {
	setting := regexp.MustCompile("`(WEATHERWAKE_[A-Z_]+|[A-Z_]+_API_KEY)`")
	for _, commit := range testenv.Releases() {
		t.Run(commit, func(t *testing.T) {
			manual, breaks := testenv.Manual(t, testenv.Released(t, commit)), testenv.Breaks(t)
			for _, m := range setting.FindAllStringSubmatch(manual["docs/settings.md"], -1) {
				if !slices.Contains(settings.Names(), m[1]) && !breaks[m[1]] {
					t.Errorf("%s is gone with no upgrade step", m[1])
				}
			}
			tryCommands(t, commandsIn(manual), breaks)
		})
	}
}
