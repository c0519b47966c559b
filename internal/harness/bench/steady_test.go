package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
)

// In the steady state, one of a site's wakes is met in each round of checks.
const (
	wakesPerSite = 10
	roundLasts   = cadence.Longest + time.Minute
)

// steady times what a worker does all day: later checks, each site with a fetch
// of its own, and one check in ten making an event.
func steady(ctx context.Context, z sizes, db database) ([]row, error) {
	z.sites = z.due / wakesPerSite
	r, err := openRivals(ctx, z, db)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err := errors.Join(r.visitSites(ctx), r.fill(ctx, z.sites*(wakesPerSite-2), waits)); err != nil {
		return nil, err
	}
	f, err := race(ctx, z.rounds, perSecond,
		contender{"Engine.Tick", r.steadyRound},
		contender{"River, empty jobs", r.queue.jobs(z.due/db.wakesPerJob, riverWorkers)})
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("Steady state: later checks of %d sites, with fetches and events, %s", z.sites, db.title)
	return []row{{work, perSecond, f, []goal{atLeast("rate over River's", ratio(f[0], f[1]), db.steadyOverRiver)}}}, nil
}

// steadyRound gives each site a wake that the next forecast meets, and times the
// checks that read that forecast.
func (f *fleet) steadyRound(ctx context.Context) (float64, error) {
	f.round++
	met := prospect(fmt.Sprint("wind_speed_kmh >= ", f.round*windStep))
	if err := errors.Join(f.fill(ctx, f.sites, met), f.engine.Tick(context.Background())); err != nil {
		return 0, err
	}
	f.clock.Advance(roundLasts)
	f.calls.Store(0)
	f.events.Store(0)
	each, err := f.tick(ctx, f.sites*wakesPerSite)
	return each, errors.Join(err, counted("upstream calls", f.calls.Load(), f.sites), counted("events", f.events.Load(), f.sites))
}
