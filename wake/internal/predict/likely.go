package predict

import (
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
)

// LikelySource describes the source that a wake's next check will probably use:
// the one that answered last, or else the first to try. It is zero if none suits.
func (f *Fetcher) LikelySource(p *decision.Plan, s *decision.State) forecast.Info {
	if info, ok := f.Client.Info(s.LastForecast.Source); ok {
		return info
	}
	if sources, err := f.Sources(p); err == nil {
		return sources[0].Info()
	}
	return forecast.Info{}
}
