package calendarfeed_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/calendarfeed"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

// entry is what a parser reads from the feed.
type entry struct {
	uid, title, description string
	revision                int
	state                   string // its status and hours, such as "TENTATIVE 20-23"
}

func serve(t *testing.T, cfg calendarfeed.Config, query string) *httptest.ResponseRecorder {
	t.Helper()
	feed, err := calendarfeed.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	reply := httptest.NewRecorder()
	feed.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/calendar.ics?"+query, nil))
	return reply
}

func parse(t *testing.T, w *waketest.World, reply *httptest.ResponseRecorder) (entries []entry) {
	t.Helper()
	for line := range strings.Lines(reply.Body.String()) {
		if !strings.HasSuffix(line, "\r\n") || len(line) > 75+2 {
			t.Errorf("the line %q is too long, or lacks CRLF", line)
		}
	}
	cal, err := ics.ParseCalendar(reply.Body)
	if err != nil || !strings.HasPrefix(reply.Header().Get("Content-Type"), "text/calendar") || len(cal.Components) == 0 {
		t.Fatalf("got %d, %v, %v", reply.Code, reply.Header(), err)
	}
	for _, event := range cal.Events() {
		text := func(name ics.ComponentProperty) string { return event.GetProperty(name).Value }
		e := entry{uid: event.Id(), title: text(ics.ComponentPropertySummary), description: text(ics.ComponentPropertyDescription)}
		e.revision, err = strconv.Atoi(text(ics.ComponentPropertySequence))
		start, startErr := event.GetStartAt()
		end, endErr := event.GetEndAt()
		if err := errors.Join(err, startErr, endErr); err != nil {
			t.Fatal(err)
		}
		status := text(ics.ComponentPropertyStatus)
		e.state = fmt.Sprint(status, " ", start.Sub(w.Hour(0)).Hours(), "-", end.Sub(w.Hour(0)).Hours())
		entries = append(entries, e)
	}
	return entries
}

// subscriber follows a feed, and fails the test if an entry changes without a
// higher revision, since a calendar would ignore that change.
type subscriber struct {
	*waketest.World
	t    *testing.T
	seen map[string]entry
}

func subscribe(t *testing.T) *subscriber {
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.WindGust, 50)
	return &subscriber{w, t, map[string]entry{}}
}

func (s *subscriber) expectAt(hour float64, want ...string) {
	s.t.Helper()
	s.Advance(s.Hour(hour).Sub(s.Clock.Now()))
	var got []string
	for _, e := range parse(s.t, s.World, serve(s.t, calendarfeed.Config{Engine: s.Engine}, "")) {
		if before, ok := s.seen[e.uid]; ok && (e.revision < before.revision || e.state != before.state && e.revision == before.revision) {
			s.t.Errorf("%+v followed %+v", e, before)
		}
		s.seen[e.uid], got = e, append(got, e.state)
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("at hour %v the calendar has %q, want %q", hour, got, want)
	}
}

func (s *subscriber) calmOnly(from, until float64) {
	s.Set(rule.WindGust, 50)
	s.SetDuring(from, until, rule.WindGust, 10)
}

func lift() wake.Spec {
	return wake.Spec{Site: forecast.Site{Lat: 35.7796, Lng: -78.6382}, Rules: []string{"wind_gust_kmh < 30"}, ForHours: 3, WithinHours: 72}
}

func TestAWindowKeepsItsUIDAsItMovesAndIsRevoked(t *testing.T) {
	s, spec := subscribe(t), lift()
	spec.Watch = true
	s.MustRegister(spec)
	s.expectAt(0)
	s.calmOnly(24, 27)
	s.expectAt(7, "TENTATIVE 24-27")
	s.calmOnly(26, 29)
	s.expectAt(14, "TENTATIVE 26-29")
	s.expectAt(21, "CONFIRMED 26-29")
	s.calmOnly(0, 0)
	s.expectAt(25, "CANCELLED 26-29")
	s.calmOnly(50, 53)
	s.expectAt(32, "TENTATIVE 50-53")
	s.calmOnly(0, 0)
	s.expectAt(40, "CANCELLED 26-29")
	s.calmOnly(60, 63)
	s.expectAt(61, "CONFIRMED 60-63")
	if len(s.seen) != 1 {
		t.Errorf("the window had several UIDs: %v", s.seen)
	}
}

func TestARepeatingWakeHasAnEntryForEachWindow(t *testing.T) {
	s, spec := subscribe(t), lift()
	spec.Repeat = true
	s.calmOnly(10, 13)
	id := s.MustRegister(spec).ID
	s.expectAt(0, "TENTATIVE 10-13")
	s.expectAt(4, "CONFIRMED 10-13")
	s.SetDuring(30, 33, rule.WindGust, 10)
	s.expectAt(16, "CONFIRMED 10-13", "TENTATIVE 30-33")
	s.expectAt(25, "CONFIRMED 10-13", "CONFIRMED 30-33")
	if _, err := s.Cancel(t.Context(), id); err != nil {
		t.Fatal(err)
	}
	s.expectAt(25, "CONFIRMED 10-13", "CANCELLED 30-33")
	if len(s.seen) != 2 {
		t.Errorf("two windows had these UIDs: %v", s.seen)
	}
}

