package memory_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
)

func Example() {
	ctx := context.Background()
	now := time.Date(2027, 3, 1, 6, 0, 0, 0, time.UTC)
	db := memory.New()
	if _, err := db.Create(ctx, store.Wake{ID: "lift", Site: "59.9,10.7", State: "pending", Due: now}); err != nil {
		log.Fatal(err)
	}

	// The first claim leases the wake's site, so the second finds nothing.
	for range 2 {
		claim := store.Claim{Now: now, Until: now.Add(time.Minute), Limit: 10}
		sites, err := db.ClaimSites(ctx, store.SiteClaim{Claim: claim, Wakes: 100, WakesPerSite: 100, Latest: now.Add(time.Hour)})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("claimed", len(sites))
	}
	// Output:
	// claimed 1
	// claimed 0
}
