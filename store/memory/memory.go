// Package memory keeps wakes in the memory of one process. It suits tests,
// simulations and work that need not outlive the program: nothing is durable.
package memory

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/btree"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

// Store is a [store.Store] in memory. It copies the slices
// that it is given and those that it returns.
type Store struct {
	mu sync.Mutex

	wakes map[string]*wake
	keys  map[string]*wake

	byID     *btree.BTreeG[*wake]
	byState  map[string]*btree.BTreeG[*wake]
	bySite   *btree.BTreeG[*wake] // live wakes, by Site and Due
	dueWakes *timeline            // live wakes that have a Due
	prunable *timeline            // settled wakes with nothing left to deliver, by SettledAt

	sites    map[string]*site
	dueSites *btree.BTreeG[*site]

	events    map[store.EventState]*btree.BTreeG[*store.Event]
	allEvents *btree.BTreeG[*store.Event]
	dueEvents *btree.BTreeG[*store.Event] // the first pending event of each wake and target, by Due
	waiting   *timeline                   // wakes, by the CreatedAt of their oldest pending event

	values   expiring[[]byte]
	counters expiring[int]
}

var _ store.Store = (*Store)(nil)

// New returns an empty store.
func New() *Store {
	return &Store{
		wakes:     map[string]*wake{},
		keys:      map[string]*wake{},
		byID:      newTree(wakeLess),
		byState:   map[string]*btree.BTreeG[*wake]{},
		bySite:    newTree(wakeSiteLess),
		sites:     map[string]*site{},
		dueSites:  newTree(func(a, b *site) bool { return rows.CompareSites(&a.Site, &b.Site) < 0 }),
		dueWakes:  newTimeline(),
		prunable:  newTimeline(),
		events:    map[store.EventState]*btree.BTreeG[*store.Event]{},
		allEvents: newTree(eventLess),
		dueEvents: newTree(dueLess),
		waiting:   newTimeline(),
		values:    newExpiring[[]byte](),
		counters:  newExpiring[int](),
	}
}

// lock takes the store's lock, unless ctx is done.
func (s *Store) lock(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	return nil
}

func newTree[T any](less func(a, b T) bool) *btree.BTreeG[T] {
	return btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})
}

// treeFor returns trees[key], which it adds if need be.
func treeFor[K comparable, T any](trees map[K]*btree.BTreeG[T], key K, less func(a, b T) bool) *btree.BTreeG[T] {
	if trees[key] == nil {
		trees[key] = newTree(less)
	}
	return trees[key]
}

func wakeLess(a, b *wake) bool { return a.ID < b.ID }

func wakeSiteLess(a, b *wake) bool {
	return cmp.Or(strings.Compare(a.Site, b.Site), a.Due.Compare(b.Due), strings.Compare(a.ID, b.ID)) < 0
}

func compareEvents(a, b *store.Event) int {
	return cmp.Or(strings.Compare(a.WakeID, b.WakeID), cmp.Compare(a.Sequence, b.Sequence), strings.Compare(a.Target, b.Target))
}

func eventLess(a, b *store.Event) bool { return compareEvents(a, b) < 0 }

func dueLess(a, b *store.Event) bool {
	if a.Due.Equal(b.Due) {
		return eventLess(a, b)
	}
	return a.Due.Before(b.Due)
}

// kept returns t as a store gives it back.
func kept(t time.Time) time.Time { return t.Truncate(time.Microsecond).UTC() }

// clone copies b. Like the SQL stores, it makes no difference between empty
// and nil.
func clone(b []byte) []byte {
	if len(b) == 0 {
		return nil
	}
	return bytes.Clone(b)
}
