// Package rows holds what the stores that ship have in common in turning
// records and queries into rows.
package rows

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/store"
)

// Copies returns the events that a change inserts: one for each target.
func Copies(c *store.Change) []store.Event {
	if c.Event == nil {
		return nil
	}
	copies := slices.Repeat([]store.Event{*c.Event}, max(1, len(c.Targets)))
	for i := range copies {
		copies[i].WakeID, copies[i].Target = c.Wake.ID, ""
		if len(c.Targets) > 0 {
			copies[i].Target = c.Targets[i]
		}
	}
	return copies
}

// NewLease returns a value for [store.Site.Lease].
func NewLease() int64 { return rand.Int64() | 1 }

// PrefixEnd returns a text that sorts after every key that starts with prefix.
func PrefixEnd(prefix string) string { return prefix + strings.Repeat(string(unicode.MaxRune), 2) }

// Created returns w as a store gives it back after adding it.
func Created(w store.Wake) store.Wake {
	w.Version, w.Tags = 1, slices.Clone(w.Tags)
	for _, t := range []*time.Time{&w.Due, &w.SettledAt, &w.WindowStart, &w.WindowEnd} {
		*t = t.Truncate(time.Microsecond).UTC()
	}
	return w
}

// Storable reports whether every text is UTF-8 without NUL. Users may search
// for other text, which no wake can have and PostgreSQL would refuse.
func Storable(texts ...string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool {
		return !utf8.ValidString(text) || strings.ContainsRune(text, 0)
	})
}

// JSON returns texts as a JSON array, or "" if there are none.
func JSON(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	array, _ := json.Marshal(texts) // strings cannot fail
	return string(array)
}

// ParseJSON is the inverse of [JSON].
func ParseJSON(array string) ([]string, error) {
	if array == "" {
		return nil, nil
	}
	var texts []string
	err := json.Unmarshal([]byte(array), &texts)
	return texts, err
}

// RouteKey is the SQL for the key of an event's route. The length keeps the
// owner "ab" with the target "c" apart from "a" with "bc".
const RouteKey = `(octet_length(owner) || ':' || owner || target)`

// RouteKeys returns the values that [RouteKey] has on the routes.
func RouteKeys(routes []store.Route) []string {
	keys := make([]string, len(routes))
	for i, r := range routes {
		keys[i] = strconv.Itoa(len(r.Owner)) + ":" + r.Owner + r.Target
	}
	return keys
}

// Only returns the one wake that a lookup found, or [store.ErrNotFound].
func Only(found []store.Wake, err error) (store.Wake, error) {
	if len(found) == 0 {
		return store.Wake{}, cmp.Or(err, store.ErrNotFound)
	}
	return found[0], err
}

// Attach gives each site the wakes whose Site it is.
func Attach(sites []store.ClaimedSite, wakes []store.Wake) {
	bySite := make(map[string][]store.Wake, len(sites))
	for len(wakes) > 0 {
		site, n := wakes[0].Site, 1
		for n < len(wakes) && wakes[n].Site == site {
			n++
		}
		if earlier := bySite[site]; earlier == nil {
			bySite[site] = wakes[:n:n] // they come site by site, so nothing need be copied
		} else {
			bySite[site] = append(earlier, wakes[:n]...)
		}
		wakes = wakes[n:]
	}
	for i := range sites {
		sites[i].Wakes = bySite[sites[i].Key]
	}
}

// Keys returns the sites' keys.
func Keys(sites []store.ClaimedSite) []string {
	keys := make([]string, len(sites))
	for i := range sites {
		keys[i] = sites[i].Key
	}
	return keys
}

// CanTake reports whether a counter may go from count to count+n.
func CanTake(count, n, limit int) bool { return limit > 0 && count+n <= limit && count+n >= 0 }

// CompareSites orders sites as a claim takes them.
func CompareSites(a, b *store.Site) int {
	return cmp.Or(a.Due.Compare(b.Due), cmp.Compare(a.Priority, b.Priority), strings.Compare(a.Key, b.Key))
}

// SiteBodies keeps one copy of each site's body for the wakes of one result.
type SiteBodies map[string][]byte

// Share gives w the copy.
func (b SiteBodies) Share(w *store.Wake) {
	if w.SiteBody != nil && b[w.Site] == nil {
		b[w.Site] = w.SiteBody
	} else if w.SiteBody != nil {
		w.SiteBody = b[w.Site]
	}
}
