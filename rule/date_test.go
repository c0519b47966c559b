package rule_test

import (
	"slices"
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
			err = set.ContradictionWithin(week, time.UTC)
		}
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %v, want %q", rules, err, want)
		}
	}
}

func TestOverruns(t *testing.T) {
	india := zone(t, "Asia/Kolkata")
	for _, c := range []struct {
		rule string
		zone *time.Location
		want string
	}{
		{"local_time in 07:00..16:30", nil, "past 16:30 to 17:00, because an hour is judged by its start. Write 16:00"},
		{"local_time not_in 12:15..13:00", nil, "past 12:15 to 13:00"},
		{"local_time in 07:30..17:00", nil, ""},
		{"local_time in 07:00..17:00", india, "past 17:00 to 17:30"},
		{"local_time in 22:00..05:30", india, ""},
	} {
		got := parse(t, c.rule).Overruns(tuesday, c.zone)
		if !slices.EqualFunc(got, slices.DeleteFunc([]string{c.want}, func(s string) bool { return s == "" }), strings.Contains) {
			t.Errorf("%s in %v: %q, want %q", c.rule, c.zone, got, c.want)
		}
	}
}
