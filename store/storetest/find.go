package storetest

import (
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

// find returns the ids that a query finds, and checks Count against them.
func (s *suite) find(q store.Query) string {
	s.Helper()
	if q.Limit == 0 {
		q.Limit = plenty
	}
	wakes, err := s.db.Find(s.Context(), q)
	s.ok(err)
	count, err := s.db.Count(s.Context(), q)
	s.ok(err)
	if count != len(wakes) {
		s.Errorf("%+v: Count is %d, but Find returns %d wakes", q, count, len(wakes))
	}
	return strings.Join(wakeIDs(wakes), " ")
}

func testKeepsFields(s *suite) {
	want := store.Wake{
		ID: "a", Key: "k", State: live, Due: at(1), Version: 1, Body: []byte("body"), Site: "x", Owner: "ann",
		Tags: []string{"z", `"a",\{}`, "z", "NULL", "😀"}, SearchText: "roof", WindowStart: at(9), WindowEnd: at(12), Attention: 5,
	}
	given := want
	given.Tags, given.WindowStart = slices.Clone(want.Tags), at(9).Add(999*time.Nanosecond).In(time.FixedZone("east", 3600))
	equal(s, "Create", s.create(given), want)
	clear(given.Tags)
	clear(s.get("a").Tags)
	equal(s, "Get", s.get("a"), want)
	found, err := s.db.Find(s.Context(), store.Query{Tag: `"a",\{}`, Limit: 2})
	s.ok(err)
	equal(s, "Find", found, []store.Wake{want})
	equal(s, "ClaimSites", s.claimSites(lease(1, 1, 1))[0].Wakes, []store.Wake{want})

	for field, change := range map[string]func(*store.Wake){
		"Site":        func(w *store.Wake) { w.Site = "y" },
		"Tags":        func(w *store.Wake) { w.Tags = []string{"z", "new"} },
		"SearchText":  func(w *store.Wake) { w.SearchText = "" },
		"WindowStart": func(w *store.Wake) { w.WindowStart = time.Time{} },
		"Attention":   func(w *store.Wake) { w.Attention = 0 },
		"WindowEnd":   func(w *store.Wake) { w.WindowEnd = time.Time{} },
	} {
		change(&want)
		given = want
		given.Key, given.Owner = "other", "bob"
		s.commitWakes(store.Change{Wake: given})
		want.Version++
		equal(s, "after a change of "+field, s.get("a"), want)
	}
	byTag := func(tag string) string { return s.find(store.Query{Owner: "ann", Tag: tag}) }
	equal(s, "by a dropped, a kept and a new tag", []string{byTag("NULL"), byTag("z"), byTag("new")}, []string{"", "a", "a"})

	s.settle("a", at(2))
	s.prune(at(3), plenty)
	s.create(store.Wake{ID: "a", State: live, Owner: "ann"})
	equal(s, "by the tag of a pruned wake", byTag("z"), "")
}

func (s *suite) addWakesToFind() {
	s.Helper()
	for _, w := range []store.Wake{
		{ID: "a", State: live, Owner: "ann", Key: "k\x1fann", Tags: []string{"x", "y"}, SearchText: "reroofing 100%", WindowStart: at(30)},
		{ID: "b", State: live, Owner: "bob", Key: "k\x1fbob", Tags: []string{"x"}, SearchText: "roof", WindowStart: at(10), Attention: 1},
		{ID: "c", State: settled, Owner: "ann", Key: "k2", Tags: []string{"x"}, SearchText: "café", WindowStart: at(20)},
		{ID: "d", State: live, Key: "k", Tags: []string{"y"}, WindowStart: at(20), WindowEnd: at(40)},
		{ID: "e", State: live, Owner: "ann", Key: "k\t", SearchText: "roo_", Attention: 3},
		{ID: "f", State: settled, Owner: "anna", Tags: []string{"xy"}},
	} {
		s.create(w)
	}
	for _, id := range []string{"a", "b", "c"} {
		s.emit(id, 1, at(1))
		s.emit(id, 2, at(1))
	}
	s.mark("a", 1, store.Failed)
	s.mark("b", 1, store.Failed)
	s.mark("b", 2, store.Failed)
}

func testFind(s *suite) {
	s.addWakesToFind()
	for _, test := range []struct {
		query store.Query
		want  string
	}{
		{store.Query{}, "f e d c b a"},
		{store.Query{State: settled}, "f c"},
		{store.Query{State: "other"}, ""},
		{store.Query{Owner: "ann"}, "e c a"},
		{store.Query{Owner: "ann", State: live}, "e a"},
		{store.Query{Owner: "an"}, ""},
		{store.Query{Tag: "x"}, "c b a"},
		{store.Query{Tag: "x", Owner: "ann"}, "c a"},
		{store.Query{Tag: "x", State: live}, "b a"},
		{store.Query{Tag: "X"}, ""},
		{store.Query{Key: "k"}, "d b a"},
		{store.Query{Key: "k", Owner: "bob"}, "b"},
		{store.Query{Key: "k", Tag: "y"}, "d a"},
		{store.Query{Key: "k\x1fann"}, "a"},
		{store.Query{Search: "roof"}, "b a"},
		{store.Query{Search: "roo", Owner: "ann"}, "e a"},
		{store.Query{Search: "roo", State: live, Tag: "y"}, "a"},
		{store.Query{Search: "%"}, "a"},
		{store.Query{Search: "roo_"}, "e"},
		{store.Query{Search: "é"}, "c"},
		{store.Query{Attention: 1}, "e b"},
		{store.Query{Attention: 1, Owner: "ann"}, "e"},
		{store.Query{Attention: 6}, "e"},
		{store.Query{IDPrefix: "c"}, "c"},
		{store.Query{IDPrefix: "c", Owner: "bob"}, ""},
		{store.Query{IDPrefix: "c", Soonest: true}, "c"},
		{store.Query{UnderWayAt: at(30)}, "d"},
		{store.Query{UnderWayAt: at(30), Soonest: true, Tag: "y"}, "d"},
		{store.Query{UnderWayAt: at(20)}, ""},
		{store.Query{UnderWayAt: at(40)}, ""},
		{store.Query{NotUnderWayAt: at(30), Soonest: true}, "b c a"},
		{store.Query{Delivery: store.Failed}, "b a"},
		{store.Query{Delivery: store.Failed, Owner: "ann"}, "a"},
		{store.Query{Delivery: store.Failed, Key: "k", Attention: 1}, "b"},
		{store.Query{Delivery: store.Pending}, "c a"},
		{store.Query{Delivery: store.Pending, Soonest: true}, "c a"},
		{store.Query{Soonest: true}, "b c d a"},
		{store.Query{Soonest: true, WindowFrom: at(20)}, "c d a"},
		{store.Query{Soonest: true, Owner: "ann"}, "c a"},
		{store.Query{Soonest: true, Tag: "x"}, "b c a"},
		{store.Query{Soonest: true, Tag: "y", Owner: "ann"}, "a"},
		{store.Query{Soonest: true, State: live}, "b d a"},
		{store.Query{Soonest: true, Search: "roof"}, "b a"},
		{store.Query{Soonest: true, Key: "k"}, "b d a"},
		{store.Query{NoWindow: true}, "f e"},
		{store.Query{NoWindow: true, WindowFrom: at(20)}, "f e b"},
		{store.Query{NoWindow: true, Owner: "ann"}, "e"},
		{store.Query{Search: "\x00"}, ""},
		{store.Query{Tag: "\xff"}, ""},
	} {
		if got := s.find(test.query); got != test.want {
			s.Errorf("%+v: found %q, want %q", test.query, got, test.want)
		}
		want := strings.Fields(test.want)
		s.checkPages(test.query, want)
		slices.Reverse(want)
		test.query.Reverse = true
		s.checkPages(test.query, want)
	}
}

// checkPages goes through a query's wakes two at a time.
func (s *suite) checkPages(q store.Query, want []string) {
	s.Helper()
	q.Limit = 2
	for page := range slices.Chunk(want, q.Limit) {
		if got, want := s.find(q), strings.Join(page, " "); got != want {
			s.Errorf("%+v: found %q, want %q", q, got, want)
		}
		last := s.get(page[len(page)-1])
		q.AfterID, q.AfterWindow = last.ID, last.WindowStart
	}
	if got := s.find(q); got != "" {
		s.Errorf("%+v: found %q after the last page", q, got)
	}
}
