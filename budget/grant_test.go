package budget_test

import (
	"errors"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/store/memory"
)

func TestAGrantTakesManyOnlyFromALargeBudgetWithRoom(t *testing.T) {
	now := time.Date(2027, 3, 1, 23, 0, 0, 0, time.UTC)
	for name, tc := range map[string]struct{ perDay, spent, held int }{
		"a small budget":     {perDay: 200, held: 3},
		"a large one":        {perDay: 10_000, held: 10},
		"its last fifth":     {perDay: 10_000, spent: 7995, held: 3},
		"more than it needs": {perDay: 1_000_000, held: 50},
	} {
		ctx, db := t.Context(), memory.New()
		b, _ := budget.New(budget.Config{Name: "checks", PerDay: tc.perDay, Counter: db})
		_, _, err := db.Take(ctx, "budget/checks/2027-03-01", tc.spent, tc.perDay, now.Add(time.Hour))
		used := func(at time.Time) int {
			usage, _ := b.Usage(ctx, at)
			return usage.Used
		}
		g := b.NewGrant(50)
		err = errors.Join(err, g.Take(ctx, now), g.Take(ctx, now), g.Take(ctx, now))
		held := used(now) - tc.spent
		err = errors.Join(err, g.Return(ctx))
		if kept := used(now) - tc.spent; err != nil || held != tc.held || kept != 3 {
			t.Errorf("%s: held %d units and kept %d, with error %v; want %d and 3", name, held, kept, err, tc.held)
		}

		tomorrow := now.Add(time.Hour)
		if err := errors.Join(g.Take(ctx, now), g.Take(ctx, tomorrow), g.Return(ctx)); err != nil || used(tomorrow) != 1 {
			t.Errorf("%s: a request after midnight left %d units used, with error %v", name, used(tomorrow), err)
		}
	}
}
