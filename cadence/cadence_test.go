package cadence_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
)

var now = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)

func in(minutes int) time.Time { return now.Add(time.Duration(minutes) * time.Minute) }

func TestSchedule(t *testing.T) {
	with := func(change func(*cadence.Schedule)) cadence.Schedule {
		s := cadence.Schedule{Lead: 6 * time.Hour, Last: in(48 * 60)}
		change(&s)
		return s
	}
	plain := with(func(*cadence.Schedule) {})
	sleeper := with(func(s *cadence.Schedule) { s.Sleep = 12 * time.Hour })
	for _, tc := range []struct {
		name      string
		got, want time.Time
	}{
		{"idle", plain.Idle(now), in(180)},
		{"idle, with little between lead and notice", with(func(s *cadence.Schedule) { s.Notice = 4 * time.Hour }).Idle(now), in(120)},
		{"idle, joining a site's beat", with(func(s *cadence.Schedule) { s.Beat = in(-400) }).Idle(now), in(140)},
		{"idle, a little late for the beat", with(func(s *cadence.Schedule) { s.Beat = in(-1) }).Idle(now), in(179)},
		{"idle, on a beat from a clock that is ahead", with(func(s *cadence.Schedule) { s.Beat = in(200) }).Idle(now), in(20)},
		{"a window far off", plain.Toward(now, in(20*60)), in(180)},
		{"a window soon near", plain.Toward(now, in(8*60)), in(120)},
		{"a window almost near", plain.Toward(now, in(6*60+5)), in(30)},
		{"a sleeper and a window far off", sleeper.Toward(now, in(40*60)), in(12 * 60)},
		{"a sleeper and a window tonight", sleeper.Toward(now, in(15*60)), in(9 * 60)},
		{"confirming", plain.Confirming(now, now), in(60)},
		{"confirming, after a check too soon to count", plain.Confirming(now, in(-45)), in(15)},
		{"confirming, when the source had nothing new", plain.Confirming(now, in(-60)), in(30)},
		{"the last call", with(func(s *cadence.Schedule) { s.Last = in(60) }).Idle(now), in(50)},
		{"after the last call", with(func(s *cadence.Schedule) { s.Last = in(10) }).Idle(now), in(10).Add(time.Millisecond)},
		{"a wait past the end", with(func(s *cadence.Schedule) { s.Last = in(60) }).At(now, in(900)), in(50)},
	} {
		if !tc.got.Equal(tc.want) {
			t.Errorf("%s: in %v, want %v", tc.name, tc.got.Sub(now), tc.want.Sub(now))
		}
	}
}

func TestRetryGrowsAndDiffersBySite(t *testing.T) {
	s := cadence.Schedule{Last: in(48 * 60)}
	for failures, least := range map[int]int{1: 4, 2: 8, 3: 16, 6: 128, 7: 180, 1000: 180} {
		if got := s.Retry(now, failures, "a"); got.Before(in(least)) || got.After(in(min(180, least*5/4))) {
			t.Errorf("after %d failures: in %v, want %d minutes and up to a quarter more", failures, got.Sub(now), least)
		}
	}
	if s.Retry(now, 1, "a").Equal(s.Retry(now, 1, "b")) {
		t.Error("two sites retry in step")
	}
}

func TestDeliveryIsRetriedFor72Hours(t *testing.T) {
	d, at, nominal := cadence.Delivery{ID: "msg_1", Since: now}, now, 30*time.Second
	for d.Attempts = 1; ; d.Attempts++ {
		next, ok := d.Next(at)
		if !ok {
			break
		}
		if gap := next.Sub(at); gap > nominal || gap < nominal*4/5 && !next.Equal(in(72*60)) {
			t.Fatalf("gap %d is %v, want about %v", d.Attempts, gap, nominal)
		}
		at, nominal = next, min(2*nominal, 4*time.Hour)
	}
	if !at.Equal(in(72 * 60)) {
		t.Errorf("the last attempt is after %v", at.Sub(now))
	}
}

func TestDeliveryHeedsRetryAfter(t *testing.T) {
	for asked, want := range map[int]int{10: 10, 1_000_000: 72 * 60} {
		if got, _ := (cadence.Delivery{Since: now, Attempts: 1, RetryAt: in(asked)}).Next(now); !got.Equal(in(want)) {
			t.Errorf("asked to wait %d minutes: waits %v", asked, got.Sub(now))
		}
	}
}

func ExampleSchedule() {
	now := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	s := cadence.Schedule{Lead: 6 * time.Hour, Last: now.Add(45 * time.Hour)}
	fmt.Println("no window:", s.Idle(now).Format("15:04"))
	fmt.Println("a window at 17:00:", s.Toward(now, now.Add(8*time.Hour)).Format("15:04"))
	// Output:
	// no window: 12:00
	// a window at 17:00: 11:00
}
