package wake

import (
	"context"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	defaultLimit, maxLimit = 50, 500
	maxFilterBytes         = 256

	sitesListedAtOnce = 16

	// A closest miss names each hour in which each rule fails. A page ends early if
	// its wakes could name more than this many, which take 6 MB.
	maxHoursListed = 250_000
)

// MaxCount is where [Engine.Count] stops, so that a count stays quick.
const MaxCount = 10_000

// Query selects a page of wakes. The zero Query gives the newest 50.
type Query struct {
	Status Status // empty for any
	Cursor string // the NextCursor of the page before
	Limit  int    // 50 by default, 500 at most

	Tag    string // one of the wake's tags, in any case
	Key    string // its idempotency key
	Search string // a part of its label, whatever the case and accents; or its id, or how that starts

	Attention Attention // empty for any
	Order     Order     // Newest by default

	// Outcomes gives each wake its Outcome, which takes a few more reads.
	Outcomes bool
}

// Attention is a reason for a person to look at a wake.
type Attention string

// The reasons for attention.
const (
	EventFailed Attention = "failed"      // one of its events could not be delivered
	EventUnsent Attention = "unsent"      // one is waiting to be
	NoForecast  Attention = "no_forecast" // it is live, and its last check got none
	Interrupted Attention = "interrupted" // its window was interrupted, and is not yet over
)

// Order is an order of wakes.
type Order string

// The orders. Soonest lists the guards whose window is under way, then the wakes whose
// window starts in this hour or later, then those with no window, and last the rest.
const (
	Newest  Order = "newest"
	Soonest Order = "soonest"
)

// Page is some wakes, in the order asked for.
type Page struct {
	Items      []Wake `json:"items"`
	NextCursor string `json:"next_cursor"` // empty on the last page
}

// List returns a page of wakes. To stay quick, it leaves out their delivery
// attempts, their warnings and the confidence of windows not yet announced. A page
// of wakes with very many long rules ends before the limit, so go by NextCursor.
func (e *Engine) List(ctx context.Context, q Query) (Page, error) {
	rows, next, err := e.find(ctx, q)
	if err != nil {
		return Page{}, err
	}
	var records []*record.Wake
	if err := e.inOwnTurn(ctx, func() { records = e.decodePage(rows) }); err != nil {
		return Page{}, err
	}
	if len(records) < len(rows) {
		q.Limit = len(records)
		return e.List(ctx, q)
	}
	page, bySite := Page{Items: make([]Wake, len(rows)), NextCursor: next}, map[forecast.Site][]int{}
	for i, r := range records {
		cell := r.Plan.Site.Cell()
		bySite[cell] = append(bySite[cell], i)
	}

	// Most of the time goes to reading forecasts.
	var sites errgroup.Group
	sites.SetLimit(sitesListedAtOnce)
	for _, positions := range bySite {
		sites.Go(func() (err error) {
			kept := e.fetcher.NewKept()
			for _, i := range positions {
				page.Items[i], err = e.listed(ctx, records[i], kept)
				if err == nil && q.Outcomes {
					page.Items[i].Outcome, err = e.judge.Latest(ctx, records[i])
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := sites.Wait(); err != nil {
		return Page{}, err
	}
	return page, nil
}

// decodePage decodes as many of the rows as one page may hold, and at least one.
func (e *Engine) decodePage(rows []store.Wake) (records []*record.Wake) {
	hours := 0
	for i, row := range rows {
		r, _ := e.decode(row)
		hours += hoursRead(&r.Plan, e.now())
		if hours > maxHoursListed && i > 0 {
			break
		}
		records = append(records, r)
	}
	return records
}

// hoursRead returns the most hours that the rules of one of a plan's steps read between them.
func hoursRead(p *decision.Plan, now time.Time) (most int) {
	if p.Set == nil { // the record is unreadable
		return 0
	}
	lastStart := now.Add(timeutil.Hours(maxLeadHours)) // a span from a date grows with the start
	for i := range 1 + len(p.Then) {
		step := p.Step(i)
		needs := step.Set.NeedsAt(step.ForHours, lastStart, time.UTC)
		most = max(most, len(step.Canonical)*(needs.Before+step.ForHours+needs.After))
	}
	return most
}

// All yields every wake that q selects, as List gives them, and stops after an error.
func (e *Engine) All(ctx context.Context, q Query) iter.Seq2[Wake, error] {
	return func(yield func(Wake, error) bool) {
		for q.Limit = maxLimit; ; {
			page, err := e.List(ctx, q)
			if err != nil {
				yield(Wake{}, err)
				return
			}
			for _, w := range page.Items {
				if !yield(w, nil) {
					return
				}
			}
			if q.Cursor = page.NextCursor; q.Cursor == "" {
				return
			}
		}
	}
}

// Count returns how many wakes pass the filters of q, up to [MaxCount].
func (e *Engine) Count(ctx context.Context, q Query) (int, error) {
	filter, err := e.filter(q)
	if err != nil {
		return 0, err
	}
	filter.Limit = MaxCount
	return e.db.Count(ctx, filter)
}

// listedKey changes with each check of a wake, and each step of the search's start.
type listedKey struct {
	id       string
	version  int64
	checks   int
	earliest int64
}

// weighMisses counts in the memory that one hour takes.
func weighMisses(_ listedKey, m record.Misses) int {
	const perMiss, perFailure = 64, 16
	weight := perMiss
	if m.Closest != nil {
		for _, failure := range m.Closest.Failures {
			weight += perFailure + len(failure.Hours)
		}
	}
	return weight
}

// listed returns a wake as a list shows it. Closest misses are remembered, since
// pages and agents ask for the same list again and again.
func (e *Engine) listed(ctx context.Context, r *record.Wake, kept *predict.Kept) (w Wake, err error) {
	if p, now := &r.Plan, e.now(); r.State.Status == Pending && r.State.Expected == nil {
		key := listedKey{r.Row.ID, r.Row.Version, r.State.Checks, timeutil.RoundUp(now, predict.SearchGrid).Unix()}
		misses, known := e.listedMisses.GetIfPresent(key)
		if !known {
			if f := kept.Forecast(ctx, p, r.State.LastForecast.Source); f != nil {
				err = e.inOwnTurn(ctx, func() {
					misses = record.Misses{Closest: kept.ClosestMiss(f, p, p.Search(now)), Unreached: f.Unreached(p, p.Search(now))}
				})
				if err != nil {
					return Wake{}, err
				}
				e.listedMisses.Set(key, misses)
			}
		}
		r.Misses = cloneMisses(misses)
	}
	w = e.wakeOf(r)
	w.Delivery, err = e.delivery(ctx, r, false)
	return w, err
}

// cloneMisses shares no memory with m, so a caller may change what it is given.
func cloneMisses(m record.Misses) record.Misses {
	m.Unreached, m.Closest = slices.Clone(m.Unreached), clonePointer(m.Closest)
	if miss := m.Closest; miss != nil {
		miss.Suggestion, miss.Failures = clonePointer(miss.Suggestion), slices.Clone(miss.Failures)
		for i, f := range miss.Failures {
			f.By, f.Limit, f.Worst, f.Hours = clonePointer(f.By), clonePointer(f.Limit), clonePointer(f.Worst), slices.Clone(f.Hours)
			miss.Failures[i] = f
		}
	}
	return m
}

func clonePointer[T float64 | webhook.Miss | webhook.Suggestion](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
