package rule

import (
	"cmp"
	"fmt"
	"time"
)

// Overruns returns a warning for each range of local time that lets a window
// run past the range's end, as 07:00..16:30 does: an hour is judged by its
// start. hourStart is the start of any forecast hour, and a nil zone is UTC.
func (s *Set) Overruns(hourStart time.Time, zone *time.Location) (warnings []string) {
	minute := hourStart.In(cmp.Or(zone, time.UTC)).Minute()
	for i := range s.rules {
		r := &s.rules[i]
		for _, t := range r.tests {
			if t.kind() != TimeOfDay {
				continue
			}
			for _, passing := range t.accepts {
				end := int(passing.hi*60+0.5) % dayMinutes
				over := (minute - end%60 + 60) % 60
				if over != 0 && !t.accepts.contain(t.metric.round(hoursOf(end))) {
					warnings = append(warnings, fmt.Sprintf("%q allows a window that runs past %s to %s, because an hour is judged by its start. Write %s to stay inside.",
						r, t.format(hoursOf(end)), t.format(hoursOf((end+over)%dayMinutes)), t.format(hoursOf((end+over-60+dayMinutes)%dayMinutes))))
				}
			}
		}
	}
	return warnings
}
