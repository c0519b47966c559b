package check

import (
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// outcome is what one check makes of one wake.
type outcome struct {
	next    *record.Wake
	event   *store.Event // nil if there is none
	targets []string
	rank    int

	report   spec.CheckReport
	oldError bool // the report's error has been logged before, for this wake or its source
}

// checkWake fetches for a wake, decides, and returns the outcome. That is nil if the
// worker is stopping. The query covers what all the site's due wakes need.
func (b *batch) checkWake(ctx context.Context, s *site, kept *predict.Kept, w *record.Wake, q forecast.Query) (*outcome, error) {
	f, in := b.fetch(ctx, s, w, q)
	if in.Failure != nil && errors.Is(ctx.Err(), context.Canceled) {
		return nil, nil // the failure is not the source's
	}
	now := record.Now(b.Clock)
	result := w.Plan.Decide(w.State, in, now)
	if next := &result.State; result.Event == "" && next.Status.Live() && !next.Due.After(now) && !w.Plan.Overdue(next, now) {
		next.Due = now.Add(time.Minute) // the same check would follow at once, and a tick would never end
	}
	if in.Failure == nil {
		b.Stations.Note(w.Row.ID, &w.Plan, f.Fetched, result)
	}
	o, err := b.step(ctx, kept, w, result, f)
	if failure, last := in.Failure, w.State.Error; failure != nil {
		o.report.Error = result.State.Error
		o.oldError = last != nil && last.Kind == string(failure.Kind) || failure.Outage && in.Calls == 0
	}
	return o, err
}

// step turns a decision into the wake's next state and its event. f is the forecast
// that was decided on, if there was one. It writes nothing, and reads only to
// explain an expiry.
func (c *Checker) step(
	ctx context.Context, kept *predict.Kept, w *record.Wake, result decision.Result, f *predict.Forecast,
) (*outcome, error) {
	next := w.After(result)
	o := &outcome{next: next, rank: result.QueueRank, report: spec.CheckReport{
		WakeID: w.Row.ID, Owner: w.Plan.Owner, Status: next.State.Status, Event: result.Event,
		Looked: next.State.Checks > w.State.Checks, Calls: next.State.Calls - w.State.Calls,
	}}
	if result.Event == webhook.Expired {
		next.Misses = explainExpiry(ctx, kept, next)
	}
	var err error
	if result.Event != "" {
		o.targets = next.Plan.Recipients(result)
		o.event, err = c.event(next, result, f, record.Now(c.Clock))
	}
	return o, err
}

// fetch gets the input for a wake's decision. After a failure, the forecast is
// partial or nil.
func (b *batch) fetch(ctx context.Context, s *site, w *record.Wake, q forecast.Query) (*predict.Forecast, decision.Input) {
	paced, share := b.allowance.forOwner(w.Plan.Owner)
	q.LastSource, q.Share, q.Unread = w.State.LastForecast.Source, share, q.Metrics&^w.Plan.Needs.Metrics
	if paced {
		q.Pace = budget.ByWorth(w.Plan.Priority(&w.State, b.lease.Began).Worth)
	}
	f, calls, err := b.Fetcher.Fetch(ctx, &w.Plan, &w.State, q)
	if err == nil {
		in := f.Input(calls, s.anchor(f.Fetched))
		in.Measured = b.Stations.Recent(ctx, &w.Plan, f.Zone)
		if paced && w.Plan.Unmodelled == nil {
			in.ComingChances = f
		}
		return f, in
	}
	in := decision.Input{Calls: calls}
	if f != nil {
		in = f.Input(calls, time.Time{})
	}
	in.Failure, in.Measured = failureOf(err, w.Plan.Site), b.Stations.Recent(ctx, &w.Plan, w.State.LastForecast.Zone)
	return f, in
}

func failureOf(err error, site forecast.Site) *decision.Failure {
	cause, ok := errors.AsType[*forecast.Error](err)
	if !ok {
		cause = forecast.Errorf(forecast.Transient, "%w", err)
	}
	spent, ok := errors.AsType[*budget.ExhaustedError](cause)
	return &decision.Failure{
		Kind: decision.FailureKind(cause.Kind.String()), Message: cause.Error(), RetryAt: cause.RetryAt,
		Paced: ok && spent.Paced, Outage: cause.Outage, SiteKey: site.Cell().String(),
	}
}
