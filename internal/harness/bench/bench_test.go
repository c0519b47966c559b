package bench

import (
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

// Every trial counts its own work and fails if any is missing. Here each runs
// at a tiny size, and only the goals that are counts must be met.
func TestEveryJobDoesItsWork(t *testing.T) {
	tiny := sizes{rounds: 1, loops: 10, commits: 5, reads: 5, due: 30, sites: 6, historyDays: 1, yearDays: 4, fleets: []int{60, 600}}
	for i, j := range jobs("postgres://unused") {
		t.Run(j.name, func(t *testing.T) {
			if strings.HasSuffix(j.name, "/postgres") {
				j = jobs(testenv.PostgresURL(t))[i]
			}
			rows, err := j.run(t.Context(), tiny)
			if err != nil || len(rows) == 0 {
				t.Fatalf("%d rows, error %v", len(rows), err)
			}
			for _, r := range rows {
				for _, f := range r.Figures {
					if !(0 < f.Min && f.Min <= f.Median && f.Median <= f.Max) {
						t.Errorf("%s: %+v", r.Work, f)
					}
				}
				for _, g := range r.Goals {
					if (g.Name == allocations || g.Name == callsPerSite) && !g.Met {
						t.Errorf("%s: %+v", r.Work, g)
					}
				}
			}
		})
	}
}

func TestReport(t *testing.T) {
	f := []figure{summarise("ours", 1500, 900, 1234.5, 1200, 1300), summarise("theirs", 0.04567)}
	var out strings.Builder
	err := printRows(&out, []row{{"Work", perSecond, f, []goal{atLeast("quick", 2, 2), atMost("small", 1.51, 1.5)}}})
	if err != nil {
		t.Fatal(err)
	}
	_, got, _ := strings.Cut(strings.Join(strings.Fields(out.String()), " "), "Work ")
	if want := "ours 1230 /s 900 to 1500 theirs 0.0457 /s quick 2.00 goal ≥ 2: met small 1.51 goal ≤ 1.5: MISSED"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
