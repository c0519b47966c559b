package api

// Page says which part of a list an answer holds.
type Page struct {
	Total      int  `json:"total"`
	Count      int  `json:"count"`
	Offset     int  `json:"offset"`
	HasMore    bool `json:"has_more"`
	NextOffset *int `json:"next_offset"`
}

// CutPage returns up to limit items from offset, neither of which may be negative.
// further counts the items that exist beyond those in all.
func CutPage[T any](all []T, offset, limit, further int) ([]T, Page) {
	rest := all[min(offset, len(all)):]
	items := rest[:min(limit, len(rest))]
	page := Page{Total: len(all) + further, Count: len(items), Offset: offset}
	if next := offset + len(items); next < page.Total {
		page.HasMore, page.NextOffset = true, &next
	}
	return items, page
}
