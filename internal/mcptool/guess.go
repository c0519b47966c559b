package mcptool

import (
	"fmt"
	"strings"
)

// guess returns a clause that offers the name most like typed, or nothing if
// none is close. Likeness is the share of letter pairs in common, which suits
// the shortened and reordered names that models make up as well as slips.
func guess(typed string, names []string) string {
	pairs := letterPairs(Clip(typed, echoLimit))
	best, highest := "", 0.3
	for _, name := range names {
		own, shared := letterPairs(name), 0
		if len(typed) > 2 && strings.Contains(name, typed) {
			shared = len(pairs) / 2 // a part of a name is nearer than its pairs suggest
		}
		for pair := range own {
			if pairs[pair] {
				shared++
			}
		}
		if likeness := 2 * float64(shared) / float64(len(own)+len(pairs)); likeness > highest {
			best, highest = name, likeness
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" the nearest is %s, and", best)
}

func letterPairs(name string) map[string]bool {
	name = "_" + strings.ToLower(name) + "_"
	pairs := make(map[string]bool, len(name))
	for i := range len(name) - 1 {
		pairs[name[i:i+2]] = true
	}
	return pairs
}
