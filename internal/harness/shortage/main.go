// Shortage measures what a fleet of sites loses when its budget is too small. It
// runs the same wakes through two engines on archived forecasts, one with the
// budget and one with no limit, and prints the table in docs/performance.md.
//
//	go run ./internal/harness/shortage ARCHIVE
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/forecast/archive"
)

func main() {
	log.SetFlags(0)
	sites := flag.String("sites", "30,100,300", "the sizes of fleet to try")
	gusts := flag.String("gusts", "20,14", "the gust limits to try, in km/h")
	var f fleet
	flag.IntVar(&f.callsPerDay, "calls", 200, "the budget")
	flag.IntVar(&f.wakes, "wakes", 1200, "about how many wakes each fleet gets")
	flag.BoolVar(&f.together, "together", false, "register every site's wake at the same hour, not spread over the two days")
	flag.IntVar(&f.hour, "hour", 14, "that hour, in UTC; 14 is 09:00 in New York")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: shortage [flags] ARCHIVE")
	}
	if err := run(context.Background(), os.Stdout, flag.Arg(0), f, *sites, *gusts); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, dir string, f fleet, siteList, gustList string) (err error) {
	sizes, badSites := numbers(siteList)
	limits, badGusts := numbers(gustList)
	if err := errors.Join(badSites, badGusts); err != nil {
		return err
	}
	if f.archive, err = archive.Open(ctx, dir); err != nil {
		return err
	}
	fmt.Fprintln(out, "| Sites | Gusts under | Windows | Missed | 3 h late or more | Calls a day with no limit |\n|---|---|---|---|---|---|")
	for _, f.sites = range sizes {
		for _, f.gust = range limits {
			l, err := f.measure(ctx)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "| %d | %d km/h | %d | %.1f%% | %.1f%% | %.0f |\n",
				f.sites, f.gust, l.windows, 100*l.missed, 100*l.late, l.unlimitedCallsPerDay)
		}
	}
	return nil
}

func numbers(list string) (all []int, err error) {
	for text := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || n < 1 {
			return nil, fmt.Errorf("%q is not a list of positive whole numbers", list)
		}
		all = append(all, n)
	}
	return all, nil
}
