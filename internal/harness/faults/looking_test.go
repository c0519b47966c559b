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
// nothing, and was never updated, may blame the weather only if the forecast showed it no window, and may
// otherwise only tell when and why it had no forecast.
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
			if shown := s.calmHours(v.CreatedAt.Add(16*time.Minute), e.Condition.ExpiresAt); len(shown) > 0 {
				s.broke(announcedOrExplained, "wake %s blames the weather, which showed a window at %v", e.WakeID, shown[0])
			}
		}
	}
}

func (s *simulation) calmHours(from, until time.Time) (starts []time.Time) {
	lat := strconv.FormatFloat(site(steadySite).Lat, 'f', -1, 64)
	for hour := from.Truncate(time.Hour).Add(time.Hour); !hour.Add(time.Hour).After(until); hour = hour.Add(time.Hour) {
		if s.wind(lat, hour, hour) < 30 {
			starts = append(starts, hour)
		}
	}
	return starts
}
