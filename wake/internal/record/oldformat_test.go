package record

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

func TestTheWindowsOfFormat2BecomeOneList(t *testing.T) {
	window := func(start, clearUntil int64) rule.Window {
		at := func(hour int64) time.Time { return time.Unix(hour*3600, 0).UTC() }
		return rule.Window{Start: at(start), End: at(start + 1), ClearUntil: at(clearUntil)}
	}
	type list = []decision.Announcement
	first, grown, second, third, chance := window(1, 3), window(1, 5), window(10, 12), window(20, 22), new(0.8)
	for name, tc := range map[string]struct {
		stored    decision.State
		old       oldWindows
		expected  *rule.Window
		announced list
	}{
		"pending": {stored: decision.State{Status: spec.Pending, Expected: &first, Streak: 2}, expected: &first},
		"met": {
			stored: decision.State{Status: spec.Met, Expected: &first, Streak: 1}, old: oldWindows{chance: chance},
			announced: list{{Window: first, Chance: chance}},
		},
		"watching": {
			stored: decision.State{Status: spec.Watching, Expected: &first, Streak: 1}, old: oldWindows{chance: chance},
			announced: list{{Window: first, Chance: chance, Watched: true}},
		},
		"repeating, just announced": {
			stored: decision.State{Status: spec.Pending, Expected: &first}, old: oldWindows{runs: []rule.Window{first}},
			announced: list{{Window: first}},
		},
		"standing": {
			stored:    decision.State{Status: spec.Watching, Expected: &second, Streak: 1},
			old:       oldWindows{runs: []rule.Window{grown, second}, watched: list{{Window: second, Chance: chance}}, expected: &third},
			expected:  &third,
			announced: list{{Window: grown}, {Window: second, Chance: chance, Watched: true}},
		},
	} {
		c, stored := codec{data: []byte{2}}, &Wake{State: tc.stored}
		c.fixed(stored, &tc.old)
		c.extensions(stored, &tc.old)
		got := &Wake{State: decision.State{Status: tc.stored.Status}}
		if err := unpack(c.data, got); err != nil {
			t.Fatal(name, err)
		}
		if diff := cmp.Diff(tc.expected, got.State.Expected) + cmp.Diff(tc.announced, got.State.Announced); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
