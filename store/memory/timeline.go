package memory

import (
	"cmp"
	"time"

	"github.com/tidwall/btree"
)

// timeline orders names by a time, then by a rank. Each name has at most one time.
type timeline struct {
	at    map[string]mark
	order *btree.BTreeG[mark]
}

type mark struct {
	micros int64
	rank   int
	name   string
}

func markLess(a, b mark) bool {
	if c := cmp.Or(cmp.Compare(a.micros, b.micros), cmp.Compare(a.rank, b.rank)); c != 0 {
		return c < 0
	}
	return a.name < b.name
}

func newTimeline() *timeline {
	return &timeline{at: map[string]mark{}, order: newTree(markLess)}
}

// set moves name to t.
func (l *timeline) set(name string, t time.Time) { l.move(mark{t.UnixMicro(), 0, name}) }

func (l *timeline) move(m mark) {
	if old, ok := l.at[m.name]; ok {
		if old == m {
			return
		}
		l.order.Delete(old)
	}
	l.at[m.name] = m
	l.order.Set(m)
}

// schedule is set, except that the zero time removes name.
func (l *timeline) schedule(name string, t time.Time) { l.scheduleRanked(name, t, 0) }

func (l *timeline) scheduleRanked(name string, t time.Time, rank int) {
	if t.IsZero() {
		l.remove(name)
	} else {
		l.move(mark{t.UnixMicro(), rank, name})
	}
}

func (l *timeline) remove(name string) {
	if old, ok := l.at[name]; ok {
		l.order.Delete(old)
		delete(l.at, name)
	}
}

// through returns the first names whose time is at or before t.
func (l *timeline) through(t time.Time, limit int) []string {
	var names []string
	last := t.UnixMicro()
	l.order.Scan(func(m mark) bool {
		if m.micros > last || len(names) >= limit {
			return false
		}
		names = append(names, m.name)
		return true
	})
	return names
}

// earliest returns the first time, or zero if there is none.
func (l *timeline) earliest() time.Time {
	if m, ok := l.order.Min(); ok {
		return time.UnixMicro(m.micros).UTC()
	}
	return time.Time{}
}
