package wake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

// Get returns a wake, or [ErrNotFound]. It makes no upstream call.
func (e *Engine) Get(ctx context.Context, id string) (Wake, error) {
	row, err := e.row(ctx, id)
	if err != nil {
		return Wake{}, err
	}
	return e.detail(ctx, row)
}

// detail returns all that is known of a wake. A check only looks for a window, so
// the closest miss and the chances are worked out here, from the kept forecast.
func (e *Engine) detail(ctx context.Context, row store.Wake) (Wake, error) {
	now := e.now()
	r, readable := e.decode(row)
	w := e.wakeOf(r)
	var err error
	if w.Delivery, err = e.delivery(ctx, r, true); err != nil {
		return Wake{}, err
	}
	if w.Status.Live() || w.Delivery.Status == DeliveryPending {
		if warning := e.monitor().Warning(ctx, now); warning != "" {
			w.Warnings = append(w.Warnings, warning)
		}
	}
	if !readable || e.inTx { // forecasts and stations would take a second connection
		return w, nil
	}
	if w.Status == Pending {
		kept := e.fetcher.NewKept()
		f := kept.Forecast(ctx, &r.Plan, w.Source)
		if f != nil {
			err = e.inOwnTurn(ctx, func() { addOutlook(&w, r, kept, f, now) })
		}
		if err != nil {
			return Wake{}, err
		}
	}
	w.Outcome, err = e.judge.Latest(ctx, r)
	return w, err
}

// decode reads a row. If its body cannot be read, the record has what the columns
// tell, and the cause as its last error.
func (e *Engine) decode(row store.Wake) (r *record.Wake, readable bool) {
	r, err := record.Decode(row, e.rules)
	if err == nil {
		return r, true
	}
	r = &record.Wake{Row: row, State: decision.State{Status: Status(row.State), Error: record.Unreadable(err, e.now())}}
	r.Plan.Owner, r.Plan.Key, r.Plan.Rules = row.Owner, record.GivenKey(row.Key, row.Owner), []string{}
	r.Plan.ParsedRules = &decision.ParsedRules{}
	return r, false
}

// wakeOf returns what a wake's own record tells.
func (e *Engine) wakeOf(r *record.Wake) Wake {
	p, s := &r.Plan, &r.State
	w := Wake{
		ID: r.Row.ID, Status: s.Status, Label: p.Label, Key: p.Key, Owner: p.Owner, Tags: p.Tags,
		Revision: p.Updates + 1, Condition: p.Condition(), Resume: p.Resume,

		CreatedAt:     p.CreatedAt.Truncate(time.Second),
		CheckedAt:     s.LastForecast.CheckedAt.Truncate(time.Second),
		NextCheck:     timeutil.RoundUp(s.Due, time.Second),
		SettledAt:     r.Row.SettledAt.Truncate(time.Second),
		InterruptedAt: s.InterruptedAt.Truncate(time.Second),

		Window: r.Window(), Unmodelled: slices.Clone(p.Unmodelled), Closest: r.Misses.Closest, Unreached: r.Misses.Unreached,
		LastError: s.Error, Gap: s.Gap, Sightings: s.Sightings,

		Source:      s.LastForecast.Source,
		Attribution: e.fetcher.Attribution(p, s.LastForecast.Source),
		Timezone:    cmp.Or(p.Timezone, s.LastForecast.Zone, "UTC"),

		Stats: s.Stats(), Delivery: Delivery{Status: DeliveryNone}, Notice: webhook.Notice,
	}
	w.Steps = p.ShownSteps(s, w.Window)
	switch announced := s.Current(); {
	case announced != nil:
		w.Confidence, w.Basis, w.Likeliest = announced.Chance, s.Basis, announced.Likeliest
	case w.Window != nil:
		w.Confirmed = s.Streak
	case s.Status == Pending:
		w.TooSoon = s.Expected
	case s.Status == Expired:
		w.Reason = s.Reason
	}
	w.Waiting = waiting(&w, r)
	return w
}

