package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake"
)

// Digests reads Digest: schedules such as "phone 06:30 Europe/Berlin", each with any
// weekdays after it, separated by semicolons.
func (s Settings) Digests() (schedules []wake.DigestSchedule, _ error) {
	for item := range strings.SplitSeq(s.Digest, ";") {
		words := strings.FieldsFunc(item, func(r rune) bool { return unicode.IsSpace(r) || r == ',' })
		if len(words) == 0 {
			continue
		}
		schedule, err := parseDigest(words)
		if err != nil {
			return nil, fmt.Errorf("WEATHERWAKE_DIGEST %w; it must look like 'phone 06:30 Europe/Berlin', with any weekdays after it", err)
		}
		schedules = append(schedules, schedule)
	}
	return schedules, nil
}

func parseDigest(words []string) (d wake.DigestSchedule, err error) {
	d.Target = strings.ToLower(words[0])
	switch {
	case len(words) < 3:
		return d, errors.New("lacks a target, a time or a zone")
	case !targetName.MatchString(d.Target): // it is not quoted, as it may be an address
		return d, errors.New("must start with a target's name, and never an address")
	}
	at, err := time.Parse("15:04", strings.Replace(words[1], ".", ":", 1))
	if err != nil {
		return d, fmt.Errorf("has the time %.20q, which is not from 00:00 to 23:59", words[1])
	}
	d.Hour, d.Minute = at.Hour(), at.Minute()
	d.Zone, err = forecast.LoadZone(words[2])
	if err != nil {
		return d, fmt.Errorf("has %.60q, which is no IANA time zone", words[2])
	}
	week := []time.Weekday{time.Sunday, time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday}
	for _, word := range words[3:] {
		i := slices.IndexFunc(week, func(day time.Weekday) bool {
			return len(word) >= 3 && strings.HasPrefix(strings.ToLower(day.String())+"s", strings.ToLower(word))
		})
		if i < 0 {
			return d, fmt.Errorf("has %.20q, which is no weekday such as Mon", word)
		}
		d.Weekdays = append(d.Weekdays, week[i])
	}
	return d, nil
}
