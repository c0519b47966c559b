// Package archive reads and records the successive forecasts for one site, so
// that rules can be tried on the past and forecast errors measured.
//
// An archive is a folder of *.jsonl or *.jsonl.gz files. Each line is one
// [Issuance]:
//
//	{"issued_at":"2024-01-01T00:40:57Z","lat":40.71,"lng":-73.99,"source":"open-meteo","hours":[…]}
//
// In a file named *-truth.jsonl or *-truth.jsonl.gz, each line is instead one
// hour as it turned out:
//
//	{"start":"2024-01-01T00:00:00Z","wind_gust_kmh":15.4,"precip_mm":0}
//
// With "gust_reported":false, that line's gust is only a lower bound.
//
// Files and lines may come in any order, and may repeat one another. Lines that
// differ in "source" or in the optional "model" are different series, which are
// blended as a live forecast's members are.
package archive

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// Issuance is a forecast as it stood at one moment.
type Issuance struct {
	IssuedAt time.Time // when it was fetched, which may be well after its model ran
	Site     forecast.Site
	Source   string // of its first member, if there are several
	Zone     string // the site's IANA time zone; empty if unknown
	Hours    []rule.Hour

	// Members are the series of which Hours is the [forecast.Blend], or none if there
	// is only one. A series with no model is named after its source.
	Members []forecast.Member
}

// Archive is a site's issuances in order of time, and what then happened. There is
// an issuance for each moment at which any series was issued, made of the latest of
// each series from the day before. Hours are held packed, and unpacked on demand.
//
// It holds at least one issuance, never changes, and is safe for concurrent use.
type Archive struct {
	moments  []moment
	models   []string
	metrics  rule.Metrics
	truth    []forecast.Observation
	warnings []error
}

// moment is an issuance that is not yet unpacked.
type moment struct {
	at      time.Time
	members []*packed
}

// Len returns the number of issuances.
func (a *Archive) Len() int { return len(a.moments) }

// IssuedAt returns the time of issuance i, without the cost of [Archive.At].
func (a *Archive) IssuedAt(i int) time.Time { return a.moments[i].at }

// At unpacks issuance i, counting from 0.
func (a *Archive) At(i int) Issuance {
	m := a.moments[i]
	is := Issuance{IssuedAt: m.at, Site: m.members[0].site, Source: m.members[0].source}
	for _, p := range m.members {
		is.Zone = cmp.Or(is.Zone, p.zone)
		is.Members = append(is.Members, forecast.Member{Model: a.models[p.member], Hours: p.hours()})
	}
	if len(is.Members) == 1 {
		is.Hours, is.Members = is.Members[0].Hours, nil
	} else {
		is.Hours = forecast.Blend(is.Members)
	}
	return is
}

// All yields the issuances in order of time, unpacking one at a time.
func (a *Archive) All() iter.Seq[Issuance] {
	return func(yield func(Issuance) bool) {
		for i := range a.moments {
			if !yield(a.At(i)) {
				return
			}
		}
	}
}

// Span returns the times of the first and the last issuance.
func (a *Archive) Span() (first, last time.Time) { return a.IssuedAt(0), a.IssuedAt(a.Len() - 1) }

// Latest returns the index of the last issuance at or before t, or -1.
func (a *Archive) Latest(t time.Time) int {
	return sort.Search(a.Len(), func(i int) bool { return a.IssuedAt(i).After(t) }) - 1
}

// Models names the archive's series, as [Issuance.Members] does.
func (a *Archive) Models() []string { return slices.Clone(a.models) }

// Metrics returns the metrics that any issuance forecasts.
func (a *Archive) Metrics() rule.Metrics { return a.metrics }

// Warnings tells what was left out: a last line whose writing was cut short, as
// by a crash, or a file that looks like part of the archive but has another ending.
func (a *Archive) Warnings() []error { return slices.Clone(a.warnings) }

// Observations returns the hours of the truth files, in ascending order.
func (a *Archive) Observations() []forecast.Observation { return slices.Clone(a.truth) }

// WithTruth returns the same forecasts with other observations, in any order, as
// their truth: those of another station, say.
func (a *Archive) WithTruth(observations []forecast.Observation) *Archive {
	all := hoursByStart{}
	for _, o := range observations {
		all.add(o)
	}
	other := *a
	other.truth = all.sorted()
	return &other
}

// Truth returns what happened, by the hour in ascending order. A gust that the
// station did not report is [forecast.Observation.Estimated]. For each wanted
// metric that no truth file has, each hour's last forecast stands in, up to the
// time of the last issuance; standIn lists those metrics.
func (a *Archive) Truth(wanted rule.Metrics) (hours []rule.Hour, standIn rule.Metrics) {
	standIn = wanted & a.Metrics()
	for i := range a.truth {
		standIn &^= a.truth[i].Hour.Metrics()
	}
	truth := a.truth
	if standIn != 0 || len(truth) == 0 {
		all := a.lastForecasts(standIn)
		for _, o := range truth {
			all.add(o)
		}
		truth = all.sorted()
	}
	hours = slices.Grow(hours, len(truth))
	for _, o := range truth {
		hours = append(hours, o.Estimated())
	}
	return hours, standIn
}

func (a *Archive) lastForecasts(wanted rule.Metrics) hoursByStart {
	_, end := a.Span()
	all := hoursByStart{}
	for is := range a.All() {
		for _, h := range is.Hours {
			if h.Start.After(end) {
				continue
			}
			for m := range (h.Metrics() &^ wanted).All() {
				h.Set(m, math.NaN())
			}
			all.add(forecast.Observation{Hour: h})
		}
	}
	return all
}

// hoursByStart keeps, for each hour, the last value given for each metric.
type hoursByStart map[int64]forecast.Observation

func (s hoursByStart) add(o forecast.Observation) {
	merged := s[o.Hour.Start.Unix()]
	merged.Merge(o)
	s[o.Hour.Start.Unix()] = merged
}

func (s hoursByStart) sorted() []forecast.Observation {
	return slices.SortedFunc(maps.Values(s), func(a, b forecast.Observation) int { return a.Hour.Start.Compare(b.Hour.Start) })
}
