package rule_test

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/rule"
)

// releaseHours are the hours on which testdata/release.tsv was recorded.
func releaseHours() []rule.Hour {
	rng := rand.New(rand.NewPCG(1, 1))
	hours := make([]rule.Hour, 64)
	for i := range hours {
		hours[i].Start = at(i)
		for m := rule.WindGust; m <= rule.ET0; m++ {
			if v := float64(rng.IntN(9)); rng.IntN(40) > 0 {
				hours[i].Set(m, v*pick(rng, 1.0, 1, 0, 5))
			}
		}
	}
	return hours
}

// holdingStarts marks the starts from which two hours hold, the earliest lowest.
func holdingStarts(holds func(start int) bool) uint64 {
	var word uint64
	for start := range 64 {
		if holds(start) {
			word |= 1 << start
		}
	}
	return word
}

// corrected matches the rules that let worse weather, or part of an hour, through.
// They may hold for fewer starts than they did, and never for more.
var corrected = regexp.MustCompile(`(condition|precip_type) not_in|_elevation_deg|:[1-5]\d`)

// Each line of the file is what the first release made of a rule: the rule as
// typed, in quotes, its canonical form and the starts that hold.
func TestReleasedRulesMeanTheSame(t *testing.T) {
	x := rule.NewSeries(releaseHours(), rule.Place{Lat: 40, Lng: -74, Zone: zone(t, "America/New_York")})
	for line := range strings.Lines(readPage(t, "testdata/release.tsv")) {
		quoted, want, _ := strings.Cut(strings.TrimSpace(line), "\t")
		text, _ := strconv.Unquote(quoted)
		set := parse(t, text)
		starts := holdingStarts(func(start int) bool { return set.Judge(x, at(start), 2) == rule.Holds })
		canonical, hex, _ := strings.Cut(want, "\t")
		released, _ := strconv.ParseUint(hex, 16, 64)
		if corrected.MatchString(canonical) {
			released &= starts
		}
		if got := set.Rules()[0].String(); got != canonical || starts != released {
			t.Errorf("%s: %q holds for %x, want %q and %x", quoted, got, starts, canonical, released)
		}
	}
}
