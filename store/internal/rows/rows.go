// Package rows holds what the stores that ship have in common in turning
// records and queries into rows.
package rows

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

// Targets returns the targets for which a change inserts its event.
func Targets(c *store.Change) []string {
	if len(c.Targets) == 0 {
		return []string{""}
	}
	return c.Targets
}

// Created returns w as a store gives it back after adding it.
func Created(w store.Wake) store.Wake {
	w.Version, w.Tags = 1, slices.Clone(w.Tags)
	for _, t := range []*time.Time{&w.Due, &w.SettledAt, &w.WindowStart} {
		*t = t.Truncate(time.Microsecond).UTC()
	}
	return w
}
