package textutil

import (
	"slices"
	"strings"
)

// Nearest returns the first of the names most like word, or "" if none is
// close. An abbreviation is as close as a slip of two letters.
func Nearest(word string, names []string) string {
	const abbreviation = 2
	best, least := "", min(len(word), max(len(word)/2, abbreviation)+1)
	for _, name := range names {
		d := editDistance(word, name)
		if abbreviates(word, name) {
			d = min(d, abbreviation)
		}
		if len(word) == abbreviation && slices.Contains(strings.Split(name, "_"), word) {
			d = 1 // too short to pass as an abbreviation, but a whole part, as "id" is of wake_id
		}
		if d < least {
			best, least = name, d
		}
	}
	return best
}

// Resembles reports whether word is name, its plural, an abbreviation of it or
// a slip of the keys. A word with a digit, such as "100m", resembles no other.
func Resembles(word, name string) bool {
	const shortest, lettersPerSlip = 3, 4
	if word == name || len(word) < shortest || strings.ContainsAny(word, "0123456789") {
		return word == name
	}
	return strings.HasPrefix(name, word) || word == name+"s" || editDistance(word, name) <= min(len(name)/lettersPerSlip, 2)
}

// abbreviates reports whether each part of word begins a part of name, as with
// "gusts" for wind_gust_kmh and "temp_f" for temperature_f.
func abbreviates(word, name string) bool {
	for part := range strings.SplitSeq(strings.TrimSuffix(word, "s"), "_") {
		if !strings.Contains("_"+name, "_"+part) {
			return false
		}
	}
	return true
}

// editDistance counts the bytes to add, drop, change or swap with a neighbour.
func editDistance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			changed := old[j]
			if a[i] != b[j] {
				changed++
			}
			row[j+1] = min(row[j]+1, old[j+1]+1, changed)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
