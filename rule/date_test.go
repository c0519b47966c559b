package rule_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

func TestASpanFromADateNeedsTheHoursSince(t *testing.T) {
	for _, c := range []struct {
		since string
		start time.Time
		zone  *time.Location
		want  int
	}{
		{"2026-06-01", tuesday, time.UTC, 24},
		{"2026-06-01", tuesday, zone(t, "America/New_York"), 20},
		{"2026-06-01", tuesday, zone(t, "Asia/Kolkata"), 30},
		{"2026-06-01", tuesday, nil, 38},
		{"2026-06-05", tuesday, time.UTC, 1},
		{"2020-01-01", tuesday, time.UTC, rule.MaxDatedSpanHours},
		{"2026-03-08T02:30", time.Date(2026, 3, 8, 9, 0, 0, 0, time.UTC), zone(t, "America/New_York"), 2},  // skipped
		{"2026-11-01T01:00", time.Date(2026, 11, 1, 9, 0, 0, 0, time.UTC), zone(t, "America/New_York"), 4}, // repeated
	} {
		got := parse(t, "sum precip_mm >= 25 during "+c.since+"..start").NeedsAt(3, c.start, c.zone)
		if got.Before != c.want || !got.Zone {
			t.Errorf("since %s in %v: %+v, want %d hours before", c.since, c.zone, got, c.want)
		}
	}
}

func TestDatesThatRuleOutEveryWindow(t *testing.T) {
	week := rule.Search{ForHours: 30, Earliest: tuesday, Deadline: at(168)}
	for rules, want := range map[string]string{
		"date in 2026-06-08..2026-06-12":                                                 "",
		"date in 2026-06-03,2026-06-04":                                                  "",
		"date in 2025-06-03..2025-06-09":                                                 "no day from 2026-06-02 to 2026-06-08",
		"date in 2025-06-03 or uv_index < 3":                                             "",
		"sun_elevation_deg in 0..6 during start..start+1h":                               "whole forecast hour",
		"sun_elevation_deg in 0..27 during start..start+1h":                              "",
		"date in 2026-06-03":                                                             "30 hours in a row",
		"date < 2026-06-05; date >= 2026-06-05":                                          "contradict",
		"sum snow_cm > 1 during 2026-06-08..start":                                       "too late",
		"sum snow_cm > 1 during 2026-06-08..end":                                         "",
		"sum snow_cm > 900 during 2026-04-01..start":                                     "",
		"sum snow_cm > 1 during 2025-06-01..start":                                       "at most 92 days",
		"snow_cm > 1 during 2026-06-01..end; snow_cm <= 0":                               "contradict",
		"sum snow_cm > 5 during 2026-06-01..end; sum snow_cm < 2 during 2026-06-01..end": "contradict",
		"sum snow_cm > 5 during 2026-06-01..end; sum snow_cm < 2":                        "",
	} {
		set := parse(t, strings.Split(rules, ";")...)
		err := set.Contradiction(week.ForHours)
		if err == nil {
			err = set.ContradictionWithin(week, rule.Place{Lat: 28, Zone: time.UTC})
		}
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %v, want %q", rules, err, want)
		}
	}
}
