package wake_test

import (
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// The wind is just under the limit until hour 6, then light until a gale at 14, and still lighter after it.
func easing(_, h float64) float64 {
	switch {
	case h < 6:
		return 29
	case h < 14:
		return 12
	case h < 20:
		return gale
	}
	return 2
}

func TestTheLikeliestWindowOfTheSameRunIsTold(t *testing.T) {
	for name, c := range map[string]struct {
		spec        wake.Spec
		from, until float64 // the bounds of its start
		told        bool
	}{
		"in the lull":         {wake.Spec{}, 7, 9, true},
		"by the deadline":     {wake.Spec{WithinHours: 4}, 0, 1, false},
		"while it is watched": {wake.Spec{Watch: true, MinNoticeHours: 2}, 7, 9, true},
		"when it was taken":   {wake.Spec{Confidence: 0.99, WithinHours: 18, LeadHours: 18}, 7, 9, false},
	} {
		r := newRig(t, easing)
		id := r.register(c.spec)
		previewed, err := r.Preview(t.Context(), lift(c.spec))
		if err != nil {
			t.Fatal(err)
		}
		r.runTo(0.1)
		status, err := r.Get(t.Context(), id)
		if err != nil {
			t.Fatal(err)
		}
		e := r.events[0]
		best := e.Likeliest
		if best == nil || best.Start.Before(hour(c.from)) || best.Start.After(hour(c.until)) || best.Confidence < *e.Confidence {
			t.Fatalf("%s: the likeliest is %+v, beside %v", name, best, *e.Confidence)
		}
		equal(t, name, []*webhook.Likeliest{previewed.Likeliest, status.Likeliest}, []*webhook.Likeliest{best, best})
		if strings.Contains(e.Summary, "is likelier, at ") != c.told {
			t.Errorf("%s: %s", name, e.Summary)
		}
	}
}
