package bench

import (
	"context"
	"math/rand/v2"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake"
)

const pageSize = 50

// list times a page of wakes that are each on a site of their own and have no
// window, so that every one needs its closest miss from another forecast.
func list(ctx context.Context, z sizes, db database) ([]row, error) {
	f, err := openFleet(ctx, db, max(z.sites, 2*pageSize))
	if err != nil {
		return nil, err
	}
	defer f.close()
	if err := f.visitSites(ctx); err != nil {
		return nil, err
	}
	server, err := f.newServer()
	if err != nil {
		return nil, err
	}
	figures, err := race(ctx, z.rounds, microseconds,
		contender{"the same page again", medianOf(z.reads, func(ctx context.Context) error {
			return listPage(ctx, server, wake.Query{})
		})},
		contender{"a page for the first time", func(ctx context.Context) (float64, error) {
			// A server remembers what it has listed, so each round has a new one, and turns its pages.
			fresh, err := f.newServer()
			if err != nil {
				return 0, err
			}
			left := len(f.ids)
			return medianOf((left-1)/pageSize, func(ctx context.Context) error {
				defer func() { left -= pageSize }()
				return listPage(ctx, fresh, wake.Query{Cursor: f.ids[left-1]})
			})(ctx)
		}})
	return []row{{Work: "List of 50 wakes on 50 sites, " + db.title, Unit: microseconds, Figures: figures}}, err
}

// newServer returns an engine on the fleet's store that has nothing in memory.
func (f *fleet) newServer() (_ *wake.Engine, err error) {
	cfg := f.config
	cfg.Forecast, err = forecast.New(forecast.Config{Sources: cfg.Forecast.Sources(), Store: cfg.Store, Clock: cfg.Clock})
	if err != nil {
		return nil, err
	}
	return wake.New(cfg)
}

func (f *fleet) anyPage() wake.Query {
	return wake.Query{Status: wake.Pending, Cursor: f.ids[pageSize+rand.IntN(len(f.ids)-pageSize)]}
}

func (f *fleet) list(ctx context.Context) error { return listPage(ctx, f.engine, f.anyPage()) }

func listPage(ctx context.Context, engine *wake.Engine, q wake.Query) error {
	q.Limit = pageSize
	page, err := engine.List(ctx, q)
	if err != nil {
		return err
	}
	return counted("wakes on the page", len(page.Items), pageSize)
}
