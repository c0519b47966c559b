package wake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	digestReach = 7 * 24 * time.Hour
	overdueBy   = 20 * time.Minute
	endsSoon    = 3 * 24 * time.Hour
)

// Digest is the coming seven days of some live wakes. Times are in UTC.
type Digest struct {
	At    time.Time `json:"at"`
	Wakes int       `json:"wakes"` // that are live

	Attention      []DigestItem `json:"attention"`        // by label
	Days           []DigestDay  `json:"days"`             // in order, and only those with a window
	NothingInSight []DigestItem `json:"nothing_in_sight"` // by label; never a wake that lacks a forecast

	Attribution string `json:"attribution"`
	Notice      string `json:"notice"`
}

// DigestDay is the windows that start on a date, or are under way, at their own sites.
type DigestDay struct {
	Date  string       `json:"date"`  // such as "2027-03-01"
	Items []DigestItem `json:"items"` // hazards first, and then by label
}

// DigestItem is one wake, or one window of a wake, in a [Digest].
type DigestItem struct {
	WakeID   string `json:"wake_id"`
	Label    string `json:"label"` // or else the site's coordinates
	Timezone string `json:"timezone"`
	Hazard   bool   `json:"hazard,omitempty"`

	Window     *Window  `json:"window,omitempty"` // for a hazard, the whole spell
	Confidence *float64 `json:"confidence,omitempty"`

	// Note is what needs attention, or a hazard's worst value.
	Note string `json:"note,omitempty"`
}

// Digest sums up the live wakes that have a tag, or all if it is empty. It reads the
// forecasts that their checks kept, and makes no upstream call.
func (e *Engine) Digest(ctx context.Context, tag string) (Digest, error) {
	return e.digest(ctx, tag, func(string, []string) bool { return true })
}

// digest leaves out the wakes that include refuses, by their owner and targets.
func (e *Engine) digest(ctx context.Context, tag string, include func(owner string, targets []string) bool) (Digest, error) {
	now := e.now()
	d := Digest{
		At: now.Truncate(time.Second), Notice: webhook.Notice,
		Attention: []DigestItem{}, Days: []DigestDay{}, NothingInSight: []DigestItem{},
	}
	var credits []string
	err := e.eachLive(ctx, tag, func(r *record.Wake) {
		if include(r.Plan.Owner, r.Plan.Targets()) {
			w := e.wakeOf(r)
			// If ctx ends meanwhile, that is returned below.
			_ = e.inOwnTurn(ctx, func() { d.add(&w, e.comingWindows(ctx, &w, r, now)) })
			credits = appendNew(credits, w.Attribution)
		}
	})
	if err != nil {
		return d, err
	}
	for _, undelivered := range []struct {
		attention Attention
		note      string
	}{{EventFailed, "a message could not be delivered"}, {EventUnsent, "a message is still to be sent"}} {
		for w, err := range e.All(ctx, Query{Tag: tag, Attention: undelivered.attention}) {
			if err != nil {
				return d, err
			}
			if include(w.Owner, w.Condition.Notify) {
				d.Attention = append(d.Attention, digestItem(&w, undelivered.note))
			}
		}
	}
	d.Attribution = strings.Join(credits, "; ")
	d.sort()
	return d, ctx.Err()
}

func digestItem(w *Wake, note string) DigestItem {
	label := cmp.Or(w.Label, fmt.Sprintf("%.2f, %.2f", w.Condition.Location.Latitude, w.Condition.Location.Longitude))
	return DigestItem{WakeID: w.ID, Label: label, Timezone: w.Timezone, Hazard: w.Condition.Hazard, Note: note}
}

func (d *Digest) add(w *Wake, windows []DigestItem) {
	d.Wakes++
	trouble, blind := troubleOf(w, d.At)
	if trouble != "" {
		d.Attention = append(d.Attention, digestItem(w, trouble))
	}
	if len(windows) == 0 && !blind {
		d.NothingInSight = append(d.NothingInSight, digestItem(w, ""))
	}
	for _, item := range windows {
		date := timeutil.Later(item.Window.Start, d.At).In(predict.ZoneOrUTC(w.Timezone)).Format(time.DateOnly)
		i, found := slices.BinarySearchFunc(d.Days, date, func(day DigestDay, date string) int { return strings.Compare(day.Date, date) })
		if !found {
			d.Days = slices.Insert(d.Days, i, DigestDay{Date: date})
		}
		d.Days[i].Items = append(d.Days[i].Items, item)
	}
}

// troubleOf tells what needs attention in a live wake, and whether that leaves its
// weather unknown.
func troubleOf(w *Wake, now time.Time) (trouble string, blind bool) {
	switch {
	case w.LastError != nil:
		return "its last check got no forecast", true
	case w.CheckedAt.IsZero() && !w.NextCheck.After(now):
		return "it has not been checked yet", true
	case now.Sub(w.NextCheck) > overdueBy:
		return "its check is overdue", true
	case w.Window != nil && w.Window.End.After(now) && !w.InterruptedAt.Before(w.Window.Start):
		return "its window was interrupted", false
	case w.Condition.Hazard && w.Condition.ExpiresAt.Sub(now) < endsSoon:
		return "its warnings end on " + w.Condition.ExpiresAt.In(predict.ZoneOrUTC(w.Timezone)).Format("Mon 2 Jan"), false
	}
	return "", false
}

// comingWindows returns the wake's own window and, if it repeats, one for each other
// run or spell in the kept forecast.
func (e *Engine) comingWindows(ctx context.Context, w *Wake, r *record.Wake, now time.Time) (items []DigestItem) {
	p := &r.Plan
	if w.Window == nil && !p.Repeat {
		return nil
	}
	f := e.fetcher.NewKept().Forecast(ctx, p, w.Source)
	add := func(window Window, chance *float64, note string) {
		overlaps := func(other DigestItem) bool {
			return window.Start.Before(other.Window.ClearUntil) && other.Window.Start.Before(window.ClearUntil)
		}
		if !window.End.After(now) || window.Start.Sub(now) >= digestReach || slices.ContainsFunc(items, overlaps) {
			return
		}
		if chance == nil && f != nil {
			chance, _ = p.StatedChance(f, window)
		}
		item := digestItem(w, note)
		item.Window, item.Confidence = &window, chance
		items = append(items, item)
	}
	if f != nil && p.Hazard {
		for _, spell := range p.ShownSpells(&f.Forecast, now) {
			worst := cmp.Or(predict.Worst(&spell), &webhook.Worst{})
			add(Window{Start: spell.Start.UTC(), End: spell.End.UTC(), ClearUntil: spell.End.UTC()}, nil, worst.Text)
		}
	}
	if w.Window != nil {
		add(*w.Window, w.Confidence, "")
	}
	if f != nil && p.Repeat && !p.Hazard {
		for run := range p.Set.Runs(f.Series, p.Search(now)) {
			if window := p.BestOfRun(run, f, false); window != nil {
				add(*window, nil, "")
			}
		}
	}
	return items
}

func (d *Digest) sort() {
	byLabel := func(a, b DigestItem) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)), strings.Compare(a.WakeID, b.WakeID))
	}
	slices.SortStableFunc(d.Attention, byLabel)
	slices.SortStableFunc(d.NothingInSight, byLabel)
	for _, day := range d.Days {
		slices.SortStableFunc(day.Items, func(a, b DigestItem) int {
			switch {
			case a.Hazard == b.Hazard:
				return byLabel(a, b)
			case a.Hazard:
				return -1
			}
			return 1
		})
	}
}
