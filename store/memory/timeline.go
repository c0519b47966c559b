package memory

import (
	"time"

	"github.com/tidwall/btree"
)

// timeline orders names by a time. Each name has at most one.
type timeline struct {
	at    map[string]int64
	order *btree.BTreeG[mark]
}

type mark struct {
	micros int64
	name   string
}

func newTimeline() *timeline {
	return &timeline{
		at: map[string]int64{},
		order: newTree(func(a, b mark) bool {
			return a.micros < b.micros || a.micros == b.micros && a.name < b.name
		}),
	}
}

// set moves name to t.
func (l *timeline) set(name string, t time.Time) {
	micros := t.UnixMicro()
	if old, ok := l.at[name]; ok {
		if old == micros {
			return
		}
		l.order.Delete(mark{old, name})
	}
	l.at[name] = micros
	l.order.Set(mark{micros, name})
}

// schedule is set, except that the zero time removes name.
func (l *timeline) schedule(name string, t time.Time) {
	if t.IsZero() {
		l.remove(name)
	} else {
		l.set(name, t)
	}
}

func (l *timeline) remove(name string) {
	if old, ok := l.at[name]; ok {
		l.order.Delete(mark{old, name})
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
