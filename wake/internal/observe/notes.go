package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/station"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/webhook"
)

// maxNotes bounds the forecasts that wait in memory while the tracker is busy.
// Past it a note keeps no forecast, and only an announcement is still noted.
const maxNotes = 2000

// note is what one check leaves for the tracker.
type note struct {
	Subject
	elevation *float64
	forecast  *forecast.Forecast // nil if there is nothing to learn from
	outcomeAt time.Time          // when an announced window's hours will have settled; zero for none
}

type noteKey struct {
	Subject
	source    string
	outcomeAt time.Time
}

// Note tells the tracker that a wake was checked on a forecast, and what was
// decided. It does no I/O.
func (t *Tracker) Note(p *decision.Plan, f *forecast.Forecast, result decision.Result) {
	n := note{Subject: SubjectOf(p), elevation: f.Elevation, forecast: f}
	if !t.Follows(n.Subject) {
		return
	}
	if n.Name == "" {
		n.Owner = "" // airports are the same for all
	}
	if result.Event == webhook.Met {
		n.outcomeAt = timeutil.RoundUp(result.About.End, time.Hour).Add(timeutil.Hours(p.Needs.After) + settleFor)
	}
	key := noteKey{n.Subject, f.Source, n.outcomeAt}
	if last, ok := t.noted.Get(key); ok && last.Equal(f.FetchedAt) {
		return
	}
	t.noted.Add(key, f.FetchedAt)

	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.Learn || len(t.notes) >= maxNotes {
		n.forecast = nil
	}
	if n.forecast != nil || !n.outcomeAt.IsZero() {
		t.notes = append(t.notes, n)
	}
}

func (t *Tracker) takeNotes() (notes []note) {
	t.mu.Lock()
	defer t.mu.Unlock()
	notes, t.notes = t.notes, nil
	return notes
}

// Work acts on the notes that checks have left, and asks the airports that are
// due for their hours. An error is the store's: an observer that fails is logged,
// and tried again later.
func (t *Tracker) Work(ctx context.Context) error {
	t.working.Lock()
	defer t.working.Unlock()
	var wants []want
	var failed error
	for _, n := range t.takeNotes() {
		w, err := t.follow(ctx, n)
		wants, failed = append(wants, w), cmp.Or(failed, err)
	}
	if err := t.addWants(ctx, wants); err != nil || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	return errors.Join(failed, t.pollDue(ctx))
}

// Finish stores which outcomes the last checks left awaited, so that the next
// worker fetches them. It is for a worker whose ctx has ended.
func (t *Tracker) Finish(ctx context.Context) {
	if err := t.Work(ctx); !errors.Is(err, ctx.Err()) {
		t.Log.ErrorContext(ctx, "could not store which outcomes are awaited", "error", err)
	}
}

// follow finds a note's station, gives its learner the forecast, and returns
// what must be asked of the observer later.
func (t *Tracker) follow(ctx context.Context, n note) (want, error) {
	w := t.wantFor(n)
	if err := ctx.Err(); err != nil {
		return w, err
	}
	c, err := t.discover(ctx, n.Subject, n.elevation)
	switch {
	case err != nil:
		return w, err
	case c == nil:
		return w, nil
	case c.tooFar():
		return want{}, nil
	case c.airport:
		w.Airport, w.Site, w.Elevation = c.name, nil, nil
	default:
		w = want{}
	}
	if n.forecast != nil && (!c.airport || c.distanceKM != nil) {
		err = t.offer(ctx, c, n.forecast)
	}
	return w, err
}

// discover returns a subject's station, or nil if it has none. It asks the
// observer for what is not known yet: the airports of the area, or where a named
// airport is.
func (t *Tracker) discover(ctx context.Context, s Subject, elevation *float64) (*candidate, error) {
	if s.Name == "" {
		if err := t.search(ctx, s.Site); err != nil {
			return nil, err
		}
		if err := t.keepElevation(ctx, s.Site, elevation); err != nil {
			return nil, err
		}
	}
	candidates, err := t.candidates(ctx, s, elevation, false)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	c := candidates[0]
	if c.airport && s.Name != "" && c.record.Tried.IsZero() && t.mayAsk(ctx) {
		if err := t.pollOrRest(ctx, c.name, func(r *stationRecord) bool { return r.Tried.IsZero() }); err != nil {
			return nil, err
		}
		c, err = t.named(ctx, s, elevation, true)
	}
	return &c, err
}

// keepElevation stores a site's elevation if it rules out an airport, so that
// an outcome is not later taken from that airport. Only a forecast tells it.
func (t *Tracker) keepElevation(ctx context.Context, site forecast.Site, elevation *float64) error {
	area, err := loadRecent[areaRecord](ctx, t, areaKey(site), false)
	ruledOut := func(s forecast.Station) bool {
		return station.IsNear(s, site, nil) && !station.IsNear(s, site, elevation)
	}
	if err != nil || !slices.ContainsFunc(area.Stations, ruledOut) {
		return err
	}
	return update(ctx, t, elevationKey(site), t.now().Add(keepLearned), func(stored **float64) { *stored = elevation })
}
