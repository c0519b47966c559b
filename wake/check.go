package wake

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	checkBatch  = 500
	sitesAtOnce = 16

	// A record that this engine cannot read may suit a newer one on the store.
	rereadAfter = 10 * time.Minute
)

// outcome is a change to commit, and what to report once it is committed.
type outcome struct {
	change store.Change
	report *CheckReport // nil if the wake is only being given back
}

// checkDue keeps count in held of the wakes that it has claimed, or is claiming.
func (e *Engine) checkDue(ctx context.Context, held *atomic.Int64) error {
	return e.drain(ctx, checkBatch, func(ctx context.Context, s shift) (int, error) {
		held.Add(checkBatch)
		records, err := e.store.ClaimWakes(ctx, store.Claim{Now: s.began, Until: s.began.Add(lease), Limit: checkBatch})
		held.Add(int64(len(records) - checkBatch))
		defer held.Add(-int64(len(records)))
		if err != nil {
			return 0, fmt.Errorf("claim due wakes: %w", err)
		}
		return len(records), e.checkClaimed(ctx, records, s)
	})
}

func (e *Engine) checkClaimed(ctx context.Context, records []store.Wake, s shift) (err error) {
	now := s.began

	// What needs no forecast is settled first, so that no source can delay it.
	var settled []outcome
	var due []*entry
	reader := e.newReader(false)
	for _, record := range records {
		switch w, err := e.decode(record); {
		case err != nil:
			settled = append(settled, setAside(record, err, now))
		case w.plan.overdue(&w.state, now):
			settled = append(settled, guarded(record, now, func() (outcome, error) {
				next, event := w.plan.lapse(w.state)
				return e.conclude(ctx, reader, w, next, event, look{}, s)
			}))
		default:
			due = append(due, w)
		}
	}
	if len(settled) > 0 {
		err = s.commit(ctx, func(ctx context.Context) error { return e.commitChecks(ctx, settled) })
	}
	if len(due) == 0 {
		return err
	}

	visits, atOnce := visitsFor(due, now), sitesAtOnce
	if e.overloaded(ctx, now) {
		prioritise(visits, now)
		atOnce = 1 // so that the calls there are go to the first in line
	}
	do := func(ctx context.Context, v *visit) []outcome { return e.checkSite(ctx, v, s) }
	return errors.Join(err, share(ctx, s, atOnce, visits, do, e.commitChecks))
}

func (e *Engine) checkSite(ctx context.Context, v *visit, s shift) []outcome {
	outcomes := make([]outcome, len(v.wakes))
	reader := e.newReader(false)
	for i, w := range v.wakes {
		outcomes[i] = outcome{change: store.Change{Wake: w.record}}
		if !s.open(ctx) {
			continue
		}
		checked := guarded(w.record, s.began, func() (outcome, error) {
			l := e.look(ctx, w.plan, &w.state, v.query)
			next, event := w.plan.advance(w.state, l, e.now())
			if l.paced() && next.Due.Equal(l.err.RetryAt) {
				next.Due = next.Due.Add(-w.claim(s.began).headStart())
			}
			return e.conclude(ctx, reader, w, next, event, l, s)
		})
		// Being stopped is no fault of the source's.
		if checked.report.Error == nil || !errors.Is(ctx.Err(), context.Canceled) {
			outcomes[i] = checked
		}
	}
	return outcomes
}

// look gets a forecast for a plan. q holds what all wakes on the site need.
func (e *Engine) look(ctx context.Context, p *plan, s *state, q forecast.Query) look {
	o, calls, err := e.fetch(ctx, p, s, q)
	if err != nil {
		failure, ok := errors.AsType[*forecast.Error](err)
		if !ok {
			failure = forecast.Errorf(forecast.Transient, "%w", err)
		}
		return look{err: failure, calls: calls}
	}
	return look{outlook: o, calls: calls, beat: e.beats.of(ctx, o.forecast, e.now())}
}

