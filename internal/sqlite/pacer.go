package sqlite

import "time"

// pacer leaves gaps in a long run of writes. SQLite keeps no queue for its
// write lock, so other processes get it only if they ask during a gap.
type pacer struct {
	gaps      [2]gap
	lastWrite time.Time
}

// gap is a pause of some length that must come every so often.
type gap struct {
	length, every time.Duration
	last          time.Time
}

func newPacer() pacer {
	return pacer{gaps: [2]gap{
		// For programs that use SQLite's busy handler, which asks every 100 ms.
		{length: 105 * time.Millisecond, every: 3 * time.Second},
		// For our own, which ask every lockPoll.
		{length: 3 * lockPoll, every: 100 * time.Millisecond},
	}}
}

// before returns how long to wait before a write that is ready at now.
func (p *pacer) before(now time.Time) time.Duration {
	idle := now.Sub(p.lastWrite)
	var wait time.Duration
	for i := range p.gaps {
		g := &p.gaps[i]
		if idle+wait < g.length && now.Sub(g.last) >= g.every {
			wait = g.length - idle
		}
		if idle+wait >= g.length {
			g.last = now.Add(wait)
		}
	}
	return wait
}

// after notes that a write ended at now.
func (p *pacer) after(now time.Time) { p.lastWrite = now }
