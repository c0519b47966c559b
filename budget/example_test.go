package budget_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/store/memory"
)

func Example() {
	b, err := budget.New(budget.Config{Name: "checks", PerDay: 2, Counter: memory.New()})
	if err != nil {
		log.Fatal(err)
	}
	now := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	for range 3 {
		fmt.Println(b.Take(context.Background(), now, budget.Unpaced))
	}
	// Output:
	// <nil>
	// <nil>
	// the budget of 2 calls a day for checks is spent; the next call is allowed at 2027-03-02T00:00:00Z
}
