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
	finder := need[store.Finder](s)
	if q.Limit == 0 {
		q.Limit = plenty
	}
	wakes, err := finder.Find(s.Context(), q)
	s.ok(err)
	count, err := finder.Count(s.Context(), q)
	s.ok(err)
	if count != len(wakes) {
		s.Errorf("%+v: Count is %d, but Find returns %d wakes", q, count, len(wakes))
	}
	return strings.Join(wakeIDs(wakes), " ")
}

func testFinderKeepsFields(s *suite) {
	finder := need[store.Finder](s)
	want := store.Wake{
		ID: "a", Key: "k", State: live, Due: at(1), Version: 1, Body: []byte("body"), Priority: -3, Owner: "ann",
		Tags: []string{"z", `"a",\{}`, "z", "NULL", "😀"}, SearchText: "roof", WindowStart: at(9), Attention: true, Unindexed: true,
	}
	given := want
	given.Tags, given.WindowStart = slices.Clone(want.Tags), at(9).Add(999*time.Nanosecond).In(time.FixedZone("east", 3600))
	equal(s, "Create", s.create(given), want)
	clear(given.Tags)
	clear(s.get("a").Tags)
	equal(s, "Get", s.get("a"), want)
	found, err := finder.Find(s.Context(), store.Query{Tag: `"a",\{}`, Limit: 2})
	s.ok(err)
	equal(s, "Find", found, []store.Wake{want})
	want.Version++
	equal(s, "ClaimWakes", s.claimWakes(lease(1, 1, 1)), []store.Wake{want})

	for field, change := range map[string]func(*store.Wake){
		"Priority":    func(w *store.Wake) { w.Priority = 1 << 40 },
		"Tags":        func(w *store.Wake) { w.Tags = []string{"z", "new"} },
		"SearchText":  func(w *store.Wake) { w.SearchText = "" },
		"WindowStart": func(w *store.Wake) { w.WindowStart = time.Time{} },
		"Attention":   func(w *store.Wake) { w.Attention = false },
		"Unindexed":   func(w *store.Wake) { w.Unindexed = false },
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

func testPriority(s *suite) {
	need[store.Finder](s)
	for id, priority := range map[string]int{"a": 5, "b": -1, "c": 0, "d": 7} {
		s.create(store.Wake{ID: id, State: live, Due: at(2), Priority: priority})
	}
	s.create(store.Wake{ID: "earlier", State: live, Due: at(1), Priority: 9})
	d := s.get("d")
	d.Priority = -2
	s.commitWakes(store.Change{Wake: d})
	equal(s, "the first claim", wakeIDs(s.claimWakes(lease(2, 9, 3))), []string{"earlier", "d", "b"})
	equal(s, "the second claim", wakeIDs(s.claimWakes(lease(2, 9, 3))), []string{"c", "a"})
	equal(s, "once the leases lapsed", wakeIDs(s.claimWakes(lease(9, 10, 4))), []string{"d", "b", "c", "a"})
}

func (s *suite) addWakesToFind() {
	s.Helper()
	for _, w := range []store.Wake{
		{ID: "a", State: live, Owner: "ann", Key: "k\x1fann", Tags: []string{"x", "y"}, SearchText: "reroofing 100%", WindowStart: at(30)},
		{ID: "b", State: live, Owner: "bob", Key: "k\x1fbob", Tags: []string{"x"}, SearchText: "roof", WindowStart: at(10), Attention: true},
		{ID: "c", State: settled, Owner: "ann", Key: "k2", Tags: []string{"x"}, SearchText: "café", WindowStart: at(20)},
		{ID: "d", State: live, Key: "k", Tags: []string{"y"}, WindowStart: at(20), Unindexed: true},
		{ID: "e", State: live, Owner: "ann", Key: "k\t", SearchText: "roo_", Attention: true},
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
	need[store.Finder](s)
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
		{store.Query{Attention: true}, "e b"},
		{store.Query{Attention: true, Owner: "ann"}, "e"},
		{store.Query{Unindexed: true}, "d"},
		{store.Query{Delivery: store.Failed}, "b a"},
		{store.Query{Delivery: store.Failed, Owner: "ann"}, "a"},
		{store.Query{Delivery: store.Failed, Key: "k", Attention: true}, "b"},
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
