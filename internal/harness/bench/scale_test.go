package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/wake"
)

// scale keeps a fleet of each size at once, so that they can take turns.
func scale(ctx context.Context, z sizes, db database) ([]row, error) {
	fleets := make([]*fleet, len(z.fleets))
	for i := range fleets {
		f, err := openFleet(ctx, db, z.sites)
		if err != nil {
			return nil, err
		}
		defer f.close()
		fleets[i], f.rareEvery = f, max(1, z.fleets[i]/rareWakes)
	}
	var filling errgroup.Group
	for i, f := range fleets {
		filling.Go(func() error {
			if err := f.visitSites(ctx); err != nil {
				return err
			}
			return f.fill(ctx, z.fleets[i]-z.sites, waits)
		})
	}
	if err := filling.Wait(); err != nil {
		return nil, err
	}
	var rows []row
	for _, part := range []func(context.Context, sizes, []*fleet) ([]row, error){allDue, singleCalls, workerMemory} {
		more, err := part(ctx, z, fleets)
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	for i := range rows {
		rows[i].Work += ", " + db.title
	}
	return rows, nil
}

func wakes(n int) string { return fmt.Sprint(n, " wakes") }

// allDue times two ticks of each fleet, in which every wake is due. In the
// first the forecasts are there already; in the second every site needs a new one.
func allDue(ctx context.Context, z sizes, fleets []*fleet) ([]row, error) {
	first := row{Work: "First check of every wake", Unit: perSecond}
	again := row{Work: "Later check of every wake, fetches included", Unit: perSecond}
	calls := row{Work: fmt.Sprintf("Upstream calls for both checks of %d sites", z.sites), Unit: requests}
	for i, f := range fleets {
		each, err := f.tick(labelled(ctx, "first check"), z.fleets[i]-z.sites)
		if err != nil {
			return nil, err
		}
		first.Figures = append(first.Figures, summarise(wakes(z.fleets[i]), perSecond.fromNanoseconds(each)))
	}
	for i, f := range fleets {
		f.clock.Advance(cadence.Longest + time.Minute)
		each, err := f.tick(labelled(ctx, "later check"), z.fleets[i])
		if err != nil {
			return nil, err
		}
		again.Figures = append(again.Figures, summarise(wakes(z.fleets[i]), perSecond.fromNanoseconds(each)))
		calls.Figures = append(calls.Figures, summarise(wakes(z.fleets[i]), float64(f.calls.Load())))
	}
	for _, r := range []*row{&first, &again} {
		for i := 1; i < len(fleets); i++ {
			growth := float64(z.fleets[i]) / float64(z.fleets[i-1])
			name := fmt.Sprintf("time at %d over %d", z.fleets[i], z.fleets[i-1])
			r.Goals = append(r.Goals, atMost(name, growth*ratio(r.Figures[i-1], r.Figures[i]), 1.2*growth))
		}
	}
	calls.Goals = []goal{atMost(callsPerSite, calls.Figures[len(fleets)-1].Median/float64(2*z.sites), 1)}
	return []row{first, again, calls}, nil
}

const callsPerSite = "calls for each site and check"

// singleCalls times what should not care how many wakes there are.
func singleCalls(ctx context.Context, z sizes, fleets []*fleet) ([]row, error) {
	var rows []row
	for _, work := range []struct {
		name   string
		times  int
		call   func(*fleet, context.Context) error
		vacuum bool
	}{
		{name: "Tick with nothing due, straight after all those checks", times: z.reads, call: (*fleet).idle},
		{name: "Tick with nothing due, once vacuumed", times: z.reads, call: (*fleet).idle, vacuum: true},
		{name: "Get of any wake", times: z.reads, call: (*fleet).get},
		{name: "List of 50 from any cursor", times: z.reads / 5, call: (*fleet).list},
		{name: "List of 50 by owner", times: z.reads, call: (*fleet).listByOwner},
		{name: "List of 50 by tag", times: z.reads, call: listing(wake.Query{Tag: rareName})},
		{name: "List of 50 by soonest window", times: z.reads, call: listing(wake.Query{Order: "soonest"})},
		{name: "Search for a rare word", times: z.reads / 5, call: (*fleet).search},
		{name: "Register", times: z.commits / 5, call: (*fleet).register}, // last, as it leaves wakes due
	} {
		contenders := make([]contender, len(fleets))
		for i, f := range fleets {
			if work.vacuum {
				if err := f.vacuum(ctx); err != nil {
					return nil, err
				}
			}
			contenders[i] = contender{wakes(z.fleets[i]), medianOf(work.times, func(ctx context.Context) error { return work.call(f, ctx) })}
		}
		f, err := race(ctx, z.rounds, microseconds, contenders...)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", work.name, err)
		}
		aim := atMost("time at the most over the fewest", ratio(f[len(f)-1], f[0]), 2)
		if strings.HasPrefix(work.name, "Search") { // it reads every label
			aim = atMost("ms among "+f[len(f)-2].Name, f[len(f)-2].Median/1000, 50)
		}
		rows = append(rows, row{work.name, microseconds, f, []goal{aim}})
	}
	return rows, nil
}

func (f *fleet) idle(ctx context.Context) error { return errorOf(f.tick(ctx, 0)) }

func (f *fleet) get(ctx context.Context) error {
	return errorOf(f.engine.Get(ctx, f.ids[rand.IntN(len(f.ids))]))
}

func listing(q wake.Query) func(*fleet, context.Context) error {
	return func(f *fleet, ctx context.Context) error { return listPage(ctx, f.engine, q) }
}

func (f *fleet) listByOwner(ctx context.Context) error {
	return listPage(ctx, f.engine.For(rareName), wake.Query{})
}

func (f *fleet) search(ctx context.Context) error {
	page, err := f.engine.List(ctx, wake.Query{Search: "Ærøskøbing"})
	return errors.Join(err, counted("wakes found", len(page.Items), 0))
}
