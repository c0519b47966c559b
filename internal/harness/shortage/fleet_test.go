package shortage

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
)

const (
	day       = 24 * time.Hour
	wakeEvery = 2 * day // which is also how long each wake lasts
	tickEvery = 5 * time.Minute
	lateFrom  = 3 * time.Hour
)

// fleet is a number of sites, each of which gets a new wake every two days.
type fleet struct {
	archive     *archive.Archive
	sites       int
	wakes       int
	gust        int
	callsPerDay int
	together    bool // every site's wake is registered at the same time
	hour        int  // in UTC, if they are

	watch    bool
	notifier wake.Notifier // may be nil
}

// loss compares a fleet on its budget with the same fleet on no limit.
type loss struct {
	windows      int     // that were announced with no limit
	missed, late float64 // as shares of those

	unlimitedCallsPerDay float64
}

func (f fleet) rounds() int { return max(1, f.wakes/f.sites) }

// measure counts a window as late if its event or its start is.
func (f fleet) measure(ctx context.Context) (l loss, err error) {
	best, errBest := f.play(ctx, math.MaxInt32)
	got, errGot := f.play(ctx, f.callsPerDay)
	if err := errors.Join(errBest, errGot); err != nil {
		return l, err
	}
	days := float64(f.rounds()) * float64(wakeEvery/day)
	for i, want := range best {
		l.unlimitedCallsPerDay += float64(want.Stats.UpstreamCalls) / days
		if want.Status != wake.Met {
			continue
		}
		l.windows++
		if got[i].Status != wake.Met {
			l.missed++
		} else if got[i].SettledAt.Sub(want.SettledAt) >= lateFrom || got[i].Window.Start.Sub(want.Window.Start) >= lateFrom {
			l.late++
		}
	}
	l.missed, l.late = l.missed/float64(max(1, l.windows)), l.late/float64(max(1, l.windows))
	return l, nil
}

// play returns every wake as it ended, in order of registration.
func (f fleet) play(ctx context.Context, callsPerDay int) ([]wake.Wake, error) {
	source, err := newReplay(f.archive, f.sites, time.Duration(f.rounds()+2)*wakeEvery)
	if err != nil {
		return nil, err
	}
	clock, db := clockwork.NewFakeClockAt(source.start), memory.New()
	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{source}, Store: db, MaxCallsPerDay: callsPerDay, Clock: clock})
	if err != nil {
		return nil, err
	}
	engine, err := wake.New(wake.Config{Store: db, Forecast: client, Notifier: f.notifier, Clock: clock, Retention: 1000 * day})
	if err != nil {
		return nil, err
	}

	// Wakes go on arriving to the end, so that the last ones scored have rivals too.
	total := f.sites * f.rounds()
	wakes := make([]wake.Wake, 0, total)
	for end := f.registeredAfter(total-1) + wakeEvery; clock.Since(source.start) <= end; clock.Advance(tickEvery) {
		for n := len(wakes); f.registeredAfter(n) <= clock.Since(source.start); n++ {
			w, err := engine.Register(ctx, wake.Spec{
				Site: siteNumbered(n % f.sites), Rules: []string{fmt.Sprintf("wind_gust_kmh < %d", f.gust), "precip_mm <= 0"},
				ForHours: 3, WithinHours: wakeEvery.Hours(), Watch: f.watch,
			})
			if err != nil {
				return nil, err
			}
			wakes = append(wakes, w)
		}
		if err := engine.Tick(ctx); err != nil {
			return nil, err
		}
	}
	wakes = wakes[:total]
	for i := range wakes {
		if wakes[i], err = engine.Get(ctx, wakes[i].ID); err != nil {
			return nil, err
		}
	}
	return wakes, nil
}

// registeredAfter returns the time from the start to the registration of wake n.
func (f fleet) registeredAfter(n int) time.Duration {
	if f.together {
		return time.Duration(n/f.sites)*wakeEvery + time.Duration(f.hour)*time.Hour
	}
	return time.Duration(n) * (wakeEvery / time.Duration(f.sites))
}
