package sqlite

import (
	"testing"
	"time"
)

func TestPacer(t *testing.T) {
	const write, writes = 10 * time.Millisecond, 1000
	for idle, mostWaited := range map[time.Duration]time.Duration{
		0:                      writes * write / 15,
		time.Millisecond:       writes * write / 15,
		5 * time.Millisecond:   writes * write / 20,
		200 * time.Millisecond: 0,
	} {
		p, now := newPacer(), time.Unix(0, 0)
		short, long := now, now // when a gap of each kind last ended
		var waited time.Duration
		for range writes {
			wait := p.before(now)
			now, waited = now.Add(wait), waited+wait
			if idle+wait > 2*lockPoll {
				short = now
			}
			if idle+wait > 100*time.Millisecond {
				long = now
			}
			if now.Sub(short) > 100*time.Millisecond || now.Sub(long) > 3100*time.Millisecond {
				t.Fatalf("writes %v apart: no short gap for %v, no long one for %v", idle, now.Sub(short), now.Sub(long))
			}
			p.after(now.Add(write))
			now = now.Add(write + idle)
		}
		if waited > mostWaited {
			t.Errorf("writes %v apart waited %v in all, want at most %v", idle, waited, mostWaited)
		}
	}
}
