package wake

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Update changes a live wake. It hands edit the wake's spec, with the deadline in
// ExpiresAt and a default LeadHours as 0, and stores what edit leaves. Setting
// WithinHours counts a new deadline from now. If the wake changes meanwhile, edit
// is called again.
//
// The id and the key stay, the revision goes up by one, and the wake is checked
// afresh at once. No event is decided on the old terms after Update returns, and
// an announced window that does not fit the new terms is revoked. An edit that
// changes nothing stores nothing.
//
// What Register would refuse is a [*FieldError], and a wake that has settled is a
// [*SettledError].
func (e *Engine) Update(ctx context.Context, id string, edit func(*Spec)) (Wake, error) {
	return e.update(ctx, id, nil, func(current Request, _ string) (Spec, error) {
		s, err := current.spec("")
		watched := s.Watch
		edit(&s)
		s.WatchForPeople = s.WatchForPeople && s.Watch == watched
		return s, err
	})
}

// Replace is like Update, for a whole spec that was made from the wake as it was at
// a revision, such as in a form. If the wake has been updated since, and differs from
// s, the error is [ErrChanged]. The Key of s is ignored.
func (e *Engine) Replace(ctx context.Context, id string, revision int, s Spec) (Wake, error) {
	return e.update(ctx, id, &revision, func(current Request, _ string) (Spec, error) {
		s.Key = current.Key
		return s, nil
	})
}

// UpdateIn is like Update, but works through tx, as [Engine.RegisterIn] does.
func (e *Engine) UpdateIn(ctx context.Context, tx store.Store, id string, edit func(*Spec)) (Wake, error) {
	return e.in(tx).Update(ctx, id, edit)
}

// Patch is like Update, for changes that arrive as JSON: an object with some of
// the fields of a [Request]. Each replaces the whole field, and null restores the
// field's default.
func (e *Engine) Patch(ctx context.Context, id string, changes json.RawMessage) (Wake, error) {
	return e.update(ctx, id, nil, func(current Request, siteZone string) (Spec, error) {
		given, fields, err := parsePatch(changes)
		if err != nil {
			return Spec{}, err
		}
		given, notes, err := given.withRecipe()
		if err != nil {
			return Spec{}, err
		}
		for _, o := range options {
			if slices.Contains(fields, o.Field()) {
				o.in(&current).SetZero()
			}
		}
		if slices.Contains(fields, "location") {
			siteZone = ""
		}
		if given.Location.ID != "" {
			current.Timezone = "" // the id has the new site's
		}
		s, err := current.With(given).spec(siteZone)
		s.Notes = notes
		return s, err
	})
}

// parsePatch returns the values that a patch gives, and the fields that it names.
func parsePatch(patch json.RawMessage) (given Request, fields []string, err error) {
	var known []string
	for _, o := range options {
		known = append(known, o.Field())
	}
	known = slices.Compact(known)
	var members map[string]json.RawMessage
	if json.Unmarshal(patch, &members) != nil || len(members) == 0 {
		return given, nil, spec.Invalidf("changes", "must give at least one field to change, out of %s", strings.Join(known, ", "))
	}
	fields = slices.Sorted(maps.Keys(members))
	for _, name := range fields {
		if !slices.Contains(known, name) {
			return given, nil, spec.Invalidf(textutil.Line(name, 60), "is not a field; the fields are %s", strings.Join(known, ", "))
		}
	}
	err = json.Unmarshal(patch, &given)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return given, nil, spec.Invalidf(mismatch.Field, "is a JSON %s, but needs a %v", mismatch.Value, mismatch.Type)
	}
	return given, fields, err
}

// update gives a live wake the spec that change returns. siteZone is the zone that
// the last forecast gave for the site, or "". revision is nil for any.
func (e *Engine) update(
	ctx context.Context, id string, revision *int, change func(current Request, siteZone string) (Spec, error),
) (Wake, error) {
	var warnings []string
	revise := func(row store.Wake) (*store.Wake, error) {
		r, err := record.Decode(row, e.rules)
		if err != nil {
			return nil, err
		}
		requested, err := change(withoutDefaults(&r.Plan.Spec), r.State.LastForecast.Zone)
		if err != nil {
			return nil, err
		}
		now, stale := e.now(), revision != nil && *revision != r.Plan.Updates+1
		if r, warnings, err = e.revised(ctx, r, requested, now); r == nil {
			return nil, err
		}
		if stale {
			return nil, ErrChanged
		}
		row, err = r.Encode(now)
		return &row, err
	}
	return e.withHook(ctx, e.cfg.Hooks.Updated, func() (Wake, error) {
		w, err := e.changeLive(ctx, id, revise)
		if err == nil {
			w.Warnings = append(warnings, w.Warnings...)
			err = e.followNotify(ctx, &w)
		}
		return w, err
	})
}

