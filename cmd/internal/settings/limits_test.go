package settings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
)

func TestSourceLimits(t *testing.T) {
	for value, want := range map[string]string{
		"": "map[]",
		"open-meteo.at_once=16,open-meteo.sites_per_request=100": "map[open-meteo:{16 0 100}]",
		"NWS.per-second = 2.5, Open_Meteo.PER_SECOND=none":       "map[nws:{0 2.5 0} open-meteo:{0 -1 0}]",
		"nws.at_once=0":      "a whole number from 1 to 256",
		"nws.per_second=NaN": "a number of 0.1 or more",
		"nws=4":              "SOURCE.LIMIT=NUMBER",
	} {
		limits, err := settings.Settings{SourceLimits: value}.Limits()
		if got := fmt.Sprint(limits, err); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", value, got, want)
		}
	}
}
