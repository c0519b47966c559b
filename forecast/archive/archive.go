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
// Files and lines may come in any order, and may repeat one another.
package archive

import (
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
	Source   string
	Zone     string // the site's IANA time zone; empty if unknown
	Hours    []rule.Hour
}

// Archive is a site's issuances in order of time, and what then happened. It
// holds at least one issuance, never changes, and is safe for concurrent use.
type Archive struct {
	issuances []packed
	truth     []forecast.Observation
	warnings  []error
}

// Len returns the number of issuances.
func (a *Archive) Len() int { return len(a.issuances) }

// At returns a copy of issuance i, counting from 0.
func (a *Archive) At(i int) Issuance { return a.issuances[i].unpack() }

// Span returns the times of the first and the last issuance.
func (a *Archive) Span() (first, last time.Time) {
	return a.issuances[0].IssuedAt, a.issuances[a.Len()-1].IssuedAt
}

// Latest returns the index of the last issuance at or before t, or -1.
func (a *Archive) Latest(t time.Time) int {
	return sort.Search(a.Len(), func(i int) bool { return a.issuances[i].IssuedAt.After(t) }) - 1
}

// Metrics returns the metrics that any issuance forecasts.
func (a *Archive) Metrics() (all rule.Metrics) {
	for i := range a.issuances {
		all |= a.issuances[i].metrics
	}
	return all
}

// Warnings tells what was left out: a last line whose writing was cut short, as
// by a crash, or a file that looks like part of the archive but has another ending.
func (a *Archive) Warnings() []error { return slices.Clone(a.warnings) }

// Observations returns the hours of the truth files, in ascending order.
func (a *Archive) Observations() []forecast.Observation { return slices.Clone(a.truth) }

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
	for i := range a.issuances {
		for h := range a.issuances[i].hours {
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
	before := s[o.Hour.Start.Unix()]
	if !o.Hour.Metrics().Has(rule.WindGust) {
		o.GustIsLowerBound = before.GustIsLowerBound
	}
	for m := range (before.Hour.Metrics() &^ o.Hour.Metrics()).All() {
		v, _ := before.Hour.Value(m)
		o.Hour.Set(m, v)
	}
	s[o.Hour.Start.Unix()] = o
}

func (s hoursByStart) sorted() []forecast.Observation {
	return slices.SortedFunc(maps.Values(s), func(a, b forecast.Observation) int { return a.Hour.Start.Compare(b.Hour.Start) })
}

// packed is an issuance whose hours are in their binary form, each after a byte
// that gives its length. That takes under a third of the memory.
type packed struct {
	Issuance
	data    []byte
	count   int
	metrics rule.Metrics
	from    position
}

func pack(is Issuance, from position) packed {
	p := packed{Issuance: is, count: len(is.Hours), from: from}
	p.Hours = nil
	data := make([]byte, 0, 64*len(is.Hours))
	for i := range is.Hours {
		at := len(data)
		data, _ = is.Hours[i].AppendBinary(append(data, 0)) // cannot fail
		data[at] = byte(len(data) - at - 1)
		p.metrics |= is.Hours[i].Metrics()
	}
	p.data = slices.Clone(data)
	return p
}

func (p *packed) hours(yield func(rule.Hour) bool) {
	for rest := p.data; len(rest) > 0; {
		var h rule.Hour
		end := 1 + int(rest[0])
		_ = h.UnmarshalBinary(rest[1:end]) // pack wrote it
		if rest = rest[end:]; !yield(h) {
			return
		}
	}
}

func (p *packed) unpack() Issuance {
	is := p.Issuance
	is.Hours = slices.AppendSeq(make([]rule.Hour, 0, p.count), p.hours)
	return is
}
