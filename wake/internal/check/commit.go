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
	"github.com/weatherwake/weatherwake/wake/spec"
)

// commit ends the lease on the sites, and reports the checks that took effect.
func (b *batch) commit(ctx context.Context, sites []*site) error {
	changes := make([]store.SiteChange, len(sites))
	for i, s := range sites {
		defer b.held.Add(-s.weight())
		change, second := s.result()
		changes[i] = change
		if second != nil {
			changes = append(changes, store.SiteChange{Site: *second})
		}
	}
	return b.lease.Commit(ctx, func(ctx context.Context) error {
		b.Stations.SaveAwaited(ctx)
		applied, err := b.Store.CommitSites(ctx, changes)
		if err != nil {
			return fmt.Errorf("commit checks: %w", err)
		}
		for i, s := range sites {
			b.reportSite(ctx, s, applied[i])
			*s = site{deferred: s.deferred} // its memory need not wait for the batch's slowest site
		}
		return nil
	})
}

// reportSite leaves out the checks of a site that was taken over, and of a wake that
// was cancelled or updated meanwhile.
func (c *Checker) reportSite(ctx context.Context, s *site, applied store.Applied) {
	for _, e := range s.wakes {
		tookEffect := applied.Site
		if e.change != nil {
			tookEffect, applied.Wakes = applied.Wakes[0], applied.Wakes[1:]
		}
		if tookEffect && e.outcome != nil {
			c.report(ctx, &e.outcome.report, e.outcome.oldError)
		}
	}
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
