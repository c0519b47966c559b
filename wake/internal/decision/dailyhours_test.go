package decision_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"github.com/weatherwake/weatherwake/wake/internal/decision"
)

func TestParseDailyHours(t *testing.T) {
	for text, want := range map[string]string{
		"07:00..20:00": "07:00..20:00", " 7:00 .. 20:00\r\n": "07:00..20:00", "7..20": "07:00..20:00", "07:00-20:00": "07:00..20:00",
		"7 AM to 8:30 PM": "07:00..20:30", "07.30–19.00": "07:30..19:00", "0730-1900": "07:30..19:00",
		"22:00..06:00": "22:00..06:00", "18..24:00": "18:00..00:00", " ": "",

		"7": "two local times", "7..25": "two local times", "7.5..20": "two local times", "07:00..20:60": "two local times",
		"7..9..20": "two local times", "07:00..07:00": "same time of day", "00:00..24:00": "leave it out", "23:50..00:10": "at least 30 minutes",

		"9-5": "two ways", "8:30 to 5:30": "two ways", "12-5": "two ways", "7..7": "two ways", "7am-10": "two ways", "1-5pm": "two ways", "10-6am": "two ways",
		"22-6": "22:00..06:00", "7-12": "07:00..12:00", "7am-20:00": "07:00..20:00", "09:00..05:00": "09:00..05:00", "11:00..10:00": "11:00..10:00",
	} {
		hours, err := decision.ParseDailyHours(text)
		if err == nil && hours.String() != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives %q and error %v, want %q", text, hours, err, want)
		}
	}
}

// The answer is checked against the wall clock, minute by minute, around changes
// of clocks by an hour, by half an hour and at midnight.
func TestDailyHoursFollowTheLocalClock(t *testing.T) {
	changes := [][2]string{
		{"America/New_York", "2027-03-14"}, {"America/New_York", "2027-11-07"}, {"Australia/Lord_Howe", "2027-10-03"},
		{"America/Santiago", "2027-09-05"}, {"America/Santiago", "2027-04-04"}, {"Asia/Kolkata", "2027-01-01"},
	}
	rapid.Check(t, func(t *rapid.T) {
		change := rapid.SampledFrom(changes).Draw(t, "change")
		zone, err := time.LoadLocation(change[0])
		if err != nil {
			t.Fatal(err)
		}
		from, length := 30*rapid.IntRange(0, 47).Draw(t, "from"), 30*rapid.IntRange(1, 47).Draw(t, "length")
		hours := decision.DailyHours{From: from, Until: (from + length) % 1440}
		onTheClock := func(at time.Time) bool {
			return (at.In(zone).Hour()*60+at.In(zone).Minute()-from+1440)%1440 < length
		}
		day, _ := time.ParseInLocation(time.DateOnly, change[1], zone)
		start := day.Add(time.Duration(rapid.IntRange(-1500, 400).Draw(t, "minute")) * time.Minute)
		want := start
		for onTheClock(want) == onTheClock(start) {
			want = want.Add(time.Minute)
		}
		got := fmt.Sprint(hours.Includes(start, zone), hours.NextChange(start, zone))
		if want := fmt.Sprint(onTheClock(start), want.UTC()); got != want {
			t.Errorf("%s from %s: got %s, want %s", hours, start, got, want)
		}
	})
}
