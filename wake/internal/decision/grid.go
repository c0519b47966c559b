package decision

import (
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
)

// hourGrid is the times at which a source's hours begin. Some begin at half past.
type hourGrid struct{ offset time.Duration }

// gridOf returns the grid on which an hour begins at start.
func gridOf(start time.Time) hourGrid { return hourGrid{start.Sub(start.Truncate(time.Hour))} }

func (f *Forecast) grid() hourGrid {
	first, _ := f.Series.Bounds()
	return gridOf(first)
}

func (g hourGrid) roundUp(t time.Time) time.Time {
	return timeutil.RoundUp(t.Add(-g.offset), time.Hour).Add(g.offset)
}

func (g hourGrid) roundDown(t time.Time) time.Time {
	return t.Add(-g.offset).Truncate(time.Hour).Add(g.offset)
}
