package memory

import (
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

type site struct {
	store.Site
	leasedUntil time.Time
}

// leased reports false for a nil site.
func (s *site) leased(c store.SiteClaim) bool {
	return s != nil && s.leasedUntil.After(c.Now) && !s.leasedUntil.After(c.Latest)
}

// ClaimSites implements [store.Sites].
func (s *Store) ClaimSites(ctx context.Context, c store.SiteClaim) (claimed []store.ClaimedSite, err error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	s.bringForward(c)
	wakes := 0
	s.dueSites.Scan(func(due *site) bool {
		if due.Due.After(c.Now) {
			return false
		}
		if !due.leased(c) {
			due.Lease, due.leasedUntil = rows.NewLease(), kept(c.Until)
			taken := store.ClaimedSite{Site: due.Site, Wakes: s.wakesOf(due.Key, c)}
			taken.Body = clone(taken.Body)
			claimed, wakes = append(claimed, taken), wakes+len(taken.Wakes)
		}
		return len(claimed) < c.Limit && wakes < c.Wakes
	})
	return claimed, nil
}

// bringForward makes the sites due that have a wake whose own due time has come.
func (s *Store) bringForward(c store.SiteClaim) {
	left := c.Limit
	for id := range s.dueWakes.through(c.Now) {
		w := s.wakes[id]
		switch its := s.sites[w.Site]; {
		case its.leased(c):
			continue
		case its == nil:
			s.putSite(&site{Site: store.Site{Key: w.Site, Due: w.Due}})
		case its.Due.After(w.Due):
			next := *its
			next.Due = w.Due
			s.putSite(&next)
		}
		if left--; left == 0 {
			return
		}
	}
}

// putSite replaces a site, or deletes it if next has no due time.
func (s *Store) putSite(next *site) {
	if old := s.sites[next.Key]; old != nil {
		s.dueSites.Delete(old)
		delete(s.sites, old.Key)
	}
	if !next.Due.IsZero() {
		s.sites[next.Key] = next
		s.dueSites.Set(next)
	}
}

func (s *Store) wakesOf(key string, c store.SiteClaim) (wakes []store.Wake) {
	s.bySite.Ascend(&wake{Wake: store.Wake{Site: key}}, func(w *wake) bool {
		if w.Site != key || w.Due.After(c.Now) {
			return false
		}
		wakes = append(wakes, w.snapshot())
		return len(wakes) < c.WakesPerSite
	})
	return wakes
}

// CommitSites implements [store.Sites].
func (s *Store) CommitSites(ctx context.Context, changes []store.SiteChange) ([]store.Applied, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	applied := make([]store.Applied, len(changes))
	for i, c := range changes {
		stored := s.sites[c.Site.Key]
		if c.Site.Lease == 0 && stored != nil {
			return nil, fmt.Errorf("a site already has the key %q", c.Site.Key)
		}
		applied[i].Site = c.Site.Lease == 0 || stored != nil && stored.Lease == c.Site.Lease
		if err := s.checkChanges(c.Changes); err != nil && applied[i].Site {
			return nil, err
		}
	}
	for i, c := range changes {
		if !applied[i].Site {
			applied[i].Wakes = make([]bool, len(c.Changes))
			continue
		}
		s.putSite(&site{Site: store.Site{Key: c.Site.Key, Due: kept(c.Site.Due), Priority: c.Site.Priority, Body: clone(c.Site.Body)}})
		for _, v := range c.Values {
			s.setValue(v)
		}
		applied[i].Wakes = s.apply(c.Changes)
	}
	return applied, nil
}
