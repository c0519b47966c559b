package cli

import (
	"net/http"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/calendarfeed"
)

// calendar returns the handler of /calendar.ics.
func (a *app) calendar(guard *api.Guard, engine *wake.Engine) (http.Handler, error) {
	readers, err := a.settings.CalendarReaders()
	if err != nil {
		return nil, badInput(err)
	}
	limiter := api.NewLimiter()
	return guard.WrapForReaders(readers, func(owner api.OwnerFunc) (http.Handler, error) {
		feed, err := calendarfeed.New(calendarfeed.Config{Engine: engine, Owner: owner, Logger: a.log})
		return limiter.Wrap(feed, func([]byte) bool { return false }), err
	})
}
