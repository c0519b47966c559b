package backtest

import (
	"math"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/rule"
)

// pastHoursOf returns how many hours before the present a source's reply gives.
// It is false if the source has more than a span can read, or is not known.
func pastHoursOf(source string) (hours int, limited bool) {
	hours, limited = map[string]int{"met-norway": 0, "nws": 6, "google": 24}[source]
	return hours, limited
}

// archiveSource is the only way by which an archive's forecasts reach a decision.
type archiveSource struct {
	archive   *archive.Archive
	pastHours int // how many to supply

	index  int
	latest *forecast.Forecast
}

// forecast returns the latest issuance at a time when there is one.
func (s *archiveSource) forecast(at time.Time) *forecast.Forecast {
	if i := s.archive.Latest(at); s.latest == nil || i != s.index {
		is := s.archive.At(i)
		if s.pastHours > 0 {
			all := rule.NewSeries(append(is.Hours, s.hoursBefore(i, is.IssuedAt)...), rule.Place{})
			is.Hours = all.Hours(all.Bounds())
		}
		s.index = i
		s.latest = &forecast.Forecast{
			Hours: is.Hours, Members: is.Members, Zone: is.Zone, Source: is.Source, Site: is.Site, FetchedAt: is.IssuedAt,
		}
	}
	return s.latest
}

// hoursBefore returns the last word on the hours before an issuance, as a live
// source would give them. They come from earlier issuances, newest first, and a
// series keeps the first that it is given for an hour.
func (s *archiveSource) hoursBefore(index int, issuedAt time.Time) (hours []rule.Hour) {
	from, until := issuedAt.Add(-time.Duration(s.pastHours+1)*time.Hour), issuedAt
	for i := index - 1; i >= 0 && until.After(from); i-- {
		earlier := s.archive.At(i)
		for _, h := range earlier.Hours {
			if h.Start.After(from) && h.Start.Before(until) {
				hours = append(hours, h)
			}
		}
		until = earlier.IssuedAt
	}
	return hours
}

// inGap reports whether the latest issuance was stale at some time in a stretch.
func inGap(a *archive.Archive, from, until time.Time) bool {
	const staleAfter = 24 * time.Hour
	for latest := a.Latest(from); ; {
		stale := a.IssuedAt(latest).Add(staleAfter)
		if !stale.Before(until) {
			return false
		}
		next := a.Latest(stale)
		if next == latest {
			return true
		}
		latest = next
	}
}

// reachOf returns how many hours ahead an archive's forecasts go at best. It
// reads a sample of them, as they are alike.
func reachOf(a *archive.Archive) (hours int) {
	const sample = 50
	for i := 0; i < a.Len(); i += 1 + a.Len()/sample {
		is := a.At(i)
		_, end := rule.NewSeries(is.Hours, rule.Place{}).Bounds()
		hours = max(hours, int(end.Sub(is.IssuedAt)/time.Hour))
	}
	return hours
}

// truthOf returns what happened. A rule on the chance of rain is about the rain itself, so
// where that was measured, the chance is taken as it turned out.
func truthOf(a *archive.Archive, read rule.Metrics) (happened []rule.Hour, standIn rule.Metrics) {
	happened, standIn = a.Truth(read)
	if !standIn.Has(rule.PrecipProbability) || !rule.MetricsIn(happened).Has(rule.Precip) {
		return happened, standIn
	}
	const measurableMM = 0.1
	for i := range happened {
		turnedOut := math.NaN()
		switch mm, ok := happened[i].Value(rule.Precip); {
		case ok && mm >= measurableMM:
			turnedOut = 100
		case ok:
			turnedOut = 0
		}
		happened[i].Set(rule.PrecipProbability, turnedOut)
	}
	return happened, standIn &^ rule.MetricsOf(rule.PrecipProbability)
}
