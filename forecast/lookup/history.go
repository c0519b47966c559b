package lookup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/rule"
)

// MaxHistoryDays is the most days of history in one lookup.
const MaxHistoryDays = 366

const (
	firstYear = 1940

	// Local time is never further from UTC than this.
	furthestEast = 14 * time.Hour
	furthestWest = 12 * time.Hour

	// Reanalyses revise the latest days, and then stay as they are.
	settledAfter = 7 * day
)

// History returns the past hours from startDate to endDate, both included.
// Dates are written year first, as in 2024-01-31, and read in the answer's
// zone. [Hourly.Days] sums the hours up by date.
func (s *Service) History(ctx context.Context, q Query, startDate, endDate string) (Hourly, error) {
	now := s.clock.Now()
	first, last, err := dateRange(startDate, endDate, now)
	if err != nil {
		return Hourly{}, err
	}
	sources, err := sourcesFor[HistorySource](s, &q, "past weather")
	if err != nil {
		return Hourly{}, err
	}

	// The zone may not be known until the source tells it, so ask for the dates
	// as they fall in any zone.
	from, until := first.Add(-furthestEast), last.Add(day+furthestWest)
	if from.Year() < firstYear {
		from = first
	}
	if until.After(now) {
		until = now.Truncate(time.Hour)
	}
	keep := keepWeather
	if now.Sub(until) > settledAfter {
		keep = keepPlaces
	}
	key := fmt.Sprint("history/", q.Site, "/", from.Unix(), "/", until.Unix())
	return bestAnswer(ctx, s, key, sources, func(source forecast.Source) (Hourly, shortfall, error) {
		past, err := request(ctx, s, source, q, key, keep, func(up *forecast.Upstream) (*Hourly, error) {
			return source.(HistorySource).History(ctx, up, q.Site, from, until)
		})
		zone := past.Location()
		hours := past.Hours[:startingFrom(past.Hours, until)] // any later would be a forecast
		past.Hours = hours[startingFrom(hours, midnight(first, zone)):startingFrom(hours, midnight(last.Add(day), zone))]
		return past, 0, err
	})
}

// startingFrom returns the index of the first hour that starts at or after t.
func startingFrom(hours []rule.Hour, t time.Time) int {
	i, _ := slices.BinarySearchFunc(hours, t, func(h rule.Hour, t time.Time) int { return h.Start.Compare(t) })
	return i
}

func dateRange(startDate, endDate string, now time.Time) (first, last time.Time, err error) {
	if first, err = parseDate("start_date", startDate); err != nil {
		return first, last, err
	}
	if last, err = parseDate("end_date", endDate); err != nil {
		return first, last, err
	}
	latest := now.Add(furthestEast).UTC()
	switch days := (last.Unix()-first.Unix())/int64(day.Seconds()) + 1; {
	case first.Year() < firstYear:
		err = badField("start_date", "is before %d, when the records begin", firstYear)
	case days < 1:
		err = badField("end_date", "%s is before start_date %s", last.Format(time.DateOnly), first.Format(time.DateOnly))
	case days > MaxHistoryDays:
		err = badField("end_date", "makes %d days; ask for at most %d at a time", days, MaxHistoryDays)
	case last.After(latest):
		err = badField("end_date", "%s is in the future; it is now %s in UTC, and later days need a forecast",
			last.Format(time.DateOnly), now.UTC().Format(time.DateOnly))
	}
	return first, last, err
}

// parseDate reads any spelling that leaves no doubt about day and month, and
// returns the date's midnight in UTC.
func parseDate(field, text string) (time.Time, error) {
	stamp, err := textutil.ParseDate(text, textutil.UnknownOrder)
	if err != nil {
		return time.Time{}, badField(field, "%.40q %w; write it year first, such as 2024-01-31", text, err)
	}
	return dateOf(stamp.In(time.UTC)), nil
}

// dateOf returns t's date where t is, as a midnight in UTC.
func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// midnight returns the first instant of a date in a zone.
func midnight(date time.Time, zone *time.Location) time.Time {
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	// Where clocks change at midnight it may come twice or never, and time.Date
	// may choose either side.
	if t.Day() != date.Day() {
		_, change := t.ZoneBounds()
		return change
	}
	if earlier := t.Add(-time.Hour); earlier.Day() == date.Day() {
		return earlier
	}
	return t
}
