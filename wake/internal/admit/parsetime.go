package admit

import (
	"errors"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// ParseTime reads a time as people write it. A time with no UTC offset is read in
// the named zone. Blank text gives the zero time.
func ParseTime(field, text, zoneName string) (time.Time, error) {
	const example = "2027-03-01T09:00:00Z"
	if strings.TrimSpace(text) == "" {
		return time.Time{}, nil
	}
	shown := textutil.Line(text, 40)
	stamp, err := textutil.ParseDate(text, textutil.UnknownOrder)
	switch {
	case errors.Is(err, textutil.ErrAmbiguousDate):
		return time.Time{}, spec.Invalidf(field, "%q %v; put the year first, as in %s", shown, err, example)
	case err != nil || stamp.In(time.UTC).Year() <= 1:
		return time.Time{}, spec.Invalidf(field, "%q is not a date and time; put the year first, as in %s", shown, example)
	case stamp.Offset != nil:
		return stamp.In(stamp.Offset).UTC(), nil
	case !stamp.HasClock && field == "expires_at":
		return time.Time{}, spec.Invalidf(field, "%s could mean the start or the end of that day; add a time, as in %s", shown, example)
	case zoneName == "":
		return time.Time{}, spec.Invalidf(field, "%q has no UTC offset; add one, as in %s, or set timezone", shown, example)
	}
	zone, err := forecast.LoadZone(zoneName)
	if err != nil {
		return time.Time{}, spec.Invalid("timezone", err)
	}
	return stamp.In(zone), nil
}