func (e *Engine) fetch(ctx context.Context, p *plan, s *state, q forecast.Query) (o *outlook, calls int, err error) {
	if q.Sources, err = e.sources(p); err != nil {
		return nil, 0, err
	}
	q.Site, q.Suits = p.site(), p.judgeable
	q.Reaches = func(f *forecast.Forecast) bool { return p.reaches(s, e.outlooks.shared(f, p.Timezone).series, e.now()) }
	f, calls, err := e.client.Forecast(ctx, q)
	if err != nil {
		return nil, calls, err
	}
	o = e.outlooks.shared(f, p.Timezone)
	if p.needs.Zone && p.Timezone == "" && !knownZone(f.Zone) {
		return nil, calls, forecast.Errorf(forecast.Permanent, "%s gave no time zone for the site, and a rule needs one; register again with timezone", f.Source)
	}
	return o, calls, nil
}

// conclude turns a decision into the change to commit.
func (e *Engine) conclude(ctx context.Context, r *reader, w *entry, next state, kind webhook.EventType, l look, s shift) (out outcome, err error) {
	now := e.now()
	out.report = &CheckReport{WakeID: w.record.ID, Status: next.Status, Event: kind, Lag: s.began.Sub(w.record.Due), Looked: next.Checks > w.state.Checks, Calls: l.calls}
	if l.err != nil {
		out.report.Error = next.Error
	}
	if kind == webhook.Expired && next.Reason != webhook.Completed {
		next.Closest, next.Unreached = r.postMortem(ctx, w, &next)
	}
	if kind != "" {
		next.Sequence++
		if out.change.Event, err = e.event(w, &next, kind, l.outlook, now); err != nil {
			return out, err
		}
	}
	out.change.Wake, err = w.encode(next, now)
	return out, err
}

// guarded keeps one wake's fault from stopping the others.
func guarded(record store.Wake, now time.Time, check func() (outcome, error)) (out outcome) {
	defer func() {
		if r := recover(); r != nil {
			out = setAside(record, fmt.Errorf("checking wake %s panicked: %v", record.ID, r), now)
		}
	}()
	out, err := check()
	if err != nil {
		return setAside(record, err, now)
	}
	return out
}

// setAside leaves a record as it is, to be tried again later.
func setAside(record store.Wake, err error, now time.Time) outcome {
	report := &CheckReport{WakeID: record.ID, Status: Status(record.State), Lag: now.Sub(record.Due), Error: unreadable(err, now)}
	record.Due = now.Add(rereadAfter)
	return outcome{store.Change{Wake: record}, report}
}

func (e *Engine) commitChecks(ctx context.Context, outcomes []outcome) error {
	changes := make([]store.Change, len(outcomes))
	for i, o := range outcomes {
		changes[i] = o.change
	}
	applied, err := e.store.CommitWakes(ctx, changes)
	if err != nil {
		return fmt.Errorf("commit checks: %w", err)
	}
	for i, o := range outcomes {
		// A conflict means that the wake was cancelled or taken over meanwhile.
		if applied[i] && o.report != nil {
			e.reportCheck(ctx, o.report)
		}
	}
	return nil
}

func (e *Engine) reportCheck(ctx context.Context, r *CheckReport) {
	level, message := slog.LevelDebug, "checked"
	switch {
	case r.Event != "":
		level, message = slog.LevelInfo, string(r.Event)
	case r.Error != nil:
		level, message = slog.LevelWarn, "no forecast"
	}
	if e.log.Enabled(ctx, level) {
		attrs := []slog.Attr{slog.String("wake_id", r.WakeID), slog.String("status", string(r.Status)), slog.Int("calls", r.Calls)}
		if r.Error != nil {
			attrs = append(attrs, slog.String("kind", r.Error.Kind), slog.String("error", r.Error.Message))
		}
		e.log.LogAttrs(ctx, level, message, attrs...)
	}
	if e.cfg.Hooks.Checked != nil {
		e.cfg.Hooks.Checked(*r)
	}
}
