package admit

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// demandSample is how many of the newest wakes in each live state are read.
const demandSample = 2000

// Demand estimates whether the live wakes want more calls than the budget has.
type Demand struct {
	Store  store.Store
	Client *forecast.Client
	Rules  record.RuleParser

	mu     sync.Mutex
	load   loadEstimate
	madeAt time.Time
}

// loadEstimate compares the calls that sites want in the next day with the budget.
type loadEstimate struct {
	bySite map[forecast.Site]int
	wanted int
	perDay int
}

func (l *loadEstimate) add(p *decision.Plan, now time.Time) {
	day := min(p.ExpiresAt.Sub(now), 24*time.Hour) - p.FirstCheck(now).Sub(now)
	interval := min(cadence.Longest, decision.Hours(p.LeadHours-p.MinNoticeHours))
	calls := int(math.Ceil(float64(day) / float64(interval)))
	if cell := forecast.Site(p.Site).Cell(); calls > l.bySite[cell] {
		l.wanted += calls - l.bySite[cell]
		l.bySite[cell] = calls
	}
}

func (l *loadEstimate) exceeded() bool { return l.wanted > l.perDay }

// Overloaded reports whether checks must be paced.
func (d *Demand) Overloaded(ctx context.Context, now time.Time) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refresh(ctx, now)
	return d.load.exceeded()
}

// add counts a new wake, and warns if the budget cannot serve all the wakes.
func (d *Demand) add(ctx context.Context, p *decision.Plan, now time.Time) (warnings []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refresh(ctx, now)
	if d.load.add(p, now); !d.load.exceeded() {
		return nil
	}
	return []string{fmt.Sprintf(
		"This wake does not fit the budget: %d live sites want about %d calls a day, and the budget is %d. Checks will be spread out, so it may fire late or miss a window.",
		len(d.load.bySite), d.load.wanted, d.load.perDay)}
}

// refresh makes a new estimate when the last is old. The budget holds without an
// estimate, so a failure only means that nothing is paced until the next refresh.
func (d *Demand) refresh(ctx context.Context, now time.Time) {
	if decision.Recent(d.madeAt, now, estimateLasts) {
		return
	}
	d.load, d.madeAt = loadEstimate{bySite: map[forecast.Site]int{}, perDay: math.MaxInt}, now
	usage, _, err := d.Client.Usage(ctx)
	if err != nil {
		return
	}
	d.load.perDay = usage.PerDay
	for _, status := range []decision.Status{decision.Pending, decision.Watching} {
		rows, _ := d.Store.List(ctx, store.WakeQuery{State: string(status), Limit: demandSample})
		for _, row := range rows {
			if w, err := record.Decode(row, d.Rules); err == nil {
				d.load.add(&w.Plan, now)
			}
		}
	}
}
