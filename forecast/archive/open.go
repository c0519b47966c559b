package archive

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/forecast"
)

// siteSpread is how far apart, in degrees, the coordinates in one archive may
// lie. A service may move a site to the nearest point of its grid.
const siteSpread = 0.1

const maxSeries = 32

// Open reads the archive in a folder. It ignores sub-folders, hidden files and
// files with other endings. A line may be up to 4 MiB long, and the first bad
// one is reported as a [*LineError].
func Open(ctx context.Context, dir string) (*Archive, error) {
	files, strays, err := list(dir)
	if err != nil {
		return nil, err
	}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		readers.Go(func() error {
			f.err = f.read(ctx) // kept by file, so that the one reported does not depend on timing
			return nil
		})
	}
	_ = readers.Wait()

	a, truth := &Archive{warnings: strays}, hoursByStart{}
	var lines []*packed
	for _, f := range files {
		if f.err != nil {
			return nil, f.err
		}
		lines, a.warnings = append(lines, f.lines...), append(a.warnings, f.cut...)
		for _, o := range f.truth {
			truth.add(o)
		}
	}
	if len(lines) == 0 {
		return nil, fmt.Errorf("%s holds no forecasts; expected *.jsonl or *.jsonl.gz files with an issuance on each line", dir)
	}
	if err := cmp.Or(checkSites(lines), checkPhases(lines, files)); err != nil {
		return nil, err
	}
	lines = inOrder(lines)
	a.models = nameSeries(lines)
	if len(a.models) > maxSeries {
		return nil, fmt.Errorf("%s holds %d series, told apart by source and model, and the limit is %d", dir, len(a.models), maxSeries)
	}
	for _, p := range lines {
		a.metrics |= p.metrics
	}
	a.moments, a.truth = momentsOf(lines, len(a.models)), truth.sorted()
	return a, nil
}

func checkSites(lines []*packed) error {
	first := slices.MinFunc(lines, func(p, q *packed) int { return p.issuedAt.Compare(q.issuedAt) })
	for _, p := range lines {
		if !sameSite(first.site, p.site) {
			return p.from.fault(fmt.Errorf("this forecast is for %s, but %s:%d is for %s; keep each site in a folder of its own",
				p.site, first.from.file, first.from.line, first.site))
		}
	}
	return nil
}

// phase returns how long after the hour t is.
func phase(t time.Time) time.Duration { return t.Sub(t.Truncate(time.Hour)) }

// checkPhases refuses truth that is not for the hours that are forecast, such as
// an instrument's readings at 51 minutes past.
func checkPhases(lines []*packed, files []*file) error {
	const text = "start is %s, but must be the start of an hour as the forecasts have them, such as %s"
	phases := map[time.Duration]bool{}
	for _, p := range lines {
		phases[phase(p.first)] = true
	}
	for _, f := range files {
		for i, o := range f.truth {
			if start := o.Hour.Start; !phases[phase(start)] {
				err := fmt.Errorf(text, start.Format(time.RFC3339), lines[0].first.Format(time.RFC3339))
				return position{f.path, f.truthLines[i]}.fault(err)
			}
		}
	}
	return nil
}

func sameSite(a, b forecast.Site) bool {
	return math.Abs(a.Lat-b.Lat) <= siteSpread && math.Abs(math.Remainder(a.Lng-b.Lng, 360)) <= siteSpread
}
