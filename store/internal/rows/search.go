package rows

import (
	"context"

	"github.com/weatherwake/weatherwake/store"
)

// mostToSort is the most wakes of one tag that are read to be put soonest first.
const mostToSort = 2000

// Search is a query, with what is needed to choose its index.
type Search struct {
	store.Query

	// CommonTag is set if the query's tag is on too many wakes to sort. A page of
	// them is then sooner found by going through the windows in order.
	CommonTag bool
}

// NewSearch returns the search for a query. It counts wakes only for a query that
// no one index serves: a tag, soonest first, across all owners.
func NewSearch(ctx context.Context, finder store.Finder, q store.Query) (Search, error) {
	if q.Tag == "" || !q.Soonest || q.Owner != "" {
		return Search{Query: q}, nil
	}
	tagged, err := finder.Count(ctx, store.Query{Tag: q.Tag, Limit: mostToSort})
	return Search{Query: q, CommonTag: tagged == mostToSort}, err
}
