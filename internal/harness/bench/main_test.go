package bench

import (
	"cmp"
	"context"
	"flag"
	"os"
	"testing"
)

const postgresSetting = "WEATHERWAKE_TEST_DATABASE_URL"

var (
	rounds    = flag.Int("rounds", 3, "how often each contender runs")
	shrink    = flag.Int("shrink", 1, "divide the numbers of wakes and sites by this, for a quick profile")
	siteCount = flag.Int("sites", 0, "the number of sites, whatever -shrink is")

	byProcessor = flag.Bool("processor", false, "count processor time, with a local database server's, for a Linux machine that is busy")
)

// sizes says how much work a run does.
type sizes struct {
	rounds      int // of each contender, after one to warm up
	loops       int // calls in a round, of those that take microseconds
	commits     int // durable calls in a round
	reads       int // reading calls in a round
	due         int // wakes, jobs or events in a round
	sites       int // over which the wakes are spread
	yearDays    int
	historyDays int   // before a worker's day is timed
	fleets      []int // pending wakes in the scale table, ascending
}

func fullSize() sizes {
	return sizes{
		loops: 50_000, commits: 1000, reads: 50, due: 20_000, sites: 1000, historyDays: 6, yearDays: 364,
		fleets: []int{10_000, 100_000, 1_000_000},
	}
}

func (z *sizes) shrink(by int) {
	z.due, z.sites = z.due/by/wakesPerSite*wakesPerSite, cmp.Or(*siteCount, z.sites/by)
	for i := range z.fleets {
		z.fleets[i] /= by
	}
}

// job is a part of a run that can be chosen by name.
type job struct {
	name string
	run  func(context.Context, sizes) ([]row, error)
}

func jobs(postgresURL string) []job {
	all := []job{{"verify", verify}, {"find", find}}
	for _, work := range []struct {
		name string
		run  func(context.Context, sizes, database) ([]row, error)
	}{
		{"register", register}, {"steady", steady}, {"check", check}, {"deliver", deliver},
		{"hanging", behindHangingTarget}, {"backlog", backlog}, {"list", list}, {"scale", scale},
		{"day", day}, {"sparse", sparse}, {"year", year}, {"stations", stations}, {"models", models},
	} {
		for _, db := range databases(postgresURL) {
			all = append(all, job{work.name + "/" + db.name, func(ctx context.Context, z sizes) ([]row, error) { return work.run(ctx, z, db) }})
		}
	}
	return all
}

// Benchmark prints each job's figures: a median, with its lowest and highest round.
func Benchmark(b *testing.B) {
	z := fullSize()
	z.rounds = min(max(*rounds, 1), maxRounds)
	z.shrink(min(max(*shrink, 1), 100))
	for _, j := range jobs(os.Getenv(postgresSetting)) {
		b.Run(j.name, func(b *testing.B) {
			for b.Loop() {
				rows, err := j.run(b.Context(), z)
				if err != nil {
					b.Fatal(err)
				}
				must(0, printRows(os.Stdout, rows))
			}
		})
	}
}
