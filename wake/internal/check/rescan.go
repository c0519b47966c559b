package check

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Claims find only the wakes that are due. A slow pass over all the live wakes
// finds those whose due time is wrong: set by a clock that had leapt ahead, or by
// a budget that has since been raised. On a sign of either, the pass hurries.
const (
	rescanKey      = "rescan"
	rescanInterval = 5 * time.Minute
	rescanPageSize = 2000
	keepRescan     = 30 * 24 * time.Hour
)

// rescanProgress is kept in the store, so that all workers make one pass.
type rescanProgress struct {
	At          time.Time `json:"at"`
	CallsPerDay int       `json:"calls_per_day"` // the largest of any worker today
	Hurry       bool      `json:"hurry,omitempty"`
	Watching    bool      `json:"watching,omitempty"` // the pending wakes are done
	Before      string    `json:"before,omitempty"`
}

func (m *Maintainer) rescan(ctx context.Context, now time.Time) error {
	stored, err := m.Store.Load(ctx, rescanKey, now)
	if err != nil {
		return err
	}
	var p rescanProgress
	_ = json.Unmarshal(stored, &p) // without a record, a pass starts in a hurry
	switch perDay := m.Fetcher.Client.CallsPerDay(); {
	case perDay > p.CallsPerDay || p.At.Sub(now) > rescanInterval:
		p = rescanProgress{CallsPerDay: perDay, Hurry: true}
	case !p.Hurry && now.Sub(p.At) < rescanInterval:
		return nil
	case p.At.YearDay() != now.YearDay():
		p.CallsPerDay = perDay
	}
	for more := true; more && m.Clock.Since(now) < record.StartWithin; {
		if more, err = m.rescanPage(ctx, &p, now); err != nil {
			return err
		}
	}
	p.At = now
	next, err := json.Marshal(p)
	if err == nil {
		_, err = m.Store.Swap(ctx, rescanKey, stored, next, now, now.Add(keepRescan))
	}
	return err
}

// rescanPage makes the next page's misplaced wakes due, and reports whether to go
// straight on to another page.
func (m *Maintainer) rescanPage(ctx context.Context, p *rescanProgress, now time.Time) (more bool, err error) {
	status := spec.Pending
	if p.Watching {
		status = spec.Watching
	}
	rows, err := m.Store.Find(ctx, store.Query{State: string(status), AfterID: p.Before, Limit: rescanPageSize})
	if err != nil {
		return false, fmt.Errorf("read the live wakes: %w", err)
	}
	var changes []store.Change
	for _, row := range rows {
		if !record.DueOf(row).After(now.Add(record.LeaseLasts)) {
			continue // due soon, or being checked
		}
		w, err := record.Decode(row, m.Rules)
		if err != nil {
			continue
		}
		deferred := w.State.Error != nil && w.State.Error.Kind == string(decision.OverBudget)
		if w.Plan.Stranded(&w.State, now) || deferred && p.Hurry {
			changes = append(changes, store.Change{Wake: record.DueAt(row, w.Plan.FirstCheck(now))})
		}
	}
	if len(changes) > 0 {
		if _, err := m.Store.CommitWakes(ctx, changes); err != nil {
			return false, fmt.Errorf("bring checks forward: %w", err)
		}
	}
	if len(rows) == rescanPageSize {
		p.Before = rows[len(rows)-1].ID
		return p.Hurry, nil
	}
	p.Before, p.Watching = "", !p.Watching
	p.Hurry = p.Hurry && p.Watching
	return p.Watching, nil
}
