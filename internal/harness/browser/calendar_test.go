package browser_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/emersion/go-ical"

	"github.com/weatherwake/weatherwake/wake/calendarfeed"
)

// This library shares no code with the feed, and its encoder enforces RFC 5545.
func TestAnotherLibraryAcceptsTheCalendar(t *testing.T) {
	const label = `north; upper, \n 🌩`
	w := newWorld(t, setup{})
	feed, err := calendarfeed.New(calendarfeed.Config{Engine: w.engine})
	w.ok(err)
	for entries := range 2 {
		reply := httptest.NewRecorder()
		feed.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", nil))
		cal, err := ical.NewDecoder(reply.Body).Decode()
		w.ok(err)
		w.ok(ical.NewEncoder(io.Discard).Encode(cal))
		if len(cal.Events()) != entries || cal.Props.Get(ical.PropMethod) != nil {
			t.Fatalf("got %d entries and the properties %v", len(cal.Events()), cal.Props)
		}
		for _, event := range cal.Events() {
			title, _ := event.Props.Text(ical.PropSummary)
			start, _ := event.DateTimeStart(nil)
			if title != label+" (expected)" || !start.Equal(hour(30)) {
				t.Errorf("got %q at %v", title, start)
			}
		}
		w.register(lift(label))
		w.tickAt(0)
	}
}