func TestAnUpdateRaisesTheRevisionBeforeAnyCheck(t *testing.T) {
	s := subscribe(t)
	s.calmOnly(24, 27)
	id := s.MustRegister(lift()).ID
	s.expectAt(1, "TENTATIVE 24-27")
	if _, err := s.Update(t.Context(), id, func(spec *wake.Spec) { spec.Label = "Roof" }); err != nil {
		t.Fatal(err)
	}
	after := parse(t, s.World, serve(t, calendarfeed.Config{Engine: s.Engine}, ""))[0]
	if before := s.seen[after.uid]; after.title == before.title || after.revision <= before.revision {
		t.Errorf("%+v followed %+v", after, before)
	}
}

func TestALabelStaysText(t *testing.T) {
	for _, label := range []string{"a\r\nEND:VEVENT\nBEGIN:VEVENT", `north; upper, \n <b>@crew</b>`, strings.Repeat("🌩", 64)} {
		w, spec := waketest.New(t, waketest.Config{}), lift()
		spec.Label = label
		w.MustRegister(spec)
		w.Advance(time.Minute)
		got := parse(t, w, serve(t, calendarfeed.Config{Engine: w.Engine}, ""))
		if len(got) != 1 || got[0].title != summary.Label(label)+" (forecast)" || !strings.HasPrefix(got[0].description, w.Events()[0].Summary+"\n") {
			t.Errorf("%q: got %+v", label, got)
		}
	}
}

func TestOwnersAndTagsNarrowTheFeed(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	for _, label := range []string{"al roof", "al lift", "bea roof"} {
		owner, tag, _ := strings.Cut(label, " ")
		spec := lift()
		spec.Label, spec.Tags = label, []string{tag}
		if _, err := w.For(owner).Register(t.Context(), spec); err != nil {
			t.Fatal(err)
		}
	}
	w.Advance(0)
	open := calendarfeed.Config{Engine: w.Engine}
	guarded := calendarfeed.Config{Engine: w.Engine, Owner: func(r *http.Request) (string, error) { return r.URL.Query().Get("token"), nil }}
	for _, tc := range []struct {
		cfg         calendarfeed.Config
		query, want string
	}{
		{open, "", "al lift,al roof,bea roof"},
		{open, "tag=roof", "al roof,bea roof"},
		{open, "owner=al", "al lift,al roof"},
		{open, "owner=cy", ""},
		{guarded, "token=al&tag=roof", "al roof"},
		{guarded, "token=bea&owner=al", "bea roof"},
	} {
		var labels []string
		for _, e := range parse(t, w, serve(t, tc.cfg, tc.query)) {
			labels = append(labels, strings.TrimSuffix(e.title, " (forecast)"))
		}
		if slices.Sort(labels); strings.Join(labels, ",") != tc.want {
			t.Errorf("%s: got %q, want %s", tc.query, labels, tc.want)
		}
	}
	if reply := serve(t, guarded, "owner=al"); reply.Code != http.StatusUnauthorized {
		t.Errorf("with no token: %d", reply.Code)
	}
}

func TestTheLimitCountsEntriesAndNotWakes(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	for range 5001 {
		w.MustRegister(lift())
	}
	if entries := parse(t, w, serve(t, calendarfeed.Config{Engine: w.Engine}, "")); len(entries) != 0 {
		t.Errorf("before any check there are %d entries", len(entries))
	}
	w.Advance(0)
	reply := serve(t, calendarfeed.Config{Engine: w.Engine}, "")
	if reply.Code != http.StatusUnprocessableEntity || !strings.Contains(reply.Body.String(), "narrow it") {
		t.Errorf("got %d %.100s", reply.Code, reply.Body)
	}
}

func TestASpellThatWorsensKeepsItsEntry(t *testing.T) {
	s, spec := subscribe(t), lift()
	spec.Rules, spec.ForHours, spec.Hazard = []string{"temperature_c < 0"}, 1, true
	s.SetDuring(20, 24, rule.Temperature, -2)
	s.MustRegister(spec)
	s.expectAt(0, "CONFIRMED 20-24")
	s.SetDuring(18, 26, rule.Temperature, -15)
	s.expectAt(7, "CONFIRMED 18-26")
	s.Set(rule.Temperature, 18)
	s.expectAt(14, "CANCELLED 18-26")
	if len(s.Events()) != 3 || len(s.seen) != 1 {
		t.Errorf("%d events gave the entries %v", len(s.Events()), s.seen)
	}
}

func TestAReaderWhoLeavesIsNotLoggedAsAFault(t *testing.T) {
	var log strings.Builder
	w := waketest.New(t, waketest.Config{})
	feed, err := calendarfeed.New(calendarfeed.Config{Engine: w.For("acme"), Logger: slog.New(slog.NewTextHandler(&log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	ctx, leave := context.WithCancel(t.Context())
	leave()
	reply := httptest.NewRecorder()
	feed.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
	if reply.Code != http.StatusServiceUnavailable || log.Len() > 0 {
		t.Errorf("got %d, and the log %q", reply.Code, log.String())
	}
}
