package faults_test

import (
	"context"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

// steadySite is the site of the simulation whose forecast never changes its mind,
// so that the audit knows which windows it showed.
const steadySite = 0

// auditExpiries holds each expiry against the weather. A wake that announced
// nothing, and was never updated, may blame the weather only if the forecast showed
// it no window. Otherwise it must tell when and why it had no forecast.
func (s *simulation) auditExpiries() {
	for _, stored := range must(s.store.Events(context.Background(), store.EventQuery{Limit: everything})) {
		e, err := webhook.Message{Body: stored.Body}.Event()
		if err != nil || e.Type != webhook.Expired || e.Condition.Hazard {
			continue
		}
		if e.Reason == webhook.NoForecast && (e.Gap == nil || e.Gap.Cause == "" || e.Gap.Until.Before(e.Gap.From)) {
			s.broke(announcedOrExplained, "wake %s had no forecast, and gives the gap %+v", e.WakeID, e.Gap)
		}
		if v, ok := s.wakes[e.WakeID]; ok && e.Label == "" && e.Sequence == 1 && e.Reason == webhook.NoWindow && e.Condition.Location.Latitude == site(steadySite).Lat {
			if shown := s.calmWindows(v.CreatedAt.Add(16*time.Minute), e.Condition); len(shown) > 0 {
				s.broke(announcedOrExplained, "wake %s blames the weather, which showed a window at %v", e.WakeID, shown[0])
			}
		}
	}
}

// calmWindows returns the starts of a condition's windows at the steady site.
func (s *simulation) calmWindows(from time.Time, c webhook.Condition) (starts []time.Time) {
	lat, calm := strconv.Itoa(steadySite), 0
	for hour := from.Truncate(time.Hour).Add(time.Hour); !hour.Add(time.Hour).After(c.ExpiresAt); hour = hour.Add(time.Hour) {
		if calm++; s.wind(lat, hour, hour) >= 30 {
			calm = 0
		}
		if calm >= c.ForHours {
			starts = append(starts, hour.Add(-time.Duration(c.ForHours-1)*time.Hour))
		}
	}
	return starts
}

// gale is the wind that the simulation's hazards warn of.
const gale = 48

// auditHazards holds the eighth promise for someone who reads only a hazard's events.
// Hours with no forecast are told once, while they last. A spell that the forecast
// showed is warned of before it is over, or an event says that we were not looking.
func (s *simulation) auditHazards() {
	for id, v := range s.wakes {
		if !v.Condition.Hazard {
			continue
		}
		var warned, blind []time.Time
		var expiry webhook.Event
		for _, stored := range must(s.store.Events(context.Background(), store.EventQuery{WakeID: id, Limit: everything})) {
			switch e := must(webhook.Message{Body: stored.Body}.Event()); e.Type {
			case webhook.Met:
				warned = append(warned, e.Timestamp)
			case webhook.ForecastMissing:
				if blind = append(blind, e.Timestamp); e.Gap == nil || e.Gap.Cause == "" {
					s.broke(announcedOrExplained, "hazard %s had no forecast, and gives the gap %+v", id, e.Gap)
				}
			case webhook.Expired:
				expiry = e
			}
		}
		if !s.outage.IsZero() && v.CreatedAt.Before(s.start.Add(time.Hour)) && len(blind) != 1 {
			s.broke(announcedOrExplained, "hazard %s had no source for over six hours, and said so %d times", id, len(blind))
		}
		if v.Condition.Location.Latitude != site(steadySite).Lat || len(blind) > 0 {
			continue
		}
		// By four hours in, the wake has had a forecast or has said that it has none.
		first, end := v.CreatedAt.Add(4*time.Hour).Truncate(time.Hour), s.start.Add(6*time.Hour)
		for hour := first; hour.Before(end) && (expiry.Gap == nil || hour.Before(expiry.Gap.From)); hour = hour.Add(time.Hour) {
			inTime := len(warned) > 0 && warned[0].Before(hour.Add(time.Hour))
			if s.wind(strconv.Itoa(steadySite), hour, hour) >= gale && !inTime {
				s.broke(announcedOrExplained, "hazard %s was silent about the gale at %v", id, hour)
			}
		}
	}
}
