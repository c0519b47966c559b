package admit

import (
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/plain"
	"github.com/weatherwake/weatherwake/wake/internal/wakeerr"
)

// ParseTime reads a time as people write it, with the year first. A time with no
// UTC offset is read in the named zone. Blank text gives the zero time.
func ParseTime(field, text, zoneName string) (time.Time, error) {
	const example = "2027-03-01T09:00:00Z"
	words := strings.Fields(strings.NewReplacer("/", "-", "UTC", "Z", "GMT", "Z", "T", " ").Replace(strings.ToUpper(text)))
	if len(words) == 0 {
		return time.Time{}, nil
	}
	tidy := words[0] + "T" + strings.Join(words[1:], "")
	for _, layout := range []string{"2006-1-2T15:04:05", "2006-1-2T15:04", "2006-1-2T"} {
		for _, offset := range []string{"Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse(layout+offset, tidy); err == nil && t.Year() > 1 {
				return t, nil
			}
		}
		if t, err := time.Parse(layout, tidy); err != nil || t.Year() <= 1 {
			continue
		}
		if len(words) == 1 && field == "expires_at" {
			return time.Time{}, wakeerr.Fieldf(field, "%s could mean the start or the end of that day; add a time, as in %s", words[0], example)
		}
		if zoneName == "" {
			return time.Time{}, wakeerr.Fieldf(field, "%q has no UTC offset; add one, as in %s, or set timezone", plain.Line(text, 40), example)
		}
		zone, err := forecast.LoadZone(zoneName)
		if err != nil {
			return time.Time{}, wakeerr.Field("timezone", err)
		}
		return time.ParseInLocation(layout, tidy, zone)
	}
	return time.Time{}, wakeerr.Fieldf(field, "%q is not a time with the year first, such as %s", plain.Line(text, 40), example)
}
