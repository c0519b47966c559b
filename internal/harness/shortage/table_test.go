package shortage

import (
	"flag"
	"fmt"
	"testing"

	"github.com/weatherwake/weatherwake/forecast/archive"
)

var archiveDir = flag.String("archive", "", "the forecasts for BenchmarkShortage")

// BenchmarkShortage gives the table in docs/measurements.md.
func BenchmarkShortage(b *testing.B) {
	if *archiveDir == "" {
		b.Skip("it needs -archive")
	}
	recorded, err := archive.Open(b.Context(), *archiveDir)
	if err != nil {
		b.Fatal(err)
	}
	for _, f := range []fleet{
		{sites: 30}, {sites: 100}, {sites: 300},
		{sites: 100, together: true, hour: 0}, {sites: 100, together: true, hour: 14}, {sites: 100, together: true, hour: 20},
	} {
		f.archive, f.callsPerDay, f.wakes = recorded, 200, 1200
		for _, f.gust = range []int{20, 14} {
			b.Run(fmt.Sprintf("sites=%d/together=%t/hour=%d/gust=%d", f.sites, f.together, f.hour, f.gust), func(b *testing.B) {
				for b.Loop() {
					l, err := f.measure(b.Context())
					if err != nil {
						b.Fatal(err)
					}
					b.ReportMetric(float64(l.windows), "windows")
					b.ReportMetric(100*l.missed, "%missed")
					b.ReportMetric(100*l.late, "%late")
					b.ReportMetric(l.unlimitedCallsPerDay, "calls/day")
				}
			})
		}
	}
}
