package explain

import (
	"cmp"
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// View is a stored wake with all that a user is told about it. Its fields hide
// those of the record where the two differ.
type View struct {
	*record.Wake

	Waiting     string // why a live wake has not settled
	Window      *decision.Window
	Chance      *float64
	AnyChance   *float64 // that some window comes
	Basis       string
	Misses      record.Misses
	Reason      decision.Reason // why the wake expired
	Attribution string
	Timezone    string
	Delivery    Delivery
	Warnings    []string
	Created     bool // by the call that returns this view
	Confirmed   int  // checks in a row that saw Window, until it is announced

	// Likeliest is the best window in sight, when none has the required chance.
	Likeliest       *decision.Window
	LikeliestChance *float64
}

// Summary returns what a wake's own record tells.
func (e *Explainer) Summary(w *record.Wake) View {
	s := &w.State
	v := View{
		Wake: w, Window: s.Window, Misses: w.Misses,
		Attribution: e.Fetcher.Attribution(s.LastForecast.Source),
		Timezone:    cmp.Or(w.Plan.Timezone, s.LastForecast.Zone, "UTC"),
	}
	switch s.Status {
	case decision.Pending:
		if s.Window != nil {
			v.Confirmed = s.Streak
		}
	case decision.Met, decision.Watching:
		v.Chance, v.Basis = s.Chance, s.Basis
		if len(s.Watched) > 0 {
			v.Window, v.Chance = &s.Watched[0].Window, s.Watched[0].Chance // the soonest
		}
	case decision.Expired:
		v.Reason = s.Reason
	case decision.Cancelled:
		v.Window = nil
	}
	v.Waiting = waiting(&v)
	return v
}

// Detail returns all that is known of a wake.
func (e *Explainer) Detail(ctx context.Context, row store.Wake) (View, error) {
	w, err := record.Decode(row, e.Rules)
	if err != nil {
		return e.NewBatch().unreadableView(ctx, row, err, true)
	}
	return e.NewBatch().view(ctx, w, true)
}

func (b *Batch) unreadableView(ctx context.Context, row store.Wake, cause error, detailed bool) (v View, err error) {
	now := record.Now(b.Clock)
	v = unreadable(row, cause, now)
	v.Delivery, err = b.delivery(ctx, row.ID, detailed, now)
	return v, err
}

func (b *Batch) view(ctx context.Context, w *record.Wake, detailed bool) (v View, err error) {
	now := record.Now(b.Clock)
	v = b.Summary(w)
	if w.State.Status == decision.Pending && !detailed && v.Window == nil {
		b.addListedMiss(ctx, &v, now)
	}
	if w.State.Status == decision.Pending && detailed {
		b.addKeptForecast(ctx, &v, now)
		if f := b.keptForecast(ctx, &w.Plan, w.State.LastForecast.Source); f != nil {
			v.AnyChance = f.ChancesWithin(&w.Plan, w.Plan.Search(now)).OfAny()
			if v.Window == nil && w.Plan.RequireConfidence {
				v.Likeliest, v.LikeliestChance = likeliest(f, &w.Plan, now)
			}
		}
	}
	if w.State.Sequence > 0 {
		if v.Delivery, err = b.delivery(ctx, w.Row.ID, detailed, now); err != nil {
			return View{}, err
		}
	}
	if detailed && (w.State.Status.Live() || v.Delivery.State == store.Pending) {
		if warning := b.Heartbeat.Warning(ctx, now); warning != "" {
			v.Warnings = append(v.Warnings, warning)
		}
	}
	return v, nil
}

// likeliest returns the best window and its chance, if it falls short of the
// chance that the plan requires.
func likeliest(f *predict.Forecast, p *decision.Plan, now time.Time) (*decision.Window, *float64) {
	best := p.Choose(&f.Forecast, f, now).Likeliest
	if best == nil {
		return nil, nil
	}
	chance, _ := p.StatedChance(f, best.Start)
	return best, chance
}

// unreadable shows what the columns tell of a wake whose body cannot be read.
func unreadable(row store.Wake, err error, now time.Time) View {
	w := &record.Wake{Row: row, State: decision.State{Status: decision.Status(row.State), Error: record.Unreadable(err, now)}}
	w.Plan.Owner, w.Plan.Key, w.Plan.Rules = row.Owner, record.GivenKey(row.Key, row.Owner), []string{}
	return View{Wake: w, Timezone: "UTC"}
}

// addKeptForecast adds the chance of a pending wake's window, or else its closest miss.
func (b *Batch) addKeptForecast(ctx context.Context, v *View, now time.Time) {
	p := &v.Plan
	f := b.keptForecast(ctx, p, v.State.LastForecast.Source)
	switch {
	case f == nil:
	case v.Window != nil:
		v.Chance, v.Basis = p.StatedChance(f, v.Window.Start)
	default:
		v.Misses = record.Misses{Closest: b.sharedMiss(f, p, p.Search(now)), Unreached: unreachedRules(f, p, p.Search(now))}
		v.Waiting = waiting(v)
	}
}

// addListedMiss is addKeptForecast for a wake with no window, from memory if it can be.
func (b *Batch) addListedMiss(ctx context.Context, v *View, now time.Time) {
	key := listedKey{v.Row.ID, v.Row.Version, timeutil.RoundUp(now, searchGrid).Unix()}
	if misses, ok := b.listed.known().Get(key); ok {
		v.Misses = cloneMisses(misses)
		v.Waiting = waiting(v)
		return
	}
	if b.addKeptForecast(ctx, v, now); v.Misses.Closest != nil {
		b.listed.known().Add(key, v.Misses)
		v.Misses = cloneMisses(v.Misses)
	}
}
