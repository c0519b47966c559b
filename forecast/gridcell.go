package forecast

import "context"

// Sites in one cell of a source's grid get the same forecast from it, so one
// fetch serves them all. A site's cell is known from its last forecast. For each
// cell, the store names the site that was fetched last.

func gridKey(source, cell string) string { return "grid/" + source + "/" + cell }

// fromNeighbour returns a forecast that serves the scope, if one has been fetched
// for another site in the grid cell of old.
func (c *Client) fromNeighbour(ctx context.Context, s *sourceState, old *entry, scope Scope) *entry {
	mine, now := old.forecast, c.clock.Now()
	named, _ := c.store.Load(ctx, gridKey(mine.Source, mine.GridCell), now) // a lost name only costs a request
	neighbour, err := ParsePlace(string(named))
	if err != nil || neighbour.Site == mine.Site.Cell() {
		return nil
	}
	theirs, _ := c.load(ctx, cacheKey{mine.Source, neighbour.Site})
	if !theirs.serves(scope, now) || theirs.forecast.GridCell != mine.GridCell || theirs.forecast.Zone != mine.Zone {
		return nil
	}
	theirs.forecast.Site = mine.Site
	return old.followedBy(theirs.forecast, s.Keep)
}

// offerToNeighbours names a forecast's site as the last fetched in its grid cell.
func (c *Client) offerToNeighbours(ctx context.Context, e *entry) {
	f, now := e.forecast, c.clock.Now()
	key, site := gridKey(f.Source, f.GridCell), f.Site.Cell().String()
	if named, err := c.store.Load(ctx, key, now); err == nil && string(named) != site {
		_, _ = c.store.Swap(ctx, key, named, []byte(site), now, now.Add(keepHistoryFor)) // a lost name only costs a request
	}
}