// addOutlook adds what the kept forecast shows for a pending wake.
func addOutlook(w *Wake, r *record.Wake, kept *predict.Kept, f *predict.Forecast, now time.Time) {
	p := &r.Plan
	w.Warnings = append(w.Warnings, f.StationWarnings()...)
	w.ChanceOfAny = f.StatedChanceOfAny(p, p.Search(now))
	if w.Confirmed > 0 {
		w.Steps = p.StepWindows(f.StepStarts(w.Window))
		w.Confidence, w.Basis = p.StatedChance(f, *w.Window)
		w.Likeliest = p.Likeliest(*w.Window, f)
	}
	if w.Window != nil || w.TooSoon != nil {
		return
	}
	w.Closest, w.Unreached = kept.ClosestMiss(f, p, p.Search(now)), f.Unreached(p, p.Search(now))
	w.Waiting = waiting(w, r)
	if best := p.Choose(&f.Forecast, f, now).Likeliest; best != nil {
		w.Likeliest = p.Likeliest(*best, f)
	}
}

// waiting tells in words why a wake is still live.
func waiting(w *Wake, r *record.Wake) string {
	p, s := &r.Plan, &r.State
	zone := predict.ZoneOrUTC(w.Timezone)
	local := func(t time.Time) string { return t.In(zone).Format("Mon 2 Jan 15:04 MST") }
	unchecked := s.LastForecast.CheckedAt.IsZero()
	switch {
	case !s.Status.Live():
		return ""
	case s.Error != nil:
		return "The last check got no forecast: " + s.Error.Message + "."
	case s.Revised:
		return "Updated. The next check revokes any announced window that no longer fits."
	case p.Hazard && !unchecked:
		return hazardWaiting(w, local)
	case s.Status == Watching && p.Job != nil:
		return "Announced a job from " + local(w.Window.Start) + ", and checks each of its steps."
	case s.Status == Watching && p.Guard:
		return "Announced a window for " + local(w.Window.Start) + ", and checks it for as long as its rules reach."
	case s.Status == Watching:
		return "Announced a window for " + local(w.Window.Start) + ", and checks it until then."
	case unchecked && s.Due.After(p.CreatedAt.Add(record.LeaseLasts)) && !p.NotBefore.IsZero():
		return "Not checked yet: the first check is at " + local(s.Due) + ", the lead before not_before."
	case unchecked:
		return "Not checked yet."
	case s.Expected != nil && w.Window == nil && s.Streak < p.Confirmations:
		return fmt.Sprintf("A window shows at %s, but it will not be announced: it ends too soon for the %d checks needed (seen on %d).",
			local(s.Expected.Start), p.Confirmations, s.Streak)
	case s.Expected != nil && w.Window == nil:
		return "A window shows at " + local(s.Expected.Start) + ", but it will not be announced: it is over before notify_between opens."
	case w.Window != nil && s.Streak == 0:
		return "Announced a window for " + local(w.Window.Start) + ", and waits for the next clear run."
	case w.Window != nil && s.Streak < p.Confirmations:
		return fmt.Sprintf("A window shows at %s, seen on %d of the %d checks needed.", local(w.Window.Start), s.Streak, p.Confirmations)
	case w.Window != nil && p.NotifyBetween != "":
		fires := p.AnnounceAt(w.Window.Start, s.LastForecast.CheckedAt, zone)
		return fmt.Sprintf("A window shows at %s. The wake fires at %s, within notify_between, if a window still shows.",
			local(w.Window.Start), local(fires))
	case w.Window != nil:
		return fmt.Sprintf("A window shows at %s. The wake fires when that is %d h away, if it still shows.",
			local(w.Window.Start), p.LeadHours)
	case w.Closest != nil:
		return "No window in sight. Closest: " + w.Closest.Summary
	case s.Reason == webhook.LowConfidence:
		return fmt.Sprintf("No window in sight has the required chance of %v.", p.Confidence)
	case len(s.Announced) > 0:
		return "No further clear run in sight."
	}
	return "No window in sight."
}
