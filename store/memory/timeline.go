package memory

import (
	"cmp"
	"iter"
	"strings"
	"time"

	"github.com/tidwall/btree"
)

// timeline orders names by a time. Each name has at most one time.
type timeline struct {
	at    map[string]mark
	order *btree.BTreeG[mark]
}

type mark struct {
	micros int64
	name   string
}

func markLess(a, b mark) bool {
	return cmp.Or(cmp.Compare(a.micros, b.micros), strings.Compare(a.name, b.name)) < 0
}

func newTimeline() *timeline {
	return &timeline{at: map[string]mark{}, order: newTree(markLess)}
}

// set moves name to t.
func (l *timeline) set(name string, t time.Time) {
	l.remove(name)
	l.at[name] = mark{t.UnixMicro(), name}
	l.order.Set(l.at[name])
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
		l.order.Delete(old)
		delete(l.at, name)
	}
}

// through yields in order the names whose time is at or before t. The timeline must
// not change meanwhile.
func (l *timeline) through(t time.Time) iter.Seq[string] {
	return func(yield func(string) bool) {
		l.order.Scan(func(m mark) bool { return m.micros <= t.UnixMicro() && yield(m.name) })
	}
}

// earliest returns the first time, or zero if there is none.
func (l *timeline) earliest() time.Time {
	if m, ok := l.order.Min(); ok {
		return time.UnixMicro(m.micros).UTC()
	}
	return time.Time{}
}
