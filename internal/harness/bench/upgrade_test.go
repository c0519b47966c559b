package bench

import (
	"reflect"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/store"
)

// The release's own worker fills a store, and is still running when that is migrated.
func TestAWorkerOfTheLastReleaseChangesNothingInAMigratedStore(t *testing.T) {
	ctx := t.Context()
	old, current := must(buildWorker(ctx, lastRelease)), must(buildWorker(ctx, ""))
	for i, db := range databases("postgres://unused") {
		t.Run(db.name, func(t *testing.T) {
			if db.name == "postgres" {
				db = databases(testenv.PostgresURL(t))[i]
			}
			place := must(db.open(ctx))
			defer place.close()
			address := place.address()
			released := must(startWorker(ctx, old, address, false))
			defer released.stop()
			must(0, released.step(0, 3, 2))
			must(released.live(ctx, 24))

			next := must(startWorker(ctx, current, address, false))
			defer next.stop()
			must(0, next.step(24*time.Hour, 1, 0))
			contents := func() []store.Wake { return must(place.store().Find(ctx, store.Query{Limit: 99})) }
			before := contents()
			if err := released.step(24*time.Hour, 0, 0); err == nil || len(before) != 6 || !reflect.DeepEqual(contents(), before) {
				t.Errorf("the old worker's tick gave %v, or changed some of the %d wakes", err, len(before))
			}
			must(next.live(ctx, 24))
			if next.delivered != 6 {
				t.Errorf("the new worker delivered %d events in a day, want one for each wake", next.delivered)
			}
		})
	}
}
