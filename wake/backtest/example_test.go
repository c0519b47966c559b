package backtest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

func Example() {
	ctx := context.Background()
	past, err := archive.Open(ctx, "../../fixtures/archive")
	if err != nil {
		log.Fatal(err)
	}
	report, err := backtest.Run(ctx, backtest.Config{
		Archive: past,
		Spec:    wake.Spec{Rules: []string{"wind_gust_kmh < 30", "precip_mm <= 0"}, ForHours: 3, Confidence: 0.95},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("false wakes: %.0f%% by default, %.0f%% with confidence\n", report.Default.FalsePct, report.Chosen.FalsePct)
	// Output: false wakes: 39% by default, 20% with confidence
}
