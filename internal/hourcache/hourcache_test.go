package hourcache_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/internal/hourcache"
)

func TestTheNewestThatFitAreKept(t *testing.T) {
	const sites, week = 2000, 7 * 24
	for _, tt := range []struct {
		name        string
		hours, want int
	}{
		{"a day each", 24, hourcache.MaxSites},
		{"a week each", week, 1000},
		{"two weeks each", 2 * week, 500},
		{"each more than the whole", hourcache.MaxHours + 1, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := hourcache.New[int, int]()
			// Neither a value that is replaced nor one that is deleted goes on counting.
			c.Add(-1, -1, hourcache.MaxHours)
			c.DeleteFunc(func(v int) bool { return v < 0 })
			for site := range sites {
				c.Add(site, 0, 1)
				c.Add(site, site, tt.hours)
			}
			for site := -1; site < sites; site++ {
				got, kept := c.Get(site)
				if want := site >= sites-tt.want; kept != want || kept && got != site {
					t.Fatalf("Get(%d) = %d, %t; want it kept: %t", site, got, kept, want)
				}
			}
		})
	}
}

func TestDeleteFuncKeepsTheRest(t *testing.T) {
	c := hourcache.New[string, int]()
	c.Add("old", 1, 24)
	c.Add("new", 2, 24)
	c.DeleteFunc(func(v int) bool { return v < 2 })
	for key, want := range map[string]bool{"old": false, "new": true} {
		if _, kept := c.Get(key); kept != want {
			t.Errorf("%s is kept: %t, want %t", key, kept, want)
		}
	}
}
