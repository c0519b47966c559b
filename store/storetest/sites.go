package storetest

import (
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

func siteClaim(c store.Claim) store.SiteClaim {
	return store.SiteClaim{Claim: c, Wakes: plenty, WakesPerSite: plenty, Latest: c.Until.Add(time.Hour)}
}

func (s *suite) claim(c store.SiteClaim) []store.ClaimedSite {
	s.Helper()
	sites, err := s.db.ClaimSites(s.Context(), c)
	s.ok(err)
	return sites
}

func (s *suite) claimSites(c store.Claim) []store.ClaimedSite {
	s.Helper()
	return s.claim(siteClaim(c))
}

func (s *suite) commitSites(changes ...store.SiteChange) []store.Applied {
	s.Helper()
	applied, err := s.db.CommitSites(s.Context(), changes)
	s.ok(err)
	return applied
}

func (s *suite) addAt(site, id string, due time.Time) store.Wake {
	s.Helper()
	return s.create(store.Wake{ID: id, Key: id, Site: site, State: live, Due: due, Body: []byte(id)})
}

// describe names sites and their wakes as x:ab y:c.
func describe(sites []store.ClaimedSite) string {
	var names []string
	for _, site := range sites {
		names = append(names, site.Key+":"+strings.Join(slices.Sorted(slices.Values(wakeIDs(site.Wakes))), ""))
	}
	return strings.Join(names, " ")
}

func testClaimSites(s *suite) {
	s.addAt("x", "a", at(3))
	s.addAt("x", "b", time.Time{})
	s.addAt("x", "c", at(3).Add(time.Microsecond))
	s.addAt("y", "d", at(1))
	s.addAt("z", "e", at(2))
	s.addAt("", "f", at(1))
	claim := func(now, until, limit int) string { return describe(s.claimSites(lease(now, until, limit))) }

	equal(s, "a claim before any is due", claim(0, 10, plenty), "")
	equal(s, "the longest due", claim(3, 10, 2), "y:d z:e")
	equal(s, "one due this very moment, behind leased ones", claim(3, 11, 1), "x:ab")
	s.addAt("y", "g", at(4))
	equal(s, "a claim while all are leased", claim(9, 12, plenty), "")
	equal(s, "a wake's version under a lease", s.get("a").Version, 1)
	equal(s, "once two leases lapsed", claim(10, 500, plenty), "y:dg z:e")
	equal(s, "once the third lapsed, and the others end too late", claim(11, 20, plenty), "y:dg z:e x:abc")
}

func testClaimLimits(s *suite) {
	var sites []store.SiteChange
	for key, priority := range map[string]int{"p": 5, "q": -1, "r": 1 << 40, "s": 5} {
		sites = append(sites, store.SiteChange{Site: store.Site{Key: key, Due: at(5), Priority: priority}})
	}
	s.commitSites(sites...)
	s.addAt("r", "a", at(2))
	s.addAt("r", "b", at(1))
	s.addAt("r", "c", time.Time{})
	s.addAt("p", "d", time.Time{})
	s.addAt("p", "e", time.Time{})

	c := siteClaim(lease(5, 9, plenty))
	c.Wakes, c.WakesPerSite = 4, 2
	equal(s, "sites up to four wakes, two of each", describe(s.claim(c)), "r:bc q: p:de")
	equal(s, "the rest", describe(s.claim(c)), "s:")
}

func testCommitSites(s *suite) {
	equal(s, "an empty commit", s.commitSites(), nil)
	stays, ends, raced := s.addAt("x", "a", at(1)), s.addAt("x", "b", at(1)), s.addAt("x", "c", at(1))
	stalled := s.claimSites(lease(1, 2, 1))[0].Site
	site := s.claimSites(lease(2, 3, 1))[0].Site
	s.settle("c", at(2))

	stays.Due = time.Time{}
	ends.State, ends.Site, ends.Due, ends.SettledAt = settled, "", time.Time{}, at(2)
	site.Due, site.Priority, site.Body = at(30), 7, []byte("cursors")
	change := store.SiteChange{
		Site:    site,
		Changes: []store.Change{{Wake: stays}, {Wake: ends, Event: newEvent("b", 1, at(2))}, {Wake: raced, Event: newEvent("c", 1, at(2))}},
		Values:  []store.Value{{Key: "forecast", Data: []byte("new"), Expires: at(60)}},
	}
	s.swap("forecast", "", "old", at(0), at(9))
	late, refused := change, []store.Applied{{Wakes: make([]bool, 3)}}
	late.Site.Lease = stalled.Lease
	equal(s, "the stalled holder's commit", s.commitSites(late), refused)
	equal(s, "the value after it", s.load("forecast", at(2)), "old")
	equal(s, "the holder's commit", s.commitSites(change), []store.Applied{{Site: true, Wakes: []bool{true, true, false}}})
	equal(s, "the same commit again", s.commitSites(change), refused)
	equal(s, "the value", s.load("forecast", at(59)), "new")
	equal(s, "events", eventIDs(s.events(store.EventQuery{Limit: plenty})), []string{"b/1"})

	stays.Version, stays.SiteBody = 2, site.Body
	byKey, err := s.db.GetByKey(s.Context(), "a")
	s.ok(err)
	read := append(s.list(store.Query{State: live, Limit: plenty}), s.get("a"), byKey, s.create(store.Wake{ID: "other", Key: "a"}))
	equal(s, "a wake, however it is read", read, slices.Repeat([]store.Wake{stays}, 4))

	equal(s, "a claim before the site is due", s.claimSites(lease(29, 40, plenty)), nil)
	again := s.claimSites(lease(30, 40, plenty))
	if describe(again) != "x:a" {
		s.Fatalf("once the site is due, claimed %q", describe(again))
	}
	site.Lease = again[0].Lease
	equal(s, "the site", again[0].Site, site)

	stays.Site, site.Due = "y", time.Time{}
	s.commitSites(
		store.SiteChange{Site: store.Site{Key: "y", Due: at(50), Body: []byte("moved")}},
		store.SiteChange{Site: site, Changes: []store.Change{{Wake: stays}}})
	equal(s, "a wake that moved to a new site", string(s.get("a").SiteBody), "moved")
	equal(s, "once the old site is deleted", describe(s.claimSites(lease(99, 100, plenty))), "y:a")
}
