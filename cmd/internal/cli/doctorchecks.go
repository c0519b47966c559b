package cli

import (
	"time"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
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
		d.add("worker", verdictWarn, "it runs, but a wake has been due for %s without a forecast; that wake's status tells why", health.Unchecked.Round(time.Minute))
	default:
		d.add("worker", verdictOK, "last ticked at %s", render.Time(health.LastTick, "UTC"))
	}
	switch checks := health.Checks; {
	case checks.Left() == 0:
		d.add("budget", verdictWarn, "today's %d calls for checks are spent; raise WEATHERWAKE_MAX_CALLS_PER_DAY", checks.PerDay)
	case health.CallsWanted > checks.PerDay:
		d.add("budget", verdictWarn, "the live wakes want about %d calls a day and have %d, so some checks are skipped; raise WEATHERWAKE_MAX_CALLS_PER_DAY", health.CallsWanted, checks.PerDay)
	default:
		d.add("budget", verdictOK, "%d of %d calls left for checks, and %d of %d for lookups", checks.Left(), checks.PerDay, health.Lookups.Left(), health.Lookups.PerDay)
	}
}
