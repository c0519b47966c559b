package wake

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
)

const (
	censusLasts  = time.Minute
	censusSample = 2000 // of the newest wakes in each live state

	// An engine admits this share of the room left before it counts again, which
	// is also the most by which each further engine can overshoot the cap.
	roomShares = 16
)

// census is a recent estimate of what the live wakes add up to. It spares each
// registration from counting them.
type census struct {
	mu sync.Mutex

	live      int // as last counted, and admitted since
	room      int // wakes that may be admitted without counting again
	countedAt time.Time

	load     load
	loadedAt time.Time

	warning  string // about the worker
	warnedAt time.Time
}

// load compares the calls that sites want in the next day with the budget.
type load struct {
	bySite map[forecast.Site]int
	wanted int
	perDay int
}

func (l *load) add(p *plan, now time.Time) {
	day := min(p.ExpiresAt.Sub(now), 24*time.Hour) - p.firstCheck(now).Sub(now)
	interval := min(cadence.Longest, hours(p.LeadHours-p.MinNoticeHours))
	calls := int(math.Ceil(float64(day) / float64(interval)))
	if cell := p.site().Cell(); calls > l.bySite[cell] {
		l.wanted += calls - l.bySite[cell]
		l.bySite[cell] = calls
	}
}

func (l *load) exceeded() bool { return l.wanted > l.perDay }

func recent(at, now time.Time, lasts time.Duration) bool { return now.Sub(at).Abs() < lasts }

// makeRoom claims a place under the cap on live wakes.
func (e *Engine) makeRoom(ctx context.Context, now time.Time) error {
	counter, ok := e.store.(store.Counter)
	if !ok {
		return nil
	}
	c := &e.census
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.room == 0 || !recent(c.countedAt, now, censusLasts) {
		counting, cancel := e.aside(ctx)
		defer cancel()
		if live, err := counter.CountWakes(counting, string(Pending), string(Watching)); err == nil {
			c.live = live
		} else if counting.Err() == nil || ctx.Err() != nil {
			return fmt.Errorf("count the live wakes: %w", err)
		}
		if c.live >= e.cfg.MaxLive {
			return fmt.Errorf("%w: the limit is %d; cancel some, or have the operator raise it", ErrFull, e.cfg.MaxLive)
		}
		c.room, c.countedAt = max(1, (e.cfg.MaxLive-c.live)/roomShares), now
	}
	c.room--
	c.live++
	return nil
}

// welcome adds a new wake to the census, and returns the warnings for it.
func (e *Engine) welcome(ctx context.Context, p *plan, now time.Time) (warnings []string) {
	c := &e.census
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, cancel := e.aside(ctx)
	defer cancel()
	// A warning is soon checked again, so that it ends when a worker starts.
	if !recent(c.warnedAt, now, censusLasts) || c.warning != "" && !recent(c.warnedAt, now, time.Second) {
		if c.warning, c.warnedAt = e.workerWarning(ctx, now), now; ctx.Err() != nil {
			c.warning = ""
		}
	}
	if c.warning != "" {
		warnings = append(warnings, c.warning)
	}
	e.survey(ctx, now)
	if c.load.add(p, now); c.load.exceeded() {
		warnings = append(warnings, fmt.Sprintf(
			"This wake does not fit the budget: %d live sites want about %d calls a day, and the budget is %d. Checks will be spread out, so it may fire late or miss a window.",
			len(c.load.bySite), c.load.wanted, c.load.perDay))
	}
	return warnings
}

// overloaded reports whether checks must be paced.
func (e *Engine) overloaded(ctx context.Context, now time.Time) bool {
	e.census.mu.Lock()
	defer e.census.mu.Unlock()
	e.survey(ctx, now)
	return e.census.load.exceeded()
}

// survey renews the census's load when it is old. The budget holds without it,
// so a failure only means that nothing is paced until the next survey.
func (e *Engine) survey(ctx context.Context, now time.Time) {
	c := &e.census
	if recent(c.loadedAt, now, censusLasts) {
		return
	}
	c.load, c.loadedAt = load{bySite: map[forecast.Site]int{}, perDay: math.MaxInt}, now
	usage, _, err := e.client.Usage(ctx)
	if err != nil {
		return
	}
	c.load.perDay = usage.PerDay
	for _, status := range []Status{Pending, Watching} {
		records, _ := e.store.List(ctx, store.WakeQuery{State: string(status), Limit: censusSample})
		for _, record := range records {
			if w, err := e.decode(record); err == nil {
				c.load.add(w.plan, now)
			}
		}
	}
}
