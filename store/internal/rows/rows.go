// Package rows holds what the stores that ship have in common in turning
// records and queries into rows.
package rows

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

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
