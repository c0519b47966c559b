package archive_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/weatherwake/weatherwake/forecast/archive"
)

func Example() {
	a, err := archive.Open(context.Background(), "../../fixtures/archive")
	if err != nil {
		log.Fatal(err)
	}
	known := a.At(a.Latest(time.Date(2025, 4, 1, 8, 0, 0, 0, time.UTC)))
	fmt.Println(a.Len(), "issuances; at 08:00 the latest was from", known.IssuedAt.Format("15:04"))
	// Output: 320 issuances; at 08:00 the latest was from 06:00
}
