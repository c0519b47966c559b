package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

// Find implements [store.Wakes]. It looks at every wake in the query's state.
func (s *Store) Find(ctx context.Context, q store.Query) ([]store.Wake, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	found := s.matching(&q)
	slices.SortFunc(found, func(a, b *wake) int { return compare(&q, &a.Wake, &b.Wake) })
	var page []store.Wake
	for _, w := range found[:min(len(found), max(q.Limit, 0))] {
		page = append(page, s.withSiteBody(w))
	}
	return page, nil
}

// Count implements [store.Wakes].
func (s *Store) Count(ctx context.Context, q store.Query) (int, error) {
	if err := s.lock(ctx); err != nil {
		return 0, err
	}
	defer s.mu.Unlock()
	return min(len(s.matching(&q)), max(q.Limit, 0)), nil
}

func (s *Store) matching(q *store.Query) (found []*wake) {
	tree := s.byID
	if q.State != "" {
		if tree = s.byState[q.State]; tree == nil {
			return nil
		}
	}
	after := &store.Wake{ID: q.AfterID, WindowStart: kept(q.AfterWindow)}
	tree.Scan(func(w *wake) bool {
		if w.matches(q) && (q.AfterID == "" || compare(q, after, &w.Wake) < 0) {
			found = append(found, w)
		}
		return true
	})
	return found
}

func (w *wake) matches(q *store.Query) bool {
	hasWindow := !w.WindowStart.IsZero() && !w.WindowStart.Before(kept(q.WindowFrom))
	switch {
	case q.Owner != "" && w.Owner != q.Owner,
		q.Tag != "" && !slices.Contains(w.Tags, q.Tag),
		q.Key != "" && w.Key != q.Key && !strings.HasPrefix(w.Key, q.Key+"\x1f"),
		!strings.HasPrefix(w.ID, q.IDPrefix),
		q.Attention != 0 && w.Attention&q.Attention == 0,
		!q.UnderWayAt.IsZero() && !w.underWay(q.UnderWayAt),
		w.underWay(q.NotUnderWayAt),
		q.Soonest && !hasWindow,
		q.NoWindow && hasWindow,
		!strings.Contains(w.SearchText, q.Search):
		return false
	case q.Delivery == store.Pending || q.Delivery == store.Failed:
		return slices.ContainsFunc(w.events, func(e *store.Event) bool { return e.State == q.Delivery })
	}
	return true
}

func (w *wake) underWay(at time.Time) bool {
	return !w.WindowStart.IsZero() && w.WindowStart.Before(kept(at)) && w.WindowEnd.After(kept(at))
}

// compare orders two wakes as q asks.
func compare(q *store.Query, a, b *store.Wake) int {
	if q.Reverse {
		a, b = b, a
	}
	if q.Soonest {
		return cmp.Or(a.WindowStart.Compare(b.WindowStart), strings.Compare(a.ID, b.ID))
	}
	return strings.Compare(b.ID, a.ID)
}
