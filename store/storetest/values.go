package storetest

import (
	"fmt"
	"time"
)

type took struct {
	Count int
	Taken bool
}

func (s *suite) take(name string, limit int, expires time.Time) took {
	s.Helper()
	count, taken, err := s.db.Take(s.Context(), name, 1, limit, expires)
	s.ok(err)
	return took{count, taken}
}

func (s *suite) load(key string, now time.Time) string {
	s.Helper()
	value, err := s.db.Load(s.Context(), key, now)
	s.ok(err)
	if value != nil && len(value) == 0 {
		s.Errorf("Load(%q) is empty but not nil", key)
	}
	return string(value)
}

func (s *suite) swap(key, old, next string, now, expires time.Time) bool {
	s.Helper()
	swapped, err := s.db.Swap(s.Context(), key, []byte(old), []byte(next), now, expires)
	s.ok(err)
	return swapped
}

func testTake(s *suite) {
	equal(s, "reading a new counter", s.take("calls", 0, at(1)), took{0, false})
	equal(s, "the first unit", s.take("calls", 2, at(10)), took{1, true})
	equal(s, "the last unit", s.take("calls", 2, at(99)), took{2, true})
	equal(s, "past the limit", s.take("calls", 2, at(99)), took{2, false})
	equal(s, "under a lower limit", s.take("calls", 1, at(99)), took{2, false})
	equal(s, "under a higher limit", s.take("calls", 3, at(99)), took{3, true})
	equal(s, "another counter", s.take("lookups", 2, at(11)), took{1, true})
	equal(s, "the value under a counter's name", s.load("calls", at(0)), "")

	for _, step := range []struct {
		n    int
		want took
	}{{-1, took{0, false}}, {11, took{0, false}}, {8, took{8, true}}, {3, took{8, false}}, {-6, took{2, true}}, {-3, took{2, false}}} {
		count, taken, err := s.db.Take(s.Context(), "several", step.n, 10, at(99))
		s.ok(err)
		equal(s, fmt.Sprint("taking ", step.n), took{count, taken}, step.want)
	}

	s.ok(s.db.Sweep(s.Context(), at(10).Add(-time.Microsecond)))
	equal(s, "just before its first expiry", s.take("calls", 0, at(99)), took{3, false})
	s.ok(s.db.Sweep(s.Context(), at(10)))
	equal(s, "once swept", s.take("calls", 2, at(99)), took{1, true})
	equal(s, "one that expires later", s.take("lookups", 0, at(99)), took{1, false})
}

func testSwap(s *suite) {
	for _, step := range []struct {
		name, old, next string
		now, expires    int
		swapped         bool
		want            string
	}{
		{"nothing for nothing", "", "", 0, 10, true, ""},
		{"replacing what is not there", "a", "b", 0, 10, false, ""},
		{"adding", "", "a", 0, 10, true, "a"},
		{"adding twice", "", "b", 1, 10, false, "a"},
		{"expecting nothing", "", "", 1, 10, false, "a"},
		{"replacing another value", "x", "b", 1, 99, false, "a"},
		{"replacing", "a", "b", 1, 20, true, "b"},
		{"renewing", "b", "b", 19, 30, true, "b"},
		{"deleting another value", "x", "", 29, 0, false, "b"},
		{"replacing one that has expired", "b", "c", 30, 40, false, ""},
		{"deleting one that has expired", "b", "", 30, 0, false, ""},
		{"adding over one that has expired", "", "c", 30, 40, true, "c"},
		{"deleting", "c", "", 31, 0, true, ""},
	} {
		equal(s, step.name, s.swap("k", step.old, step.next, at(step.now), at(step.expires)), step.swapped)
		equal(s, "the value after "+step.name, s.load("k", at(step.now)), step.want)
	}

	s.swap("swept", "", "a", at(0), at(10))
	s.swap("kept", "", "b", at(0), at(5))
	s.swap("kept", "b", "b", at(0), at(10).Add(time.Microsecond))
	s.ok(s.db.Sweep(s.Context(), at(10)))
	equal(s, "after a sweep, as seen from before it", []string{s.load("swept", at(0)), s.load("kept", at(0))}, []string{"", "b"})
}

func testManyValues(s *suite) {
	for _, key := range []string{"a", "a/", "a/😀", "a/1", "a/Z", "a0", "A/1"} {
		s.swap(key, "", key, at(0), at(9))
	}
	s.swap("a/expired", "", "x", at(0), at(1))
	keys := func(prefix, after string, limit int) []string {
		keys, err := s.db.Keys(s.Context(), prefix, after, at(1), limit)
		s.ok(err)
		return keys
	}
	equal(s, "keys", keys("a/", "", plenty), []string{"a/", "a/1", "a/Z", "a/😀"})
	equal(s, "a page of keys", keys("a/", "a/", 2), []string{"a/1", "a/Z"})
	equal(s, "keys with no wildcard", keys("a%", "", plenty), nil)

	values, err := s.db.LoadAll(s.Context(), []string{"a0", "absent", "a/expired", "a/😀", "a0"}, at(1))
	s.ok(err)
	equal(s, "values", values, [][]byte{[]byte("a0"), nil, nil, []byte("a/😀"), []byte("a0")})
}
