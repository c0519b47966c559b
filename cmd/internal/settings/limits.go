package settings

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
)

var spacedEquals = regexp.MustCompile(`\s*=\s*`)

// Limits reads SourceLimits, such as "open-meteo.at_once=16, nws.per_second=2".
// The client that is given the limits checks the names of the sources.
func (s Settings) Limits() (map[string]forecast.Limits, error) {
	limits := map[string]forecast.Limits{}
	for _, item := range List(spacedEquals.ReplaceAllString(s.SourceLimits, "=")) {
		name, value, _ := strings.Cut(item, "=")
		source, limit, _ := strings.Cut(name, ".")
		source = strings.ReplaceAll(source, "_", "-")
		l := limits[source]
		var want string
		switch strings.ReplaceAll(limit, "-", "_") {
		case "at_once":
			l.AtOnce, want = wholeNumber(value, 256)
		case "sites_per_request":
			l.SitesPerRequest, want = wholeNumber(value, 100)
		case "per_second":
			l.PerSecond, want = rate(value)
		default:
			want = "SOURCE.LIMIT=NUMBER, where LIMIT is at_once, per_second or sites_per_request"
		}
		if want != "" {
			return nil, fmt.Errorf("WEATHERWAKE_SOURCE_LIMITS holds %q; it must be %s", item, want)
		}
		limits[source] = l
	}
	return limits, nil
}

// wholeNumber and rate return the value, or else what it should have been.

func wholeNumber(text string, most int) (n int, want string) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, fmt.Sprintf("a whole number from 1 to %d", most)
	}
	return n, ""
}

func rate(text string) (perSecond float64, want string) {
	if text == "none" {
		return -1, ""
	}
	perSecond, err := strconv.ParseFloat(text, 64)
	if err != nil || !(perSecond >= 0.1) || math.IsInf(perSecond, 0) {
		return 0, `a number of 0.1 or more, or "none"`
	}
	return perSecond, ""
}
