package explain

import (
	"context"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	sitesAtOnce    = 16
	missesInMemory = 4096
)

// Page returns wakes for a list. To stay quick, it leaves out delivery attempts,
// warnings and the chance of a window that is not yet announced. Most of its time
// goes to reading forecasts, so it explains several sites at once.
func (e *Explainer) Page(ctx context.Context, rows []store.Wake) ([]View, error) {
	views, wakes, bySite := make([]View, len(rows)), make([]*record.Wake, len(rows)), map[forecast.Site][]int{}
	for i, row := range rows {
		var err error
		if wakes[i], err = record.Decode(row, e.Rules); err == nil {
			cell := forecast.Site(wakes[i].Plan.Site).Cell()
			bySite[cell] = append(bySite[cell], i)
		} else if views[i], err = e.NewBatch().unreadableView(ctx, row, err, false); err != nil {
			return nil, err
		}
	}
	var g errgroup.Group
	g.SetLimit(sitesAtOnce)
	for _, positions := range bySite {
		g.Go(func() (err error) {
			b := e.NewBatch()
			for _, i := range positions {
				if views[i], err = b.view(ctx, wakes[i], false); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return views, g.Wait()
}

// listedMisses remembers the closest misses of listed wakes, since pages and
// agents ask for the same list again and again. The zero value is ready to use.
type listedMisses struct {
	once  sync.Once
	cache *lru.Cache[listedKey, record.Misses]
}

// listedKey changes with each check of the wake, and each step of searchGrid.
type listedKey struct {
	id       string
	version  int64
	earliest int64
}

func (l *listedMisses) known() *lru.Cache[listedKey, record.Misses] {
	l.once.Do(func() { l.cache = predict.NewLRU[listedKey, record.Misses](missesInMemory) })
	return l.cache
}

// cloneMisses shares no memory with m, so a caller may change what it is given.
func cloneMisses(m record.Misses) record.Misses {
	m.Unreached, m.Closest = slices.Clone(m.Unreached), clonePointer(m.Closest)
	if miss := m.Closest; miss != nil {
		miss.Suggestion, miss.Failures = clonePointer(miss.Suggestion), slices.Clone(miss.Failures)
		for i, f := range miss.Failures {
			f.By, f.Limit, f.Worst, f.Hours = clonePointer(f.By), clonePointer(f.Limit), clonePointer(f.Worst), slices.Clone(f.Hours)
			miss.Failures[i] = f
		}
	}
	return m
}

func clonePointer[T float64 | webhook.Miss | webhook.Suggestion](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