// withoutDefaults returns a stored spec as a request, less the values that follow
// from other options, so that they go on following.
func withoutDefaults(s *Spec) Request {
	r := requestOf(s)
	r.Rules, r.Notify, r.Tags = slices.Clone(r.Rules), slices.Clone(r.Notify), slices.Clone(r.Tags)
	if s.LeadHours == defaultLead(s) {
		r.LeadHours = nil
	}
	if s.Hazard {
		r.Repeat, r.Watch = nil, new(false)
	}
	if s.Hazard && s.Confidence == hazardConfidence {
		r.Confidence = nil
	}
	if s.WatchForPeople && !*r.Watch {
		r.Watch = nil
	}
	return r
}

// revised returns a live wake with its spec replaced, or nil if the requested spec
// is the one that it has. It stores nothing.
func (e *Engine) revised(ctx context.Context, r *record.Wake, requested Spec, now time.Time) (*record.Wake, []string, error) {
	old := &r.Plan
	if requested.Key != old.Key {
		return nil, nil, spec.Invalidf("idempotency_key", "cannot be changed; leave it out")
	}
	if requested.WithinHours != 0 && requested.ExpiresAt.Equal(old.ExpiresAt) {
		requested.ExpiresAt = time.Time{}
	}
	p, err := newPlan(e.rules, requested, now)
	if err != nil {
		return nil, nil, err
	}
	p.Owner, p.OnlyTarget, p.CreatedAt = old.Owner, old.OnlyTarget, old.CreatedAt
	p.Updates, p.FirstRequest = old.Updates+1, cmp.Or(old.FirstRequest, requestHash(old.Spec))
	if p.ExpiresAt.Equal(old.ExpiresAt) {
		p.WithinHours = old.WithinHours
	}
	if !slices.Equal(p.Notify, old.Notify) || p.WatchForPeople && !old.WatchForPeople {
		if err := e.settleTargets(ctx, p, now); err != nil {
			return nil, nil, err
		}
	}
	if field, _, _ := firstDifference(&p.Spec, &old.Spec); field == "" && p.ExpiresAt.Equal(old.ExpiresAt) {
		return nil, nil, nil
	}

	next := &record.Wake{Row: r.Row, Plan: *p, State: r.State}
	next.State.Due = now
	if reflect.DeepEqual(p.Condition(), old.Condition()) {
		return next, nil, nil // a new label or tag is welcome however near the deadline
	}
	if err := e.servable(p, p.DecidedFrom(&r.State, now)); err != nil {
		return nil, nil, err
	}
	next.State = p.Revise(old, r.State, now)
	return next, append(e.warnings(p, now), e.pastOutOfReach(p, now)...), nil
}

// CheckNow makes a live wake due, so that a worker checks it at its next tick. The
// check shares a forecast of up to 20 minutes old, like any other, so asking again
// and again spends no more. A wake that has settled is a [*SettledError].
func (e *Engine) CheckNow(ctx context.Context, id string) (Wake, error) {
	return e.changeLive(ctx, id, func(row store.Wake) (*store.Wake, error) {
		now := e.now()
		if !record.DueOf(row).After(now) {
			return nil, nil
		}
		return new(record.DueAt(row, now)), nil
	})
}

// Cancel settles a live wake, with no event. Events that it has already made
// are still delivered. Cancelling twice is no error; cancelling a wake that was
// met or has expired is a [*SettledError].
func (e *Engine) Cancel(ctx context.Context, id string) (Wake, error) {
	//nolint:unparam // changeLive sets the signature
	cancel := func(row store.Wake) (*store.Wake, error) { return new(record.Cancelled(row, e.now())), nil }
	return e.withHook(ctx, e.cfg.Hooks.Cancelled, func() (Wake, error) {
		w, err := e.changeLive(ctx, id, cancel)
		if settled, ok := errors.AsType[*SettledError](err); ok && settled.Status == Cancelled {
			return e.Get(ctx, id)
		}
		return w, err
	})
}

// CancelIn is like [Engine.Cancel], but works through tx, as [Engine.RegisterIn] does.
func (e *Engine) CancelIn(ctx context.Context, tx store.Store, id string) (Wake, error) {
	return e.in(tx).Cancel(ctx, id)
}

// changeLive commits the row that change makes of a live wake's, and starts again
// if a worker or another caller wrote first. A nil row is no change. The write
// names the version that was read, so a check that was under way can commit nothing
// afterwards.
func (e *Engine) changeLive(ctx context.Context, id string, change func(store.Wake) (*store.Wake, error)) (Wake, error) {
	for ctx.Err() == nil {
		row, err := e.row(ctx, id)
		if err != nil {
			return Wake{}, err
		}
		if status := Status(row.State); !status.Live() {
			return Wake{}, &SettledError{WakeID: row.ID, Status: status}
		}
		next, err := change(row)
		switch {
		case err != nil:
			return Wake{}, err
		case next == nil:
			return e.detail(ctx, row)
		}
		applied, err := e.db.CommitWakes(ctx, []store.Change{{Wake: *next}})
		if err != nil {
			return Wake{}, fmt.Errorf("change the wake: %w", err)
		}
		if applied[0] {
			return e.detail(ctx, *next)
		}
	}
	return Wake{}, ctx.Err()
}
