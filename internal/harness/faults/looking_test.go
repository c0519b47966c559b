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
		if err != nil || e.Type != webhook.Expired {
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
