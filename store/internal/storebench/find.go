package storebench

import (
	"slices"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

// OpenOwned returns a store with n pending wakes. Wake i, from 0, has the id ID(i),
// a body of BodyBytes, the owner "o" and i % 50, the one tag "t" and i % 3, and a
// window that starts i % 383 hours after 1970 began.
type OpenOwned func(b *testing.B, n int) store.Finder

// Find times a full page among 10,000 and among 1,000,000 wakes. The two take
// turns, so that both meet the same noise, and it reports their medians.
func Find(b *testing.B, open OpenOwned) {
	const pageSize = 50
	stores := []store.Finder{open(b, 10_000), open(b, 1_000_000)}
	for _, list := range []struct {
		name  string
		query store.Query
	}{
		{"Owner", store.Query{Owner: "o7"}},
		{"Tag", store.Query{Tag: "t1"}},
		{"Soonest", store.Query{Soonest: true}},
		{"OwnerTag", store.Query{Owner: "o7", Tag: "t1"}},
		{"OwnerSoonest", store.Query{Owner: "o7", Soonest: true}},
		{"TagSoonest", store.Query{Tag: "t1", Soonest: true}},
	} {
		list.query.Limit = pageSize
		b.Run(list.name, func(b *testing.B) {
			var micros [2][]float64
			for b.Loop() {
				for i, db := range stores {
					start := time.Now()
					page, err := db.Find(b.Context(), list.query)
					if len(page) != pageSize {
						b.Fatalf("found %d wakes: %v", len(page), err)
					}
					micros[i] = append(micros[i], time.Since(start).Seconds()*1e6)
				}
			}
			median := func(i int) float64 { return slices.Sorted(slices.Values(micros[i]))[len(micros[i])/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(0), "µs-at-10k")
			b.ReportMetric(median(1), "µs-at-1M")
			b.ReportMetric(median(1)/median(0), "ratio")
		})
	}
}
