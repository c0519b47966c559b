package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func TestOwnersWhoWantLittleLeaveTheRestToTheOthers(t *testing.T) {
	for _, c := range []struct {
		wanted []int
		want   int
	}{
		{[]int{500, 500}, 100},
		{[]int{20, 500, 500}, 90},
		{[]int{20, 30, 500}, 150},
		{slices.Repeat([]int{8}, 300), 1},
	} {
		var l load
		for i, calls := range c.wanted {
			l.add(fmt.Sprint(i), siteKey{cell: forecast.Site{Lat: float64(i)}}, calls)
		}
		if got := l.fairShare(200); got != c.want {
			t.Errorf("%v: the share is %d, want %d", c.wanted, got, c.want)
		}
	}
}

func TestASiteCostsWhatItsMostDemandingWakeDoes(t *testing.T) {
	var l load
	for _, calls := range []int{8, 24, 8} {
		l.add("acme", siteKey{source: "nws"}, calls)
	}
	l.add("other", siteKey{source: "nws"}, 8)
	if l.wanted != 24 || l.owners["acme"] != (ownerLoad{1, 24}) || l.owners["other"] != (ownerLoad{1, 8}) {
		t.Errorf("got %d in all, and %v", l.wanted, l.owners)
	}
}

func TestASiteKeepsEachWakesCursorOnce(t *testing.T) {
	for _, wakes := range []int{0, 1, maxCursors, maxCursors + 1, 2 * maxCursors} {
		s := &site{row: store.Site{Key: "1,2", Lease: 7}}
		for i := range wakes {
			id := fmt.Sprint("wk_", i)
			s.wakes = append(s.wakes, &entry{
				row: store.Wake{ID: id, Site: "1,2"}, cursor: record.Cursor{WakeID: id, Due: noon.Add(time.Duration(wakes-i) * time.Minute)},
			})
		}
		change, second := s.result()
		sites, siteOf := []store.Site{change.Site}, map[string]string{}
		if second != nil {
			sites = append(sites, *second)
		}
		for _, row := range sites {
			cursors, soonest := record.DecodeSite(row.Body).Cursors, time.Time{}
			for _, c := range cursors {
				siteOf[c.WakeID], soonest = siteOf[c.WakeID]+row.Key, timeutil.Earlier(cmp.Or(soonest, c.Due), c.Due)
			}
			if len(cursors) > maxCursors || !row.Due.Equal(soonest) {
				t.Errorf("%d wakes: a site has %d, the first due at %s, and is due at %s", wakes, len(cursors), soonest, row.Due)
			}
		}
		for _, e := range s.wakes {
			if want := cmp.Or(e.change, &store.Change{Wake: e.row}).Wake.Site; siteOf[e.row.ID] != want {
				t.Errorf("%d wakes: %s is filed under %q, and its cursor under %q", wakes, e.row.ID, want, siteOf[e.row.ID])
			}
		}
	}
}

func TestAFailureStandsUntilWorkSucceeds(t *testing.T) {
	monitor := Monitor{Store: memory.New()}
	pulse, broken := &Pulse{Monitor: monitor}, errors.New("the disk is full")
	for _, step := range []struct {
		minute, claimed int
		err             error
		want            string
	}{
		{0, 0, nil, ""},
		{1, 3, broken, "is failing"},
		{2, 0, nil, "is failing"}, // its wakes are still leased, so finding none proves nothing
		{3, 3, nil, ""},
	} {
		now := noon.Add(time.Duration(step.minute) * time.Minute)
		pulse.note(t.Context(), step.claimed, step.err, now)
		if got := monitor.Warning(t.Context(), now); !strings.Contains(got, step.want) || (got == "") != (step.want == "") {
			t.Errorf("minute %d: got %q, want %q", step.minute, got, step.want)
		}
	}
	if got := monitor.Warning(t.Context(), noon.Add(time.Hour)); !strings.Contains(got, "since 2027-03-01T12:03:00Z") {
		t.Errorf("after the worker stopped: %q", got)
	}
}
