package backtest

import (
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/rule"
)

// past is the only way by which an archive reaches a decision.
type past struct {
	archive *archive.Archive
	before  int // how many hours before a window the rules read

	index  int
	latest *forecast.Forecast
}

// forecast returns the latest issuance at a time when there is one.
func (p *past) forecast(at time.Time) *forecast.Forecast {
	if i := p.archive.Latest(at); p.latest == nil || i != p.index {
		is := p.archive.At(i)
		is.Hours = append(is.Hours, p.hoursBefore(is)...)
		p.index, p.latest = i, &forecast.Forecast{Hours: is.Hours, Zone: is.Zone, Source: is.Source, Site: is.Site, FetchedAt: is.IssuedAt}
	}
	return p.latest
}

// hoursBefore returns the last word on the past hours that a span reaches, as a
// live source would give them. They come from earlier issuances, newest first,
// and a series keeps the first that it is given for an hour.
func (p *past) hoursBefore(is archive.Issuance) (hours []rule.Hour) {
	if p.before == 0 {
		return nil
	}
	from, until := is.IssuedAt.Add(-time.Duration(p.before+1)*time.Hour), is.IssuedAt
	for i := p.archive.Latest(is.IssuedAt) - 1; i >= 0 && until.After(from); i-- {
		earlier := p.archive.At(i)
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
	for {
		stale := a.At(a.Latest(from)).IssuedAt.Add(staleAfter)
		switch {
		case !stale.Before(until):
			return false
		case a.Latest(stale) <= a.Latest(from):
			return true
		}
		from = stale
	}
}
