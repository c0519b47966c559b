package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
)

// diagnoseChecks tells whether due wakes are being checked, and have the calls.
func diagnoseChecks(d *diagnosis, health wake.Health) {
	const tooLong = 20 * time.Minute
	switch {
	case health.Failure != "":
		d.add("worker", verdictFail, "it cannot check wakes: %s", health.Failure)
	case !health.Working:
		d.add("worker", verdictWarn, "none has ticked on this store lately; run 'weatherwake worker' with these settings")
	case health.Unchecked > tooLong:
		d.add("worker", verdictWarn, "it runs, but a wake has been due for %s without a forecast; that wake's status tells why",
			health.Unchecked.Round(time.Minute))
	default:
		d.add("worker", verdictOK, "last ticked at %s", render.Time(health.LastTick, "UTC"))
	}
	switch checks := health.Checks; {
	case checks.Left() == 0:
		d.add("budget", verdictWarn, "today's %d calls for checks are spent; raise WEATHERWAKE_MAX_CALLS_PER_DAY", checks.PerDay)
	case health.CallsWanted > checks.PerDay:
		d.add("budget", verdictWarn, "the live wakes want about %d calls a day and have %d, so some checks are skipped; "+
			"raise WEATHERWAKE_MAX_CALLS_PER_DAY", health.CallsWanted, checks.PerDay)
	default:
		d.add("budget", verdictOK, "%d of %d calls left for checks, and %d of %d for lookups", checks.Left(),
			checks.PerDay, health.Lookups.Left(), health.Lookups.PerDay)
	}
}

// verifyStore looks for damage that would stop a worker: first in the store's
// own structure, then in the records of the live wakes.
func verifyStore(ctx context.Context, db store.Store, engine *wake.Engine) error {
	if verifier, ok := db.(interface{ Verify(context.Context) error }); ok {
		if err := verifier.Verify(ctx); err != nil {
			return err
		}
	}
	var unreadable int
	var example wake.Wake
	for _, status := range []wake.Status{wake.Pending, wake.Watching} {
		for w, err := range engine.All(ctx, wake.Query{Status: status}) {
			if err != nil {
				return err
			}
			if w.LastError != nil && w.LastError.Kind == "unreadable" {
				unreadable, example = unreadable+1, w
			}
		}
	}
	if unreadable > 0 {
		return fmt.Errorf("live wakes that this version cannot read, and so cannot check: %d; for %s, %w",
			unreadable, example.ID, example.LastError)
	}
	return nil
}
