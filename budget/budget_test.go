package budget_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/store/memory"
)

var monday = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func newBudget(t *testing.T, name string, perDay int, counter budget.Counter) *budget.Budget {
	t.Helper()
	b, err := budget.New(budget.Config{Name: name, PerDay: perDay, Counter: counter})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// drain takes units until one is refused.
func drain(t *testing.T, b *budget.Budget, now time.Time, pace budget.Pace) (taken int, refusal *budget.ExhaustedError) {
	t.Helper()
	for ; ; taken++ {
		if err := b.Take(t.Context(), now, pace); errors.As(err, &refusal) {
			return taken, refusal
		} else if err != nil {
			t.Fatal(err)
		}
	}
}

func TestEachUTCDayHasOneAllowance(t *testing.T) {
	db := memory.New()
	tokyo := time.FixedZone("JST", 9*3600)
	for _, step := range []struct {
		why, name string
		at        time.Time
		want      int
	}{
		{"a new day", "checks", monday, 3},
		{"its last instant, in another zone", "checks", monday.Add(24*time.Hour - 1).In(tokyo), 0},
		{"another budget", "lookups", monday, 3},
		{"midnight", "checks", monday.Add(24 * time.Hour), 3},
		{"a clock that leaps ahead", "checks", monday.AddDate(0, 6, 0), 3},
		{"and comes back", "checks", monday.Add(time.Hour), 0},
	} {
		if err := db.Sweep(t.Context(), step.at); err != nil {
			t.Fatal(err)
		}
		// A new Budget each time, as after a restart.
		b := newBudget(t, step.name, 3, db)
		taken, refusal := drain(t, b, step.at, budget.Unpaced)
		tomorrow := step.at.UTC().Truncate(24 * time.Hour).Add(24 * time.Hour)
		if taken != step.want || refusal.Paced || !refusal.RetryAt.Equal(tomorrow) {
			t.Errorf("%s: took %d, then %v; want %d, then a wait until %v", step.why, taken, refusal, step.want, tomorrow)
		}
		if usage, err := b.Usage(t.Context(), step.at); err != nil || usage != (budget.Usage{Used: 3, PerDay: 3, ResetsAt: tomorrow}) {
			t.Errorf("%s: usage is %+v, %v", step.why, usage, err)
		}
	}
}

func TestABudgetOfZeroAllowsNothing(t *testing.T) {
	for _, pace := range []budget.Pace{budget.Unpaced, budget.ByWorth(0), budget.ByWorth(1)} {
		if taken, refusal := drain(t, newBudget(t, "checks", 0, memory.New()), monday, pace); taken != 0 || !refusal.RetryAt.After(monday) {
			t.Errorf("pace %d: took %d, then %v", pace, taken, refusal)
		}
	}
}

func TestNewNamesTheBadField(t *testing.T) {
	for field, cfg := range map[string]budget.Config{
		"Name":    {Counter: memory.New()},
		"Counter": {Name: "checks"},
		"PerDay":  {Name: "checks", Counter: memory.New(), PerDay: -1},
	} {
		if _, err := budget.New(cfg); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestWorthDecidesHowFarAheadARequestMayRun(t *testing.T) {
	midnight := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, tc := range []struct {
		worth   float64
		hour    int
		allowed int
	}{
		{1, 0, 187}, {0.9, 0, 165}, {0.1, 0, 98}, {0.05, 0, 0}, {1, 12, 192}, {0.05, 12, 98}, {0.01, 12, 0}, {0.01, 22, 115},
		{0, 23, 0}, {math.NaN(), 12, 0}, {1, 23, 196},
	} {
		b, err := budget.New(budget.Config{Name: "checks", PerDay: 200, Counter: memory.New()})
		if err != nil {
			t.Fatal(err)
		}
		now, pace, taken := midnight.Add(time.Duration(tc.hour)*time.Hour), budget.ByWorth(tc.worth), 0
		for b.Check(t.Context(), now, pace) == nil && b.Take(t.Context(), now, pace) == nil {
			taken++
		}
		if taken != tc.allowed || b.Take(t.Context(), now, pace) == nil {
			t.Errorf("worth %v at hour %d: %d units, want %d", tc.worth, tc.hour, taken, tc.allowed)
		}
	}
}
