package check

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// A wake that this engine cannot check is tried again after this long, perhaps
// by a newer engine on the same store.
const postponeFor = 10 * time.Minute

// update is a change to commit, and what to report once it is committed.
type update struct {
	change store.Change
	report *spec.CheckReport // nil if the wake is only being given back

	deferred bool // it is given back until its source has room
	oldError bool // the report's error has been logged before, for this wake or its source
}

// updateFor turns a decision into the change to commit. f is the forecast that
// was decided on, if there was one.
func (c *Checker) updateFor(ctx context.Context, kept *predict.Kept, w *record.Wake, result decision.Result, f *predict.Forecast, l lease.Lease) (u update, err error) {
	now, next := record.Now(c.Clock), w.After(result)
	u.report = &spec.CheckReport{
		WakeID: w.Row.ID, Owner: w.Plan.Owner, Status: next.State.Status, Event: result.Event, Lag: l.Began.Sub(w.Row.Due),
		Looked: next.State.Checks > w.State.Checks, Calls: next.State.Calls - w.State.Calls,
	}
	if result.Event == webhook.Expired {
		next.Misses = explainExpiry(ctx, kept, next)
	}
	if result.Event != "" {
		u.change.Targets = next.Plan.Recipients(result)
		if u.change.Event, err = c.event(next, result, f, now); err != nil {
			return u, err
		}
	}
	u.change.Wake, err = next.Encode(now)
	return u, err
}

// giveBack ends the lease on a row, which is then due as it was before.
func giveBack(row store.Wake) update { return update{change: store.Change{Wake: row}} }

// postpone leaves a row as it is, to be tried again later.
func postpone(row store.Wake, err error, now time.Time) update {
	report := &spec.CheckReport{WakeID: row.ID, Owner: row.Owner, Status: spec.Status(row.State), Lag: now.Sub(row.Due), Error: record.Unreadable(err, now)}
	row.Due = now.Add(postponeFor)
	return update{change: store.Change{Wake: row}, report: report}
}

// isolate runs one wake's check, and postpones the wake if the check fails or
// panics, so that the other wakes go on.
func isolate(row store.Wake, now time.Time, check func() (update, error)) (u update) {
	defer func() {
		if r := recover(); r != nil {
			u = postpone(row, fmt.Errorf("checking wake %s panicked: %v", row.ID, r), now)
		}
	}()
	u, err := check()
	if err != nil {
		return postpone(row, err, now)
	}
	return u
}

func (c *Checker) commit(ctx context.Context, updates []update) error {
	changes := make([]store.Change, len(updates))
	for i, u := range updates {
		changes[i] = u.change
	}
	applied, err := c.Store.CommitWakes(ctx, changes)
	if err != nil {
		return fmt.Errorf("commit checks: %w", err)
	}
	for i, u := range updates {
		// A change is not applied if the wake was cancelled or taken over meanwhile.
		if applied[i] && u.report != nil {
			c.report(ctx, u.report, u.oldError)
		}
	}
	return nil
}

func (c *Checker) report(ctx context.Context, r *spec.CheckReport, oldError bool) {
	refused := r.Error != nil && r.Error.Kind == string(decision.OverBudget)
	c.logShortage(ctx, refused, r)
	level, message := slog.LevelDebug, "checked"
	switch {
	case r.Event != "":
		level, message = slog.LevelInfo, string(r.Event)
	case r.Error != nil && !refused && !oldError:
		level, message = slog.LevelWarn, "no forecast"
	}
	if c.Log.Enabled(ctx, level) {
		attrs := []slog.Attr{slog.String("wake_id", r.WakeID), slog.String("status", string(r.Status)), slog.Int("calls", r.Calls)}
		if r.Error != nil {
			attrs = append(attrs, slog.String("kind", r.Error.Kind), slog.String("error", r.Error.Message))
		}
		c.Log.LogAttrs(ctx, level, message, attrs...)
	}
	if c.OnCheck != nil {
		c.OnCheck(ctx, *r)
	}
}

// logShortage logs one line when the budget begins to refuse checks, and one when
// it has refused none for two rounds of routine checks.
func (c *Checker) logShortage(ctx context.Context, refused bool, r *spec.CheckReport) {
	c.mu.Lock()
	now, wasShort := c.Clock.Now(), !c.refusedAt.IsZero()
	ended := wasShort && !refused && !timeutil.Recent(c.refusedAt, now, 2*cadence.Longest)
	if refused {
		c.refusedAt = now
	} else if ended {
		c.refusedAt = time.Time{}
	}
	c.mu.Unlock()
	if refused && !wasShort {
		c.Log.WarnContext(ctx, "checks are being put off for want of calls", "error", r.Error.Message)
	} else if ended {
		c.Log.InfoContext(ctx, "checks are no longer being put off")
	}
}
