package archive

import (
	"bytes"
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
	for _, f := range files {
		if f.err != nil {
			return nil, f.err
		}
		a.issuances, a.warnings = append(a.issuances, f.issuances...), append(a.warnings, f.cut...)
		for _, o := range f.truth {
			truth.add(o)
		}
	}
	if len(a.issuances) == 0 {
		return nil, fmt.Errorf("%s holds no forecasts; expected *.jsonl or *.jsonl.gz files with an issuance on each line", dir)
	}
	// Of two issuances at one time the fuller is kept, whichever file it is in.
	slices.SortStableFunc(a.issuances, func(p, q packed) int {
		if order := p.IssuedAt.Compare(q.IssuedAt); order != 0 {
			return order
		}
		return cmp.Or(len(q.data)-len(p.data), bytes.Compare(p.data, q.data))
	})
	first := a.issuances[0]
	for _, p := range a.issuances {
		if !sameSite(first.Site, p.Site) {
			return nil, p.from.fault(fmt.Errorf("this forecast is for %s, but %s:%d is for %s; keep each site in a folder of its own",
				p.Site, first.from.file, first.from.line, first.Site))
		}
	}
	a.issuances = slices.CompactFunc(a.issuances, func(p, q packed) bool { return p.IssuedAt.Equal(q.IssuedAt) })
	if err := checkPhases(a.issuances, files); err != nil {
		return nil, err
	}
	a.truth = truth.sorted()
	return a, nil
}

// phase returns how long after the hour t is.
func phase(t time.Time) time.Duration { return t.Sub(t.Truncate(time.Hour)) }

// checkPhases refuses truth that is not for the hours that are forecast, such as
// an instrument's readings at 51 minutes past.
func checkPhases(issuances []packed, files []*file) error {
	forecast := map[time.Duration]bool{}
	var example time.Time
	for i := range issuances {
		for h := range issuances[i].hours {
			forecast[phase(h.Start)], example = true, h.Start
			break
		}
	}
	for _, f := range files {
		for i, o := range f.truth {
			if h := o.Hour; !forecast[phase(h.Start)] {
				return position{f.path, f.truthLines[i]}.fault(fmt.Errorf("start is %s, but must be the start of an hour as the forecasts have them, such as %s",
					h.Start.Format(time.RFC3339), example.Format(time.RFC3339)))
			}
		}
	}
	return nil
}

func sameSite(a, b forecast.Site) bool {
	return math.Abs(a.Lat-b.Lat) <= siteSpread && math.Abs(math.Remainder(a.Lng-b.Lng, 360)) <= siteSpread
}
