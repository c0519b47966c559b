package forecast

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

var (
	zones    sync.Map // of *time.Location by name: loading one reads a file
	zoneWord = regexp.MustCompile(`[a-z]+`)
)

// LoadZone returns the time zone with an IANA name, whatever its letter case
// and with spaces for underscores. A program that may run where there is no
// zone database should import time/tzdata.
func LoadZone(name string) (*time.Location, error) {
	typed := strings.Join(strings.Fields(name), "_")
	key := strings.ToLower(typed)
	if zone, ok := zones.Load(key); ok {
		return zone.(*time.Location), nil
	}
	// These would name the host's zone, which may not be the next host's.
	if key != "" && key != "local" && key != "localtime" {
		for _, spelling := range []string{zoneWord.ReplaceAllStringFunc(key, spellZoneWord), typed} {
			if zone, err := time.LoadLocation(spelling); err == nil {
				zones.Store(key, zone)
				return zone, nil
			}
		}
	}
	return nil, fmt.Errorf("%q is not an IANA time zone, such as Europe/Oslo or UTC", textutil.Line(name, 60))
}

func spellZoneWord(word string) string {
	switch word {
	case "au", "es", "of":
		return word
	case "gmt", "us", "utc":
		return strings.ToUpper(word)
	case "mcmurdo":
		return "McMurdo"
	case "dumontdurville":
		return "DumontDUrville"
	}
	return strings.ToUpper(word[:1]) + word[1:]
}
