package predict

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// A list is shared for less than the 15 minutes between the checks of a
	// watched window, so that each of those checks sees a new list.
	alertsSharedFor = 10 * time.Minute

	// A list is kept this long to explain a wake's status, if its source allows.
	alertsKeptFor = 24 * time.Hour
)

// alertList is the warnings for one site, as a source gave them at one time.
type alertList struct {
	FetchedAt time.Time `json:"fetched_at"`
	Alerts    []alert   `json:"alerts"`
}

// alert is what a rule needs of an official warning.
type alert struct {
	Severity lookup.Severity `json:"severity"`
	Onset    time.Time       `json:"onset,omitzero"`
	Ends     time.Time       `json:"ends,omitzero"` // zero if no end is named
}

// Apply returns a copy of the hours, with the worst warning in force in each.
// Sources drop a warning once it ends, so hours that were over when the list was
// fetched get no value.
func (l *alertList) Apply(hours []rule.Hour) []rule.Hour {
	hours = slices.Clone(hours)
	for i := range hours {
		h := &hours[i]
		from, until := timeutil.Later(h.Start, l.FetchedAt), h.Start.Add(time.Hour)
		if !from.Before(until) {
			continue
		}
		name, worst := "NONE", lookup.Severity(-1)
		for _, a := range l.Alerts {
			if a.Onset.Before(until) && (a.Ends.IsZero() || a.Ends.After(from)) && a.Severity > worst {
				name, worst = a.Severity.String(), a.Severity
			}
		}
		h.SetCategory(rule.Warning, name)
	}
	return hours
}

// AlertReader gets lists of warnings.
type AlertReader struct {
	Client *forecast.Client
	Store  forecast.Store
	Clock  clockwork.Clock
}

// Sources returns the sources that may have warnings for a site, in order: the
// wake's own source, and then those that "auto" tries.
func (r *AlertReader) Sources(name string, site forecast.Site) []forecast.Source {
	var sources []forecast.Source
	for _, choice := range []string{name, forecast.Auto} {
		candidates, _ := r.Client.Candidates(choice, site)
		for _, s := range candidates {
			listed := slices.ContainsFunc(sources, func(other forecast.Source) bool { return other.Info().Name == s.Info().Name })
			if _, ok := s.(lookup.AlertSource); ok && !listed {
				sources = append(sources, s)
			}
		}
	}
	return sources
}

// fetch returns the warnings for the query's site from the first of its sources
// that answers, and the requests that this took. An error is a [*forecast.Error].
func (r *AlertReader) fetch(ctx context.Context, q forecast.Query) (list *alertList, calls int, err error) {
	if list = r.kept(ctx, q.Sources, q.Site); list != nil && timeutil.Recent(list.FetchedAt, r.Clock.Now(), alertsSharedFor) {
		return list, 0, nil
	}
	calls, err = r.Client.Ask(ctx, q, func(source forecast.Source, up *forecast.Upstream) error {
		found, err := source.(lookup.AlertSource).Alerts(ctx, up, q.Site)
		if err != nil {
			return err
		}
		list = &alertList{FetchedAt: up.Now()}
		for _, a := range found.Alerts {
			list.Alerts = append(list.Alerts, alert{a.Severity, a.Onset, a.Ends})
		}
		r.keep(ctx, source.Info(), q.Site, list)
		return nil
	})
	if cause, ok := errors.AsType[*forecast.Error](err); ok {
		failure := forecast.Errorf(cause.Kind, "no official warnings could be had: %w", cause)
		failure.RetryAt = cause.RetryAt
		return nil, calls, failure
	}
	return list, calls, err
}

// kept returns the newest list that any of the sources gave for a site, or nil.
func (r *AlertReader) kept(ctx context.Context, sources []forecast.Source, site forecast.Site) (newest *alertList) {
	for _, source := range sources {
		stored, _ := r.Store.Load(ctx, alertsKey(source.Info(), site), r.Clock.Now())
		if list := new(alertList); json.Unmarshal(stored, list) == nil && (newest == nil || list.FetchedAt.After(newest.FetchedAt)) {
			newest = list
		}
	}
	return newest
}

// keep stores a list. A failure costs only a later request, and is ignored.
func (r *AlertReader) keep(ctx context.Context, source forecast.Info, site forecast.Site, list *alertList) {
	value, _ := json.Marshal(list) // only plain values
	if old, err := r.Store.Load(ctx, alertsKey(source, site), list.FetchedAt); err == nil {
		expires := list.FetchedAt.Add(min(alertsKeptFor, cmp.Or(source.Keep, alertsKeptFor)))
		_, _ = r.Store.Swap(ctx, alertsKey(source, site), old, value, list.FetchedAt, expires)
	}
}

// A warning covers a polygon, so lists are kept by the exact site, not by its cell.
func alertsKey(source forecast.Info, site forecast.Site) string {
	return "alerts/" + source.Name + "/" + site.String()
}
