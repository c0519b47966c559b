package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/webhook"
)

// maxNotes bounds the forecasts that wait in memory while the tracker is busy.
const maxNotes = 2000

// note is what one check leaves for the tracker.
type note struct {
	Subject
	elevation *float64
	forecast  *packedForecast
	hazard    string    // the wake's id, if it is a hazard that names its station
	outcomeAt time.Time // when an announced window's hours will have settled; zero for none
}

type noteKey struct {
	Subject
	source, hazard string
}

// Note tells the tracker that a wake was checked on a forecast, and what was
// decided. It does no I/O.
func (t *Tracker) Note(id string, p *decision.Plan, f *forecast.Forecast, result decision.Result) {
	n := note{Subject: SubjectOf(p), elevation: f.Elevation}
	if !t.follows(n.Subject) {
		return
	}
	if n.Name == "" {
		n.Owner = "" // airports are the same for all
	}
	if p.Hazard && n.Name != "" {
		n.hazard = id
	}
	key := noteKey{n.Subject, f.Source, n.hazard}
	last, _ := t.noted.Get(key)
	isNew := !last.Equal(f.FetchedAt) && (t.Learn || n.Name != "")
	if !isNew && result.Event != webhook.Met {
		return
	}
	t.noted.Add(key, f.FetchedAt)
	if isNew {
		n.forecast = pack(f)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if isNew && len(t.notes) < maxNotes {
		t.notes = append(t.notes, n)
	}
	if result.Event == webhook.Met && p.Job == nil && t.observer != nil {
		n.forecast, n.outcomeAt = nil, timeutil.RoundUp(result.About.End, time.Hour).Add(timeutil.Hours(p.Needs.After)+settleFor)
		if p.Hazard {
			n.outcomeAt = n.outcomeAt.Add(hazardSlack)
		}
		t.awaited = append(t.awaited, n)
	}
}

// SaveAwaited stores which airports' hours the windows noted so far will need. A
// check calls it before it commits an announcement, after which nothing else would
// tell a later worker to ask. If the store fails, it is logged and tried again.
func (t *Tracker) SaveAwaited(ctx context.Context) {
	t.saving.Lock()
	defer t.saving.Unlock()
	notes := t.take(&t.awaited)
	var wants []want
	for _, n := range notes {
		w := t.wantFor(n)
		if w.Airport != "" {
			if c, err := t.named(ctx, n.Subject, n.elevation, false); err == nil && (!c.airport || c.tooFar()) {
				continue
			}
		}
		wants = append(wants, w)
	}
	if err := t.addWants(ctx, wants); err != nil {
		t.Log.ErrorContext(ctx, "could not store which outcomes are awaited", "error", err)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.awaited = append(t.awaited, notes[:min(len(notes), maxNotes)]...)
	}
}

func (t *Tracker) take(notes *[]note) (taken []note) {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken, *notes = *notes, nil
	return taken
}

// Work acts on the notes that checks have left, and asks the airports that are
// due for their hours. An error is the store's: an observer that fails is logged,
// and tried again later.
func (t *Tracker) Work(ctx context.Context) error {
	t.working.Lock()
	defer t.working.Unlock()
	var wants []want
	var failed error
	for _, n := range t.take(&t.notes) {
		if err := ctx.Err(); err != nil {
			return err
		}
		airport, err := t.follow(ctx, n)
		wants, failed = append(wants, want{Airport: airport, Until: t.wantFor(n).Until}), cmp.Or(failed, err)
	}
	if err := t.addWants(ctx, wants); err != nil {
		return err
	}
	return errors.Join(failed, t.pollDue(ctx))
}

// follow finds a note's station, gives its learner the forecast, and returns the
// airport whose hours will be needed, if any.
func (t *Tracker) follow(ctx context.Context, n note) (airport string, err error) {
	c, err := t.discover(ctx, n.Subject, n.elevation)
	switch {
	case err != nil || c == nil || c.tooFar():
		return "", err
	case !c.airport:
		err = errors.Join(t.noteHazard(ctx, c, n.hazard), t.offer(ctx, c, n.forecast.unpack()))
		return c.record.Airport, err
	case !t.Learn:
		return "", nil
	case c.distanceKM != nil:
		err = t.offer(ctx, c, n.forecast.unpack())
	}
	return c.name, err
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
	if c.airport && s.Name != "" && c.record.Tried.IsZero() && t.mayAsk() {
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
		return s.IsNear(site, nil) && !s.IsNear(site, elevation)
	}
	if err != nil || !slices.ContainsFunc(area.Stations, ruledOut) {
		return err
	}
	return update(ctx, t, elevationKey(site), t.now().Add(keepLearned), func(stored **float64) { *stored = elevation })
}
