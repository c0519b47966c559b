// Package find finds wakes by more than their id, on any store.
package find

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const pageSize = 500

// In returns the store's own Finder. For a store that has none it returns a Finder
// that gives the same answers by reading the wakes, in time that grows with their
// number.
func In(s store.Store) store.Finder {
	if finder, ok := store.Ability[store.Finder](s); ok {
		return finder
	}
	return scanner{s}
}

type scanner struct{ store store.Store }

func (s scanner) Count(ctx context.Context, q store.Query) (int, error) {
	rows, err := s.Find(ctx, q)
	return len(rows), err
}

func (s scanner) Find(ctx context.Context, q store.Query) (found []store.Wake, err error) {
	if q.Delivery != "" {
		return nil, fmt.Errorf("%w: finding wakes by their delivery needs a store that is a store.Finder", errors.ErrUnsupported)
	}
	compare, after := order(q), store.Wake{ID: q.AfterID, WindowStart: q.AfterWindow}
	list := store.WakeQuery{State: q.State, Limit: pageSize}
	listOrder := !q.Soonest && !q.Reverse // the order is the store's own, so the scan can stop early
	if listOrder {
		list.Before = q.AfterID
	}
	if listOrder && q.Owner+q.Tag+q.Search+q.Key == "" && !q.NoWindow && !q.Attention {
		list.Limit = q.Limit
	}
	for {
		page, err := s.store.List(ctx, list)
		if err != nil {
			return nil, err
		}
		for _, row := range page {
			list.Before = row.ID
			if row = record.Indexed(row); matches(q, row) && (q.AfterID == "" || compare(row, after) > 0) {
				found = append(found, row)
			}
		}
		slices.SortFunc(found, compare)
		found = found[:min(len(found), q.Limit)]
		if len(page) < list.Limit || listOrder && len(found) == q.Limit {
			return found, nil
		}
	}
}

func matches(q store.Query, row store.Wake) bool {
	hasWindow := !row.WindowStart.IsZero()
	return (q.Owner == "" || row.Owner == q.Owner) &&
		(q.Tag == "" || slices.Contains(row.Tags, q.Tag)) &&
		(q.Key == "" || row.Key == q.Key || strings.HasPrefix(row.Key, q.Key+record.KeySeparator)) &&
		strings.Contains(row.SearchText, q.Search) &&
		(!q.Attention || row.Attention) &&
		(!q.NoWindow || !hasWindow) &&
		(!q.Soonest || hasWindow && !row.WindowStart.Before(q.WindowFrom))
}

func order(q store.Query) func(a, b store.Wake) int {
	return func(a, b store.Wake) int {
		if q.Reverse {
			a, b = b, a
		}
		if q.Soonest {
			return cmp.Or(a.WindowStart.Compare(b.WindowStart), cmp.Compare(a.ID, b.ID))
		}
		return cmp.Compare(b.ID, a.ID)
	}
}
